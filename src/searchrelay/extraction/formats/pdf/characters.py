"""The characters of a page's text layer, with their boxes."""

import ctypes
import math
import re
from collections.abc import Iterator
from functools import cache
from itertools import repeat

from searchrelay.extraction.formats.pdf import native
from searchrelay.extraction.formats.pdf.fonts import SUSPECT_CHARACTER, is_mismapped, read_font_name
from searchrelay.extraction.formats.pdf.model import UNDECODABLE, Rect, rotate_point, rotate_rect
from searchrelay.extraction.formats.symbol_fonts import SYMBOL_CHARACTER, decode_symbols

_BOX_BYTES = 4 * ctypes.sizeof(ctypes.c_float)
# Group 1 is a plain word, whose ends show whether it has one size and baseline. A short word
# before punctuation may be a variable with an index.
# PDFium reports a line-end hyphen as U+0002, with no line break after it.
_TOKEN = re.compile(
    r"([A-Za-z]++(?:(?<=[A-Za-z]{4})[.,;:])?|[!-~])(?=[ \r])"
    r"|[^ \t\r\n\xa0\u2000-\u200a\u3000\x02]+\x02?|\x02"
)
# In multiples of a box's height. A box grows to include its glyph, so its edges vary in one font.
_MAX_TOP_SHIFT = 0.2
_MAX_BOTTOM_SHIFT = 0.32
_MAX_GAP = 0.4
_MIN_SPACE_WIDTH = 0.17
_MAX_SUPERSCRIPT_WIDTH = 0.4
_MIN_SUPERSCRIPT_RISE = 0.2
_MIN_SPACE_POINTS = 1.0
_INNER_SPACE = re.compile("(?<=[A-Za-z]) (?=[a-z])")
_NUMBER = re.compile("[0-9]+")
_SUPERSCRIPT_DIGITS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


