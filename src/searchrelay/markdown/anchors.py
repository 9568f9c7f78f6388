"""Resolve a URL's fragment to a range of a page's text."""

import re
from collections import Counter
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from searchrelay.common.text import normalize_title
from searchrelay.markdown.outline import MarkdownOutline, Span

# The lines that `#L40` selects, since it names no last line.
DEFAULT_LINE_COUNT = 40

_LINES = re.compile(r"L([1-9]\d{0,8})(?:C\d+)?(?:-L?([1-9]\d{0,8})(?:C\d+)?)?")
_PDF_PAGE = re.compile(r"(?:^|&)page=0*(\d{1,9})", re.IGNORECASE)
_BLANK_LINES = re.compile(r"(?:[ \t]*+\n)*+")


class AnchorTarget(NamedTuple):
    """`first_line` is the number of the span's first line if the fragment names lines."""

    span: Span
    first_line: int | None = None


def locate_anchor(
    outline: MarkdownOutline, anchors: dict[str, int], fragment: str
) -> AnchorTarget | None:
    """Resolve `fragment` with the page's `anchors` or its headings. None if it is unknown."""
    # What follows ":~:" is a directive to the browser, such as text to highlight.
    raw = fragment.removeprefix("#").partition(":~:")[0]
    name, total_chars = unquote(raw), len(outline.text)
    if name.lower() in ("", "top"):
        return AnchorTarget(Span(0, total_chars))
    if (page := _PDF_PAGE.search(name)) and (start := anchors.get(f"page={page[1]}")) is not None:
        later_pages = (
            offset for key, offset in anchors.items() if offset > start and _PDF_PAGE.match(key)
        )
        return AnchorTarget(Span(start, min(later_pages, default=total_chars)))
    # GitHub and other hosts of user content put a prefix on every id.
    for spelling in (raw, name, f"user-content-{name}"):
        if 0 <= (start := anchors.get(spelling, -1)) < total_chars:
            return AnchorTarget(Span(start, _find_section_end(outline, start)))
    if outline.verbatim and (lines := _LINES.fullmatch(name)):
        first = int(lines[1])
        last = int(lines[2] or first + DEFAULT_LINE_COUNT - 1)
        return _locate_lines(outline.text, min(first, last), max(first, last))
    if (start := _find_heading_start(outline, name)) is None:
        return None
    return AnchorTarget(Span(start, _find_section_end(outline, start)))


def _find_section_end(outline: MarkdownOutline, start: int) -> int:
    """The end of the definition or section at `start`; from elsewhere, the next heading."""
    text = outline.text
    start = _skip_blank_lines(text, start)
    line_start = text.rfind("\n", 0, start) + 1
    for term in outline.terms:
        if term.start == line_start:
            return term.scope_end
    index, level = outline.count_headings_before(line_start), 6
    body_start = start
    for heading in outline.headings[index:]:
        if heading.start == line_start:
            level, body_start = heading.level, heading.end
        elif heading.start <= _skip_blank_lines(text, body_start):
            # A section with no text of its own, such as an alias, continues in the next one.
            level, body_start = min(level, heading.level), heading.end
        elif heading.level <= level:
            return heading.start
    return len(text)


def _skip_blank_lines(text: str, offset: int) -> int:
    match = _BLANK_LINES.match(text, offset)
    return match.end() if match else offset


def _locate_lines(text: str, first: int, last: int) -> AnchorTarget | None:
    starts = (match.start() for match in re.finditer(r"^(?!\Z)", text, re.MULTILINE))
    if (start := next(islice(starts, first - 1, None), None)) is None:
        return None
    return AnchorTarget(Span(start, next(islice(starts, last - first, None), len(text))), first)


def _find_heading_start(outline: MarkdownOutline, name: str) -> int | None:
    """Sites differ in a slug's punctuation, so only its letters and digits are compared."""
    requested = normalize_title(name)
    slug_counts: Counter[str] = Counter()
    for heading in outline.headings:
        slug = normalize_title(outline.get_title(heading))
        # The second "Usage" is usage-1, and so on.
        if requested and requested == f"{slug}{slug_counts[slug] or ''}":
            return heading.start
        slug_counts[slug] += 1
    return None
