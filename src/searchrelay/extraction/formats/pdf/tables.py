"""Finds a page's tables: in grids, between horizontal rules, and in aligned text."""

from bisect import bisect_left
from itertools import groupby, pairwise

from searchrelay.extraction.formats.markup import format_table
from searchrelay.extraction.formats.pdf.graphics import PageGraphics, merge_rules
from searchrelay.extraction.formats.pdf.lines import format_words, join_wrapped_lines
from searchrelay.extraction.formats.pdf.model import (
    Line,
    PdfBlock,
    Rect,
    Word,
    get_bounds,
)
from searchrelay.extraction.formats.pdf.table_columns import (
    TableRow,
    TextRow,
    build_text_rows,
    find_column_gaps,
    iter_text_rows,
)
from searchrelay.extraction.formats.pdf.table_grid import TableGrid
from searchrelay.extraction.formats.pdf.table_regions import (
    MIN_TABLE_WIDTH,
    TOLERANCE,
    are_columns_aligned,
    find_aligned_regions,
    find_grids,
    find_rule_stacks,
    get_column_bounds,
    is_running_text,
    is_tabular_band,
    select_rules,
    take_fitting_rows,
)

_MAX_EXTENSION = 800.0
_MAX_ROW_HEIGHT = 22.0
_MAX_RULES = 1_000
_MIN_FILLED_SHARE = 0.3
_MAX_CELL_LINES = 40
_MAX_GROUP_LABEL_CHARS = 60


def extract_tables(lines: list[Line], graphics: PageGraphics) -> tuple[list[PdfBlock], list[Line]]:
    """Return the tables, and the lines that are outside them."""
    finder = _TableFinder(lines, graphics)
    finder.find_grid_tables()
    finder.find_ruled_tables()
    finder.find_header_rule_tables()
    finder.find_aligned_tables()
    return finder.tables, finder.lines


