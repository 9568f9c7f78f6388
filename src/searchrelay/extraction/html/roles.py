"""The HTML tag that is equivalent to an element's ARIA role or CSS display."""

from selectolax.lexbor import LexborNode

from searchrelay.extraction.html import styles
from searchrelay.extraction.html.layout import BLOCK_TAGS, Attributes, get_integer_attribute
from searchrelay.extraction.html.phrasing import has_block_content

_TABLE_ROLE_TAGS = {
    "table": "table", "grid": "table", "treegrid": "table", "row": "tr", "cell": "td",
    "gridcell": "td", "columnheader": "th", "rowheader": "th",
}  # fmt: skip
# A block-level element with one of these roles keeps its own tag.
_INLINE_ROLE_TAGS = {
    "list": "ul", "listitem": "li", "paragraph": "p", "tabpanel": "div", "term": "dt",
    "definition": "dd",
}  # fmt: skip
_DISPLAY_TAGS = {styles.TABLE: "table", styles.TABLE_ROW: "tr", styles.TABLE_CELL: "td"}
_TABLE_DISPLAY = sum(_DISPLAY_TAGS)
# Without one of these flags, an element is read as its own tag.
TAG_CHANGING_FLAGS = styles.HAS_ROLE | styles.INVISIBLE | _TABLE_DISPLAY
# These have a meaning that no role replaces.
_FIXED_TAGS = frozenset({"a", "table", "tr", "td", "th", "pre", "code"})


def get_effective_tag(node: LexborNode, tag: str, attributes: Attributes, flags: int) -> str:
    """Return the tag as which `node` is read, given its style `flags`."""
    if role := attributes.get("role") if tag not in _FIXED_TAGS else None:
        if role in _TABLE_ROLE_TAGS:
            return _TABLE_ROLE_TAGS[role]
        if role == "heading" and tag in ("div", "p", "span") and not _starts_with_paragraph(node):
            return f"h{min(max(get_integer_attribute(attributes, 'aria-level', 2), 1), 6)}"
        if role in _INLINE_ROLE_TAGS and tag not in BLOCK_TAGS:
            return _INLINE_ROLE_TAGS[role]
    if flags & _TABLE_DISPLAY and tag in ("div", "span"):
        return _DISPLAY_TAGS[flags & _TABLE_DISPLAY]
    is_hidden_inline = flags & styles.INVISIBLE and tag not in BLOCK_TAGS
    return "div" if is_hidden_inline and has_block_content(node) else tag


def _starts_with_paragraph(node: LexborNode) -> bool:
    """Forums give whole comments the heading role, so that a screen reader can jump to them."""
    first = next(node.iter(), None)
    return first is not None and first.tag == "p"
