"""Writes the two-dimensional parts of a formula as words on the formula's baseline.

Each function changes words in place. A word that is merged into another loses its text.
"""

import re
import unicodedata
from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator
from copy import replace
from itertools import groupby, islice, pairwise, takewhile

from searchrelay.extraction.formats.pdf.fonts import COMBINING_MARKS
from searchrelay.extraction.formats.pdf.lines import build_lines, join_words
from searchrelay.extraction.formats.pdf.model import (
    ASCENT,
    DESCENT,
    UNDECODABLE,
    Rule,
    Word,
    get_bounds,
)

# Distances are in multiples of the font size.
# Fraction bars, large operators and delimiters are centered at this height above the baseline.
_AXIS_HEIGHT = 0.25
_MAX_LIMIT_SIZE = 0.92
_MIN_MULTIROW_HEIGHT = 1.7
_MIN_CELL_GAP = 0.8
_MAX_PART_WORDS = 200
_MAX_ACCENT_DISTANCE = 20
_OPERATORS = frozenset("∑∏∐∫∬∭∮⋃⋂⋀⋁⨀⨁⨂⨄⨆")
_OPERATOR_NAMES = frozenset(("lim", "max", "min", "sup", "inf", "argmax", "argmin"))
_CLOSERS = dict(zip("([{⟨⌊⌈|‖", ")]}⟩⌋⌉|‖", strict=True))
# A tall delimiter is a stack of pieces, in Unicode or in Adobe's private-use range.
_DELIMITERS_BY_PIECE = {
    piece: delimiter
    for delimiter, pieces in {
        "(": "⎛⎜⎝\uf8eb\uf8ec\uf8ed",
        ")": "⎞⎟⎠\uf8f6\uf8f7\uf8f8",
        "[": "⎡⎢⎣\uf8ee\uf8ef\uf8f0",
        "]": "⎤⎥⎦\uf8f9\uf8fa\uf8fb",
        "{": "⎧⎨⎩⎪\uf8f1\uf8f2\uf8f3\uf8f4",
        "}": "⎫⎬⎭\uf8fc\uf8fd\uf8fe",
    }.items()
    for piece in pieces
}
_LARGE_GLYPHS = _OPERATORS.union(_CLOSERS, _CLOSERS.values(), _DELIMITERS_BY_PIECE, "√")
# A number, or a name with scripts. `1/2a` would be ambiguous.
_SINGLE_TERM = re.compile(r"√?(?:[\d.∞]+|[^\W\d_]\w*)(?:[_^](?:[\w.]+|\([^()]*\)))*|√\([^()]*\)")


def align_large_glyphs(
    words: list[Word], read_extent: Callable[[Word], tuple[float, float]]
) -> None:
    """Give operators, radicals and delimiters the baseline of their formula, and attach limits.

    `read_extent` returns the top and the bottom of a word's glyphs.
    """
    previous: Word | None = None
    # A font with a wrong Unicode map has pieces that are in no stack.
    unstacked_pieces: set[Word] = set()
    for word in words:
        if not _LARGE_GLYPHS.issuperset(word.text) or word.is_rotated:
            previous = None
            continue
        top, bottom = read_extent(word)
        is_large = word.font.is_math_extension or bottom - top > 1.2 * word.size
        if not (is_large or word.text == "√" or word.text in _DELIMITERS_BY_PIECE):
            continue
        if previous and _is_stacked(previous, word.left, top, bottom):
            top, bottom = min(top, previous.top), max(bottom, previous.bottom)
            word.text, word = "", previous
            unstacked_pieces.discard(word)
        elif word.text[0] in _DELIMITERS_BY_PIECE or set(word.text) <= set("|‖"):
            if len(word.text) == 1 and unicodedata.category(word.text) == "Co":
                unstacked_pieces.add(word)
            word.text = _DELIMITERS_BY_PIECE.get(word.text[0], word.text[0])
        word.top, word.bottom, word.font = top, bottom, word.font._replace(is_math=True)
        word.baseline = (top + bottom) / 2 + _AXIS_HEIGHT * word.size
        previous = word
    for word in unstacked_pieces:
        word.text = UNDECODABLE
    for index, word in enumerate(words):
        if word.text in COMBINING_MARKS:
            _attach_accent(words, index)
    for index, word in enumerate(words):
        if word.text in _OPERATOR_NAMES or word.text in _OPERATORS:
            _attach_limits(words, index)


