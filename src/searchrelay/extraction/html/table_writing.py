"""A data table as the lines of a Markdown table."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import chain, islice

from searchrelay.extraction.html.inline import InlineWriter
from searchrelay.extraction.html.layout import BOLD, Block, ElementNode, Layout, RowBlock
from searchrelay.extraction.html.nesting import ListIndex
from searchrelay.extraction.html.tables import Cell, is_bold_row, is_header_row, iter_grid_rows

# A spanning cell is repeated, because an empty cell would read as a missing value.
_MAX_REPEATED_CHARS = 100
_MAX_REPEATED_CHARS_PER_PAGE = 2_000_000
_ROW_SPAN_REFERENCE, _COLUMN_SPAN_REFERENCE = "(as above)", "(as left)"
_MAX_NESTED_TABLE_DEPTH = 4


class TableWriter:
    """Writes the data tables of one page."""

    def __init__(self, layout: Layout, inline: InlineWriter, lists: ListIndex) -> None:
        self._layout = layout
        self._inline = inline
        self._lists = lists
        self._repeated_chars = 0

    def iter_caption_indexes(self, table: ElementNode) -> Iterator[int]:
        """Yield the indexes of the blocks in `table` that are in no row."""
        rows = self._layout.members[table]
        starts = chain([table.start], (row.end for row in rows))
        ends = chain((row.start for row in rows), [table.end])
        return chain.from_iterable(map(range, starts, ends))

    def iter_lines(self, table: ElementNode) -> Iterator[tuple[ElementNode | None, str]]:
        """Yield each line with its row. An added header or delimiter line has no row."""
        layout = self._layout
        columns = _find_used_columns(iter_grid_rows(table, layout))
        first_row, *next_rows = (row for row, _ in islice(iter_grid_rows(table, layout), 2))
        has_header = is_header_row(first_row, layout) or (
            is_bold_row(first_row, layout)
            and not all(is_bold_row(row, layout) for row in next_rows)
        )
        delimiter_line = f"|{' --- |' * len(columns)}"
        if not has_header:
            yield None, f"|{'  |' * len(columns)}"
            yield None, delimiter_line
        written: dict[ElementNode, str] = {}
        for row, cells in iter_grid_rows(table, layout):
            is_header = has_header and row is first_row
            if is_header:
                cells += [None] * (columns[-1] + 1 - len(cells))
            if columns[-1] >= len(columns) or len(cells) > len(columns):
                cells = [cells[column] for column in columns[: bisect_left(columns, len(cells))]]
            texts = self._write_row(row, cells, written, BOLD if is_header else 0)
            yield row, f"| {' | '.join([text.replace('|', '\\|') for text in texts])} |"
            if is_header:
                yield None, delimiter_line

    def _write_row(
        self,
        row: ElementNode,
        cells: list[Cell | None],
        written: dict[ElementNode, str],
        ignored_marks: int,
    ) -> list[str]:
        """Return the Markdown of each cell. `written` has that of the cells that may span."""
        texts = []
        for column, cell in enumerate(cells):
            if not isinstance(cell, ElementNode):
                text = self._write_merged_cell(cell or "")
            elif cell not in written:
                text = self._write_cell(cell, ignored_marks, 0)
                if cell.attributes:
                    written[cell] = text
            elif column and cells[column - 1] is cell:
                # A cell that starts its row is a title or a label, and not a value of the columns.
                is_title = cells[0] is cell and (
                    cells[-1] is cell or not is_header_row(row, self._layout)
                )
                text = "" if is_title else self._repeat_text(written[cell], _COLUMN_SPAN_REFERENCE)
            else:
                text = self._repeat_text(written[cell], _ROW_SPAN_REFERENCE)
            texts.append(text)
        return texts

    def _repeat_text(self, text: str, reference: str) -> str:
        text = text if len(text) <= _MAX_REPEATED_CHARS else reference
        self._repeated_chars += len(text)
        return text if self._repeated_chars <= _MAX_REPEATED_CHARS_PER_PAGE else ""

    def write_merged_row(self, row: RowBlock) -> str:
        """Return the cells of a row that is not in a data table as one line."""
        return " \\| ".join(filter(None, map(self._write_merged_cell, row.get_cells())))

    def _write_merged_cell(self, cell: Block | str) -> str:
        if isinstance(cell, str):
            return self._inline.write_text(cell)
        return self._inline.write_block(cell, "<br>")

    def _write_cell(self, cell: ElementNode, ignored_marks: int, depth: int) -> str:
        blocks = self._layout.blocks
        lines: list[str] = []
        index = cell.start
        while index < cell.end:
            block = blocks[index]
            index += 1
            prefix = ""
            if block.element is not cell:
                ancestors = list(_iter_ancestors(block.element, cell))
                table = next((e for e in reversed(ancestors) if e.tag == "table"), None)
                if table in self._layout.members and depth < _MAX_NESTED_TABLE_DEPTH and table:
                    lines += self._write_nested_table(table, depth + 1)
                    index = table.end
                    continue
                items = (item for item in ancestors if item.start == index - 1)
                prefix = "".join(map(self._get_item_prefix, items))
            if text := self._inline.write_block(block, "<br>", ignored_marks):
                lines.append(prefix + text)
        return "<br>".join(lines)

    def _get_item_prefix(self, item: ElementNode) -> str:
        ordinal = self._lists.ordinals.get(item)
        return f"{ordinal}. " if ordinal else ""

    def _write_nested_table(self, table: ElementNode, depth: int) -> list[str]:
        """Return a line for each row, in which each value follows its column's header."""
        layout = self._layout
        captions = [layout.blocks[index] for index in self.iter_caption_indexes(table)]
        lines = [self._inline.write_block(block, " ") for block in captions]
        rows = list(iter_grid_rows(table, layout))
        headers: list[str] = []
        for row, cells in rows:
            texts = [
                self._write_cell(cell, 0, depth)
                if isinstance(cell, ElementNode) and (not column or cells[column - 1] is not cell)
                else ""
                for column, cell in enumerate(cells)
            ]
            if row is rows[0][0] and len(rows) > 1 and all(texts) and is_header_row(row, layout):
                headers = texts
                continue
            labels = [f"{header}: " for header in headers] + [""] * len(texts)
            values = [label + text for label, text in zip(labels, texts, strict=False) if text]
            lines.append("; ".join(values))
        return list(filter(None, lines))


def _find_used_columns(rows: Iterator[tuple[ElementNode, list[Cell | None]]]) -> list[int]:
    """Return the indexes of the columns that are not only the continuation of column spans."""
    used = {0}
    full_width = 1  # all columns before this one are used
    for _, cells in rows:
        for column in range(full_width, len(cells)):
            if not isinstance(cell := cells[column], ElementNode) or cells[column - 1] is not cell:
                used.add(column)
        while full_width in used:
            full_width += 1
    return sorted(used)


def _iter_ancestors(element: ElementNode | None, root: ElementNode) -> Iterator[ElementNode]:
    """Yield `element` and its ancestors below `root`."""
    while element is not None and element is not root:
        yield element
        element = element.parent
