"""Tells which areas of a page may be tables, from their rules and their alignment."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import pairwise
from statistics import median

from searchrelay.extraction.formats.pdf.model import (
    CAPTION,
    Line,
    Rect,
    Rule,
    get_bounds,
    get_horizontal_overlap,
)
from searchrelay.extraction.formats.pdf.table_columns import (
    TextRow,
    find_column_gaps,
    is_number,
    split_segments,
)

TOLERANCE = 3.0
MIN_TABLE_WIDTH = 60.0

_RELATIONS = frozenset("=≈≡≤≥<>")
_FORMULA_NUMBER = re.compile(r"\((?:[A-Z]\.?)?\d[\d.]*[a-z]?\)")
_CONTENTS_ENTRY_END = re.compile(r"\. ?\. ?\. ?\d{1,4}\Z")


def select_rules(rules: list[Rule], region: Rect) -> list[Rule]:
    """Return the horizontal rules in `region`, except short ones such as underlines."""
    return [
        rule
        for rule in rules
        if region.top - TOLERANCE <= rule.position <= region.bottom + TOLERANCE
        and min(rule.end, region.right) - max(rule.start, region.left)
        > 0.1 * (region.right - region.left)
    ]


def find_grids(horizontal: list[Rule], vertical: list[Rule]) -> Iterator[tuple[Rect, list[Rule]]]:
    """Yield each connected set of rules that has an inner vertical one, smallest first."""
    positions = [rule.position for rule in horizontal]
    components: list[tuple[set[Rule], list[Rule]]] = []
    for rule in vertical:
        start = bisect_left(positions, rule.start - TOLERANCE)
        end = bisect_right(positions, rule.end + TOLERANCE)
        crossed = {
            other
            for other in horizontal[start:end]
            if other.start - TOLERANCE <= rule.position <= other.end + TOLERANCE
        }
        if crossed:
            connected = [part for part in components if not part[0].isdisjoint(crossed)]
            components = [part for part in components if part[0].isdisjoint(crossed)]
            rules = [rule, *(other for part in connected for other in part[1])]
            components.append((crossed.union(*(part[0] for part in connected)), rules))
    grids = []
    for crossed, rules in components:
        left, right = min(rule.start for rule in crossed), max(rule.end for rule in crossed)
        top, bottom = min(rule.start for rule in rules), max(rule.end for rule in rules)
        if any(left + 5 < rule.position < right - 5 for rule in rules):
            grids.append((Rect(left, top, right, bottom), sorted(rules)))
    yield from sorted(grids, key=lambda grid: grid[0].bottom - grid[0].top)


def find_rule_stacks(rules: list[Rule]) -> list[list[Rule]]:
    """Group horizontal rules that have the same extent, widest first."""
    stacks: list[list[Rule]] = []
    for rule in rules:
        if rule.end - rule.start > MIN_TABLE_WIDTH:
            for stack in stacks:
                if abs(stack[0].start - rule.start) + abs(stack[0].end - rule.end) < 4 * TOLERANCE:
                    stack.append(rule)
                    break
            else:
                stacks.append([rule])
    return sorted(stacks, key=lambda stack: stack[0].start - stack[0].end)


def is_tabular_band(rows: list[TextRow], region: Rect) -> bool:
    """Whether the text between two rules can be part of a table."""
    left, top, right, bottom = region
    if any(CAPTION.match(row[0].text) and (len(row) < 3) for row in rows):
        return False
    single_segments = [row[0] for row in rows if len(row) == 1]
    long_count = sum(
        part.right - part.left > 0.6 * (right - left) and part.left - left < 0.1 * (right - left)
        for part in single_segments
    )
    if len(single_segments) == len(rows):
        # A heading or paragraph between two tables has wider margins than a row has padding.
        padding = bottom - top - (rows[-1][0].bottom - rows[0][0].top)
        return len(rows) <= 2 and not long_count and padding < 1.3 * rows[0][0].size
    if any(lower[0].top - upper[0].bottom > 5 * lower[0].size for upper, lower in pairwise(rows)):
        return False
    # A heading, and then the header of another table.
    if len(rows) > 2 and len(rows[-2]) == 1 < len(rows[-1]):
        heading = rows[-2][0]
        is_set_apart = heading.top - rows[-3][0].bottom > 0.6 * heading.size
        if is_set_apart and heading.words[0].font.is_bold and not any(map(is_number, rows[-1])):
            return False
    first = rows[0][0]
    starts_with_text = len(rows[0]) == 1 and len(rows) > 1 and first.size > 1.1 * rows[-1][0].size
    return long_count <= 0.1 * len(rows) and not starts_with_text and bool(find_column_gaps(rows))


def is_running_text(rows: list[TextRow]) -> bool:
    """Whether aligned text is code, a list, formulas, or prose in columns."""
    segments = [segment for row in rows for segment in row]
    if sum(map(is_number, segments)) > 0.6 * len(segments):
        return False
    if all(segment.words[0].font.is_monospace for segment in segments):
        return True
    split_rows = [row for row in rows if len(row) > 1]
    if not split_rows:
        return True
    if all(
        len(row) == 2 and len(row[0].text) <= 4 and row[0].text[-1] in ".)]" for row in split_rows
    ):
        return True
    if all(map(_is_formula, split_rows)):
        return True
    # The lines of a text column are consecutive in the content stream, and a table's cells are not.
    jumps = [abs(row[-1].words[0].index - row[0].words[-1].index) for row in split_rows]
    widths = [(row[0].right - row[0].left) / row[0].size for row in split_rows]
    return median(jumps) > 40 and median(widths) > 10


def _is_formula(row: TextRow) -> bool:
    """Whether `row` is a numbered formula, or one that is aligned at its relation."""
    is_numbered = bool(_FORMULA_NUMBER.fullmatch(row[-1].text))
    segments = row[:-1] if is_numbered else row
    has_math = any(word.font.is_math for segment in segments for word in segment.words)
    return has_math and (is_numbered or (len(row) <= 3 and row[-2].text in _RELATIONS))


def find_aligned_regions(lines: list[Line]) -> Iterator[Rect]:
    """Yield the bounds of each series of nearby lines that have wide gaps at the same position."""
    series: list[TextRow] = []
    for line in [*lines, None]:
        row = _split_wide_gaps(line) if line else []
        if line and series:
            previous = series[-1]
            distance = (line.baseline - previous[0].baseline) / line.size
            if len(row) > 1:
                is_end = not (-1 < distance < 5 and _share_gap(previous, row))
            else:
                is_end = line.left < previous[0].right and line.right > previous[1].right
        else:
            is_end = True
        if is_end:
            if len(series) >= 3 and _is_aligned_table(series):
                yield get_bounds(segment for member in series for segment in member)
            series = []
        if len(row) > 1:
            series.append(row)


def _split_wide_gaps(line: Line) -> TextRow:
    min_gap = 0.9 * line.size
    if any(word.left - previous.right > min_gap for previous, word in pairwise(line.words)):
        return split_segments(line.words, [])
    return [line]


def _share_gap(first: TextRow, second: TextRow) -> bool:
    return get_horizontal_overlap(get_bounds(first), get_bounds(second)) > 0 and any(
        min(upper[1].left, lower[1].left) > max(upper[0].right, lower[0].right)
        for upper in pairwise(first)
        for lower in pairwise(second)
    )


def _is_aligned_table(rows: list[TextRow]) -> bool:
    """Reject justified text, whose wide spaces do not line up, and tables of contents."""
    gaps = find_column_gaps(rows)
    crossing_count = sum(
        any(segment.left < gap < segment.right for segment in row for gap in gaps) for row in rows
    )
    segment_count = sum(map(len, rows))
    texts = [" ".join(segment.text for segment in row) for row in rows]
    if sum(bool(_CONTENTS_ENTRY_END.search(text)) for text in texts) > len(rows) / 3:
        return False
    return crossing_count <= len(rows) / 3 and segment_count <= 1.15 * len(rows) * (len(gaps) + 1)


def are_columns_aligned(header: TextRow, row: TextRow) -> bool:
    return len(header) == len(row) > 1 and all(
        min(abs(upper.left - lower.left), abs(upper.right - lower.right)) < TOLERANCE
        for upper, lower in zip(header, row, strict=True)
    )


def get_column_bounds(rows: list[TextRow], gaps: list[float]) -> list[Rect]:
    """Return the bounds of each column's segments, except those that span a gap."""
    columns: defaultdict[int, list[Line]] = defaultdict(list)
    for segment in (segment for row in rows for segment in row):
        if (index := bisect_left(gaps, segment.left)) == bisect_left(gaps, segment.right):
            columns[index].append(segment)
    return [get_bounds(columns[index]) for index in sorted(columns)]


def take_fitting_rows(
    candidates: Iterable[TextRow], edge: TextRow, columns: list[Rect]
) -> list[TextRow]:
    """Return the leading `candidates` that continue a table beyond its row `edge`."""
    size, rows = edge[0].size, [edge]
    for row in candidates:
        distance = (row[0].baseline - rows[-1][0].baseline) / size
        overlaps = [
            [
                index
                for index, column in enumerate(columns)
                if get_horizontal_overlap(part, column) > 0
            ]
            for part in row
        ]
        is_in_later_column = any(overlaps[-1])
        if len(row) > 1:
            is_fitting = abs(distance) < 2.6 and (is_in_later_column or not overlaps[-1])
        else:  # the rest of a wrapped cell
            is_fitting = abs(distance) < 1.5 and (
                is_in_later_column or len(rows) > 1 or 0 < distance < 1.25
            )
        if (
            not is_fitting
            or any(len(indices) > 1 for indices in overlaps)
            or abs(row[0].size - size) > 0.15 * size
            or CAPTION.match(row[0].text)
        ):
            break
        rows.append(row)
    return rows[1:]
