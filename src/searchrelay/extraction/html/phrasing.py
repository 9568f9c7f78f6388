"""Rules for inline elements: which are omitted, which are words apart, and what an icon means."""

import re
from itertools import islice

from selectolax.lexbor import LexborNode

from searchrelay.extraction.html.layout import BLOCK_TAGS, Attributes, TextRun
from searchrelay.extraction.html.styles import (
    DECORATIVE,
    HIDDEN,
    INVISIBLE,
    SCREEN_READER_ONLY,
    TRANSPARENT,
    get_style_flags,
)

# Kinds of boundary between two text nodes: a tag, or one that a style is known to separate.
NO_BOUNDARY, TAG_BOUNDARY, BOX_BOUNDARY = 0, 1, 2
CURRENCY_SIGNS = "$€£¥₹"
PERMALINK_CHARACTERS = " \t\n\xa0\u200b#¶§🔗⚓\ufe0e\uf0c1"

_COPY_LABEL = re.compile(r"\s*(?:copy|copied|复制|複製)[\w\s!]{0,24}", re.IGNORECASE)
_COLLAPSED_TEXT_NAME = re.compile(r"more|rest\b|full|expand|collaps|complete|remain", re.IGNORECASE)
_COLLAPSED_SECTION = re.compile(
    rf"{_COLLAPSED_TEXT_NAME.pattern}|answer|accordion|faq|pane|content|body|spoiler|toggle|slide",
    re.IGNORECASE,
)
_VALUE_CLASS = re.compile(r"value\S*\Z", re.IGNORECASE)
_CENTS_CLASS = re.compile(r"(?:fraction|cents|decimals?)\S*\Z", re.IGNORECASE)
# Editors, converters, search highlighters and typography filters start a new element anywhere in a
# word or number. Editors number their classes: "c4", "T1", "fontstyle0", "CharOverride-2", "15".
_TEXT_RUN_CLASS = re.compile(
    r"span (?:[csT]|\w*(?:[fF]ont|[sS]tyle|[oO]verride)-?)?\d+(?: [cs]\d+)*(?:\n|\Z)"
    r"|TextRun|Mso| ql-|rich-text__text|[hH]ighlight|hilite|search-?(?:word|term|match)|drop-?cap"
    r"|digit|\bmark |span (?:hl|hit|match|caps|small-?caps|numbers)\b| em keyword"
)
# A class that only sets emphasis or a color separates no more than `b` does.
_EMPHASIS_LABEL = (
    r"(?: span(?: (?:(?:font|fw|fst|text|color|is|has-text)-)?(?:(?:semi)?bold|strong|italic"
    r"|underline|red|green|blue|orange|danger|success|primary|accent)(?:-\d+)?)+)*"
)
_FIELD_LABEL = (
    r"(?i)price|old|new|was|now|count|total|score|rat(?:e|ing)|date|time|year|view|like|comment"
    r"|badge|note|\bfn|ref|cit|sup|sub|exp|frac|unit|(?<![a-z])[mp][lrsex]?-?\d"
)
_NUMBER_IN_SENTENCE = r"(?:[^\W\d],? [a-zß-ÿа-я]+\s+|[\u3040-\u9fff]{4} ?)(?:\d+[,.])*\d{1,3}\Z"
_NEGATION = re.compile(r"(?:not?|unavailable|unsupported|sold out|out of stock)\b|[不无]", re.I)
_WHOLE_PRICE = re.compile(rf"[{CURRENCY_SIGNS}] ?[\d,]+\Z")
_WORD_CHARACTER = re.compile(r"\w")
_MAX_HINT_CHARS = 80
_MAX_INSPECTED_NODES = 24
_MAX_ICON_NODES = 8
_ICONS = {
    "✓": re.compile(r"(?<![a-z])(?:check(?:mark)?|tick)(?![a-z])"),
    "✗": re.compile(r"(?<![a-z])(?:times|xmark|cross|close|(?:bi|icon|lucide)-x)(?![a-z])"),
}


def get_separator(runs: list[TextRun], after: str, boundary: int, labels: tuple[str, str]) -> str:
    """Return what to insert between `runs` and the text `after` them, as in "Price Free".

    `labels` has the tags and classes of the inline elements around each of the two texts.
    A style sheet can separate elements that have classes, and usually does if both have numbers.
    """
    before = runs[-1][0]
    last, first = before[-1:], after[:1]
    if not first.isalnum() or not last.strip():
        starts_price = after[1:2].isdigit() or boundary == BOX_BOUNDARY
        return " " if last.isdigit() and first in CURRENCY_SIGNS and starts_price else ""
    before_label, after_label = labels
    if last.isdigit() and len(after) == 2 and after.isdigit():
        is_small = after_label.endswith(" small ") and _WHOLE_PRICE.search(before[-16:])
        if is_small or _CENTS_CLASS.search(after_label):
            return "."
    if boundary == BOX_BOUNDARY:
        continues_number = first.isdigit() and (last in f"{CURRENCY_SIGNS}.,+-−" or before == ":")
        return "" if continues_number or last in "([#@" or before in ("/", "-", "'", "’") else " "
    if last.isdigit() and first.isdigit():
        is_counter = before_label == after_label and 1 in (len(before), len(after))
        is_new_word = not (
            before_label is after_label or is_counter or _continues_number(runs, labels)
        )
    elif last.isdigit() and first.isupper():
        is_new_word = bool(boundary) and (bool(after_label) or after[1:3].islower())
    else:
        is_new_word = bool(boundary and after_label) and (
            (last.islower() and (first.isupper() or first.isdigit()))
            or (last.isalnum() and bool(_VALUE_CLASS.search(after_label)))
        )
    return " " if is_new_word and not _TEXT_RUN_CLASS.search("\n".join(labels)) else ""


