"""Markdown, plain text and source files, returned as served."""

import re

from searchrelay.common.text import format_single_line, sanitize_text
from searchrelay.extraction.formats.source import DocumentSource
from searchrelay.markdown.outline import MarkdownOutline
from searchrelay.types import limits
from searchrelay.types.documents import Document
from searchrelay.types.results import Page

_MARKDOWN_TYPES = ("text/markdown", "text/x-markdown")
_MARKDOWN_URL = re.compile(r"[^?#]*(?:\.mdx?|\.markdown|/llms(?:-full)?\.txt)(?:[?#]|$)", re.I)
_TITLE_SEARCH_CHARS = 10_000
_FRONT_MATTER = re.compile(r"---\n.*?\n---\n", re.DOTALL)
_TITLE_FIELD = re.compile(r"""^title: *(["']?)([^\s>|].*?)\1 *$""", re.MULTILINE)


def convert_text(source: DocumentSource) -> Document:
    is_markdown = source.media_type in _MARKDOWN_TYPES or _MARKDOWN_URL.match(source.url)
    content = sanitize_text(source.decode_text())
    title = find_markdown_title(content) if is_markdown else ""
    return Document(Page(content=content, url=source.url, title=title, verbatim=not is_markdown))


def find_markdown_title(text: str) -> str:
    """Return the `title` of the YAML front matter, or else the first level 1 heading."""
    head = text[:_TITLE_SEARCH_CHARS]
    if front_matter := _FRONT_MATTER.match(head):
        if title := _TITLE_FIELD.search(front_matter[0]):
            return format_single_line(title[2], limits.TITLE)
        head = head[front_matter.end() :]
    outline = MarkdownOutline(head)
    return next(
        (outline.get_title(heading) for heading in outline.headings if heading.level == 1), ""
    )
