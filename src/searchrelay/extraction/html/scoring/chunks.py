"""Merges the running text of a long document into chunks, each of which is scored as one unit.

Far below the headline, adjacent paragraphs that no markup sets apart are selected or omitted
together, so scoring them one by one only costs time.
"""

from bisect import bisect_left
from collections.abc import Iterator
from operator import attrgetter

from searchrelay.extraction.html.layout import (
    HEADING_TAGS,
    ITEM_TAGS,
    LIST_TAGS,
    Block,
    ElementNode,
    Layout,
)
from searchrelay.extraction.html.scoring.roles import get_role_mask

# Merging from 2,000 characters on lowered the F1 of the labelled pages. At this size it does not.
_UNMERGED_SIZE = 20_000.0
_MAX_CHUNK_BLOCKS = 32
_TEXT_TAGS = HEADING_TAGS - {"h1"} | LIST_TAGS | ITEM_TAGS | {"p", "pre", "blockquote", "dl"}


def merge_chunks(
    layout: Layout, size_before: list[int], linked_before: list[float]
) -> tuple[list[ElementNode], set[ElementNode]]:
    """Return the page's elements with each chunk in place of its parts, and the chunks.

    `size_before` and `linked_before` are the prefix sums of the blocks' sizes and linked sizes.
    """
    source = layout.elements
    elements: list[ElementNode] = []
    chunks: set[ElementNode] = set()
    next_index = 0
    for parts in _iter_sequences(layout, size_before, linked_before):
        while parts and parts[-1].heading:  # it belongs to what follows
            parts.pop()
        if parts and parts[-1].end > parts[0].start + 1:
            chunk = _create_chunk(parts)
            elements += source[next_index : source.index(parts[0], next_index)]
            elements.append(chunk)
            chunks.add(chunk)
            next_index = bisect_left(source, chunk.end, next_index, key=attrgetter("start"))
    return elements + source[next_index:], chunks


def _iter_sequences(
    layout: Layout, size_before: list[int], linked_before: list[float]
) -> Iterator[list[ElementNode]]:
    """Yield adjacent sibling elements of text that follow `_UNMERGED_SIZE` of unlinked text."""
    first_block = bisect_left(
        range(len(size_before)), _UNMERGED_SIZE, key=lambda i: size_before[i] - linked_before[i]
    )
    elements = layout.elements[bisect_left(layout.elements, first_block, key=attrgetter("start")) :]
    is_excluded = _mark_excluded_blocks(elements, layout.blocks)
    parts: list[ElementNode] = []
    parts_start = parts_end = 0
    for element in elements:
        start, end = element.start, element.end
        if start < parts_end or end - start > _MAX_CHUNK_BLOCKS or 1 in is_excluded[start:end]:
            continue
        size = size_before[end] - size_before[start]
        if 2 * (linked_before[end] - linked_before[start]) > size and element.tag not in ITEM_TAGS:
            continue  # it can be a menu or a teaser
        is_next_sibling = parts and start == parts_end and element.parent is parts[0].parent
        if not is_next_sibling or end - parts_start > _MAX_CHUNK_BLOCKS:
            yield parts
            parts, parts_start = [], start
        parts.append(element)
        parts_end = end
    yield parts


def _mark_excluded_blocks(elements: list[ElementNode], blocks: list[Block]) -> bytearray:
    """Return 1 for the first block of each element that a selection rule treats on its own."""
    is_excluded = bytearray(len(blocks))
    for element in elements:
        is_text = element.tag in _TEXT_TAGS or _is_text_wrapper(element, blocks)
        has_role = element.attributes and get_role_mask(element.attributes.get("class") or "")
        if not is_text or has_role or element.hidden or element.title:
            is_excluded[element.start] = 1
    return is_excluded


def _is_text_wrapper(element: ElementNode, blocks: list[Block]) -> bool:
    """Whether `element` wraps a code block or a remark in a definition. Others can be posts."""
    if element.tag != "div" or element.end > element.start + 1:
        return False
    return blocks[element.start].language is not None or (element.parent or element).tag == "dd"


def _create_chunk(parts: list[ElementNode]) -> ElementNode:
    """Return a paragraph or list item that spans `parts`."""
    first = parts[0]
    tag = "li" if first.tag == "li" else "p"
    label, attributes = next(((p.label, p.attributes) for p in parts if p.tag == tag), (tag, {}))
    return ElementNode(
        tag, label, attributes, first.parent, first.start, first.node, end=parts[-1].end
    )
