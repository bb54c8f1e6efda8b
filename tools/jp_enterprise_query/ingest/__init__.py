"""Raw files into the corpus: one mapping per format, and the rules of merging."""
