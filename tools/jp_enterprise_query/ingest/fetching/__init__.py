"""company fetch: the one part of the product that uses the network."""
