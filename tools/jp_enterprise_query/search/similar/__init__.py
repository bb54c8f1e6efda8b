"""More companies like these: by their descriptions, or else by what else is known of them."""
