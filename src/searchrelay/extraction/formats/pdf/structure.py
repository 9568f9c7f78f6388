"""The steps that need the whole document: running headers, headings, tables and hyphens."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from itertools import pairwise

from searchrelay.common.text import normalize_title
from searchrelay.extraction.formats.pdf.model import CAPTION, LINE_END_HYPHEN, PdfBlock, PdfPage

_MARGIN_SHARE = 0.2
_MAX_HEADER_SIZE = 11
_MAX_PAGE_OFFSET = 1_000
_MAX_UNIQUE_HEADERS = 2
_MAX_HEADING_CHARS = 200
_MAX_BOLD_HEADING_CHARS = 120
_MIN_HEADING_SIZE = 1.12
_MAX_HEADING_LEVEL = 5
_MIN_VOCABULARY_SIZE = 100
_MAX_TABLE_SHIFT = 20
_NUMERIC_CELL = re.compile(r"\W*+\d[\d\W]*")
_DIGITS = re.compile(r"\d{1,6}")
_PAGE_NUMBER = re.compile(
    r"[-–— ]*(?:page |第 ?)?(?:\d{1,4}|[ivx]{1,6})(?: ?(?:/|of) ?\d+)?(?: ?页)?[-–— ]*",
    re.IGNORECASE,
)
# Such a note repeats above each page of a statement, whose numbers depend on it.
_UNIT_NOTE = re.compile(r"\bin (?:thousands|[mb]illions)\b|单位[:：]", re.IGNORECASE)
_HYPHENATED_PREFIXES = ("self", "well", "half")
_SECTION_NUMBER = re.compile(r"(?:\d{1,2}|[A-Z])((?:\.\d{1,2})*)\.? ")
_UPPERCASE_HEADING = re.compile(r"(?:(?:[IVX]+|\d+)\.? )?[A-Z][A-Z ,&-]{5,60}")
_ROMAN_NUMERAL = re.compile(r"\A[ivxl]{1,7}\b|\b[ivxl]{1,7}\Z")
_TWO_LETTERS = re.compile(r"[^\W\d_].*?[^\W\d_]", re.DOTALL)
_COMPOUND = re.compile(rf"[^\W\d_]++(?:[-{LINE_END_HYPHEN}][^\W\d_]++)*+")
_BROKEN_WORD = re.compile(rf"(?<![^\W\d_])([^\W\d_]*+){LINE_END_HYPHEN}(?=([^\W\d_]*+))")


def remove_running_headers(pages: list[PdfPage]) -> None:
    """Remove the page numbers and the repeated text in the top and bottom margins."""
    body_size, _ = _get_body_style(pages)
    occurrences: defaultdict[Hashable, dict[int, PdfBlock]] = defaultdict(dict)
    top_rows: defaultdict[tuple[int, float], list[PdfBlock]] = defaultdict(list)
    removed: set[PdfBlock] = set()
    for page_index, page in enumerate(pages):
        for edge, block in _iter_margin_blocks(page):
            if block.size <= max(_MIN_HEADING_SIZE * body_size, _MAX_HEADER_SIZE):
                if edge == "top" and block.line_count == 1:
                    top_rows[round(block.bounds.top), block.size].append(block)
                for key in _iter_repetition_keys(block, page_index):
                    occurrences[edge, key][page_index] = block
    for blocks in occurrences.values():
        labels = {
            _ROMAN_NUMERAL.sub("", _DIGITS.sub("", block.plain_text)) for block in blocks.values()
        }
        if len(labels) == len(blocks) > _MAX_UNIQUE_HEADERS:
            continue  # numbered content, such as one question on each page
        offsets = Counter(round(block.bounds.top / 4) for block in blocks.values())
        span = max(blocks) - min(blocks) + 1
        is_frequent = len(blocks) >= (2 if len(pages) <= 4 else 3) and len(blocks) > span / 4
        if (is_frequent and len(offsets) <= 1 + len(blocks) / 3) or (
            len(pages) <= 2
            and all(
                _PAGE_NUMBER.fullmatch(block.plain_text) and len(block.plain_text) < 4
                for block in blocks.values()
            )
        ):
            removed.update(blocks.values())
    # The header of a short chapter does not repeat, but has the position of those that do.
    for row in top_rows.values():
        if len(removed.intersection(row)) >= max(5, 0.7 * len(row)):
            removed.update(row)
    for page in pages:
        page.blocks = [block for block in page.blocks if block not in removed] or page.blocks


def repeat_table_headers(pages: list[PdfPage]) -> None:
    """Give a table that continues from the previous page its header, if it starts with data."""
    for previous_page, page in pairwise(pages):
        if not (previous_page.blocks and page.blocks):
            continue
        previous, table = previous_page.blocks[-1], page.blocks[0]
        if previous.kind == table.kind == "table":
            header, separator, *previous_rows = previous.text.split("\n")
            first_row, own_separator, *rows = table.text.split("\n")
            numeric_columns = _find_numeric_columns(first_row)
            if (
                separator == own_separator
                and abs(previous.bounds.left - table.bounds.left) < _MAX_TABLE_SHIFT
                and numeric_columns
                and numeric_columns == _find_numeric_columns(previous_rows[-1])
                and numeric_columns != _find_numeric_columns(header)
            ):
                table.text = "\n".join((header, separator, first_row, *rows))


def mark_headings(pages: list[PdfPage], bookmarks: dict[int, list[str]]) -> None:
    """Turn blocks into headings, by their style or by a bookmark with their text."""
    body_size, is_body_bold = _get_body_style(pages)
    # The styles of the headings that enclose the current position, outermost first.
    styles: list[tuple[int, bool, int]] = []
    for page_index, page in enumerate(pages):
        titles = {normalize_title(title) for title in bookmarks.get(page_index, ())}
        for block, following in pairwise([*page.blocks, None]):
            if not block or not 0 < len(block.plain_text) <= _MAX_HEADING_CHARS:
                continue
            is_above_paragraph = following is not None and following.line_count > 2
            if (titles and _pop_bookmark(titles, block, body_size)) or _has_heading_style(
                block, body_size, is_body_bold, is_above_paragraph
            ):
                style = _get_heading_style(block)
                styles = [*(other for other in styles if other > style), style]
                block.kind, block.level = "heading", min(len(styles), _MAX_HEADING_LEVEL)


def resolve_hyphens(texts: list[str], *, is_hyphenated: bool) -> list[str]:
    """Keep each line-end hyphen that the document's vocabulary shows to be part of its word.

    `is_hyphenated` means that the document's writer is known to hyphenate.
    """
    if not any(LINE_END_HYPHEN in text for text in texts):
        return texts
    tokens: set[str] = set()
    for text in texts:
        tokens.update(text.lower().split())
    vocabulary = set(_COMPOUND.findall(" ".join(tokens)))
    for compound in [word for word in vocabulary if "-" in word]:
        parts = compound.split("-")
        vocabulary.update(map("-".join, pairwise(parts)))

    # Word processors and browsers break a line only at a hyphen that the text already has.
    is_hyphenated = (
        is_hyphenated
        or len(vocabulary) < _MIN_VOCABULARY_SIZE
        or any(
            word.replace(LINE_END_HYPHEN, "") in vocabulary
            for word in vocabulary
            if LINE_END_HYPHEN in word
        )
    )

    def resolve_hyphen(match: re.Match[str]) -> str:
        first, second = match[1].lower(), match[2].lower()
        are_both_words = min(len(first), len(second)) > 2 and {first, second} <= vocabulary
        is_compound = f"{first}-{second}" in vocabulary or (
            (are_both_words or first in _HYPHENATED_PREFIXES) and first + second not in vocabulary
        )
        return match[1] + "-" * (is_compound or not is_hyphenated)

    return [
        _BROKEN_WORD.sub(resolve_hyphen, text) if LINE_END_HYPHEN in text else text
        for text in texts
    ]


def _find_numeric_columns(row: str) -> set[int]:
    return {index for index, cell in enumerate(row.split("|")) if _NUMERIC_CELL.fullmatch(cell)}


def _get_body_style(pages: list[PdfPage]) -> tuple[float, bool]:
    """Return the font size and boldness of most of the text."""
    char_counts: Counter[tuple[float, bool]] = Counter()
    for page in pages:
        for block in page.blocks:
            weight = 1 if block.kind == "code" else 10
            if block.size:
                char_counts[block.size, block.is_bold] += weight * len(block.plain_text)
    return max(char_counts, key=char_counts.__getitem__, default=(0, False))


def _iter_margin_blocks(page: PdfPage) -> Iterator[tuple[str, PdfBlock]]:
    """Yield the short blocks in the two outermost rows at the top and at the bottom."""
    margin = _MARGIN_SHARE * (page.bounds.bottom - page.bounds.top)
    for edge in ("top", "bottom"):
        distances = {
            block: block.bounds.top - page.bounds.top
            if edge == "top"
            else page.bounds.bottom - block.bounds.bottom
            for block in page.blocks
        }
        outermost = min(distances.values(), default=0)
        for block, distance in distances.items():
            is_outer = distance < outermost + 3 or distance < margin / 2.5
            if block.size and block.line_count <= 3 and distance < margin and is_outer:
                yield edge, block


def _iter_repetition_keys(block: PdfBlock, page_index: int) -> Iterator[Hashable]:
    """Only a number that advances with the page may differ, so totals and dates are kept."""
    text = block.plain_text
    if _UNIT_NOTE.search(text):
        return
    yield _ROMAN_NUMERAL.sub("i", text)
    for number in _DIGITS.finditer(text):
        offset = int(number[0]) - page_index
        if offset > _MAX_PAGE_OFFSET and not _PAGE_NUMBER.fullmatch(text):
            continue  # a year or a serial number
        yield text[: number.start()], offset, text[number.end() :]
        if block.line_count == 1 and (number.start() == 0 or number.end() == len(text)):
            yield offset  # the rest of such a header names the current section


def _pop_bookmark(titles: set[str], block: PdfBlock, body_size: float) -> bool:
    """Remove the title that `block` spells, with or without its number, if there is one."""
    if block.line_count > 3 or block.size < 0.95 * body_size:
        return False
    number = _SECTION_NUMBER.match(block.plain_text)
    unnumbered = block.plain_text[number.end() if number else 0 :]
    matches = titles & {normalize_title(block.plain_text), normalize_title(unnumbered)} - {""}
    titles -= matches
    return bool(matches)


def _has_heading_style(
    block: PdfBlock, body_size: float, is_body_bold: bool, is_above_paragraph: bool
) -> bool:
    text = block.plain_text
    if (
        not block.size
        or block.kind == "code"
        or block.text.startswith("- ")
        or not _TWO_LETTERS.search(text)
        or CAPTION.match(text)
        or " … " in block.text
        or text[-1] in ",;，；。"
    ):
        return False
    if block.size >= _MIN_HEADING_SIZE * body_size:
        is_sentence = text.endswith(".") and len(text) > 60
        return block.line_count <= 4 and not is_sentence
    if is_above_paragraph and text.isupper() and _UPPERCASE_HEADING.fullmatch(text):
        return True
    return (
        block.is_bold
        and not is_body_bold
        and block.size >= (0.85 if is_above_paragraph else 0.95) * body_size
        and block.line_count <= 3
        and len(text) <= _MAX_BOLD_HEADING_CHARS
        and not text.endswith(".")
    )


def _get_heading_style(block: PdfBlock) -> tuple[int, bool, int]:
    """Return a key that sorts higher for a more prominent heading."""
    number = _SECTION_NUMBER.match(block.plain_text)
    return round(block.size), block.is_bold, -number[1].count(".") if number else 0
