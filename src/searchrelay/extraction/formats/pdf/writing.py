"""Writes a PDF's pages as Markdown, each under a `## Page N` marker."""

from itertools import accumulate

from searchrelay.common.text import normalize_title
from searchrelay.extraction.formats.pdf.model import (
    CJK_CHARACTER,
    LINE_END_HYPHEN,
    PdfBlock,
    PdfPage,
)
from searchrelay.extraction.formats.pdf.structure import resolve_hyphens
from searchrelay.markdown.escaping import escape_text

_MIN_LIST_INDENT = 6.0
_MAX_LIST_INDENT = 60.0


def write_pages(
    pages: list[PdfPage], bookmarks: dict[int, list[str]], *, is_hyphenated: bool
) -> tuple[str, dict[str, int]]:
    """Return the Markdown and the offset of each `page=N` anchor."""
    texts = []
    for index, page in enumerate(pages):
        marker = _format_marker(index, page, bookmarks.get(index, []))
        texts.append("\n\n".join(filter(None, (marker, page.remark, _format_blocks(page.blocks)))))
    texts = resolve_hyphens(texts, is_hyphenated=is_hyphenated)
    offsets = accumulate((len(text) + len("\n\n") for text in texts[:-1]), initial=0)
    return "\n\n".join(texts), {
        f"page={number}": offset for number, offset in enumerate(offsets, 1)
    }


def _format_marker(index: int, page: PdfPage, bookmarks: list[str]) -> str:
    """The marker names the page's first bookmark, unless a heading does."""
    marker = f"## Page {index + 1}"
    if not bookmarks:
        return marker
    headings = "".join(block.plain_text for block in page.blocks if block.kind == "heading")
    if normalize_title(bookmarks[0]) in normalize_title(headings):
        return marker
    return f"{marker}: {escape_text(bookmarks[0])}"


def _format_blocks(blocks: list[PdfBlock]) -> str:
    parts: list[str] = []
    # The left edge and the content indentation of each enclosing list item.
    parents: list[tuple[float, int]] = []
    previous: PdfBlock | None = None
    for block in blocks:
        text, separator = block.text, "\n\n"
        if block.kind == "item":
            separator = "\n" if parents else separator
            left = block.bounds.left
            while parents and not _MIN_LIST_INDENT < left - parents[-1][0] < _MAX_LIST_INDENT:
                parents.pop()
            indent = parents[-1][1] if parents else 0
            parents.append((left, indent + text.find(" ") + 1))
            text = " " * indent + text.replace("\n", "\n" + " " * parents[-1][1])
        elif previous and _continues_in_next_column(previous, block):
            separator = "" if CJK_CHARACTER.match(text) else " "
            if parts[-1].endswith("-"):
                parts[-1], separator = parts[-1][:-1], LINE_END_HYPHEN
        else:
            parents.clear()
        if block.kind == "heading":
            title = escape_text(block.plain_text) if text.startswith("```") else text
            text = f"{'#' * block.level} {title.replace('\n', ' ')}"
        parts += separator, text
        previous = block
    return "".join(parts[1:])


def _continues_in_next_column(previous: PdfBlock, block: PdfBlock) -> bool:
    return (
        previous.kind in ("paragraph", "item")
        and block.kind == "paragraph"
        and previous.line_count > 1
        and previous.size == block.size
        and block.bounds.top < previous.bounds.bottom - block.size
        and block.bounds.left > previous.bounds.right
        and (block.text[:1].islower() or bool(CJK_CHARACTER.match(block.text)))
        and previous.text.rstrip("-,，、")[-1:].isalpha()
    )
