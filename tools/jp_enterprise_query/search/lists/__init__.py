"""The companies that a user's file lists."""
