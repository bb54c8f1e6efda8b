"""What to answer when Claude Code reports an event."""
