"""The screen: pages on 127.0.0.1, rendered from the answers of the service."""
