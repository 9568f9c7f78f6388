"""The text and language of a code block, without the additions of syntax highlighters."""

import re
from functools import lru_cache
from itertools import accumulate, islice, pairwise

from selectolax.lexbor import LexborNode

from searchrelay.common.text import sanitize_text
from searchrelay.extraction.html.layout import BLOCK_TAGS, Attributes, get_anchor_name
from searchrelay.extraction.html.phrasing import get_short_text
from searchrelay.extraction.html.styles import (
    HIDDEN,
    KEEPS_NEWLINES,
    UNSELECTABLE,
    get_style_flags,
)

_GUTTER_CLASS = re.compile(
    r"(?:^|[\s_-])(?:gutter|linenos?|linenodiv|line-?num(?:ber)?|lnt?)(?:\s|$)"
    r"|line-numbers-rows|pre-numbering|[lL]ineNumber|ln-numbers"
)
_CONTROL_CLASS = re.compile(r"copy-?(?:button|btn)|^ttc$")  # "ttc" is Doxygen's tooltip
_CLASS_HINT = re.compile(r"[lL]ine|ln|gutter|numbering|copy|ttc|select")
_NON_CODE_TAGS = frozenset({"button", "script", "style", "svg", "template"})
_LINE_CLASS = re.compile(r"(?:^|[\s_-])line(?:\s|$)")
_LINE_NUMBER_CHARACTERS = " \t\n\xa00123456789"
_LANGUAGE = re.compile(
    r"(?:^|\s)(?:language-|lang-|highlight-(?:source-)?|mw-highlight-lang-|brush:\s*"
    r"|sp-(?=\w+script)|sourceCode\s+|hljs\s+(?!lang))([A-Za-z][\w+#-]{0,24})"
    r"|(?:^|\s)(rust)(?:\s|$)"
)
_PLAIN_LANGUAGES = frozenset({"default", "none", "nohighlight", "plain", "plaintext", "undefined"})
_MAX_LANGUAGE_NODES = 5
_MAX_SAMPLED_NODES = 200
_BLOCK_STYLE = re.compile(r"white-space:\s*pre\s*(?:;|$)|display:\s*block|language-|hljs")
_LEADING_BLANK_LINES = re.compile(r"\A[ \t\n]*\n")


def is_code_container(node: LexborNode, attributes: Attributes, flags: int) -> bool:
    """Whether a `div` or `table` is a code block: pasted from an editor, or one child per line."""
    if node.tag == "table":
        row = node.css_first("tr")
        cell = row.last_child if row else None
        while cell is not None and cell.is_text_node:
            cell = cell.prev
        return cell is not None and "blob-code" in (cell.attributes.get("class") or "")
    if flags & KEEPS_NEWLINES and "monospace" in (attributes.get("style") or ""):
        return True
    first = next(node.iter(), None)
    return first is not None and first.tag == "div" and first.attributes.get("class") == "line"


def is_code_block(code: LexborNode, attributes: Attributes) -> bool:
    """Whether a `code` element outside any `pre` is displayed as a block of lines."""
    if attributes:
        is_block = _has_block_style(attributes.get("class"), attributes.get("style"))
        if is_block and "\n" in _get_leading_text(code).strip():
            return True
    child = code.first_child
    while child is not None and child.tag not in ("br", "div"):
        child = child.next
    return child is not None


@lru_cache(maxsize=256)
def _has_block_style(classes: str | None, style: str | None) -> bool:
    return bool(_BLOCK_STYLE.search(f"{classes} {style}"))


def is_gutter_cell(cell: LexborNode, attributes: Attributes) -> bool:
    """Whether a table cell has only the line numbers of the code in the next cell."""
    if not _GUTTER_CLASS.search(attributes.get("class") or ""):
        return False
    return _has_only_numbers(cell)


def _has_only_numbers(node: LexborNode) -> bool:
    return not _get_leading_text(node).strip(_LINE_NUMBER_CHARACTERS)


def _get_leading_text(node: LexborNode) -> str:
    """Return the text of the first descendants, so that nested calls are not quadratic."""
    descendants = islice(node.traverse(include_text=True), _MAX_SAMPLED_NODES)
    return "".join([descendant.text_content or "" for descendant in descendants])


def is_gutter_text(text: str, pre: LexborNode) -> bool:
    """Whether the `text` of `pre` only numbers the lines of another `pre` next to it."""
    if not text.lstrip().startswith("1") or not _are_consecutive(numbers := text.split()):
        return False
    cell = pre.parent if pre.parent is not None and pre.parent.tag == "td" else pre
    sibling = cell.next
    while sibling is not None and sibling.is_text_node:
        sibling = sibling.next
    code = sibling.css_first("pre") if sibling and cell is not pre else None
    return code is not None and code.text().strip("\n").count("\n") + 1 == len(numbers)


