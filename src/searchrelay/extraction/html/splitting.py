"""One iterative pass over the tree that splits its displayed text into blocks.

The loop runs for every node, so it has only the common cases. `ElementReader` has the others.
"""

from sys import intern

from selectolax.lexbor import LexborNode

from searchrelay.extraction.html import styles
from searchrelay.extraction.html.elements import (
    BOX_LEAF_TAGS,
    CLOSE_ELEMENT,
    END_BOX,
    INSPECTED_FLAGS,
    INSPECTED_TAGS,
    LEAF_TAGS,
    NO_ACTION,
    SPECIAL_BLOCK_FLAGS,
    SPECIAL_BLOCK_TAGS,
    SPECIAL_INLINE_FLAGS,
    ElementReader,
    EndAction,
)
from searchrelay.extraction.html.layout import (
    BLOCK_TAGS,
    BOLD,
    CODE,
    ITALIC,
    STRIKETHROUGH,
    Layout,
    get_anchor_name,
)
from searchrelay.extraction.html.phrasing import (
    BOX_BOUNDARY,
    CURRENCY_SIGNS,
    NO_BOUNDARY,
    TAG_BOUNDARY,
)
from searchrelay.extraction.html.style_sheets import StyleSheet
from searchrelay.extraction.html.styles import (
    FLAG_ATTRIBUTES,
    KEEPS_NEWLINES,
    SEPARATES_CHILDREN,
    get_attribute_flags,
)

_MARKS = {
    "b": BOLD, "strong": BOLD, "i": ITALIC, "em": ITALIC, "del": STRIKETHROUGH, "s": STRIKETHROUGH,
    "strike": STRIKETHROUGH, "code": CODE, "kbd": CODE, "samp": CODE, "tt": CODE,
}  # fmt: skip
# The flags that apply to an element's children.
_CONTEXT_FLAGS = SEPARATES_CHILDREN | KEEPS_NEWLINES
_MAX_CLASS_CHARS = 80


def split_blocks(body: LexborNode) -> Layout:
    """Return the layout of `body`."""
    reader = ElementReader(body)
    runs, style_sheet = reader.runs, StyleSheet(body)
    class_flags: dict[str | None, int] = {None: 0}
    tags: dict[int, str] = {}  # by id, because `node.tag` decodes a new string each time
    # Per open element: its next sibling, the state outside it, and its end action.
    stack: list[tuple[LexborNode | None, int, str | None, str, int, EndAction]] = []
    marks, label, last_label, context, boundary = 0, "", "", 0, NO_BOUNDARY
    link: str | None = None
    action: EndAction | None
    node = body.first_child
    while True:
        while node is None:
            if not stack:
                return reader.finish_layout()
            node, marks, link, label, context, action = stack.pop()
            if action is CLOSE_ELEMENT:
                reader.close_element()
            elif action is NO_ACTION and not (context and context & SEPARATES_CHILDREN):
                boundary = boundary or TAG_BOUNDARY
            elif isinstance(action, tuple):
                reader.end_inline(action)
            else:
                boundary = BOX_BOUNDARY

        if (text := node.text_content) is not None:
            node = node.next
            if not runs:
                if text.isspace() or not text:
                    continue
                reader.block_label = label
            elif (boundary or label is not last_label) and text:
                first = text[0]
                if (first.isalnum() or first in CURRENCY_SIGNS) and runs[-1][0][-1:].strip():
                    reader.add_separator(text, marks, boundary, (last_label, label))
            if context and context & KEEPS_NEWLINES:
                reader.add_lines(text, marks, link)
            else:
                runs.append((text, marks, link))
            boundary, last_label = NO_BOUNDARY, label
            continue

        if (tag := tags.get(node.tag_id)) is None:
            tag = tags[node.tag_id] = intern(node.tag or "")
        if tag in LEAF_TAGS and reader.add_leaf(node, tag, link):
            if runs and tag in BOX_LEAF_TAGS and runs[-1][0][-1:].isdigit():
                boundary = BOX_BOUNDARY
            node = node.next
            continue
        attributes = node.attributes
        classes = attributes.get("class")
        if (flags := class_flags.get(classes)) is None:
            flags = class_flags[classes] = style_sheet.get_class_flags(classes or "")
        has_other_attributes = len(attributes) > (1 if classes else 0)
        if has_other_attributes and not FLAG_ATTRIBUTES.isdisjoint(attributes):
            flags |= get_attribute_flags(attributes)
        if tag in INSPECTED_TAGS or (flags and flags & INSPECTED_FLAGS):
            tag, flags = reader.inspect_element(node, tag, attributes, flags)
            if not tag:
                node = node.next
                continue
        child = node.first_child

        if tag in BLOCK_TAGS:
            stack.append((node.next, marks, link, label, context, CLOSE_ELEMENT))
            if has_other_attributes:
                reader.open_named_element(node, tag, attributes, label)
            else:
                label = f"{tag}{label} {classes}" if classes else tag + label
                reader.open_element(node, tag, attributes, label)
            label, context = "", 0
            if flags or tag in SPECIAL_BLOCK_TAGS:
                is_special = flags & SPECIAL_BLOCK_FLAGS or tag in SPECIAL_BLOCK_TAGS
                if is_special and reader.read_special_block(flags):
                    child = None
                if flags & styles.STRUCK:
                    marks |= STRIKETHROUGH
                context = flags & _CONTEXT_FLAGS
            node = child
            continue

        has_name = has_other_attributes and ("id" in attributes or "name" in attributes)
        if has_name and (name := get_anchor_name(tag, attributes)):
            reader.add_anchor(name)
        if child is None:
            if tag == "i" and classes:  # an icon
                if not runs:
                    reader.add_item_icon(node)
                elif runs[-1][0][-1:].isdigit():
                    boundary = BOX_BOUNDARY
            node = node.next
            continue
        target, action = link, NO_ACTION
        if tag == "a" and (target := attributes.get("href")) and "#" in target:
            flags |= reader.get_fragment_link_flags(node)
        if tag in INSPECTED_TAGS or (flags and flags & SPECIAL_INLINE_FLAGS):
            action = reader.start_inline(node, tag, attributes, flags)
            if action is None:
                node = node.next
                continue
        stack.append((node.next, marks, link, label, context, action))
        if action is END_BOX:
            boundary = BOX_BOUNDARY
        if context or flags:
            if context & SEPARATES_CHILDREN:
                boundary = BOX_BOUNDARY
            if flags & styles.STRUCK:
                marks |= STRIKETHROUGH
            context = context & KEEPS_NEWLINES | flags & _CONTEXT_FLAGS
        if tag in _MARKS:
            marks |= _MARKS[tag]
        if classes:
            label = f"{label and label[-_MAX_CLASS_CHARS:]} {tag} {classes[:_MAX_CLASS_CHARS]}"
        elif "-" in tag or tag in ("button", "small"):
            label = f"{label[-_MAX_CLASS_CHARS:]} {tag} "
        node, link = child, target
