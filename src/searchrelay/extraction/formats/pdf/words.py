"""Reads a page's text layer as words, in content stream order."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice, pairwise
from operator import attrgetter
from typing import NamedTuple

from searchrelay.extraction.formats.pdf import native
from searchrelay.extraction.formats.pdf.characters import PageCharacters
from searchrelay.extraction.formats.pdf.fonts import (
    MATH_CHARACTER,
    classify_font,
    decode_unmapped_words,
    normalize_text,
)
from searchrelay.extraction.formats.pdf.model import ASCENT, DESCENT, Font, Word, rotate_point

_DIRECTION_SAMPLE_COUNT = 25
_FILL_AND_STROKE_MODE = 2  # how word processors embolden a font that has no bold face
# Text within this many degrees of a right angle, as in a skewed scan, counts as aligned with it.
_MAX_SKEW = 10
_PITCH_SAMPLE_COUNT = 8
_LETTERS = re.compile(r"[A-Za-z]{3}")
_SPACE_OR_TAB = re.compile("[ \t]")
_SPACES = frozenset(" \t\xa0\u202f\u3000").union(map(chr, range(0x2000, 0x200B)))


class _Style(NamedTuple):
    font: Font
    size: float
    angle: int
    is_unmapped: bool


class WordReader:
    """`quadrant` is the dominant text direction, in counterclockwise right angles."""

    def __init__(self, characters: PageCharacters) -> None:
        self._characters = characters
        # The words of each font that has no Unicode map, by its handle.
        self._unmapped_words: defaultdict[int, list[Word]] = defaultdict(list)
        text = characters.text
        directions = Counter(
            round(characters.read_transform(index)[0] / 90) % 4
            for index in range(0, len(text), len(text) // _DIRECTION_SAMPLE_COUNT + 1)
            if not text[index].isspace()
        )
        self.quadrant = max(directions, key=directions.__getitem__, default=0)

    def read_words(self) -> dict[int, list[Word]]:
        """Return the words by text direction in degrees, each rotated so that it is upright.

        `Word.index` is the index of the word's first character.
        """
        words_by_angle: defaultdict[int, list[Word]] = defaultdict(list)
        ranges = self._characters.find_word_ranges()
        self._characters.decode_superscript_glyphs()
        self._add_words(ranges, words_by_angle)
        if ranges := self._find_blank_delimiters():
            self._add_words(ranges, words_by_angle)
            for words in words_by_angle.values():
                words.sort(key=attrgetter("index"))
        self._mark_monospace_words(words_by_angle.get(90 * self.quadrant, []))
        for font_handle, words in self._unmapped_words.items():
            font_name = self._characters.get_font_name(font_handle)
            decode_unmapped_words(words, font_name, self._iter_font_matches)
        for words in words_by_angle.values():
            for word in words:
                if not (word.text.isascii() and word.text.isprintable()):
                    word.text = normalize_text(word.text)
                    if MATH_CHARACTER.match(word.text):  # a Type 3 font has no name to show it
                        word.font = word.font._replace(is_math=True)
            words[:] = [word for word in words if word.text]
        return words_by_angle

    def read_char_positions(self, word: Word) -> list[float]:
        """Return the left edge of each character, or nothing if `word.text` was changed."""
        if not self._characters.text.startswith(word.text, word.index):
            return []
        indices = range(word.index, word.index + len(word.text))
        return [self._characters.read_origin(index, 90 * self.quadrant)[0] for index in indices]

    def read_extent(self, word: Word) -> tuple[float, float]:
        """Return the top and the bottom of the first and last glyphs of an upright word."""
        first, last = (
            self._characters.read_glyph_bounds(word.index + offset, self.quadrant)
            for offset in (0, len(word.text) - 1)
        )
        return min(first.top, last.top), max(first.bottom, last.bottom)

    def _add_words(
        self, ranges: list[tuple[int, int]], words_by_angle: defaultdict[int, list[Word]]
    ) -> None:
        characters, page_angle = self._characters, 90 * self.quadrant
        text, handle, get_text_object = characters.text, characters.handle, native.get_text_object
        lefts, tops = characters.lefts, characters.tops
        rights, bottoms = characters.rights, characters.bottoms
        styles: dict[tuple[int, float], _Style] = {}
        baselines: dict[tuple[int, float, float], float] = {}
        previous_object, previous_bottom = -1, 0.0
        for start, end in ranges:
            last, box_bottom = end - 1, bottoms[start]
            text_object = get_text_object(handle, start)
            # A text object has one font, one size and, unless it is vertical, one baseline.
            if text_object != previous_object or abs(box_bottom - previous_bottom) > 2:
                previous_object, previous_bottom = text_object, box_bottom
                font_handle, box_top = native.get_font(text_object), tops[start]
                if (style := styles.get(key := (font_handle, box_top - box_bottom))) is None:
                    style = styles[key] = self._read_style(start, font_handle)
                font, size, angle, is_unmapped = style
                if native.get_render_mode(text_object) == _FILL_AND_STROKE_MODE:
                    font = font._replace(is_bold=True)
                row = font_handle, box_top, box_bottom
                if angle or row not in baselines:
                    baselines[row] = characters.read_origin(start, angle)[1]
                baseline = baselines[row]
                words = words_by_angle[angle]
                top, bottom = baseline - ASCENT * size, baseline + DESCENT * size
            left, right = lefts[start], rights[last]
            if angle != page_angle:
                left, right = self._measure_rotated_word(start, last, angle)
            elif angle or left > lefts[last]:
                left, _, right, _ = characters.get_bounds(start, last, self.quadrant)
            follows_space = text[start - 1] in _SPACES
            word = Word(
                text[start:end],
                left,
                top,
                right,
                bottom,
                baseline,
                size,
                font,
                follows_space,
                start,
            )
            if angle and words and _is_fragment(words[-1], word):
                words[-1].text, words[-1].right = words[-1].text + word.text, right
                continue
            words.append(word)
            # The map of a named font may cover only some glyphs.
            if font.is_math or (is_unmapped and characters.get_font_name(font_handle)):
                if text[start] == "\0" or native.has_unicode_error(handle, start) == 1:
                    self._unmapped_words[font_handle].append(word)
            elif is_unmapped:
                self._unmapped_words[font_handle].append(word)

    def _find_blank_delimiters(self) -> list[tuple[int, int]]:
        """Two delimiters of TeX's extension font have the codes of a space and a tab."""
        characters = self._characters
        handles = {
            handle
            for handle, words in self._unmapped_words.items()
            if words[0].font.is_math_extension
        }
        ranges = []
        for match in _SPACE_OR_TAB.finditer(characters.text) if handles else ():
            if (
                native.has_unicode_error(characters.handle, match.start()) == 1
                and characters.read_font_handle(match.start()) in handles
            ):
                characters.read_box(match.start())
                ranges.append(match.span())
        return ranges

    def _iter_font_matches(self, word: Word) -> Iterator[bool]:
        """Yield whether each character of `word` has the font of the first."""
        read_font_handle = self._characters.read_font_handle
        font_handle = read_font_handle(word.index)
        for index in range(word.index, word.index + len(word.text)):
            yield read_font_handle(index) == font_handle

    def _mark_monospace_words(self, upright_words: list[Word]) -> None:
        """A bitmap font has no name that shows its pitch."""
        punctuation: set[Word] = set()
        for font_handle, words in self._unmapped_words.items():
            if self._characters.get_font_name(font_handle):
                continue
            if self._has_fixed_pitch(words):
                for word in words:
                    word.font = word.font._replace(is_monospace=True)
            elif not any(word.text[0].isalnum() for word in words):
                punctuation.update(words)
        # TeX takes the straight quotes in code from a font with no letters.
        for previous, word in pairwise(upright_words) if punctuation else ():
            if word in punctuation and previous.font.is_monospace:
                word.font = previous.font

    def _has_fixed_pitch(self, words: list[Word]) -> bool:
        """Whether the letters of `words` have one width."""
        matches = (_LETTERS.match(self._characters.text, word.index) for word in words)
        starts = {
            match[0]: match.start() for match in islice(filter(None, matches), _PITCH_SAMPLE_COUNT)
        }
        read_origin = self._characters.read_origin
        widths = [
            math.dist(read_origin(start, 0), read_origin(start + 2, 0)) for start in starts.values()
        ]
        return len(widths) > 3 and max(widths) < 1.03 * min(widths)

    def _measure_rotated_word(self, first: int, last: int, angle: int) -> tuple[float, float]:
        """Return the left and right edges. `first` and `last` index characters."""
        characters = self._characters
        left, last_left = (characters.read_origin(index, angle)[0] for index in (first, last))
        # A character's box is parallel to the page's edges, so only its center is usable.
        center, _ = rotate_point(
            angle,
            (characters.lefts[last] + characters.rights[last]) / 2,
            (characters.tops[last] + characters.bottoms[last]) / 2,
        )
        return left, max(left, 2 * center - last_left)

    def _read_style(self, index: int, font_handle: int) -> _Style:
        characters = self._characters
        exact_angle, size = characters.read_transform(index)
        right_angle = 90 * round(exact_angle / 90)
        angle = (
            right_angle if abs(exact_angle - right_angle) <= _MAX_SKEW else round(exact_angle)
        ) % 360
        _, top, _, bottom = characters.get_bounds(index, index, self.quadrant)
        font = classify_font(characters.get_font_name(font_handle))
        if angle == 90 * self.quadrant and size < (bottom - top) / 5 and not font.is_math:
            size = bottom - top  # a Type 3 font has its own scale
        is_unmapped = native.has_unicode_error(characters.handle, index) == 1
        return _Style(font, max(round(size, 1), 0.1), angle, is_unmapped)


def _is_fragment(previous: Word, word: Word) -> bool:
    """Whether `word` continues `previous`. PDFium inserts line breaks inside rotated words."""
    return (
        not word.follows_space
        and word.size == previous.size
        and abs(word.baseline - previous.baseline) < 0.05 * word.size
        and abs(word.left - previous.right) < 0.15 * word.size
    )
