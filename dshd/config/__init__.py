"""The settings that a command or the panel can change."""
