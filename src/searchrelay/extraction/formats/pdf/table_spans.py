"""Cells of a ruled table that span several rows."""

from bisect import bisect_left
from itertools import pairwise

from searchrelay.extraction.formats.pdf.model import Line, Rule
from searchrelay.extraction.formats.pdf.table_columns import (
    TableRow,
    get_center,
    get_middle,
    is_number,
)

_MAX_REPEATED_WORDS = 8


def resolve_row_spans(rows: list[TableRow], rules: list[Rule]) -> list[TableRow]:
    """Join the text of a cell that the rules between rows do not cross, and repeat a short one.

    Markdown has no merged cells, and a vertically centered label would label only one of its rows.
    """
    positions = [rule.position for rule in rules]
    tops = [min(get_middle(cell[0]) for cell in row.values()) for row in rows]
    # The rules between each row and the next. A spanning cell's text may lie on either side.
    separators = [
        rules[bisect_left(positions, upper) : bisect_left(positions, lower)]
        for upper, lower in pairwise(tops)
    ]
    centers = {column: get_center(cell[0]) for row in rows for column, cell in row.items()}
    for column, x in centers.items():
        span: list[TableRow] = []
        for row, separator in zip(rows, [*separators, []], strict=True):
            span.append(row)
            if not separator or any(rule.start < x < rule.end for rule in separator):
                if len(span) > 1:
                    _resolve_span(span, column)
                span = []
    return [row for row in rows if row]


def _resolve_span(rows: list[TableRow], column: int) -> None:
    cells = [row[column] for row in rows if column in row]
    if not cells or not all(_is_continuation(*pair) for pair in pairwise(cells)):
        return
    segments = [segment for cell in cells for segment in cell]
    # A repeated amount would be counted twice, so only labels are repeated.
    is_label = column == 0 or not is_number(segments[0])
    is_repeated = is_label and sum(len(part.words) for part in segments) <= _MAX_REPEATED_WORDS
    for row in rows:
        row.pop(column, None)
        if row is rows[0] or (is_repeated and row):
            row[column] = segments


def _is_continuation(above: list[Line], cell: list[Line]) -> bool:
    is_close = cell[0].baseline - above[-1].baseline < 2 * cell[0].size
    return is_close and not (is_number(above[-1]) and is_number(cell[0]))
