"""Rows out of any file, atomic writes, and where things live."""
