"""Splits text into segments, and finds the gaps between columns."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate, pairwise
from operator import attrgetter

from searchrelay.extraction.formats.pdf.model import BULLETS, Line, Rule, Word

# A run of words in one cell and on one baseline is a segment, of type Line.
type TextRow = list[Line]
# The segments of each nonempty cell, by column index.
type TableRow = dict[int, list[Line]]

# Distances are in multiples of the font size.
_MIN_COLUMN_GAP = 0.62
_MIN_DECIMAL_GAP = 0.45
_MIN_MONOSPACE_COLUMN_GAP = 1.0
# The share of a column's segments that may extend across its boundary.
_MAX_CROSSING_SHARE = 0.34
_NUMBER = re.compile(r"[^\w]{0,4}\d[\d\W]*[a-zA-Z]?|[-–—−]+|n\.?/?a\.?", re.IGNORECASE)
_DECIMAL = re.compile(r"[-−+]?\d*[.,]\d[\d.,]*%?")
_PREFIXES = BULLETS | frozenset("$€£¥<>≤≥")


def is_number(segment: Line) -> bool:
    return len(segment.words) <= 4 and bool(_NUMBER.fullmatch(segment.text))


def build_text_rows(words: list[Word], vertical_rules: list[Rule]) -> list[TextRow]:
    return list(iter_text_rows(words, vertical_rules))


def iter_text_rows(words: list[Word], vertical_rules: list[Rule]) -> Iterator[TextRow]:
    """Group `words` by baseline, and split each group at wide gaps and at rules."""
    groups: list[list[Word]] = []
    for word in sorted(words, key=attrgetter("baseline")):
        if groups and word.baseline - groups[-1][0].baseline < 0.35 * word.size:
            groups[-1].append(word)
        else:
            groups.append([word])
    for group in groups:
        y = group[0].baseline - 0.3 * group[0].size
        boundaries = [rule.position for rule in vertical_rules if rule.start < y < rule.end]
        yield split_segments(sorted(group, key=attrgetter("left")), boundaries)


def split_segments(words: list[Word], boundaries: list[float]) -> TextRow:
    """Split words that are sorted from left to right."""
    segments = [[words[0]]]
    for previous, word in pairwise(words):
        if not boundaries and word.left - previous.right < _MIN_DECIMAL_GAP * word.size:
            segments[-1].append(word)
            continue
        is_monospace = word.font.is_monospace or previous.font.is_monospace
        min_gap = _MIN_MONOSPACE_COLUMN_GAP if is_monospace else _MIN_COLUMN_GAP
        is_gap = word.left - previous.right > min_gap * max(word.size, previous.size)
        if not is_gap and word.left - previous.right > _MIN_DECIMAL_GAP * word.size:
            is_gap = bool(_DECIMAL.fullmatch(previous.text) and _DECIMAL.fullmatch(word.text))
        if is_gap and previous.text in _PREFIXES and len(segments[-1]) == 1:
            is_gap = word.text == previous.text
        if is_gap or (
            boundaries
            and bisect_left(boundaries, (previous.left + previous.right) / 2)
            != bisect_left(boundaries, (word.left + word.right) / 2)
        ):
            segments.append([word])
        else:
            segments[-1].append(word)
    return [Line(segment) for segment in segments]


def find_column_gaps(rows: list[TextRow]) -> list[float]:
    """Return the x positions that few segments cross, compared with the columns on each side."""
    segments = [segment for row in rows for segment in row]
    events = sorted(
        [(segment.left, 1) for segment in segments] + [(segment.right, -1) for segment in segments]
    )
    gaps: list[float] = []
    peak, valley, valley_position = 0, 0, 0.0
    depths = accumulate(change for _, change in events)
    for ((start, _), (end, _)), depth in zip(pairwise(events), depths, strict=False):
        if valley < peak and depth > valley and valley <= _MAX_CROSSING_SHARE * min(peak, depth):
            gaps.append(valley_position)
            peak = valley = depth
        elif depth >= peak:
            peak = valley = depth
        elif depth < valley:
            valley, valley_position = depth, (start + end) / 2
    # A header that is aligned differently from its values is not a column of its own.
    occupied = [{bisect_left(gaps, get_center(segment)) for segment in row} for row in rows]
    selected, first_column = [], 0
    for column, gap in enumerate(gaps, 1):
        left_columns = range(first_column, column)
        if any(column in row and not row.isdisjoint(left_columns) for row in occupied) or (
            min(sum(index in row for row in occupied) for index in (column - 1, column)) > 2
        ):
            selected.append(gap)
            first_column = column
    return selected


def get_center(segment: Line) -> float:
    return (segment.left + segment.right) / 2


def get_middle(segment: Line) -> float:
    return segment.baseline - 0.3 * segment.size
