"""A page in the form asked for: its columns, its text or file, and an agent's cap on it."""
