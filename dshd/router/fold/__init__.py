"""Repeats become pointers to text that the model can already see."""
