"""Long-term memory: notes in three layers, their index, recall, and rules files."""
