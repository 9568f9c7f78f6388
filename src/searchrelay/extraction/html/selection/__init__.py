"""Selects the main content: the scorer classifies each unit, then structural rules adjust it."""
