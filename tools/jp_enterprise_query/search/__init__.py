"""Questions put to the index. Everything here returns a value and prints nothing."""
