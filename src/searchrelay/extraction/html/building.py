"""Construction of a `Layout` from the elements and text that the splitter finds."""

import re

from selectolax.lexbor import LexborNode

from searchrelay.extraction.html.layout import (
    HEADING_TAGS,
    IMAGE,
    LINE_BREAK,
    Anchor,
    Attributes,
    Block,
    ElementNode,
    Layout,
    TextRun,
    collapse_whitespace,
)
from searchrelay.extraction.html.phrasing import get_icon_text
from searchrelay.extraction.html.rows import MAX_UNMERGED_ROWS, merge_row, read_plain_row
from searchrelay.extraction.html.tables import classify_table
lazy from searchrelay.extraction.html import code
lazy from searchrelay.extraction.html.superscripts import resolve_scripts

# The tag of the element in whose `Layout.members` each of these is listed.
_OWNER_TAGS = {"tr": "table", "td": "tr", "th": "tr", "li": "ol", "dt": "dl", "dd": "dl"}
_STRUCTURE_TAGS = HEADING_TAGS.union(_OWNER_TAGS)
_MAX_OWNER_DISTANCE = 4
_TABLE_TAGS = frozenset({"table", "tr", "td"})
_MAX_LABEL_CHARS = 200
_NAME_ATTRIBUTES = ("class", "id", "role", "itemprop", "data-testid")
_TASK_CLASS = re.compile(r"task|to-?do|check-?list", re.IGNORECASE)
_LINE_BREAK_RUN: TextRun = (" ", LINE_BREAK, None)


