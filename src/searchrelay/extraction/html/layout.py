"""The layout of a page: blocks of text inside nested block-level elements."""

from msgspec import Struct, field
from selectolax.lexbor import LexborNode

HEADING_TAGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
LIST_TAGS = frozenset({"ul", "ol", "menu", "dir"})
ITEM_TAGS = frozenset({"li", "dt", "dd"})
BLOCK_TAGS = HEADING_TAGS | LIST_TAGS | {
    "address", "article", "aside", "blockquote", "caption", "center", "dd", "details", "dialog",
    "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup",
    "hr", "legend", "li", "listing", "main", "nav", "noscript", "p", "pre", "search", "section",
    "summary", "table", "td", "th", "tr", "xmp",
}  # fmt: skip

# The bits of a run's marks. The last three are never combined with others.
BOLD, ITALIC, STRIKETHROUGH, CODE, FORMULA, IMAGE, LINE_BREAK = 1, 2, 4, 8, 16, 32, 64

type Attributes = dict[str, str | None]
type TextRun = tuple[str, int, str | None]  # text, marks, unresolved link target or image source


# These are structs because a page has thousands. They form no cycles, so the collector skips them.
class ElementNode(Struct, eq=False, gc=False):
    """A block-level element that contains `Layout.blocks[start:end]`.

    `tag` is the HTML equivalent of an ARIA role, and "iframe" for all embedded content. `label`
    joins the tag, classes, id and role. `heading` is the level of the enclosing heading, or 0.
    `title` is a caption that the page shows elsewhere, such as the label of a tab panel's tab.
    """

    tag: str
    label: str
    attributes: Attributes
    parent: ElementNode | None
    start: int
    node: LexborNode
    heading: int = 0
    hidden: bool = False
    end: int = 0
    title: str = ""


class Block(Struct, eq=False, gc=False):
    """Text that no block-level tag interrupts. `text` is empty if it has only images.

    `language` is None except in a code block, where it may be "". `label` has the tags and classes
    of the inline elements in which the text starts.
    """

    element: ElementNode
    text: str
    runs: list[TextRun]
    linked_chars: int = 0
    label: str = ""
    language: str | None = None


class RowBlock(Block):
    """A whole row of a long table, which saves an element and a block per cell.

    `text` joins the cells with tabs. `styled_cells` has the column and block of those that have a
    link or a mark.
    """

    styled_cells: tuple[tuple[int, Block], ...] = ()

    def get_cells(self) -> list[Block | str]:
        cells: list[Block | str] = [*self.text.split("\t")]
        for column, block in self.styled_cells:
            cells[column] = block
        return cells


class Anchor(Struct, gc=False):
    """A fragment id, the index of its block, and the element that has or contains it.

    `line` is its zero-based line in a code block.
    """

    name: str
    block_index: int
    element: ElementNode
    line: int = 0


class Layout(Struct, eq=False):
    """Lists are in document order. `elements` starts with the body and omits empty elements.

    `data_tables` has the outermost tables that contain data, as opposed to page layout. `members`
    has the rows of each table, the cells of each row and the items of each `ol` and `dl`, empty
    ones included.
    """

    elements: list[ElementNode]
    blocks: list[Block] = field(default_factory=list)
    anchors: list[Anchor] = field(default_factory=list)
    data_tables: set[ElementNode] = field(default_factory=set)
    members: dict[ElementNode, list[ElementNode]] = field(default_factory=dict)


def get_anchor_name(tag: str | None, attributes: Attributes) -> str | None:
    return attributes.get("id") or (attributes.get("name") if tag == "a" else None)


def get_integer_attribute(attributes: Attributes, name: str, default: int) -> int:
    """Return the attribute's value, or `default` unless it is an integer of at most 8 digits."""
    value = (attributes.get(name) or "").strip()
    return int(value) if value.removeprefix("-").isdecimal() and len(value) < 9 else default


def collapse_whitespace(text: str) -> str:
    """Return `text` stripped, with one space for each sequence of whitespace."""
    text = text.strip()
    # The space is the only printable whitespace, and these scans are faster than a split.
    return text if text.isprintable() and "  " not in text else " ".join(text.split())


def get_plain_text(block: Block) -> str | None:
    """Return the text of a block that is one run with no mark or link, else None."""
    runs = block.runs
    return block.text if len(runs) == 1 and not runs[0][1] and runs[0][2] is None else None
