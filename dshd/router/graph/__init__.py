"""The decision graph: the user's own rules for replacing a result with an extract, and for what comes next."""