def merge_radical(
    words: list[Word], index: int, bar: Rule, read_char_positions: Callable[[Word], list[float]]
) -> None:
    """Merge `words[index]`, a radical sign, with its degree and with the words under `bar`."""
    sign = words[index]
    parts = takewhile(
        lambda word: (
            sign.left - sign.size < word.left
            and word.left < bar.end - 1
            and bar.position < word.baseline < sign.bottom + 0.3 * sign.size
        ),
        iter_neighbors(words, index, 1),
    )
    degree: list[Word] = []
    radicand: list[Word] = []
    for word in parts:
        (radicand if word.left > bar.start - 1 else degree).append(word)
    if not radicand:
        return
    if not degree:
        degree = [*takewhile(lambda word: _is_degree(word, sign), iter_neighbors(words, index, -1))]
    last, suffix = radicand[-1], ""
    if last.right > bar.end + 1 and (lefts := read_char_positions(last)):  # such as a period
        length = bisect_left(lefts, bar.end - 1) or 1
        last.text, suffix = last.text[:length], last.text[length:]
    text = _format_term(radicand)
    text = f"{text}^(1/{_format_term(degree)})" if degree else f"√{text}"
    base = max(radicand, key=lambda word: word.size)
    _merge_words([sign, *degree, *radicand], text + suffix, base.baseline, base.size)


def merge_fraction(bar: Rule, terms: list[Word], neighbors: list[Word]) -> None:
    """Merge `terms` if `bar` is as wide as they are, and belongs to the text beside it."""
    numerator = [word for word in terms if word.baseline < bar.position]
    denominator = terms[len(numerator) :]
    if not numerator or not denominator or terms[: len(numerator)] != numerator:
        return
    bounds, size = get_bounds(terms), max(word.size for word in terms)
    if max(abs(bounds.left - bar.start), abs(bounds.right - bar.end)) > 0.25 * size:
        return
    for neighbor in neighbors:
        gap = max(bar.start - neighbor.right, neighbor.left - bar.end)
        height = (neighbor.baseline - bar.position) / neighbor.size
        if 0.15 < height < 0.4 and -1 < gap < 1.5 * size:
            baseline, size = neighbor.baseline, neighbor.size
            break
    else:
        is_centered = all(
            abs(term[0].left + term[-1].right - bar.start - bar.end) < 0.6 * size
            for term in (numerator, denominator)
        )
        if not (is_centered and any(word.font.is_math for word in terms + neighbors)):
            return
        baseline = bar.position + _AXIS_HEIGHT * size
    text = f"{_format_term(numerator)}/{_format_term(denominator)}"
    _merge_words(terms, text, baseline, size)
    # `3 1/4` needs its space, and `1/2x` would be ambiguous.
    terms[0].left, terms[0].right, terms[0].follows_space = bar.start, bar.end, True
    for neighbor in neighbors:
        if -1 < neighbor.left - bar.end < 0.3 * size and neighbor.text[0].isalnum():
            neighbor.follows_space = True


def merge_delimited_rows(words: list[Word]) -> None:
    """Write a matrix or a list of cases as `(a, b; c, d)`."""
    for index, opener in reversed(list(enumerate(words))):
        is_tall = opener.bottom - opener.top > _MIN_MULTIROW_HEIGHT * opener.size
        if not (is_tall and opener.font.is_math and opener.text in _CLOSERS):
            continue
        rows: list[list[Word]] = []
        closer: list[Word] = []
        for word in iter_neighbors(words, index, 1):
            if abs(word.top - opener.top) + abs(word.bottom - opener.bottom) < 1:
                closer = [word]
                break
            if word.left < opener.left or not opener.top < word.baseline < opener.bottom + 1:
                break
            drop = (word.baseline - rows[-1][0].baseline) / opener.size if rows else 0
            if drop < -0.45 and word.size >= rows[-1][0].size:  # such as the equation's number
                break
            if not rows or (drop > 0.7 and word.left < rows[-1][-1].right):
                rows.append([])
            rows[-1].append(word)
        if len(rows) > 1:
            content = "; ".join(", ".join(map(_join_lines, _split_cells(row))) for row in rows)
            text = opener.text + content + (closer[0].text if closer else _CLOSERS[opener.text])
            parts = [opener, *(word for row in rows for word in row), *closer]
            _merge_words(parts, text, opener.baseline, opener.size)


