"""DSH's session logs, read only: frames, then events, then turns."""
