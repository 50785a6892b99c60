"""A SQLite cache of what each log says about its session and its spending. Deleting it loses nothing."""
