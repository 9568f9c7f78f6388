"""TeX from MathJax 3's SVG and CHTML output, which has no text but mirrors the MathML tree."""

import re
import unicodedata
from collections.abc import Iterator
from html import escape

from selectolax.lexbor import LexborHTMLParser, LexborNode

from searchrelay.extraction.html.mathml import MAX_FORMULA_DEPTH, convert_mathml

_TOKEN_TAGS = frozenset({"mi", "mn", "mo", "mtext", "ms"})
_MATHML_TAG = re.compile(r"m[a-z]{1,12}|texatom")
_CODE_POINT = re.compile(r"(?:mjx-c)?(1?[0-9A-F]{2,4})\b")
_ITALIC_LETTER = re.compile("[\U0001d434-\U0001d467\U0001d6e2-\U0001d71b\u210e]")
# For each MathML child, its index in the rendering.
_SVG_ORDERS = {"msubsup": (0, 2, 1)}
_CHTML_ORDERS = _SVG_ORDERS | {"mover": (1, 0), "mroot": (1, 0), "munderover": (1, 2, 0)}


def convert_mathjax_output(container: LexborNode) -> str | None:
    """Return the TeX for an `mjx-container`, or None if it has no rendering."""
    root = container.css_first('mjx-math, g[data-mml-node="math"]')
    if root is None:
        return None
    if tex := root.attributes.get("data-latex"):  # MathJax 4
        return tex
    math = LexborHTMLParser(_rebuild_mathml(root, "math", 0)).css_first("math")
    return convert_mathml(math) if math else None


def _rebuild_mathml(node: LexborNode, tag: str, depth: int) -> str:
    if tag in _TOKEN_TAGS or depth > MAX_FORMULA_DEPTH:
        return f"<{tag}>{escape(_read_glyphs(node))}</{tag}>"
    is_svg = node.tag == "g"
    children = [
        _rebuild_mathml(child, child_tag, depth + 1)
        for child, child_tag in _iter_mathml_children(node, tag)
    ]
    if tag in ("msqrt", "mroot"):
        children = [child for child in children if child != "<mo>√</mo>"]
    if tag == "mroot" and len(children) > 2:  # the radicand has several terms
        split = -1 if is_svg else 1
        children = [
            f"<mrow>{''.join(part)}</mrow>" for part in (children[:split], children[split:])
        ]
    order = (_SVG_ORDERS if is_svg else _CHTML_ORDERS).get(tag, ())
    if len(order) == len(children):
        children = [children[index] for index in order]
    attributes = ' linethickness="0"' if tag == "mfrac" and not _has_bar(node) else ""
    return f"<{tag}{attributes}>{''.join(children)}</{tag}>"


def _iter_mathml_children(node: LexborNode, tag: str) -> Iterator[tuple[LexborNode, str]]:
    """Yield the nearest descendants that stand for MathML elements, with their tags."""
    stack = list(node.iter())[::-1]
    while stack:
        child = stack.pop()
        name = child.attributes.get("data-mml-node") or (child.tag or "").removeprefix("mjx-")
        # CHTML lays out the lower limit of a `munderover` in an `mjx-munder`.
        is_wrapper = (tag, child.tag) == ("munderover", "mjx-munder")
        if _MATHML_TAG.fullmatch(name.lower()) and not is_wrapper:
            yield child, name.lower()
        else:
            stack += list(child.iter())[::-1]


def _has_bar(fraction: LexborNode) -> bool:
    return any(
        child.tag == "rect" or (child.tag == "mjx-frac" and "atop" not in child.attributes)
        for child in fraction.iter()
    )


def _read_glyphs(token: LexborNode) -> str:
    characters = []
    for node in token.traverse(include_text=True):
        get = node.attributes.get
        name = get("data-c") or (get("class") if node.tag == "mjx-c" else None)
        code_point = _CODE_POINT.match(name or "")
        characters.append(chr(int(code_point[1], 16)) if code_point else node.text_content or "")
    text = "".join(characters).encode(errors="ignore").decode()  # drops lone surrogates
    return _ITALIC_LETTER.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
