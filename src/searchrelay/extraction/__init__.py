"""Bytes to Markdown."""
