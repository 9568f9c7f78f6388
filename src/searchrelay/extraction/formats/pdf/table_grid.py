"""Divides the words of a table's region into rows and columns, by rules and by whitespace."""

from bisect import bisect_left
from collections import defaultdict
from itertools import groupby, pairwise

from searchrelay.extraction.formats.pdf.lines import is_split_number
from searchrelay.extraction.formats.pdf.model import Line, Rule
from searchrelay.extraction.formats.pdf.paragraphs import is_wrapped
from searchrelay.extraction.formats.pdf.table_columns import (
    TableRow,
    TextRow,
    find_column_gaps,
    get_center,
    get_middle,
    is_number,
)
from searchrelay.extraction.formats.pdf.table_spans import resolve_row_spans

_MAX_HEADER_LINES = 6


class TableGrid:
    """The cells of one table. `rules` must be inside its region, and sorted by position."""

    def __init__(
        self, text_rows: list[TextRow], horizontal_rules: list[Rule], vertical_rules: list[Rule]
    ) -> None:
        self._horizontal_rules = horizontal_rules
        self._vertical_rules = vertical_rules
        self._bottom = text_rows[-1][0].bottom
        self.boundaries = self._find_boundaries(text_rows)
        self.column_count = len(self.boundaries) + 1
        self._right_edges: defaultdict[int, float] = defaultdict(lambda: float("-inf"))
        positions = [rule.position for rule in horizontal_rules]
        bands = [
            [self._assign_columns(row) for row in band]
            for _, band in groupby(
                text_rows, key=lambda row: bisect_left(positions, get_middle(row[0]))
            )
        ]
        # Most programs write a table cell by cell, which shows where each cell continues.
        self._is_written_by_cell = any(
            _precedes_in_stream(row, previous) for band in bands for previous, row in pairwise(band)
        )
        self._is_written_by_column = any(
            len(band) > 2
            and all(_precedes_in_stream(row, band[0]) for row in band[1:])
            and all(len(row) > 1 for row in band)
            for band in bands
        )
        self.rows: list[TableRow] = []
        for index, band in enumerate(bands):
            is_header = index == 0 and len(bands) > 1 and len(band) <= _MAX_HEADER_LINES
            if _has_repeated_numbers(band):
                self.rows += self._split_band(band)
            elif is_header:
                self.rows += self._split_header(band)
            elif self._is_ruled_per_row(bands, band):
                self.rows += self._split_ruled_band(band)
            else:
                self.rows += self._split_band(band)
        if vertical_rules:
            self.rows = resolve_row_spans(self.rows, horizontal_rules)

    def get_span(self, segment: Line) -> range:
        """Return the columns that the cell of `segment` covers."""
        margin = min(segment.size / 2, (segment.right - segment.left) / 2)
        first = bisect_left(self.boundaries, segment.left + margin)
        last = bisect_left(self.boundaries, segment.right - margin)
        y = get_middle(segment)
        while first > 0 and self._is_open_boundary(self.boundaries[first - 1], y):
            first -= 1
        while last < len(self.boundaries) and self._is_open_boundary(self.boundaries[last], y):
            last += 1
        return range(first, last + 1)

    def get_header_span(self, segment: Line) -> range:
        """Return the columns that a header covers, which a partial rule below it may show."""
        span = self.get_span(segment)
        for y, start, end in () if self._vertical_rules else self._horizontal_rules:
            if 0 < y - segment.baseline < segment.size and start < get_center(segment) < end:
                columns = [
                    column
                    for column, cell in max(self.rows, key=len).items()
                    if start < get_center(cell[0]) < end
                ]
                labels = [
                    cell for cell in self.rows[0].values() if start < get_center(cell[0]) < end
                ]
                if len(labels) == 1 and columns and min(columns) > 0:
                    return range(min(columns), max(columns) + 1)
        return span

    def _is_open_boundary(self, x: float, y: float) -> bool:
        """Whether the vertical rule at `x` is interrupted at `y`."""
        rules = self._rules_by_boundary.get(x)
        if rules is None or any(rule.start < y < rule.end for rule in rules):
            return False
        # In a striped table, only the shaded rows may have the rule.
        top = min(rule.start for rule in rules)
        return y < top or sum(rule.end - rule.start for rule in rules) > 0.7 * (self._bottom - top)

    def _find_boundaries(self, rows: list[TextRow]) -> list[float]:
        centers = sorted(get_center(segment) for row in rows for segment in row)
        # Rules with no text between them are one boundary.
        self._rules_by_boundary = {
            rules[0].position: rules
            for index, group in groupby(
                self._vertical_rules, key=lambda rule: bisect_left(centers, rule.position)
            )
            if 0 < index < len(centers) and (rules := list(group))
        }
        ruled = list(self._rules_by_boundary)
        if not ruled:
            return find_column_gaps(rows)
        columns: defaultdict[int, list[TextRow]] = defaultdict(list)
        for row in rows:
            for index, group in groupby(row, key=lambda part: bisect_left(ruled, get_center(part))):
                columns[index].append(list(group))
        unruled = []
        for column in columns.values():
            numeric_count = sum(len(row) > 1 and is_number(row[-1]) for row in column)
            if numeric_count >= max(2, len(column) / 2):
                unruled += find_column_gaps(column)
        return sorted(ruled + unruled)

    def _assign_columns(self, text_row: TextRow) -> TableRow:
        row: TableRow = {}
        for segment in text_row:
            span = self.get_span(segment)
            column = span[0]
            if len(span) == 1:
                self._right_edges[column] = max(self._right_edges[column], segment.right)
            elif len(text_row) > 1 and (column in row or is_number(segment)):
                column = bisect_left(self.boundaries, get_center(segment))
            row.setdefault(column, []).append(segment)
        return row

    def _is_ruled_per_row(self, bands: list[list[TableRow]], band: list[TableRow]) -> bool:
        if len(bands) > 3:
            return True
        full_count = sum(len(row) == self.column_count for row in band)
        return bool(self._rules_by_boundary) and len(bands) > 1 and full_count < 5

    def _split_header(self, band: list[TableRow]) -> list[TableRow]:
        """Join the lines of a header, except below a label that spans several columns."""
        groups = [[band[0]]]
        for previous, row in pairwise(band):
            spans = [self.get_span(cell[0]) for cell in previous.values()]
            if any(sum(column in span for column in row) > 1 for span in spans):
                groups.append([])
            groups[-1].append(row)
        return [_merge_rows(group) for group in groups]

    def _split_ruled_band(self, band: list[TableRow]) -> list[TableRow]:
        """The text between two rules is one row, unless a line clearly starts every cell anew."""
        is_stream_reliable = (
            self._is_written_by_cell
            or not self._rules_by_boundary
            or (len(band) > 2 and all(len(row) == self.column_count > 2 for row in band))
        )
        rows = [band[0]]
        for previous, row in pairwise(band):
            distance = _get_baseline(row) - _get_baseline(previous)
            is_after_blank_line = distance > 1.8 * _get_first_segment(row).size
            is_next_in_stream = is_stream_reliable and not _precedes_in_stream(row, rows[-1])
            if (is_after_blank_line and len(row) == self.column_count) or (
                is_next_in_stream and 0 in row and 0 in rows[-1] and len(row) > 1
            ):
                rows.append(row)
            else:
                rows[-1] = _merge_rows([rows[-1], row])
        return rows

    def _split_band(self, band: list[TableRow]) -> list[TableRow]:
        distances = [
            _get_baseline(row) - _get_baseline(previous) for previous, row in pairwise(band)
        ]
        size = _get_first_segment(band[0]).size
        line_pitch = min((distance for distance in distances if distance > 0.9 * size), default=0)
        rows = [band[0]]
        for row, distance in zip(band[1:], distances, strict=True):
            is_close = distance < min(1.12 * line_pitch, 1.7 * size)
            if _shares_numeric_column(rows[-1], row):
                rows.append(row)
            elif (
                distance < 0.9 * size
                or (distance < 1.9 * size and self._is_continued_in_stream(rows[-1], row))
                or (is_close and self._continues_row(rows[-1], row))
            ):
                rows[-1] = _merge_rows([rows[-1], row])
            else:
                rows.append(row)
        return rows

    def _is_continued_in_stream(self, previous: TableRow, row: TableRow) -> bool:
        """A table that is written column by column also continues each cell in the next row."""
        if 0 in row:
            return _precedes_in_stream(row, previous) and not self._is_written_by_column
        return _continues_stream(previous, row) and not is_number(_get_first_segment(row))

    def _continues_row(self, previous: TableRow, row: TableRow) -> bool:
        """Whether `row` holds the wrapped remainders of the cells of `previous`."""
        if 0 not in row:
            return not any(is_number(cell[0]) for cell in row.values()) or len(previous) == 1
        if 0 not in previous:
            return False
        label = row[0][0].words[0]
        is_lowercase = label.text[0].islower() or label.text[0] == "("
        is_mid_sentence = is_lowercase and not previous[0][0].words[0].text[0].islower()
        if len(previous) == 1:
            return is_mid_sentence
        if self._is_written_by_cell and not self._is_written_by_column:
            return _precedes_in_stream(row, previous)
        are_all_wrapped = all(
            column in previous
            and not is_number(cell[0])
            and previous[column][-1].right - previous[column][-1].left > 3 * cell[0].size
            and is_wrapped(previous[column][-1], cell[0].words[0], self._right_edges[column])
            for column, cell in row.items()
        )
        if len(row) == 1:
            return is_mid_sentence or (are_all_wrapped and len(previous[0][-1].words) > 2)
        is_label_wrapped = is_mid_sentence and len(previous[0][-1].words) > 1
        return are_all_wrapped and (is_label_wrapped or len(row) < len(previous))


