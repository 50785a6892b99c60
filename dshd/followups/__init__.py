"""Follow-ups: the user's graph takes an obvious next step, and the model is not asked."""
