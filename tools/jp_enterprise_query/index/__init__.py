"""The SQLite file: its layout, how it is written and how it is read."""
