"""Finds the posts of a discussion thread, with their authors, dates, scores and nesting."""
