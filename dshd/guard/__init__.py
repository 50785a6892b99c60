"""Stop waste while it happens: spending limits, loops of calls, text that repeats itself, and holds until off-peak."""
