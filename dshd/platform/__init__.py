"""All that differs between operating systems. A module here takes its system's part from `posix/` or `windows/`."""
