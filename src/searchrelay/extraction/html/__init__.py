"""HTML as Markdown: the main content, or the whole page."""

from searchrelay.extraction.html.reading import read_html

__all__ = ["read_html"]
