"""Windows. Each module opens with an assertion, which also tells mypy on other systems to pass over it."""
