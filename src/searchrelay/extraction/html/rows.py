"""Compact rows for long tables, where an element and a block per cell take too much memory."""

from searchrelay.extraction.html.layout import Block, ElementNode, RowBlock, get_plain_text
from searchrelay.extraction.html.tables import get_span

# The rows before this one are never merged, so they decide how the table is classified.
MAX_UNMERGED_ROWS = 500


def read_plain_row(row: ElementNode) -> RowBlock | None:
    """Return one block for `row`, or None unless its cells have only text and no attributes."""
    texts = []
    for cell in row.node.iter():
        child = cell.first_child
        text = "" if child is None else child.text_content
        if text is None or cell.attributes or (child is not None and child.next is not None):
            return None
        texts.append(" ".join(text.split()))
    return RowBlock(row, "\t".join(texts), []) if any(texts) else None


def merge_row(row: ElementNode, cells: list[ElementNode], blocks: list[Block]) -> RowBlock | None:
    """Return one block for `row`, or None unless each cell is at most one block with no span."""
    texts: list[str] = []
    styled_cells: list[tuple[int, Block]] = []
    for column, cell in enumerate(cells):
        if cell.attributes and max(get_span(cell, "colspan"), get_span(cell, "rowspan")) > 1:
            return None
        if cell.end == cell.start:
            texts.append("")
            continue
        block = blocks[cell.start]
        if cell.end > cell.start + 1 or block.element is not cell or block.language is not None:
            return None
        texts.append(block.text)
        if get_plain_text(block) is None:
            styled_cells.append((column, block))
    if not any(texts) or sum(cell.end - cell.start for cell in cells) != row.end - row.start:
        return None
    merged = RowBlock(row, "\t".join(texts), [], styled_cells=tuple(styled_cells))
    for _, block in styled_cells:
        block.element = row
        merged.runs += block.runs
        merged.linked_chars += block.linked_chars
    return merged