def extract_code(pre: LexborNode) -> tuple[str, list[tuple[str, int]]]:
    """Return the displayed text, and each fragment id in it with its zero-based line."""
    parts, anchors = _collect_parts(pre)
    _remove_line_numbers(parts)
    whole = "".join(parts).replace("\xa0", " ").rstrip()
    text = _LEADING_BLANK_LINES.sub("", whole)
    if not anchors:
        return text, []
    skipped = whole.count("\n") - text.count("\n")
    lines = list(accumulate((sanitize_text(part).count("\n") for part in parts), initial=-skipped))
    return text, [(name, max(0, lines[index] + pending)) for name, index, pending in anchors]


def _collect_parts(pre: LexborNode) -> tuple[list[str], list[tuple[str, int, bool]]]:
    """Return the non-empty texts, with a newline after each line element, and the anchors.

    An anchor is its name, the number of texts before it, and whether a newline is pending.
    """
    parts: list[str] = []
    anchors: list[tuple[str, int, bool]] = []
    stack: list[tuple[LexborNode | None, bool]] = []
    node = pre.first_child
    newline_pending = False  # a line element ended; a literal newline after it is the same one
    while node is not None or stack:
        if node is None:
            node, is_line = stack.pop()
            if is_line and parts and not parts[-1].endswith("\n"):
                newline_pending = True
            continue
        text = node.text_content
        if text is None and (tag := node.tag) == "br":
            text = "\n"
        if text:
            if newline_pending and text[0] != "\n":
                parts.append("\n")
            parts.append(text)
            newline_pending = False
        elif text is None and tag not in _NON_CODE_TAGS:
            attributes = node.attributes
            classes = attributes.get("class") or ""
            is_line = "line" in classes and bool(_LINE_CLASS.search(classes))
            if tag == "div" and parts and parts[-1][-1] != "\n":
                if _starts_line(node, newline_pending):
                    parts.append("\n")
                    newline_pending = False
            elif tag == "sup" and parts and parts[-1][-1].isalnum():
                parts.append("^")
            elif tag == "sub" and parts and parts[-1][-1].isdigit():
                parts.append("_")
            has_other_attributes = len(attributes) > (1 if classes else 0)
            if has_other_attributes and (name := get_anchor_name(tag, attributes)):
                anchors.append((name, len(parts), newline_pending))
            if (child := node.first_child) is None:
                if is_line and newline_pending:
                    parts.append("\n")
            elif not (
                (has_other_attributes or _has_class_hint(classes))
                and _is_decoration(node, attributes, classes)
            ):
                # One `pre` may have the same example in several languages.
                is_line = is_line or (tag == "code" and "language-" in classes)
                stack.append((node.next, is_line or tag in BLOCK_TAGS))
                node = child
                continue
        node = node.next
    return parts, anchors


def _starts_line(div: LexborNode, newline_pending: bool) -> bool:
    """Whether `div` needs a newline before it: it is a blank line, or follows a text node."""
    first, previous = div.first_child, div.prev
    if newline_pending:
        return first is not None and first.tag == "br"
    return first is not None and previous is not None and previous.is_text_node


@lru_cache(maxsize=1024)
def _has_class_hint(classes: str) -> bool:
    return bool(_CLASS_HINT.search(classes))


def _is_decoration(node: LexborNode, attributes: Attributes, classes: str) -> bool:
    """Whether an element in a code block is a line number, a control or hidden."""
    flags = get_style_flags(attributes)
    if _CONTROL_CLASS.search(classes):
        return True
    if flags & HIDDEN:
        # A longer text is a collapsed part of the code.
        return "\n" not in (get_short_text(node) or "\n")
    if flags & UNSELECTABLE or "aria-hidden" in attributes:
        return (get_short_text(node) or "").rstrip(" .:|").isdecimal()
    return bool(_GUTTER_CLASS.search(classes)) and _has_only_numbers(node)


def _remove_line_numbers(parts: list[str]) -> None:
    """Blank unmarked line numbers: one element per line, consecutive, and touching the code."""
    if len(parts) < 4 or not parts[0].strip().isdecimal():
        return
    starts = [0, *(index for index, part in enumerate(parts[:-1], 1) if part.endswith("\n"))]
    touches_code = any(parts[index + 1][0].isalnum() for index in starts if index + 1 < len(parts))
    if touches_code and _are_consecutive([parts[index].strip() for index in starts]):
        for index in starts:
            parts[index] = "\n" * parts[index].count("\n")


def _are_consecutive(numbers: list[str]) -> bool:
    if len(numbers) < 2 or not all(len(number) < 9 and number.isdecimal() for number in numbers):
        return False
    return all(second == first + 1 for first, second in pairwise(map(int, numbers)))


def detect_language(pre: LexborNode) -> str:
    """Return the language that `pre`, its `code` element or a near ancestor names, or ""."""
    nodes = [code] if (code := pre.css_first("code")) else []
    ancestor: LexborNode | None = pre
    while ancestor is not None and ancestor.tag != "body" and len(nodes) < _MAX_LANGUAGE_NODES:
        nodes.append(ancestor)
        ancestor = ancestor.parent
    for node in nodes:
        get = node.attributes.get
        name = get("data-language") or get("data-lang") or get("language") or get("syntax")
        if match := _LANGUAGE.search(f"lang-{name}" if name else get("class") or ""):
            language = (match[1] or match[2]).lower()
            return "" if language in _PLAIN_LANGUAGES else language
    return ""
