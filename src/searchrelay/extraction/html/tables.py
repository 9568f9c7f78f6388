"""Classification of tables as data or page layout, and the grid of their cells."""

from collections.abc import Iterator

from searchrelay.extraction.html.layout import (
    BOLD,
    Block,
    ElementNode,
    Layout,
    RowBlock,
    get_integer_attribute,
)

# DocBook lays out the icon, title and text of these boxes in a table.
_ADMONITION_LABELS = ("div note", "div tip", "div important", "div caution", "div warning")
_MAX_CELL_CHARS = 600
_MAX_CELL_BLOCKS = 6
_MAX_NESTED_CELL_BLOCKS = 60
_MIN_GRID_COLUMNS = 3
_MAX_SPANNED_COLUMNS = 50
_MAX_ROW_SPAN = 65_534  # as in the HTML standard; `rowspan="0"` covers the remaining rows
_MAX_COLUMN_TITLE_CHARS = 60

type Cell = ElementNode | Block | str  # the last two are the cells of a `RowBlock`


def classify_table(table: ElementNode, layout: Layout, nested: list[ElementNode]) -> None:
    """Add `table` to `layout.data_tables`, in place of its `nested` tables, if it has data."""
    rows = [row for row in layout.members.get(table, ()) if row.end > row.start]
    if not rows or table.attributes.get("role") in ("presentation", "none"):
        return
    if table.parent and table.parent.label in _ADMONITION_LABELS and "summary" in table.attributes:
        return
    cell_rows = [layout.members[row] for row in rows if row in layout.members]
    has_header_row = is_header_row(rows[0], layout)
    labeled_count = sum(cells[0].tag == "th" for cells in cell_rows)
    has_headers = has_header_row or 2 * labeled_count > len(cell_rows)
    if not _has_regular_rows(rows, layout):
        return
    cells = [cell for cells in cell_rows for cell in cells]
    blocks = layout.blocks
    # A Markdown cell cannot contain the lines of a code block.
    if any(
        block.language is not None and "\n" in block.text
        for block in ([] if nested else blocks[table.start : table.end])
    ):
        if has_header_row and len(rows) > 1:
            _set_column_titles(table, rows[0], layout)
        return
    filled_count = max(sum(cell.end > cell.start for cell in cells) for cells in cell_rows)
    if nested:
        widths = set(map(len, cell_rows))
        is_grid = len(widths) == 1 and filled_count >= _MIN_GRID_COLUMNS
        is_data = (
            len(rows) > 1
            and filled_count > 1
            and (has_headers or (is_grid and len(nested) < len(rows)))
            and all(_is_small_cell(cell, blocks, _MAX_NESTED_CELL_BLOCKS) for cell in cells)
            and not any(
                block.element.heading or block.language is not None
                for block in blocks[table.start : table.end]
            )
        )
    else:
        is_data = has_headers or (
            filled_count > 1 and all(_is_small_cell(c, blocks, _MAX_CELL_BLOCKS) for c in cells)
        )
    if is_data:
        layout.data_tables.difference_update(nested)
        layout.data_tables.add(table)
    elif has_header_row and filled_count >= _MIN_GRID_COLUMNS:
        _set_column_titles(table, rows[0], layout)


def _has_regular_rows(rows: list[ElementNode], layout: Layout) -> bool:
    """Whether all the content of `rows` is in cells. ARIA rows can have other children."""
    return (
        all(
            sum(cell.end - cell.start for cell in layout.members[row]) == row.end - row.start
            if row in layout.members
            else isinstance(layout.blocks[row.start], RowBlock)
            for row in rows
        )
        and rows[0] in layout.members
    )


def _is_small_cell(cell: ElementNode, blocks: list[Block], max_blocks: int) -> bool:
    return (
        cell.end - cell.start <= max_blocks
        and sum([len(block.text) for block in blocks[cell.start : cell.end]]) <= _MAX_CELL_CHARS
    )


def _set_column_titles(table: ElementNode, header: ElementNode, layout: Layout) -> None:
    """Give each cell its column's header as its title, because the grid will not be written."""
    titles: list[str] = []
    for row, cells in iter_grid_rows(table, layout):
        for column, cell in enumerate(cells):
            if not isinstance(cell, ElementNode):
                titles += [""] * (row is header)
            elif row is header:
                titles.append(" ".join(b.text for b in layout.blocks[cell.start : cell.end]))
            elif column < len(titles) > 1 and len(titles[column]) <= _MAX_COLUMN_TITLE_CHARS:
                cell.title = cell.title or titles[column]


def is_header_row(row: ElementNode, layout: Layout) -> bool:
    """Whether `row` is in the `thead`, or has text only in header cells."""
    filled = [cell for cell in layout.members.get(row, ()) if cell.end > cell.start]
    return "thead" in row.label or (bool(filled) and all(cell.tag == "th" for cell in filled))


def is_bold_row(row: ElementNode, layout: Layout) -> bool:
    """Whether all the text in `row` is bold, which is how editors mark a header."""
    runs = (run for block in layout.blocks[row.start : row.end] for run in block.runs)
    return all(marks & BOLD for text, marks, _ in runs if text.strip())


def iter_grid_rows(
    table: ElementNode, layout: Layout
) -> Iterator[tuple[ElementNode, list[Cell | None]]]:
    """Yield each row that has content, with the cell that covers each of its columns."""
    spans: dict[int, tuple[ElementNode, int]] = {}  # by column: cell, index of the row after it
    rows = layout.members.get(table, [])
    for row_index, row in enumerate(rows):
        if spans and _starts_row_group(row, rows[row_index - 1]):
            spans = {}
        elif spans:
            spans = {column: span for column, span in spans.items() if span[1] > row_index}
        if not spans and row.end > row.start and row not in layout.members:
            yield row, [*_get_cells(row, layout)]
            continue
        cells: list[Cell | None] = []
        for cell in _get_cells(row, layout):
            while len(cells) in spans:
                cells.append(spans[len(cells)][0])
            start = len(cells)
            cells.append(cell)
            if isinstance(cell, ElementNode) and cell.attributes:
                width, height = get_span(cell, "colspan"), get_span(cell, "rowspan")
                cells += [cell] * (min(width, _MAX_SPANNED_COLUMNS - start) - 1)
                if height > 1 and start < _MAX_SPANNED_COLUMNS:
                    spans |= dict.fromkeys(range(start, len(cells)), (cell, row_index + height))
        for column in range(len(cells), max(spans, default=-1) + 1):
            cells.append(spans[column][0] if column in spans else None)
        if row.end > row.start:
            yield row, cells


def _starts_row_group(row: ElementNode, previous: ElementNode) -> bool:
    """Whether the rows are in different `thead`, `tbody` or `tfoot` elements, which end spans."""
    group, previous_group = row.node.parent, previous.node.parent
    if group is None or previous_group is None or row.node.tag != "tr":
        return False
    return group.mem_id != previous_group.mem_id


def _get_cells(row: ElementNode, layout: Layout) -> list[ElementNode] | list[Block | str]:
    if row in layout.members or row.end == row.start:
        return layout.members.get(row, [])
    block = layout.blocks[row.start]
    return block.get_cells() if isinstance(block, RowBlock) else []


def get_span(cell: ElementNode, name: str) -> int:
    """Return the cell's "colspan" or "rowspan"."""
    attributes = cell.attributes
    span = get_integer_attribute(attributes, name if name in attributes else f"aria-{name}", 1)
    return _MAX_ROW_SPAN if span == 0 and name == "rowspan" else span
