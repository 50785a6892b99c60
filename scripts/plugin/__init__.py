"""Builds the DSH plugin that carries its own Python. `scripts/build-plugin` runs it."""
