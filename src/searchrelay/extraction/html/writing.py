"""Markdown for the selected blocks of a layout, with the offset of each fragment id."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cache
from itertools import islice, pairwise
from operator import attrgetter

from searchrelay.common.text import sanitize_text
from searchrelay.extraction.html.inline import InlineWriter
from searchrelay.extraction.html.layout import BOLD, ITALIC, Block, ElementNode, Layout, RowBlock
from searchrelay.extraction.html.links import LinkResolver
from searchrelay.extraction.html.nesting import ContainerPath, ListIndex, PathResolver
from searchrelay.extraction.html.output import MarkdownBuffer
from searchrelay.extraction.html.pairs import find_pair
from searchrelay.extraction.html.table_writing import TableWriter
from searchrelay.markdown.escaping import format_code_block

_MAX_HEADING_CHARS = 400
_NOTE_LABEL = re.compile(r"\[\w{1,12}\]")
_ADMONITION_CLASSES = frozenset({
    "admonition", "alert", "callout", "caution", "danger", "important", "note", "tip", "warning",
})  # fmt: skip
_TITLE_CLASSES = frozenset({"title", "admonition-title", "alert-heading", "callout-title"})
_NEWLINE = re.compile("\n")
_get_block_index = attrgetter("block_index")


def _is_note_label(block: Block, following: Block) -> bool:
    """Whether `block` is only the "[1]" before the first paragraph of a footnote."""
    return (
        following.element.parent is block.element
        and following.element.tag == "p"
        and block.language is None
        and bool(_NOTE_LABEL.fullmatch(block.text))
    )


def _is_admonition_title(block: Block) -> bool:
    """Whether a heading is the title of a box such as "Note" or "Warning"."""
    heading, box = block.element, block.element.parent
    if box is None or box.start != heading.start or box.tag not in ("div", "aside"):
        return False
    kinds = _ADMONITION_CLASSES.intersection(box.label.split())
    if not kinds:
        return False
    is_marked = not _TITLE_CLASSES.isdisjoint(heading.label.split()) and heading.heading > 2
    return is_marked or block.text.casefold().rstrip(":") in _ADMONITION_CLASSES


class MarkdownWriter:
    """Writes parts of one page."""

    def __init__(self, layout: Layout, links: LinkResolver) -> None:
        self._layout = layout
        self._lists = ListIndex(layout)
        self._inline = InlineWriter(layout, links)
        self._tables = TableWriter(layout, self._inline, self._lists)

    def write_blocks(
        self, indexes: Sequence[int], root: ElementNode | None = None
    ) -> tuple[str, dict[str, int]]:
        """Return the Markdown of the blocks at the ascending `indexes`, and each anchor's offset.

        Lists, quotes and tables at or above `root` are ignored. A data table is written whole.
        """
        blocks = self._layout.blocks
        paths = PathResolver(self._layout, self._lists, root)
        buffer = MarkdownBuffer()
        offsets: dict[int, int] = {}
        next_index = 0
        for index, following in pairwise([*indexes, -1]):
            if index < next_index:
                continue
            block = blocks[index]
            has_next = following == index + 1
            if has_next and (pair := find_pair(blocks, index)):
                paths.add_pair(*pair)
            path = paths.get_path(block.element)
            while paths.titles:
                title_path, title = paths.titles.pop(0)
                if title != block.text and (text := self._inline.write_text(title)):
                    buffer.add_block(title_path, f"**{text}**")
            container = path[-1] if path else None
            if container and container.element in self._layout.data_tables:
                self._write_table(container.element, path, buffer, offsets)
                next_index = container.element.end
            elif container and container.is_term and container.element.start == index:
                next_index = self._write_term(index, has_next, paths, buffer, offsets)
            elif text := self._format_block(index):
                if has_next and _is_note_label(block, blocks[index + 1]):
                    text, next_index = f"{text} {self._format_block(index + 1)}", index + 2
                is_paragraph = block.language is None and not block.element.heading
                offsets[index] = buffer.add_block(path, text, is_paragraph)
                if next_index > index:
                    offsets[index + 1] = offsets[index]
        content = buffer.get_text()
        return content, self._locate_anchors(content, indexes, offsets, root)

    def _format_block(self, index: int) -> str:
        block = self._layout.blocks[index]
        if block.language is not None:
            return format_code_block(sanitize_text(block.text), block.language)
        if isinstance(block, RowBlock):
            return self._tables.write_merged_row(block)
        if block.element.heading and 0 < len(block.text) <= _MAX_HEADING_CHARS:
            text = self._inline.write_block(block, " ", BOLD)
            if text and _is_admonition_title(block):  # a heading would end the section around it
                return f"**{text}**"
            return text and f"{'#' * block.element.heading} {text}"
        return self._inline.write_block(block)

    def _write_term(
        self,
        index: int,
        has_next: bool,
        paths: PathResolver,
        buffer: MarkdownBuffer,
        offsets: dict[int, int],
    ) -> int:
        """Write a term, with its definition if that is one paragraph. Return the next index."""
        blocks = self._layout.blocks
        path = paths.get_path(blocks[index].element)
        term = self._inline.write_block(blocks[index], " ", BOLD | ITALIC)
        if not term:
            return index + 1
        line, end = f"**{term}**", index + 1
        if has_next and paths.is_whole_definition(index + 1, path):
            colon = "" if term.endswith((":", "：")) else ":"
            line, end = f"{line}{colon} {self._inline.write_block(blocks[end])}".rstrip(), end + 1
        offsets.update(dict.fromkeys(range(index, end), buffer.add_block(path, line)))
        return end

    def _write_table(
        self,
        table: ElementNode,
        path: ContainerPath,
        buffer: MarkdownBuffer,
        offsets: dict[int, int],
    ) -> None:
        for index in self._tables.iter_caption_indexes(table):
            if text := self._format_block(index):
                offsets[index] = buffer.add_block(path[:-1], text)
        for number, (row, line) in enumerate(self._tables.iter_lines(table)):
            offset = buffer.add_line(line) if number else buffer.add_block(path, line, False)
            if row and self._layout.anchors:
                offsets.update(dict.fromkeys(range(row.start, row.end), offset))

    def _locate_anchors(
        self,
        content: str,
        indexes: Sequence[int],
        offsets: dict[int, int],
        root: ElementNode | None,
    ) -> dict[str, int]:
        """Map each anchor to its block, or to the next written block if that is close to it."""
        if not offsets:
            return {}

        @cache
        def get_line_offsets(index: int) -> list[int]:
            """Return the offsets of a code block's lines, with its fence's for the first."""
            newlines = _NEWLINE.finditer(content, offsets[index])
            count = sanitize_text(self._layout.blocks[index].text).count("\n")
            return [offsets[index], *(match.end() for match in islice(newlines, 1, count + 1))]

        anchors = self._layout.anchors
        written = sorted(offsets)
        start = bisect_left(
            anchors, min(root.start, indexes[0]) if root else 0, key=_get_block_index
        )
        end = bisect_right(anchors, written[-1], key=_get_block_index)
        located: dict[str, int] = {}
        for anchor in anchors[start:end]:
            name, index, line = anchor.name, anchor.block_index, anchor.line
            target = index if index in offsets else written[bisect_left(written, index)]
            if name in located or (target >= anchor.element.end and target > index + 1):
                continue
            if line and target == index:
                line_offsets = get_line_offsets(index)
                located[name] = line_offsets[min(line, len(line_offsets) - 1)]
            else:
                located[name] = offsets[target]
        return located
