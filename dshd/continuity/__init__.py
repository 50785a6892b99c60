"""Carries work into a new session, from session logs alone and with no model call."""
