"""What governs and remembers for an agent: scope, guards, hooks and memory."""
