"""A page as the scorer sees it: units that are kept or dropped whole, inside nested scopes."""

from itertools import accumulate

from msgspec import Struct

from searchrelay.extraction.html.layout import ElementNode, Layout
from searchrelay.extraction.html.scoring.chunks import merge_chunks
from searchrelay.extraction.html.scoring.roles import combine_roles, get_role_mask

# The UTF-8 bytes that start no character from U+3000 to U+DFFF, the Chinese, Japanese and Korean.
_NON_CJK_BYTES = bytes(byte for byte in range(256) if not 0xE3 <= byte <= 0xED)
_CJK_PUNCTUATION_PREFIX = b"\xe3\x80"
_SAMPLE_BLOCKS = 8
_MIN_MENU_ITEMS = 4
_MAX_MENU_ITEM_SIZE = 40
_MIN_MENU_LINK_SHARE = 0.9
_BOILERPLATE_ROLES = combine_roles("navigation header footer")
_MAX_BOILERPLATE_SHARE = 0.5
_MIN_BOILERPLATE_LINK_SHARE = 0.45


class Unit(Struct, gc=False):
    """One block, or a table, menu or chunk: the blocks from `start` up to `end`.

    `size` and `linked_size` count a Chinese, Japanese or Korean character as three, so that
    equivalent texts have similar sizes. `text` is only a sample if there are several blocks.
    """

    start: int
    end: int
    element: ElementNode
    scope: int
    text: str
    label: str
    size: int
    linked_size: float


class Scope(Struct, gc=False):
    """An element that holds several units, from `start` up to `end`, and fewer than its parent."""

    element: ElementNode
    parent: int
    start: int
    end: int


class PageOutline(Struct):
    """`elements` omits those inside a unit. The first scope is the body, and its own parent."""

    layout: Layout
    elements: list[ElementNode]
    units: list[Unit]
    scopes: list[Scope]


def build_outline(layout: Layout) -> PageOutline:
    """Group a page's blocks. Those with no text belong to no unit of their own."""
    blocks = layout.blocks
    sizes = [
        len(text) if (text := block.text).isascii() else _measure_text(text) for block in blocks
    ]
    linked = [
        block.linked_chars and size * block.linked_chars / len(block.text)
        for block, size in zip(blocks, sizes, strict=True)
    ]
    size_before, linked_before = [0, *accumulate(sizes)], [0.0, *accumulate(linked)]

    elements, groups = _find_groups(layout, size_before, linked_before)

    units: list[Unit] = []
    units_before = [0] * (len(blocks) + 1)
    start = 0
    while start < len(blocks):
        block = blocks[start]
        element, end, text = block.element, start + 1, block.text
        if start in groups:
            element = groups[start]
            end = element.end
            text = " ".join(
                [part.text for part in blocks[start : min(end, start + _SAMPLE_BLOCKS)]]
            )
        if size := size_before[end] - size_before[start]:
            links = linked_before[end] - linked_before[start]
            units.append(Unit(start, end, element, 0, text, block.label, size, links))
        units_before[end] = len(units)
        start = end

    scopes = [Scope(elements[0], 0, 0, len(units))]
    scope_of: dict[ElementNode | None, int] = {elements[0]: 0}
    for element in elements[1:]:
        index = scope_of[element.parent]
        start, end, outer = units_before[element.start], units_before[element.end], scopes[index]
        if 1 < end - start < outer.end - outer.start:
            scopes.append(Scope(element, index, start, end))
            index = len(scopes) - 1
        scope_of[element] = index
    for unit in units:
        unit.scope = scope_of[unit.element]
    return PageOutline(layout, elements, units, scopes)


def _find_groups(
    layout: Layout, size_before: list[int], linked_before: list[float]
) -> tuple[list[ElementNode], dict[int, ElementNode]]:
    """Return the elements outside units, and each table, menu or chunk by its first block."""
    merged_elements, chunks = merge_chunks(layout, size_before, linked_before)
    elements = merged_elements[:1]
    groups: dict[int, ElementNode] = {}
    max_boilerplate_size = _MAX_BOILERPLATE_SHARE * size_before[-1]
    grouped_until = 0
    for element in merged_elements[1:]:
        start, end = element.start, element.end
        if start < grouped_until:
            continue
        elements.append(element)
        is_group = element in layout.data_tables or element in chunks
        if end - start > 1 and (linked_size := linked_before[end] - linked_before[start]):
            size = size_before[end] - size_before[start]
            is_menu = (
                end - start >= _MIN_MENU_ITEMS
                and size < _MAX_MENU_ITEM_SIZE * (end - start)
                and linked_size > _MIN_MENU_LINK_SHARE * size
            )
            # Scoring the parts of a site's header or footer one by one only costs time.
            is_boilerplate = (
                size < min(max_boilerplate_size, linked_size / _MIN_BOILERPLATE_LINK_SHARE)
                and get_role_mask(element.label) & _BOILERPLATE_ROLES
                and not any(block.element.heading == 1 for block in layout.blocks[start:end])
            )
            is_group = bool(is_group or is_menu or is_boilerplate)
        if is_group:
            groups[start] = element
            grouped_until = end
    return elements, groups


def _measure_text(text: str) -> int:
    """Count bytes, which is several times faster than matching characters."""
    data = text.encode()
    if not (cjk_count := len(data.translate(None, _NON_CJK_BYTES))):
        return len(text)
    return len(text) + 2 * (cjk_count - data.count(_CJK_PUNCTUATION_PREFIX))
