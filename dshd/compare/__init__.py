"""Answers side by side: paragraphs aligned, changed words marked."""
