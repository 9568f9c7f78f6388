"""Select the part of a page that one reply contains."""

from msgspec import Struct
from msgspec.structs import replace

from searchrelay.common.text import format_single_line
from searchrelay.markdown.anchors import AnchorTarget, locate_anchor
from searchrelay.markdown.escaping import escape_plain_text
from searchrelay.markdown.outline import Heading, MarkdownOutline, Span, find_line_end
from searchrelay.markdown.truncation import TextBudget, find_part_end
from searchrelay.types import limits
from searchrelay.types.errors import RelayError
from searchrelay.types.results import Page, Section
lazy from searchrelay.passages.selection import select_passages
lazy from searchrelay.passages.splitting import Passage

MAX_SECTIONS = 30
SECTION_TITLE_CHARS = 80
# After a miss, a page of at most this size, or with no outline, is returned up to this size.
PREVIEW_BYTES = 2_000


class Excerpt(Struct, frozen=True, kw_only=True):
    """`truncated` is set if text after `offset` was omitted.

    `sections` are the remaining headings or, with a focus, the locations of the passages.
    `is_miss` is set if the focus or anchor matched nothing. `content` is then the outline that
    `sections` lists, with no `next_offset`; for a short page or one with no outline, its start.
    """

    content: str
    offset: int = 0
    next_offset: int | None = None
    truncated: bool = False
    sections: tuple[Section, ...] = ()
    notices: tuple[str, ...] = ()
    is_miss: bool = False


def select_excerpt(
    page: Page,
    *,
    max_chars: int,
    offset: int = 0,
    focus: str | None = None,
    anchor: str | None = None,
    max_bytes: int | None = None,
) -> Excerpt:
    """Select at most `max_chars` characters and `max_bytes` of UTF-8 from `page`.

    The parts reached through `next_offset` join to the page exactly. `focus` searches from `offset`
    to the end. `anchor` is a URL's fragment, and applies only without an offset or a focus.
    """
    total_chars = len(page.content)
    if not 0 <= offset <= total_chars:
        raise RelayError(
            "invalid",
            f"Offset {offset} is outside the page, which has {total_chars} characters.",
            hint="Use the offset from the previous part, or restart from 0.",
        )
    outline = MarkdownOutline.from_page(page)
    budget = TextBudget(max_chars, 4 * max_chars if max_bytes is None else max_bytes)
    focus = format_single_line(focus or "", limits.QUERY)
    if focus and (focused := select_passages(outline, focus, offset, budget)):
        is_truncated = focused.content.strip() != page.content[offset:].strip()
        return Excerpt(
            content=focused.content,
            offset=offset,
            truncated=is_truncated,
            sections=_locate_passages(outline, focused.passages)
            if is_truncated or not page.verbatim
            else (),
        )
    if focus:
        return _describe_miss(outline, offset, budget, "No passage matches the focus")
    if offset or not anchor:
        return _select_span(outline, Span(offset, total_chars), budget)
    target = locate_anchor(outline, page.anchors, anchor)
    if target is None:
        return _describe_miss(outline, 0, budget, "The URL's #anchor is not in the page")
    return _select_lines(outline, target, budget) or _select_span(outline, target.span, budget)


def _select_span(outline: MarkdownOutline, span: Span, budget: TextBudget) -> Excerpt:
    fits = budget.find_max_end(outline.text, span.start) >= span.end
    end = span.end if fits else find_part_end(outline, span.start, budget)
    return _build_excerpt(outline, Span(span.start, end), outline.text[span.start : end])


def _select_lines(
    outline: MarkdownOutline, target: AnchorTarget, budget: TextBudget
) -> Excerpt | None:
    """Number the target's lines. None if it names no lines, or its first line exceeds `budget`."""
    if target.first_line is None:
        return None
    lines: list[str] = []
    position = target.span.start
    while position < target.span.end:
        end = find_line_end(outline.text, position)
        line = f"{target.first_line + len(lines)}: {outline.text[position:end]}"
        if (remaining := budget.subtract_text(line)) is None:
            break
        lines.append(line)
        position, budget = end, remaining
    span = Span(target.span.start, position)
    return _build_excerpt(outline, span, "".join(lines)) if lines else None


def _build_excerpt(outline: MarkdownOutline, span: Span, content: str) -> Excerpt:
    has_more = span.end < len(outline.text)
    remaining = outline.headings[outline.count_headings_before(span.end) :] if has_more else []
    return Excerpt(
        content=content,
        offset=span.start,
        next_offset=span.end if has_more else None,
        truncated=has_more,
        sections=_list_sections(outline, remaining),
    )


def _describe_miss(
    outline: MarkdownOutline, offset: int, budget: TextBudget, reason: str
) -> Excerpt:
    preview_budget = TextBudget(budget.chars, min(budget.utf8_bytes, PREVIEW_BYTES))
    preview = _select_span(outline, Span(offset, len(outline.text)), preview_budget)
    sections = _list_sections(outline, outline.headings[outline.count_headings_before(offset) :])
    listing = "".join(
        f"- {escape_plain_text(section.title)} (offset {section.offset})\n" for section in sections
    )
    listing = listing[: listing.rfind("\n", 0, budget.find_max_end(listing, 0)) + 1]
    if not (preview.truncated and listing) or len(sections) < 2:
        notice = f"{reason}, so this is the page's text in order."
        return replace(preview, notices=(notice,), is_miss=True)
    return Excerpt(
        content=listing,
        offset=offset,
        truncated=True,
        sections=sections,
        notices=(f"{reason}, so this is the page's outline.",),
        is_miss=True,
    )


def _locate_passages(outline: MarkdownOutline, passages: list[Passage]) -> tuple[Section, ...]:
    """Each passage's innermost heading or, in a verbatim file, the line where each run starts."""
    if not outline.verbatim:
        paths = ([label for label in each.path if isinstance(label, Heading)] for each in passages)
        return _list_sections(outline, sorted({path[-1] for path in paths if path}))
    ends = {passage.end for passage in passages}
    sections, line_number, position = [], 1, 0
    for start in [each.start for each in passages if each.start not in ends][:MAX_SECTIONS]:
        line_number += outline.text.count("\n", position, start)
        sections.append(Section(f"Line {line_number}", position := start))
    return tuple(sections)


def _list_sections(outline: MarkdownOutline, headings: list[Heading]) -> tuple[Section, ...]:
    """As many whole levels as fit, outermost first, then an even sample of the next level."""
    listed: list[Heading] = []
    for level in sorted({heading.level for heading in headings}):
        peers = [heading for heading in headings if heading.level == level]
        capacity = MAX_SECTIONS - len(listed)
        if len(peers) > capacity:
            if capacity > len(listed):
                listed += [peers[i * len(peers) // capacity] for i in range(capacity)]
            break
        listed += peers
    titles = (
        (format_single_line(outline.get_title(heading), SECTION_TITLE_CHARS), heading.start)
        for heading in sorted(listed)
    )
    return tuple(Section(title, start) for title, start in titles if title)
