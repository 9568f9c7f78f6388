"""The Markdown containers around each element: list items, definitions, quotes and tables."""

import re

from msgspec import Struct

from searchrelay.extraction.html.layout import (
    LIST_TAGS,
    ElementNode,
    Layout,
    get_integer_attribute,
)
from searchrelay.extraction.html.styles import HIDDEN, get_style_flags

_MAX_DEPTH = 12
_MAX_CARD_DEPTH = 12
_MAX_TERM_CHARS = 600
_CONTAINER_TAGS = LIST_TAGS | {"li", "blockquote", "table", "dt", "dd"}
# A `list-style-type`, or the class that Docutils and Asciidoctor use for it.
_LIST_STYLE = re.compile(r"\b(lower|upper)-?(alpha|latin|roman)\b")
_ROMAN_NUMERALS = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"),
    (40, "xl"), (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip
_TASK_LABELS: dict[str | None, str] = {
    "true": "[x] ", "false": "[ ] ", "checked": "[x] ", "unchecked": "[ ] ",
}  # fmt: skip


class Container(Struct, eq=False, gc=False):
    """`marker` prefixes the first line of `element`, and `indent` its other lines.

    `group` is the list that an item belongs to. `label` is text that precedes an item's content:
    a letter or Roman numeral, or a task's state.
    """

    element: ElementNode
    marker: str
    indent: str
    group: ElementNode | None = None
    label: str = ""
    is_term: bool = False


type ContainerPath = tuple[Container, ...]


class ListIndex:
    """The numbers of a page's list items, and the term of each definition."""

    def __init__(self, layout: Layout) -> None:
        self.card_lists = _find_card_lists(layout.elements)
        self.ordinals: dict[ElementNode, str] = {}
        self.terms: dict[ElementNode, ElementNode] = {}  # a term maps to itself
        for owner, members in layout.members.items():
            if owner.tag == "ol":
                self._number_items(owner, members)
            elif owner.tag == "dl" and owner not in self.card_lists:
                self._assign_terms(members, layout)

    def _number_items(self, owner: ElementNode, items: list[ElementNode]) -> None:
        shown = [i for i in items if not (i.attributes and get_style_flags(i.attributes) & HIDDEN)]
        items = shown or items
        step = -1 if "reversed" in owner.attributes else 1
        number = get_integer_attribute(owner.attributes, "start", 1 if step > 0 else len(items))
        list_type = _get_list_type(owner) or "1"
        for item in items:
            item_type = list_type
            if item.attributes:
                # The Quill editor puts bullets and tasks in an `ol` too.
                if item.attributes.get("data-list") in ("bullet", "checked", "unchecked"):
                    continue
                number = get_integer_attribute(item.attributes, "value", number)
                item_type = _get_list_type(item) or list_type
            self.ordinals[item] = _format_ordinal(number, item_type)
            number += step

    def _assign_terms(self, members: list[ElementNode], layout: Layout) -> None:
        term = None
        for member in members:
            if member.tag == "dt":
                block = layout.blocks[member.start] if member.end == member.start + 1 else None
                term = member if block and 0 < len(block.text) <= _MAX_TERM_CHARS else None
            if term:
                self.terms[member] = term


class PathResolver:
    """Finds the containers of elements, ignoring those at or above `root`."""

    def __init__(self, layout: Layout, lists: ListIndex, root: ElementNode | None) -> None:
        self.titles: list[tuple[ContainerPath, str]] = []  # of the elements first seen; to consume
        self._blocks = layout.blocks
        self._data_tables = layout.data_tables
        self._lists = lists
        self._paths: dict[ElementNode | None, ContainerPath] = {None: (), root: ()}
        self._last_item_paths: dict[ElementNode | None, ContainerPath] = {}
        self._pair_terms: dict[ElementNode, ElementNode] = {}

    def add_pair(self, label: ElementNode, value: ElementNode) -> None:
        """Treat two generic elements as a term and its definition."""
        self._pair_terms[label] = self._pair_terms[value] = label

    def get_path(self, element: ElementNode) -> ContainerPath:
        """Return the containers of `element`, outermost first. A data table is always the last."""
        paths = self._paths
        if element in paths:
            return paths[element]
        unresolved = [element]
        ancestor = element.parent
        while ancestor is not None and ancestor not in paths:
            unresolved.append(ancestor)
            ancestor = ancestor.parent
        path = paths[ancestor]
        while unresolved:
            descendant = unresolved.pop()
            if not (path and path[-1].element in self._data_tables):
                if descendant.title:
                    self.titles.append((path, descendant.title))
                if descendant.tag in _CONTAINER_TAGS or descendant in self._pair_terms:
                    path = self._extend_path(path, descendant)
            paths[descendant] = path
        return path

    def is_whole_definition(self, index: int, term_path: ContainerPath) -> bool:
        """Whether the block at `index` is a paragraph, and all that follows a term in its item."""
        blocks = self._blocks
        if blocks[index].language is not None or blocks[index].element.heading:
            return False
        definition = self._find_definition(blocks[index].element, term_path[-1])
        if definition is None or definition.end > index + 1:
            return False
        following = blocks[index + 1].element if index + 1 < len(blocks) else None
        return (
            self._find_definition(following, term_path[-1]) is None
            and self.get_path(blocks[index].element) == term_path
        )

    def _find_definition(self, element: ElementNode | None, item: Container) -> ElementNode | None:
        """Return the ancestor of `element` that is a definition of the term that starts `item`."""
        start = item.element.start
        while element is not None and element.start > start:
            term = self._get_term(element)
            if term is not None and term.start == start:
                return element
            element = element.parent
        return None

    def _get_term(self, element: ElementNode) -> ElementNode | None:
        return self._lists.terms.get(element) or self._pair_terms.get(element)

    def _extend_path(self, path: ContainerPath, element: ElementNode) -> ContainerPath:
        tag, parent = element.tag, element.parent
        if element in self._data_tables:
            return (*path, Container(element, "", ""))
        if len(path) >= _MAX_DEPTH:
            return path
        if term := self._get_term(element):
            if term is not element and term in self._paths:
                return self._paths[term]
            item = path[-1].element if path else element
            if item.tag == "li" and (item.start, item.end) == (element.start, element.start + 2):
                path[-1].is_term = True  # the pair is a whole list item, so it has a marker
                return path
            return (*path, Container(term, "- ", "  ", term, is_term=True))
        if tag == "blockquote":
            return (*path, Container(element, "> ", "> "))
        if tag == "li" and parent not in self._lists.card_lists:
            path = self._last_item_paths[parent] = (*path, self._create_item(element))
        elif tag in LIST_TAGS:
            # A list directly inside another belongs to the item before it.
            return self._last_item_paths.get(parent, path)
        return path

    def _create_item(self, item: ElementNode) -> Container:
        ordinal = self._lists.ordinals.get(item, "")
        get = item.attributes.get
        label = _TASK_LABELS.get(get("data-checked") or get("data-list"), "")
        if item.parent and item.parent.attributes.get("class") == "inline-task-list":  # Confluence
            label = _TASK_LABELS[get("class") if get("class") == "checked" else "unchecked"]
        if ordinal.isdecimal():
            return Container(item, f"{ordinal}. ", " " * (len(ordinal) + 2), item.parent, label)
        # Markdown has only decimal markers.
        return Container(item, "- ", "  ", item.parent, f"{label}{ordinal}. " if ordinal else label)


def _find_card_lists(elements: list[ElementNode]) -> set[ElementNode | None]:
    """Return the lists whose items are whole posts or sections, and get no bullet or indent."""
    card_lists: set[ElementNode | None] = set()
    for element in [e for e in elements if e.heading or e.tag == "article"]:
        ancestor = element
        for _ in range(_MAX_CARD_DEPTH):
            if (parent := ancestor.parent) is None:
                break
            if ancestor.tag == "li" or parent.tag == "dl":
                if parent.tag != "ol" or not element.heading:
                    card_lists.add(parent)
                break
            ancestor = parent
    return card_lists


def _get_list_type(element: ElementNode) -> str | None:
    """Return the `type` attribute, or its equivalent for an inline style or a class."""
    get = element.attributes.get
    if style := _LIST_STYLE.search(f"{get('style')} {get('class')}"):
        list_type = "i" if style[2] == "roman" else "a"
        return list_type.upper() if style[1] == "upper" else list_type
    return get("type")


def _format_ordinal(number: int, list_type: str) -> str:
    text = ""
    if list_type in ("a", "A") and number > 0:
        while number:
            number, letter_index = divmod(number - 1, 26)
            text = chr(ord("a") + letter_index) + text
    elif list_type in ("i", "I") and 0 < number < 4000:
        for value, numeral in _ROMAN_NUMERALS:
            count, number = divmod(number, value)
            text += numeral * count
    return (text.upper() if list_type.isupper() else text) or str(number)