class _TableFinder:
    def __init__(self, lines: list[Line], graphics: PageGraphics) -> None:
        self.lines = lines
        self.tables: list[PdfBlock] = []
        self._horizontal = graphics.horizontal_rules[:_MAX_RULES]
        self._vertical = graphics.vertical_rules[:_MAX_RULES]
        self._separators = merge_rules(self._horizontal + graphics.shading_edges[:_MAX_RULES])

    def find_grid_tables(self) -> None:
        for region, vertical in find_grids(self._horizontal, self._vertical):
            rows = build_text_rows(self._get_words(region), vertical)
            horizontal = select_rules(self._horizontal, region)
            if len(horizontal) < 4:
                horizontal = select_rules(self._separators, region)
            # A frame may also enclose the caption and the notes.
            inner = [
                rule for rule in vertical if region.left + 5 < rule.position < region.right - 5
            ]
            top, bottom = min(rule.start for rule in inner), max(rule.end for rule in inner)
            positions = [rule.position for rule in horizontal]
            bands = groupby(rows, key=lambda row: bisect_left(positions, row[0].baseline - 1))
            rows = []
            for band in (list(group) for _, group in bands):
                if any(top < row[0].baseline < bottom or len(row) > 1 for row in band):
                    rows += band
            if rows:
                self._add_table(TableGrid(rows, horizontal, vertical))

    def find_ruled_tables(self) -> None:
        for stack in find_rule_stacks(self._separators):
            left, right = stack[0].start - TOLERANCE, stack[0].end + TOLERANCE
            regions = [
                Rect(left, top.position, right, bottom.position) for top, bottom in pairwise(stack)
            ]
            bands = [
                (rows, region)
                for region in regions
                if (rows := build_text_rows(self._get_words(region), []))
            ]
            for is_tabular, group in groupby(bands, key=lambda band: is_tabular_band(*band)):
                rows = [row for band, _ in group for row in band]
                if is_tabular and any(len(row) > 1 for row in rows):
                    self._add_unruled_table(rows, left, right, min_row_count=2)

    def find_header_rule_tables(self) -> None:
        """Find tables whose only rule is below the header."""
        for y, left, right in self._horizontal:
            if right - left > MIN_TABLE_WIDTH:
                above, below = (
                    build_text_rows(
                        self._get_words(Rect(left, top, right, top + _MAX_ROW_HEIGHT)), []
                    )
                    for top in (y - _MAX_ROW_HEIGHT, y)
                )
                if above and below and are_columns_aligned(above[-1], below[0]):
                    self._add_unruled_table([above[-1], below[0]], left, right, min_row_count=2)

    def find_aligned_tables(self) -> None:
        # Monospace text is code, which keeps its alignment, unless the whole page is typewritten.
        proportional = [
            line for line in self.lines if not all(word.font.is_monospace for word in line.words)
        ]
        is_typewritten = len(proportional) <= len(self.lines) // 8
        for region in list(find_aligned_regions(self.lines if is_typewritten else proportional)):
            if rows := build_text_rows(self._get_words(region), []):
                self._add_unruled_table(rows, region.left, region.right, min_row_count=3)

    def _get_words(self, region: Rect) -> list[Word]:
        """Return the words in `region`, and the rest of each word that extends beyond it."""
        left, top, right, bottom = region
        words: list[Word] = []
        for line in self.lines:
            if line.bottom > top and line.top < bottom:
                if (
                    left <= line.left
                    and line.right <= right
                    and top <= line.top
                    and line.bottom <= bottom
                ):
                    words += line.words
                    continue
                is_inside = False
                for word in line.words:
                    is_inside = region.contains_center(word) or (
                        is_inside and not word.follows_space and word.left < right + word.size
                    )
                    if is_inside:
                        words.append(word)
        return words

    def _add_unruled_table(
        self, rows: list[TextRow], left: float, right: float, min_row_count: int
    ) -> None:
        gaps = find_column_gaps(rows)
        if not gaps or is_running_text(rows):
            return
        rows = self._extend_rows(rows, gaps, left, right)
        if is_running_text(rows):
            return
        while len(rows[0]) == 1 and (rows[0][0].left < gaps[0]) and len(rows) > 1:
            del rows[0]
        region = Rect(left, rows[0][0].top, right, rows[-1][0].bottom)
        grid = TableGrid(rows, select_rules(self._separators, region), [])
        if sum(len(row) > 1 for row in grid.rows) >= min_row_count:
            self._add_table(grid)

    def _extend_rows(
        self, rows: list[TextRow], gaps: list[float], left: float, right: float
    ) -> list[TextRow]:
        """Add the adjacent lines that fit the columns, such as a last row with no shading."""
        size = rows[0][0].size
        top, bottom = get_bounds(rows[0]).top, get_bounds(rows[-1]).bottom
        above = build_text_rows(self._get_words(Rect(left, top - 5 * size, right, top)), [])
        below = iter_text_rows(
            self._get_words(Rect(left, bottom, right, bottom + _MAX_EXTENSION)), []
        )
        columns = get_column_bounds(rows, gaps)
        return [
            *reversed(take_fitting_rows(above[::-1], rows[0], columns)),
            *rows,
            *take_fitting_rows(below, rows[-1], columns),
        ]

    def _add_table(self, grid: TableGrid) -> None:
        cells = [cell for row in grid.rows for cell in row.values()]
        if (
            sum(len(row) > 1 for row in grid.rows) < 2
            or len(cells) < _MIN_FILLED_SHARE * len(grid.rows) * grid.column_count
            or max(map(len, cells)) > _MAX_CELL_LINES
        ):
            return
        words = {word for cell in cells for segment in cell for word in segment.words}
        text = format_table([_format_row(grid, row) for row in grid.rows])
        index = min(word.index for word in words)
        self.tables.append(PdfBlock("table", text, get_bounds(words), index))
        lines = []
        for line in self.lines:
            if words.isdisjoint(line.words):
                lines.append(line)
            elif remaining := [word for word in line.words if word not in words]:
                lines.append(Line(remaining))
        self.lines = lines


def _format_row(grid: TableGrid, row: TableRow) -> list[str]:
    texts = [""] * grid.column_count
    for column, cell in row.items():
        lines = [sorted(segment.words, key=lambda word: word.index) for segment in cell]
        if cell[0].words[0].is_rotated:
            lines.sort(key=lambda line: line[0].index)
        texts[column] = format_words(join_wrapped_lines(lines))
    if row is grid.rows[0] and len(grid.rows) > 2:
        # Markdown has no merged cells, so each column repeats the label of its group.
        for column, cell in row.items():
            span = grid.get_header_span(cell[0])
            if len(span) < grid.column_count and len(texts[column]) <= _MAX_GROUP_LABEL_CHARS:
                for other in span:
                    texts[other] = texts[other] or texts[column]
    return texts
