"""What one user keeps: preferences, favorites, notes and watches."""