def iter_neighbors(words: list[Word], index: int, step: int) -> Iterator[Word]:
    """Yield the unmerged words after `index` (`step` 1) or before it (-1), nearest first."""
    end = min(len(words), index + _MAX_PART_WORDS) if step > 0 else max(-1, index - _MAX_PART_WORDS)
    return (words[position] for position in range(index + step, end, step) if words[position].text)


def _attach_accent(words: list[Word], index: int) -> None:
    accent = words[index]
    x = (accent.left + accent.right) / 2
    for step in (1, -1):
        for word in islice(iter_neighbors(words, index, step), _MAX_ACCENT_DISTANCE):
            is_below = -0.1 < (word.baseline - accent.baseline) / accent.size < 0.6
            if is_below and word.left < x < word.right:
                end = int(len(word.text) * (x - word.left) / (word.right - word.left)) + 1
                if word.text[end - 1 : end].isalpha():
                    text = word.text[:end] + COMBINING_MARKS[accent.text] + word.text[end:]
                    word.text, accent.text = unicodedata.normalize("NFC", text), ""
                    return


def _attach_limits(words: list[Word], index: int) -> None:
    """A limit is above, below or at the right edge of its operator, in a smaller size."""
    operator = words[index]
    size = operator.size

    def is_limit(word: Word) -> bool:
        shift = abs(word.baseline - operator.baseline) / size
        return word.size < _MAX_LIMIT_SIZE * size and 0.1 < shift < 2.5

    def is_stacked_limit(word: Word) -> bool:
        return is_limit(word) and not operator.top < word.baseline < operator.bottom

    def is_upper(word: Word) -> bool:
        return word.baseline < operator.baseline

    def is_aligned(limit: list[Word]) -> bool:
        left, _, right, _ = get_bounds(limit)
        return operator.left + 1 < right and left < operator.right + 0.15 * size

    # PDFium sorts by position, so a limit may be on both sides of its operator in the stream.
    lower: list[Word] = []
    upper: list[Word] = []
    for step in (1, -1):
        candidates = takewhile(
            is_limit if step > 0 else is_stacked_limit, iter_neighbors(words, index, step)
        )
        for is_above, group in islice(groupby(candidates, is_upper), 2):
            limit = upper if is_above else lower
            part = _split_cells(list(group)[::step])[0 if step > 0 else -1]
            if is_aligned(part) or (limit and abs(limit[0].left - part[-1].right) < 0.3 * size):
                limit[:0] = part
            else:
                break
    if lower or upper:
        text = operator.text
        text += f"_{_format_limit(lower)}" if lower else ""
        text += f"^{_format_limit(upper)}" if upper else ""
        _merge_words([operator, *lower, *upper], text, operator.baseline, size)
        if following := next(iter_neighbors(words, index, 1), None):
            following.follows_space = True


def _is_stacked(piece: Word, left: float, top: float, bottom: float) -> bool:
    is_touching = top < piece.bottom + 1 and piece.top < bottom + 1
    return is_touching and abs(piece.left - left) < 1 and piece.text not in _OPERATORS


def _is_degree(word: Word, sign: Word) -> bool:
    is_above_sign = sign.left + 1 < word.right < sign.right
    return is_above_sign and word.size < sign.size and sign.top < word.baseline < sign.bottom


def _split_cells(words: list[Word]) -> list[list[Word]]:
    cells = [[words[0]]]
    for previous, word in pairwise(words):
        if word.left - previous.right > _MIN_CELL_GAP * word.size:
            cells.append([])
        cells[-1].append(word)
    return cells


def _join_lines(words: Iterable[Word]) -> str:
    lines = build_lines([replace(word) for word in words], [])
    return " ".join(join_words(line.words).strip() for line in lines)


def _format_term(words: list[Word]) -> str:
    text = _join_lines(words)
    return text if len(text) == 1 or _SINGLE_TERM.fullmatch(text) else f"({text})"


def _format_limit(words: list[Word]) -> str:
    text = _join_lines(words)
    return text if text.isalnum() or len(text) == 1 else f"({text})"


def _merge_words(words: list[Word], text: str, baseline: float, size: float) -> None:
    first = words[0]
    first.left, _, first.right, _ = get_bounds(words)
    first.top, first.bottom = baseline - ASCENT * size, baseline + DESCENT * size
    first.baseline, first.size = baseline, size
    first.font = first.font._replace(is_math=True)
    for word in words:
        word.text = ""
    first.text = text
