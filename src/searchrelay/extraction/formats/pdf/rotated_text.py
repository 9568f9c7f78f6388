"""Text that runs in another direction than most of its page."""

from collections.abc import Callable
from itertools import product

from searchrelay.extraction.formats.markup import escape_lines
from searchrelay.extraction.formats.pdf.graphics import PageGraphics
from searchrelay.extraction.formats.pdf.lines import build_lines, join_words
from searchrelay.extraction.formats.pdf.model import (
    Bounded,
    Line,
    PdfBlock,
    Rect,
    Word,
    rotate_point,
)
from searchrelay.extraction.formats.pdf.table_columns import split_segments
from searchrelay.extraction.formats.pdf.tables import extract_tables

_MIN_TABLE_WORDS = 6


def separate_rotated_text(
    words_by_angle: dict[int, list[Word]],
    quadrant: int,
    read_graphics: Callable[[int], PageGraphics],
) -> tuple[list[Word], list[PdfBlock]]:
    """Return the words to lay out in the page's direction, and the blocks that are apart from them.

    A sideways table is a block. So is oblique text, such as a watermark, which must not enter the
    cells that it crosses. Any other sideways line becomes one word, since it may be a header.
    Each `index` is a character index. `read_graphics` receives a quadrant.
    """
    page_angle = 90 * quadrant
    upright_words = words_by_angle.get(page_angle, [])
    rotated_words: list[Word] = []
    blocks: list[PdfBlock] = []
    for angle, words in words_by_angle.items():
        if angle == page_angle:
            continue
        char_indices = [word.index for word in words]
        lines = build_lines(words, [])
        if angle % 90 == 0 and len(words) >= _MIN_TABLE_WORDS:
            tables, other_lines = extract_tables(lines, read_graphics(angle // 90))
            for table in tables:
                table.bounds = _rotate_bounds(table.bounds, angle, page_angle)
                table.index = char_indices[table.index]
            if not any(
                table.bounds.contains_center(word) for table in tables for word in upright_words
            ):
                blocks, lines = blocks + tables, other_lines
        for segment in (segment for line in lines for segment in split_segments(line.words, [])):
            word = _collapse_line(segment, _rotate_bounds(segment, angle, page_angle))
            word.index = char_indices[segment.words[0].index]
            if angle % 90:
                bounds = Rect(word.left, word.top, word.right, word.bottom)
                blocks.append(PdfBlock("paragraph", escape_lines(word.text), bounds, word.index))
            elif word.text:
                rotated_words.append(word)
    return sorted(upright_words + rotated_words, key=lambda word: word.index), blocks


def _collapse_line(line: Line, bounds: Rect) -> Word:
    text, baseline = join_words(line.words).strip(), (bounds.top + bounds.bottom) / 2
    return Word(text, *bounds, baseline, line.size, line.words[0].font, True, is_rotated=True)


def _rotate_bounds(bounds: Bounded, angle: int, page_angle: int) -> Rect:
    corners = product((bounds.left, bounds.right), (bounds.top, bounds.bottom))
    xs, ys = zip(
        *(rotate_point(page_angle, *rotate_point(angle, *corner)) for corner in corners),
        strict=True,
    )
    return Rect(min(xs), min(ys), max(xs), max(ys))
