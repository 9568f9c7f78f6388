"""HTML text to a tree, in linear time."""

import re
from collections import Counter
from itertools import filterfalse

from selectolax.lexbor import LexborDocumentOptions, LexborHTMLParser

from searchrelay.extraction.html.assembling import (
    attach_shadow_roots,
    insert_streamed_segments,
    restore_protected_emails,
)
from searchrelay.extraction.html.layout import BLOCK_TAGS, ITEM_TAGS
from searchrelay.extraction.html.styles import HIDDEN, get_style_flags

# Parse time is quadratic in the nesting depth. A page with fewer tags than this cannot be deep
# enough for that to matter, so it is not scanned.
_MIN_TAGS_TO_SCAN = 20_000
_MAX_DEPTH = 1024
_MAX_DEPTH_PER_TAG = 256

# Void elements, and those that the next start tag of the same name closes.
_NEVER_NESTED = frozenset({
    "a", "area", "base", "body", "br", "col", "colgroup", "embed", "head", "hr", "html", "img",
    "input", "link", "meta", "option", "p", "param", "source", "tbody", "td", "tfoot", "th",
    "thead", "tr", "track", "wbr",
})  # fmt: skip
_IGNORED_NAMES = _NEVER_NESTED | {f"/{name}" for name in _NEVER_NESTED}
_RAW_TEXT_TAGS = ("script", "style", "textarea")
_RAW_TEXT = "|".join(rf"{name}\b(?:[^<]++|<(?!/{name}))*+" for name in _RAW_TEXT_TAGS)
# The only group is a tag's name, with the slash of an end tag. Comments and raw text have none.
_TAG = re.compile(
    rf"<(?:(/?+(?!(?i:{'|'.join(_RAW_TEXT_TAGS)})\b)[a-zA-Z][^\s/>]*+)[^>]*+>?"
    rf"|!--.*?(?:-->|\Z)|(?i:{_RAW_TEXT}))",
    re.DOTALL | re.ASCII,
)


def parse_html(text: str) -> LexborHTMLParser:
    """Parse `text` into the tree that a browser displays, without running scripts."""
    tree = _parse_document(text)
    if tree.body is None and (frames := tree.tags("frame")):
        head = tree.head.html if tree.head else ""
        body = "".join(f"<i{(frame.html or '')[1:]}</iframe>" for frame in frames)
        fallback = "".join(node.text() for node in tree.tags("noframes"))
        tree = _parse_document(f"{head}<body>{body}{fallback}")
    if tree.css_first("iframe[srcdoc], template, [data-cfemail]"):
        _insert_inline_frames(tree)
        insert_streamed_segments(tree)
        attach_shadow_roots(tree)
        restore_protected_emails(tree)
    return tree


def _parse_document(text: str) -> LexborHTMLParser:
    has_many_tags = len(text) > 3 * _MIN_TAGS_TO_SCAN and text.count("<") > _MIN_TAGS_TO_SCAN
    if has_many_tags and _may_exceed_depth(text):
        text = _flatten_deep_nesting(text)
    return LexborHTMLParser(text, options=LexborDocumentOptions.WO_EVENTS)


def _insert_inline_frames(tree: LexborHTMLParser) -> None:
    """Replace each visible `iframe` that has only a `srcdoc` by that document's body."""
    for frame in tree.tags("iframe"):
        attributes = frame.attributes
        source = attributes.get("srcdoc")
        if not source or attributes.get("src") or get_style_flags(attributes) & HIDDEN:
            continue
        if body := _parse_document(source).body:
            container = tree.create_node("div")
            for child in body.iter(include_text=True):
                container.insert_child(child)
            frame.replace_with(container)


def _may_exceed_depth(text: str) -> bool:
    """Whether `_flatten_deep_nesting`, which is several times slower, could remove a tag."""
    names = map(str.lower, filter(None, _TAG.findall(text)))
    open_tags = [""]
    for name in filterfalse(_IGNORED_NAMES.__contains__, names):
        if name[0] != "/":
            open_tags.append(name)
            if len(open_tags) > _MAX_DEPTH_PER_TAG:
                return True
        elif (name := name[1:]) == open_tags[-1]:
            open_tags.pop()
        elif name in open_tags:
            while name in BLOCK_TAGS or open_tags[-1] not in BLOCK_TAGS:
                if open_tags.pop() == name:
                    break
    return False


def _flatten_deep_nesting(text: str) -> str:
    """Remove the tags past the depth limits, as browsers do, and keep their text."""
    open_tags: list[tuple[str, bool]] = []  # tag name, whether the tag was removed
    counts: Counter[str] = Counter()
    break_end = -1  # where the last removed block-level tag ends

    def rewrite_tag(tag: re.Match[str]) -> str:
        nonlocal break_end
        signed_name = (tag[1] or "").lower()
        if not signed_name or signed_name in _IGNORED_NAMES:
            return tag[0]
        name = signed_name.removeprefix("/")
        is_block = name in BLOCK_TAGS
        too_deep = False
        if name != signed_name:
            while counts[name] and (is_block or open_tags[-1][0] not in BLOCK_TAGS):
                closed, was_too_deep = open_tags.pop()
                counts[closed] -= 1
                if closed == name:
                    too_deep = was_too_deep
                    break
        elif not (tag[0].endswith("/>") and (name == "svg" or counts["svg"] or counts["math"])):
            if open_tags and name in ITEM_TAGS and _closes_open_item(open_tags[-1][0], name):
                counts[open_tags.pop()[0]] -= 1
            exceeds_max_depth = len(open_tags) >= _MAX_DEPTH and (counts[name] > 0 or not is_block)
            too_deep = counts[name] >= _MAX_DEPTH_PER_TAG or exceeds_max_depth
            open_tags.append((name, too_deep))
            counts[name] += 1
        if not too_deep:
            return tag[0]
        if not is_block:
            return ""
        # Adjacent removed tags need only one paragraph break.
        is_adjacent, break_end = tag.start() == break_end, tag.end()
        return "" if is_adjacent else "<p>"

    return _TAG.sub(rewrite_tag, text)


def _closes_open_item(open_item: str, item: str) -> bool:
    """Whether the start tag `item` implies the end tag of `open_item`."""
    return open_item in ITEM_TAGS and (open_item == "li") == (item == "li")
