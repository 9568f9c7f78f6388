"""Builds documents from the fields of an API response."""

from collections.abc import Iterable, Sequence
from datetime import datetime

from searchrelay.common.text import format_single_line
from searchrelay.markdown.escaping import escape_link_label, escape_link_target, escape_text
from searchrelay.types import limits
from searchrelay.types.documents import Document
from searchrelay.types.results import Page
lazy from searchrelay.extraction.posts import Post, format_posts


def build_thread_document(
    url: str,
    title: str,
    posts: Iterable[Post],
    *,
    details: Sequence[str] = (),
    created_at: datetime | None = None,
    notices: Sequence[str] = (),
    has_omissions: bool = False,
) -> Document:
    """`title` is plain text. `details` are Markdown, written on one line below it."""
    preamble = f"# {escape_field(title)}\n\n{' · '.join(filter(None, details))}".rstrip()
    content, anchors = format_posts(posts, preamble)
    page = Page(
        content=content,
        url=url,
        title=format_single_line(title, limits.TITLE),
        published_at=format_date(created_at),
        anchors=anchors,
        has_omissions=has_omissions,
        notices=tuple(notices),
    )
    return Document(page)


def escape_field(text: str) -> str:
    return escape_text(format_single_line(text, limits.TITLE))


def format_list(label: str, items: Sequence[str]) -> str:
    return f"{label}: {escape_field(', '.join(items))}" if any(items) else ""


def format_link(label: str, url: str) -> str:
    escaped_label = escape_link_label(format_single_line(label, limits.TITLE))
    return f"[{escaped_label}]({escape_link_target(format_single_line(url, limits.URL))})"


def format_date(timestamp: datetime | None) -> str | None:
    return timestamp.date().isoformat() if timestamp else None