def _get_first_segment(row: TableRow) -> Line:
    return next(iter(row.values()))[0]


def _get_baseline(row: TableRow) -> float:
    return _get_first_segment(row).baseline


def _merge_rows(rows: list[TableRow]) -> TableRow:
    merged: TableRow = {}
    for row in rows:
        for column, cell in row.items():
            merged.setdefault(column, []).extend(cell)
    return merged


def _precedes_in_stream(row: TableRow, previous: TableRow) -> bool:
    """Whether a cell of `row` continues the cell above it before the row above ends in the stream.

    LibreOffice Calc writes wrapped and formatted cells last, so order alone is no evidence.
    """
    last_index = max(cell[-1].words[-1].index for cell in previous.values())
    return any(
        (index := cell[0].words[0].index) < last_index
        and (
            index == previous[column][-1].words[-1].index + 1
            if column in previous
            else 0 not in row or 0 not in previous
        )
        for column, cell in row.items()
    )


def _continues_stream(previous: TableRow, row: TableRow) -> bool:
    """Whether each cell of `row` directly follows the cell above it in the content stream."""
    return all(
        column in previous and cell[0].words[0].index == previous[column][-1].words[-1].index + 1
        for column, cell in row.items()
    )


def _shares_numeric_column(previous: TableRow, row: TableRow) -> bool:
    return any(
        column in previous
        and is_number(cell[0])
        and is_number(previous[column][-1])
        and not is_split_number(previous[column][-1].text, cell[0].text)
        for column, cell in row.items()
    )


def _has_repeated_numbers(band: list[TableRow]) -> bool:
    """Whether several lines between two rules each have a label and numeric values."""
    data_rows = [
        row
        for row in band
        if 0 in row
        and len(row) > 1
        and 2 * sum(is_number(cell[0]) for cell in row.values()) >= len(row)
    ]
    return any(_shares_numeric_column(previous, row) for previous, row in pairwise(data_rows))
