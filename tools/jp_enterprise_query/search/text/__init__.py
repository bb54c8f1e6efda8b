"""Searching names and descriptions: queries, patterns, ranking and look-alikes."""
