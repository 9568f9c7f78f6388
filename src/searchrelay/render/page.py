"""A fetched page for a model: what it is, its text, and how to continue."""

import re
from collections.abc import Callable

from searchrelay.markdown.escaping import escape_link_target, escape_plain_text
from searchrelay.markdown.truncation import truncate_text
from searchrelay.types.results import FetchResult

# The most that the frame adds to the content in UTF-8, with a URL of the maximum length.
PAGE_FRAME_BYTES = 9_000
_TITLE_CHARS = 200
_NOTICES_BYTES = 2_000
_HEADING_CHARS = 60
_SECTIONS_BYTES = 1_500
_URL_MARKUP = re.compile(r"\]\(|[<>`]")


def render_url(url: str) -> str:
    """A bare URL that forms no link, image or tag. Most stay identical, and so hit the cache."""
    return escape_link_target(url) if _URL_MARKUP.search(url) else url


def render_page(result: FetchResult, describe_call: Callable[[int], str], focus_hint: str) -> str:
    """`describe_call` says what to fetch to read from an offset; `focus_hint`, how to focus."""
    notices = escape_plain_text(" ".join(result.notices))
    max_notice_chars = len(notices.encode()[:_NOTICES_BYTES].decode(errors="ignore"))
    header = [
        result.title and f"Title: {truncate_text(escape_plain_text(result.title), _TITLE_CHARS)}",
        result.published_at and f"Published: {escape_plain_text(result.published_at)}",
        "" if result.age is None else f"Cached: {result.age:,} s ago",
        notices and f"Note: {truncate_text(notices, max_notice_chars)}",
    ]
    footer = _render_footer(result, describe_call, focus_hint)
    parts = [
        "\n".join(filter(None, header)),
        (result.content.rstrip("\n") if footer else result.content) or "(no text)",
        footer and f"---\n{footer}",
    ]
    return "\n\n".join(filter(None, parts))


def _render_footer(
    result: FetchResult, describe_call: Callable[[int], str], focus_hint: str
) -> str:
    total = f"{result.total_chars:,}"
    if result.next_offset is not None:
        return (
            f"This was characters {result.offset:,} to {result.next_offset:,} of {total}.\n"
            f"To read on, fetch {describe_call(result.next_offset)}\n"
            f"{focus_hint}{_render_sections('Later sections', result)}"
        )
    if result.sections:
        # After a miss, the content is the list of sections.
        sections = "" if result.missed else _render_sections("Sections", result)
        return (
            f"The page has {total} characters.\n"
            f"To read a section, fetch {describe_call(result.sections[0].offset)}{sections}"
        )
    if len(result.content) < result.total_chars - result.offset:
        return (
            f"The page has {total} characters.\nTo read it from the top, fetch {describe_call(0)}"
        )
    return ""


def _render_sections(label: str, result: FetchResult) -> str:
    entries, remaining_bytes = [], _SECTIONS_BYTES
    for section in result.sections:
        entry = (
            f"{truncate_text(escape_plain_text(section.title), _HEADING_CHARS)} ({section.offset})"
        )
        remaining_bytes -= len(entry.encode()) + 2
        if remaining_bytes < 0:
            entries.append("and more")
            break
        entries.append(entry)
    return f"\n{label}, with offsets: {'; '.join(entries)}" if entries else ""
