"""Converts one page to blocks in reading order."""

from bisect import bisect_left
from contextlib import closing
from functools import partial

import pypdfium2 as pdfium  # type: ignore[import-untyped]
import pypdfium2.raw as raw  # type: ignore[import-untyped]

from searchrelay.extraction.formats.pdf.annotations import apply_annotations
from searchrelay.extraction.formats.pdf.characters import PageCharacters
from searchrelay.extraction.formats.pdf.formulas import align_large_glyphs, merge_delimited_rows
from searchrelay.extraction.formats.pdf.graphics import PageGraphics
from searchrelay.extraction.formats.pdf.inline_rules import apply_inline_rules
from searchrelay.extraction.formats.pdf.lines import build_lines
from searchrelay.extraction.formats.pdf.model import (
    UNDECODABLE,
    PdfBlock,
    PdfPage,
    get_horizontal_overlap,
    rotate_rect,
)
from searchrelay.extraction.formats.pdf.native import get_address, has_unicode_error
from searchrelay.extraction.formats.pdf.paragraphs import build_text_blocks
from searchrelay.extraction.formats.pdf.rotated_text import separate_rotated_text
from searchrelay.extraction.formats.pdf.tables import extract_tables
from searchrelay.extraction.formats.pdf.words import WordReader

NO_TEXT_LAYER = "(This page is an image with no text layer.)"
NO_UNICODE_MAP = "(The text of this page cannot be decoded: its font has no Unicode map.)"

# A scanned page may still have a watermark or a page number as text.
_MAX_STAMP_CHARS = 60
# Text that was converted to outlines has about 20 path segments per character.
_MIN_OUTLINE_SEGMENTS = 2_000
_MAX_REORDERED_BLOCKS = 200
_UNICODE_SAMPLE_COUNT = 25


def analyze_page(page: pdfium.PdfPage, url: str, *, is_ghostscript: bool) -> PdfPage:
    with closing(page.get_textpage()) as text_page:
        characters = PageCharacters(
            get_address(text_page.raw),
            text_page.count_chars(),
            is_ghostscript=is_ghostscript,
        )
        return _analyze_text(page, WordReader(characters), url)


def read_plain_text(page: pdfium.PdfPage) -> str | None:
    """None if the page may be a scan or lack a Unicode map, which only `analyze_page` can tell."""
    with closing(page.get_textpage()) as text_page:
        # PDFium marks a line-end hyphen as U+FFFE, which is LINE_END_HYPHEN.
        text: str = text_page.get_text_range()
        if len("".join(text.split())) < _MAX_STAMP_CHARS:
            return None
        handle, char_count = get_address(text_page.raw), text_page.count_chars()
        indices = range(0, char_count, char_count // _UNICODE_SAMPLE_COUNT + 1)
        unmapped_count = sum(has_unicode_error(handle, index) == 1 for index in indices)
        return None if unmapped_count > len(indices) / 3 else text


def _analyze_text(page: pdfium.PdfPage, reader: WordReader, url: str) -> PdfPage:
    words_by_angle = reader.read_words()
    bounds = rotate_rect(reader.quadrant, *page.get_bbox())
    read_graphics = partial(PageGraphics, get_address(page.raw), raw.FPDFPage_CountObjects(page))
    graphics = read_graphics(reader.quadrant)
    text = "".join([word.text for words in words_by_angle.values() for word in words])
    if text.count(UNDECODABLE) > len(text) / 2:
        return PdfPage(remark=NO_UNICODE_MAP)
    page_area = (bounds.right - bounds.left) * (bounds.bottom - bounds.top)
    is_image = (len(text) < _MAX_STAMP_CHARS and graphics.image_area > page_area / 2) or (
        not text and (graphics.image_area or graphics.segment_count > _MIN_OUTLINE_SEGMENTS)
    )
    words, rotated_blocks = separate_rotated_text(words_by_angle, reader.quadrant, read_graphics)
    if has_math := any(word.font.is_math for word in words):
        align_large_glyphs(words, reader.read_extent)
    words = apply_inline_rules(words, graphics, reader.read_char_positions)
    if has_math:
        merge_delimited_rows(words)
    words = [word for word in words if word.text]
    for block in rotated_blocks:  # from a character index to a word index
        block.index = bisect_left(words, block.index, key=lambda word: word.index)
    apply_annotations(page, words, reader.quadrant, url)
    tables, lines = extract_tables(build_lines(words, graphics.bullets), graphics)
    blocks = _sort_blocks(rotated_blocks + tables + build_text_blocks(lines))
    return PdfPage(blocks, bounds, NO_TEXT_LAYER if is_image else "")


def _sort_blocks(blocks: list[PdfBlock]) -> list[PdfBlock]:
    """Use content stream order, but move a block before those that are directly below it."""
    blocks = sorted(blocks, key=lambda block: block.index)
    if len(blocks) > _MAX_REORDERED_BLOCKS:
        return blocks
    ordered: list[PdfBlock] = []
    for block in blocks:
        position = len(ordered)
        for index in reversed(range(len(ordered))):
            other = ordered[index].bounds
            min_width = min(other.right - other.left, block.bounds.right - block.bounds.left)
            if get_horizontal_overlap(other, block.bounds) > min_width / 2:
                if other.top < block.bounds.bottom:
                    break
                position = index
            elif other.top < block.bounds.bottom and other.left < block.bounds.left:
                break
        ordered.insert(position, block)
    return ordered
