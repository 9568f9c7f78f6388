"""RSS and Atom feeds as a list of entries."""

import io
import re
import time
from html import escape
from typing import Any

import feedparser  # type: ignore[import-untyped]

from searchrelay.common.text import format_single_line
from searchrelay.extraction.formats.markup import escape_lines
from searchrelay.extraction.formats.source import DocumentSource
from searchrelay.extraction.formats.text import convert_text
from searchrelay.extraction.html.fragments import convert_html_fragment
from searchrelay.extraction.html.links import LinkResolver
from searchrelay.extraction.html.parsing import parse_html
from searchrelay.markdown.escaping import escape_link_target, escape_text
from searchrelay.types import limits
from searchrelay.types.documents import Document
from searchrelay.types.results import Page

# A name such as CST is ambiguous, and feedparser reads a date with no time zone as UTC.
_UTC_OFFSET = re.compile(r":\d\d[\d.]* ?(?:Z|GMT|UTC?|[-+]\d\d:?\d\d)\Z", re.IGNORECASE)


def convert_feed(source: DocumentSource) -> Document:
    """Return each entry's summary, or with `source.full` its whole content."""
    # A stream, because feedparser would treat a string as a URL or a file name.
    feed = feedparser.parse(
        io.BytesIO(source.decode_text().lstrip().encode(errors="replace")),
        response_headers={"content-type": "application/xml; charset=utf-8"},
        resolve_relative_uris=False,
        sanitize_html=False,
    )
    if not feed.entries:
        return convert_text(source)
    title = _get_title(feed.feed)
    parts = [f"# {escape_text(title)}" if title else ""]
    parts.append(_format_content(feed.feed.get("subtitle_detail"), source.url))
    for entry in feed.entries:
        parts += _format_entry(entry, source)
    has_omissions = not source.full and any(map(_has_longer_content, feed.entries))
    notices = ("Entries are shown as summaries. Set full for their whole text.",) * has_omissions
    content = "\n\n".join(filter(None, parts))
    return Document(Page(content=content, url=source.url, title=title, notices=notices))


def _format_entry(entry: Any, source: DocumentSource) -> list[str]:
    links = LinkResolver(source.url)
    url = links.resolve_url(entry.link) if entry.get("link") else None
    title = escape_text(_get_title(entry) or "Untitled", in_link=bool(url))
    date = _format_date(entry)
    byline = format_single_line(" · ".join(filter(None, (date, entry.get("author")))), limits.TITLE)
    summary, content = entry.get("summary_detail"), entry.get("content", [None])[0]
    body = (content or summary) if source.full else (summary or content)
    attachments = [
        f"[Attachment]({target})"
        for enclosure in entry.get("enclosures", [])
        if enclosure.get("href") and (target := links.resolve_for_markdown(enclosure.href))
    ]
    heading = f"## [{title}]({escape_link_target(url)})" if url else f"## {title}"
    return [heading, escape_lines(byline), _format_content(body, url or source.url), *attachments]


def _format_date(entry: Any) -> str:
    """Return the date in UTC if it has an offset, and otherwise as written."""
    field = "published" if entry.get("published") else "updated"
    # `entry.get("updated")` would warn that it falls back to the publication date.
    text: str = dict.get(entry, field, "")
    timestamp = dict.get(entry, f"{field}_parsed")
    if timestamp and _UTC_OFFSET.search(text):
        return time.strftime("%Y-%m-%d %H:%M UTC", timestamp)
    return text


def _has_longer_content(entry: Any) -> bool:
    summary, content = entry.get("summary_detail"), entry.get("content")
    return bool(summary and content and len(content[0].value) > len(summary.value))


def _get_html(element: Any) -> str:
    value: str = element.value
    return value if "html" in element.type else escape(value).replace("\n\n", "<p>")


def _get_title(entry: Any) -> str:
    element = entry.get("title_detail")
    body = parse_html(f"<body>{_get_html(element)}").body if element else None
    return format_single_line(body.text(), limits.TITLE) if body else ""


def _format_content(element: Any, base_url: str) -> str:
    return convert_html_fragment(_get_html(element), base_url) if element else ""
