"""Everything that knows the language: folding, words, values, names and places."""
