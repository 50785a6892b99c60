"""A SQLite cache of what the logs say about sessions, turns and requests. Deleting it loses nothing."""
