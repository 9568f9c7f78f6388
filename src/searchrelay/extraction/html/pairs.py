"""Detection of label and value pairs that are marked up as generic elements, as in infoboxes."""

import re

from searchrelay.extraction.html.layout import Block, ElementNode

_LABEL_CLASS = re.compile(r"(?:[\s_-](?:label|key|term)|[a-z](?:Label|Key))(?![a-z])")
_VALUE_CLASS = re.compile(r"(?:[\s_-](?:value|val)|[a-z]Value)(?![a-z])")
_MAX_LABEL_CHARS = 60
_MAX_UNNAMED_LABEL_WORDS = 5
_MAX_VALUE_BLOCKS = 20
_MAX_UNNAMED_VALUE_CHARS = 120
_MAX_WRAPPER_DEPTH = 6
_CELL_TAGS = frozenset({"div", "td", "th"})


def find_pair(blocks: list[Block], index: int) -> tuple[ElementNode, ElementNode] | None:
    """Return the label and value elements if `blocks[index]` is a label, else None."""
    block = blocks[index]
    if not 0 < len(block.text) <= _MAX_LABEL_CHARS or block.language is not None:
        return None
    siblings = _find_siblings(blocks, index)
    if siblings is None:
        return None
    label, value, parent = siblings
    is_whole_parent = parent.start == index and parent.end == value.end
    has_value_class = bool(_VALUE_CLASS.search(value.label))
    if not (has_value_class or is_whole_parent):
        return None
    has_label_class = bool(_LABEL_CLASS.search(f"{label.label} {block.element.label}"))
    if has_value_class and (has_label_class or is_whole_parent):
        return label, value
    if not is_whole_parent or block.element.heading:
        return None
    if label.tag == "th" and value.tag == "td":
        return label, value
    is_pair = _is_short_pair(blocks, label, value) and (
        has_label_class
        or block.text.endswith((":", "："))
        # Two columns with the same markup can be a grid of unrelated items.
        or (_differ_in_kind(block, blocks[value.start]) and _is_repeated(blocks, parent))
    )
    return (label, value) if is_pair else None


def _find_siblings(
    blocks: list[Block], index: int
) -> tuple[ElementNode, ElementNode, ElementNode] | None:
    """Return the element that has only `blocks[index]`, its next sibling, and their parent."""
    label = blocks[index].element
    if label.end - label.start != 1 or index + 1 >= len(blocks) or label.tag in ("li", "dt", "dd"):
        return None
    for _ in range(_MAX_WRAPPER_DEPTH):
        parent = label.parent
        if parent is None or parent.end - parent.start > 1:
            break
        label = parent
    if parent is None or parent.end <= index + 1 or label.tag in ("p", "li", "dt", "dd", "tr"):
        return None
    value = blocks[index + 1].element
    for _ in range(_MAX_WRAPPER_DEPTH):
        if value.parent is parent:
            return (label, value, parent) if value.end - index <= _MAX_VALUE_BLOCKS else None
        value = value.parent or value
    return None


def _is_short_pair(blocks: list[Block], label: ElementNode, value: ElementNode) -> bool:
    label_block, value_block = blocks[label.start], blocks[value.start]
    return (
        label.tag in _CELL_TAGS
        and value.tag in _CELL_TAGS
        and value.end == value.start + 1
        and not label_block.linked_chars
        and not value_block.element.heading
        and value_block.language is None
        and 0 < len(value_block.text) <= _MAX_UNNAMED_VALUE_CHARS
    )


def _differ_in_kind(label: Block, value: Block) -> bool:
    if any(map(str.isdigit, label.text)) or len(label.text.split()) > _MAX_UNNAMED_LABEL_WORDS:
        return False
    has_one_run = sum(not text.isspace() for text, _, _ in label.runs) == 1
    has_own_markup = (label.element.label, label.label) != (value.element.label, value.label)
    return has_one_run and (has_own_markup or value.text.lstrip("$€£¥")[:1].isdigit())


def _is_repeated(blocks: list[Block], row: ElementNode) -> bool:
    """Whether `row` is one of three adjacent two-block rows that have different labels."""
    labels = {blocks[row.start].text}
    for step in (-2, 2):
        for index in (row.start + step, row.start + 2 * step):
            siblings = _find_siblings(blocks, index) if 0 <= index < len(blocks) else None
            if siblings is None:
                break
            other = siblings[2]
            if (other.start, other.end, other.parent) != (index, index + 2, row.parent):
                break
            labels.add(blocks[index].text)
    return len(labels) >= 3
