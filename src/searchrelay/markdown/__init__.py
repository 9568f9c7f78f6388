"""Markdown escaping, outline, anchors and truncation."""
