"""Shortens tool results before the model reads them: dedupe, then the decision graph, then trim."""