class PageCharacters:
    """`text` has one character for each of PDFium's indices. Edges are in PDF coordinates.

    Ghostscript writes some spaces as character spacing, some kerning as spaces, and some wrong
    Unicode maps. `is_ghostscript` enables the checks for these.
    """

    def __init__(self, text_page: int, char_count: int, *, is_ghostscript: bool) -> None:
        self._is_ghostscript = is_ghostscript
        self._max_gap = _MIN_SPACE_WIDTH if is_ghostscript else _MAX_GAP
        self.handle = ctypes.c_void_p(text_page)
        self.get_font_name = cache(read_font_name)
        self.text = SYMBOL_CHARACTER.sub(self._decode_symbol, _read_text(text_page, char_count))
        if is_ghostscript:
            self.text = SUSPECT_CHARACTER.sub(self._verify_character, self.text)
        self._matrix = native.OutputBuffer(ctypes.c_float, 6)
        self._doubles = native.OutputBuffer(ctypes.c_double, 4)
        boxes = bytearray(_BOX_BYTES * (char_count + 1))
        self._boxes = ctypes.c_char.from_buffer(boxes)
        # An edge is 0 until its character's box is read.
        edges = memoryview(boxes).cast("f")
        self.lefts, self.tops, self.rights, self.bottoms = (edges[i::4] for i in range(4))

    def find_word_ranges(self) -> list[tuple[int, int]]:
        """Split the text at whitespace, and where the size or baseline changes or a gap opens."""
        lefts, tops, rights, bottoms = self.lefts, self.tops, self.rights, self.bottoms
        handle, boxes, get_box, byref = self.handle, self._boxes, native.get_char_box, ctypes.byref
        get_object = native.get_text_object
        # The ends of a word show neither an index in a formula nor a missing space.
        needs_one_object = " = " in self.text or self._is_ghostscript
        ranges: list[tuple[int, int]] = []
        for token in _TOKEN.finditer(self.text):
            start, end = span = token.span()
            get_box(handle, start, byref(boxes, _BOX_BYTES * start))
            if (last := end - 1) == start:
                ranges.append(span)
                continue
            get_box(handle, last, byref(boxes, _BOX_BYTES * last))
            top, bottom = tops[start], bottoms[start]
            height = top - bottom
            is_plain = token.lastindex and not (
                needs_one_object
                and last > start + 1
                and get_object(handle, start) != get_object(handle, last)
            )
            if is_plain and (
                abs(tops[last] - top) < _MAX_TOP_SHIFT * height
                if bottoms[last] == bottom
                else tops[last] == top and abs(bottoms[last] - bottom) < _MAX_BOTTOM_SHIFT * height
            ):
                ranges.append(span)
                continue
            for index in range(start + 1, last):
                get_box(handle, index, byref(boxes, _BOX_BYTES * index))
            token_tops = tops[start:end].tolist()
            if (
                max(token_tops) - min(token_tops) < _MAX_TOP_SHIFT * height
                and len(set(bottoms[start:end].tolist())) == 1
                and sum(lefts[start + 1 : end]) - sum(rights[start:last]) <= self._max_gap * height
            ):
                ranges.append(span)
            else:
                ranges += self._split_token(start, end)
        if self._is_ghostscript:
            self.text = _INNER_SPACE.sub(self._verify_space, self.text)
        return ranges

    def decode_superscript_glyphs(self) -> None:
        """Replace digits that a font's own superscript glyphs raise. Their boxes must be read."""

        def is_raised(index: int) -> bool:
            height = self.tops[index] - self.bottoms[index]
            if self.rights[index] - self.lefts[index] > _MAX_SUPERSCRIPT_WIDTH * height:
                return False
            rise = self.read_origin(index, 0)[1] - self.read_glyph_bounds(index, 0).bottom
            return rise > _MIN_SUPERSCRIPT_RISE * height > 0

        def decode_number(number: re.Match[str]) -> str:
            start = number.end()
            while start > number.start() and is_raised(start - 1):
                start -= 1
            if start == number.end():
                return number[0]
            length = start - number.start()
            return number[0][:length] + number[0][length:].translate(_SUPERSCRIPT_DIGITS)

        self.text = _NUMBER.sub(decode_number, self.text)

    def read_box(self, index: int) -> None:
        native.get_char_box(self.handle, index, ctypes.byref(self._boxes, _BOX_BYTES * index))

    def get_bounds(self, first: int, last: int, quadrant: int) -> Rect:
        """Return the union of the boxes of the characters at `first` and `last`."""
        return rotate_rect(
            quadrant,
            min(self.lefts[first], self.lefts[last]),
            min(self.bottoms[first], self.bottoms[last]),
            max(self.rights[first], self.rights[last]),
            max(self.tops[first], self.tops[last]),
        )

    def read_glyph_bounds(self, index: int, quadrant: int) -> Rect:
        native.get_glyph_box(self.handle, index, *self._doubles.addresses)
        left, right, bottom, top = self._doubles.values
        return rotate_rect(quadrant, left, bottom, right, top)

    def read_origin(self, index: int, angle: int) -> tuple[float, float]:
        native.get_char_origin(self.handle, index, *self._doubles.references[:2])
        x, y = self._doubles.values[:2]
        return rotate_point(angle, x, y) if angle else (x, -y)

    def read_transform(self, index: int) -> tuple[float, float]:
        """Return the direction of a character in degrees, and its font size in points."""
        native.get_char_matrix(self.handle, index, self._matrix.addresses[0])
        a, b, c, d = self._matrix.values[:4]
        scale = abs(a * d - b * c) / (math.hypot(a, b) or 1)
        size = abs(native.get_char_font_size(self.handle, index)) * scale
        return math.degrees(math.atan2(b, a)), size

    def read_font_handle(self, index: int) -> int:
        return native.get_font(native.get_text_object(self.handle, index)) or 0

    def _decode_symbol(self, match: re.Match[str]) -> str:
        return decode_symbols(match[0], self.get_font_name(self.read_font_handle(match.start())))

    def _verify_character(self, match: re.Match[str]) -> str:
        font_name = self.get_font_name(self.read_font_handle(match.start()))
        return UNDECODABLE if is_mismapped(match[0], font_name) else match[0]

    def _verify_space(self, space: re.Match[str]) -> str:
        """Replace a space that takes no width with a line break, which separates no words."""
        index = space.start()
        if self.lefts[index + 1] - self.rights[index - 1] > _MIN_SPACE_POINTS:
            return " "
        self.read_box(index)
        width = self.rights[index] - self.lefts[index]
        return "\n" if abs(self.lefts[index + 1] - self.lefts[index]) < 0.25 * width else " "

    def _split_token(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        lefts, tops, rights, bottoms = self.lefts, self.tops, self.rights, self.bottoms
        height = tops[start] - bottoms[start]
        for index in range(start + 1, end):
            previous = index - 1
            top_shift = abs(tops[index] - tops[previous])
            bottom_shift = abs(bottoms[index] - bottoms[previous])
            # A superscript may share its top edge with its base.
            is_same_row = (
                (top_shift < 0.3 and bottom_shift < _MAX_BOTTOM_SHIFT * height)
                or bottom_shift < 0.01
            ) and lefts[index] - rights[previous] <= self._max_gap * height
            if not is_same_row and (
                abs(lefts[index] - lefts[previous]) >= 0.1
                or abs(rights[index] - rights[previous]) >= 0.1
            ):
                yield start, index
                start = index
        yield start, end


def _read_text(text_page: int, char_count: int) -> str:
    """Return one character for each of PDFium's character indices."""
    buffer = bytearray(4 * char_count + 2)  # ctypes would create a type for each array length
    pointer = ctypes.byref(ctypes.c_char.from_buffer(buffer))
    unit_count = native.get_text(text_page, 0, char_count, pointer) - 1 if char_count else 0
    text = buffer[: 2 * unit_count].decode("utf-16-le", "surrogatepass")
    if len(text) == unit_count == char_count:
        return text.replace("\ufffe", "\x02")
    codes = map(native.get_unicode, repeat(text_page), range(char_count))
    return "".join([chr(code) if code <= 0x10FFFF else UNDECODABLE for code in codes])