class LayoutBuilder:
    """`runs` is the text of the current block, and `element` the innermost open element."""

    def __init__(self, body: LexborNode) -> None:
        self.element = ElementNode("body", "body", {}, None, 0, body)
        self.layout = Layout([self.element])
        self.runs: list[TextRun] = []
        self.block_label = ""
        self.has_script_delimiters = False  # whether `runs` has a superscript or subscript
        self._elements = self.layout.elements
        self._blocks = self.layout.blocks
        self._outermost_tables: list[ElementNode] = []
        self._embedded_urls: set[str | None] = set()

    def open_element(self, node: LexborNode, tag: str, attributes: Attributes, label: str) -> None:
        if self.runs:
            self.end_block()
        if len(label) > _MAX_LABEL_CHARS:
            label = label[:_MAX_LABEL_CHARS]
        parent = self.element
        element = self.element = ElementNode(
            tag, label, attributes, parent, len(self._blocks), node, parent.heading, parent.hidden
        )
        self._elements.append(element)
        if tag in _STRUCTURE_TAGS:
            if tag in HEADING_TAGS:
                element.heading = int(tag[1])
            elif tag != "li" or parent.tag != "ul":
                self._add_member(element, parent)

    def open_named_element(
        self, node: LexborNode, tag: str, attributes: Attributes, inline_label: str
    ) -> None:
        """Open an element whose label and anchor are taken from its `attributes`."""
        label = tag + inline_label
        for attribute in _NAME_ATTRIBUTES:
            if attribute in attributes and (name := attributes[attribute]):
                label = f"{label} {name}"
        self.open_element(node, tag, attributes, label)
        if "id" in attributes and (name := attributes["id"]):
            self.add_anchor(name)

    def _add_member(self, element: ElementNode, owner: ElementNode) -> None:
        owner_tag = _OWNER_TAGS[element.tag]
        for _ in range(_MAX_OWNER_DISTANCE):
            if owner.tag == owner_tag:
                self.layout.members.setdefault(owner, []).append(element)
                break
            if owner.tag != "div" or owner.parent is None:
                break
            owner = owner.parent
        if element.tag == "tr" and (group := element.node.parent) and group.tag == "thead":
            element.label = element.label.replace("tr", "tr thead", 1)

    def close_element(self) -> None:
        if self.runs:
            self.end_block()
        element = self.element
        element.end = len(self._blocks)
        if element.tag in _TABLE_TAGS:
            self._close_table_part(element)
        if element.end == element.start:
            self._elements.pop()
        self.element = element.parent or element

    def _close_table_part(self, element: ElementNode) -> None:
        if element.end == element.start:
            if element.tag == "td" and (text := get_icon_text(element.node)):
                self._blocks.append(Block(element, text, [(text, 0, None)]))
                element.end += 1
        elif element.tag == "tr":
            if element in self.layout.members and self._is_in_long_table(element):
                self._merge_row(element)
        elif element.tag == "table":
            nested = []
            while self._outermost_tables and self._outermost_tables[-1].start >= element.start:
                nested.append(self._outermost_tables.pop())
            self._outermost_tables.append(element)
            classify_table(element, self.layout, nested)

    def _is_in_long_table(self, row: ElementNode) -> bool:
        return len(self.layout.members.get(row.parent or row, ())) > MAX_UNMERGED_ROWS

    def add_plain_row(self) -> bool:
        """Add the current `tr` as one block, if it is plain and in a long table."""
        row = self.element
        if self._is_in_long_table(row) and (block := read_plain_row(row)):
            self._blocks.append(block)
            return True
        return False

    def _merge_row(self, row: ElementNode) -> None:
        merged = merge_row(row, self.layout.members[row], self._blocks)
        if merged is None:
            return
        del self.layout.members[row]
        self._blocks[row.start :] = [merged]
        row.end = row.start + 1
        while self._elements[-1] is not row:
            self._elements.pop()
        anchors = self.layout.anchors
        index = len(anchors) - 1
        while index >= 0 and anchors[index].block_index > row.start:
            anchors[index] = Anchor(anchors[index].name, row.start, row)
            index -= 1

    def end_block(self) -> None:
        """Make a block of `runs`, unless they are blank."""
        if self.has_script_delimiters:
            runs, self.has_script_delimiters = resolve_scripts(self.runs), False
        else:
            runs = self.runs.copy()
        self.runs.clear()
        whole, linked_chars, has_image = "", 0, False
        for text, marks, link in runs:
            if marks == IMAGE:
                has_image = True
            else:
                whole += text
                if link is not None:
                    linked_chars += len(text.strip())
        if (text := collapse_whitespace(whole)) or has_image:
            if linked_chars and linked_chars > len(text):
                linked_chars = len(text)
            self._blocks.append(Block(self.element, text, runs, linked_chars, self.block_label))
        self.block_label = ""

    def add_anchor(self, name: str) -> None:
        self.layout.anchors.append(Anchor(name, len(self._blocks), self.element))

    def add_line_break(self) -> None:
        """Add a line break. The second of two consecutive ones ends the block."""
        runs = self.runs
        while runs and runs[-1] is not _LINE_BREAK_RUN and runs[-1][0].isspace():
            runs.pop()
        if runs and runs[-1] is _LINE_BREAK_RUN:
            self.end_block()
        elif runs:
            runs.append(_LINE_BREAK_RUN)

    def add_code_block(self) -> None:
        """Add the content of the current element as a code block."""
        element = self.element
        text, anchor_lines = code.extract_code(element.node)
        if text and not code.is_gutter_text(text, element.node):
            index = len(self._blocks)
            self.layout.anchors += [Anchor(name, index, element, n) for name, n in anchor_lines]
            language = code.detect_language(element.node)
            self._blocks.append(Block(element, text, [], language=language))

    def add_embed(self, node: LexborNode, attributes: Attributes, link: TextRun) -> None:
        """Add `link` in an element of its own, unless its URL was already embedded."""
        if link[2] not in self._embedded_urls:
            self._embedded_urls.add(link[2])
            self.open_named_element(node, "iframe", attributes, "")
            self.element.heading = 0
            self.runs.append(link)
            self.close_element()

    def add_checkbox(self, attributes: Attributes) -> None:
        """Record the state of a checkbox that is content, as opposed to a form control."""
        item = self.element
        if item.tag != "li" and item.parent is not None:
            item = item.parent
        is_checked = "checked" in attributes or attributes.get("aria-checked") == "true"
        is_read_only = "disabled" in attributes or "readonly" in attributes
        if item.tag == "li" and item.start == len(self._blocks) and not self.runs:
            owners = attributes, item.attributes, (item.parent or item).attributes
            classes = " ".join([owner.get("class") or "" for owner in owners])
            is_control = not attributes.keys().isdisjoint(("name", "id", "class", "value"))
            if is_read_only or not is_control or _TASK_CLASS.search(classes):
                # The attribute in which rich-text editors store the same state.
                item.attributes["data-checked"] = "true" if is_checked else "false"
        elif is_read_only:
            self.runs.append(("[x] " if is_checked else "[ ] ", 0, None))

    def finish_layout(self) -> Layout:
        self.close_element()
        if not self._elements:
            self._elements.append(self.element)
        return self.layout
