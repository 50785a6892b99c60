"""Puts the features together, behind one table of operations for the socket and the CLI."""