def _continues_number(runs: list[TextRun], labels: tuple[str, str]) -> bool:
    """Whether digits in another element belong to the number that ends `runs`.

    The patterns are compiled on first use, since few pages get here.
    """
    outer, inner = sorted(labels, key=len)
    if inner != outer and re.fullmatch(_EMPHASIS_LABEL, inner.removeprefix(outer)):
        return True
    # Fields rely on a style sheet for their spacing, but a sentence has its own spaces.
    before = "".join([text[-_MAX_HINT_CHARS:] for text, _, _ in runs[-3:]])
    return bool(re.search(_NUMBER_IN_SENTENCE, before)) and not re.search(
        _FIELD_LABEL, outer + inner
    )


def get_short_text(node: LexborNode) -> str | None:
    """Return the stripped text of a small element, else None. The time is bounded."""
    child = node.first_child
    text = child.text_content if child is not None and child.next is None else None
    if text is None:
        if next(islice(node.traverse(), _MAX_INSPECTED_NODES, None), None) is not None:
            return None
        text = node.text()
    text = text.strip()
    return text if len(text) < _MAX_HINT_CHARS else None


def has_block_content(node: LexborNode) -> bool:
    """Whether an inline or custom element wraps block-level elements."""
    descendants = islice(node.traverse(), 1, _MAX_INSPECTED_NODES)
    return any(descendant.tag in BLOCK_TAGS for descendant in descendants)


def is_omitted(node: LexborNode, attributes: Attributes, flags: int) -> bool:
    """Whether an inline element with these style `flags` adds nothing to the text."""
    if flags & INVISIBLE:
        # The rest of a truncated text, which "Read more" reveals, is content.
        names = f"{attributes.get('class')} {attributes.get('id')}"
        may_be_revealed = not flags & HIDDEN or _COLLAPSED_TEXT_NAME.search(names)
        return not may_be_revealed or get_short_text(node) is not None
    if flags & TRANSPARENT:
        # A wrapper's children can set their own size and opacity.
        return next(node.iter(), None) is None and get_short_text(node) is not None
    if not flags & (SCREEN_READER_ONLY | DECORATIVE) or (text := get_short_text(node)) is None:
        return False
    # A rating's value, or the slash of a stacked fraction, may be in no other text.
    is_data = text in ("/", "+", "-", "−", ".", ",") or any(map(str.isdigit, text))
    return bool(flags & DECORATIVE) or not (is_data or _NEGATION.match(text))


def is_collapsed_section(attributes: Attributes) -> bool:
    """Whether the markup of a hidden element suggests that a control reveals it."""
    names = f"{attributes.get('class')} {attributes.get('itemprop')}"
    return "id" in attributes or "role" in attributes or bool(_COLLAPSED_SECTION.search(names))


def follows_toggle(node: LexborNode) -> bool:
    """Whether the element before `node` is a toggle or a question, which may reveal it."""
    previous = _find_sibling_element(node, "prev")
    text = get_short_text(previous) if previous is not None else None
    return bool(
        previous and text and ("aria-expanded" in previous.attrs or text.endswith(("?", "？")))
    )


def has_hidden_neighbor(node: LexborNode) -> bool:
    for direction in ("prev", "next"):
        sibling = _find_sibling_element(node, direction)
        if sibling is not None and get_style_flags(sibling.attributes) & INVISIBLE:
            return True
    return False


def _find_sibling_element(node: LexborNode, direction: str) -> LexborNode | None:
    """`direction` is "prev" or "next"."""
    sibling: LexborNode | None = getattr(node, direction)
    while sibling is not None and not sibling.is_element_node:
        sibling = getattr(sibling, direction)
    return sibling


def is_copy_button(button: LexborNode, attributes: Attributes) -> bool:
    is_section_title = "aria-expanded" in attributes
    return not is_section_title and bool(_COPY_LABEL.fullmatch(get_short_text(button) or ""))


def precedes_words(node: LexborNode) -> bool:
    """Whether text with a letter or digit directly follows `node`."""
    text = node.next.text_content if node.next is not None else None
    return bool(text and _WORD_CHARACTER.search(text))


def is_cross_icon(icon: LexborNode) -> bool:
    return bool(_ICONS["✗"].search(icon.attrs.get("class") or ""))


def get_icon_text(cell: LexborNode) -> str:
    """Return the meaning of the icon in a table cell that has no text, or ""."""
    if cell.first_child is None:
        return ""
    nodes = list(islice(cell.traverse(), 1, _MAX_ICON_NODES))  # the first is `cell`
    if any(node.tag in ("button", "input", "script", "select") for node in nodes):
        return ""
    is_link = any(node.tag == "a" for node in nodes)
    for node in nodes:
        attributes = node.attributes
        flags = get_style_flags(attributes)
        if flags & INVISIBLE:
            return ""
        if is_link:
            text = attributes.get("alt")
        elif node.tag == "title" or flags & (SCREEN_READER_ONLY | DECORATIVE):
            text = get_short_text(node)
        else:
            text = attributes.get("aria-label") or attributes.get("title")
        if text and 0 < len(text := " ".join(text.split())) < _MAX_HINT_CHARS:
            return text
    classes = "" if is_link else " ".join(node.attributes.get("class") or "" for node in nodes)
    return next((sign for sign, pattern in _ICONS.items() if pattern.search(classes)), "")
