"""Putting dshd into DSH and the login session, checking it, and taking it out."""
