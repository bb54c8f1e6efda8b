"""What governs Claude: the skill, its scope and guards, hooks and sessions."""
