"""The TeX of a formula, from whichever of its representations the page has."""

import re
from itertools import islice
from urllib.parse import unquote, unquote_plus

from selectolax.lexbor import LexborNode

from searchrelay.extraction.html.layout import Attributes
from searchrelay.extraction.html.styles import TEX_ATTRIBUTES
lazy from searchrelay.extraction.html.katex import convert_katex_html
lazy from searchrelay.extraction.html.mathjax import convert_mathjax_output
lazy from searchrelay.extraction.html.mathml import convert_mathml

_DELIMITED = re.compile(
    r"\\\((.*)\\\)|\\\[(.*)\\\]|\$\$(.*)\$\$|\$(.*)\$|\{\\(?:display|text)style (.*)\}", re.DOTALL
)
_INNER_DELIMITER = re.compile(r"(?<!\\)(?:\\[)\]]|\$)")
_TEX_CHARACTER = re.compile(r"[\\_^]")
_FORMULA_CLASS = re.compile(r"(?<![a-z])(?:math|(?:la)?tex|equation|formula(?:Inl|Dsp)?)(?![a-z])")
_RENDERER_PATH = re.compile(r"(?:latex|math|(?<![a-z])tex|mimetex|equation|chart)[^/]*/?\Z")
_TEX_PARAMETER = re.compile(r"(?:^|&)(?:latex|tex|math|formula|chl|from)=([^&]+)")
_RENDERING_OPTIONS = re.compile(r"\\(?:dpi\{\d+\}|bg[_{]\w+\}?|inline\b)")
_MATHJAX_SOURCE_DISTANCE = 3
_MAX_MATHML_POSITION = 8  # among the elements of a wrapper, in document order


def extract_tex(node: LexborNode, attributes: Attributes) -> str | None:
    """Return the TeX of a formula's element.

    The result is "" for a rendering whose source follows it, and None if `node` is not exactly one
    formula, in which case its children are read as usual.
    """
    if node.tag == "script":
        return _strip_delimiters(node.text())
    child = node.first_child
    text = (child.text_content or "").strip() if child is not None and child.next is None else ""
    if source := _get_source_attribute(attributes):
        # Spreadsheets and calculators keep an expression in these attributes, and show its result.
        return None if text and source not in text else source
    classes = attributes.get("class") or ""
    if "MathJax" in classes and _precedes_source(node):
        return ""
    if node.tag == "mjx-container" and (tex := convert_mathjax_output(node)) is not None:
        math = node.css_first("math")
        return _extract_mathml_tex(math) if math else tex
    if node.tag == "math":
        return _extract_mathml_tex(node)
    if "katex" in classes or "mwe-math" in classes:
        descendants = islice(node.traverse(), _MAX_MATHML_POSITION)
        if math := next((child for child in descendants if child.tag == "math"), None):
            return _extract_mathml_tex(math)
        return convert_katex_html(node) if "katex" in classes else None
    if text:
        tex = _strip_delimiters(text)
        # Pandoc writes no delimiters for KaTeX.
        is_bare_tex = classes in ("math inline", "math display") and _TEX_CHARACTER.search(text)
        return tex if tex != text or text.startswith("\\begin") or is_bare_tex else None
    return None


def extract_image_tex(attributes: Attributes, source: str) -> str | None:
    """Return the TeX of an image that shows a formula, from its attributes or its URL."""
    if tex := _get_source_attribute(attributes):
        return tex
    description = attributes.get("alt")
    if description and _FORMULA_CLASS.search(attributes.get("class") or ""):
        return _strip_delimiters(description)
    path, _, query = source.partition("?")
    if not query or not _RENDERER_PATH.search(path[-100:]):
        return description if description and "/_images/math/" in f"/{path}" else None
    if "chart" in path and "cht=tx" not in query:
        return None
    if parameter := _TEX_PARAMETER.search(query):
        # WordPress and Google encode a space as "+". Other renderers take it literally.
        is_form_encoded = "latex=" in query or "chl=" in query or "%2B" in query
        return (unquote_plus if is_form_encoded else unquote)(parameter[1])
    if "tex" not in path or re.match(r"\w+=\w+(?:&|\Z)|\d+\Z", query):
        return None
    tex = unquote(query).replace("&space;", " ").replace("&plus;", "+")
    return _RENDERING_OPTIONS.sub("", tex).strip()


def _get_source_attribute(attributes: Attributes) -> str | None:
    for name in TEX_ATTRIBUTES:
        # Some sites use the same names as boolean switches.
        if (value := attributes.get(name)) and value not in ("true", "false", "inline", "display"):
            return _strip_delimiters(value)
    return None


def _extract_mathml_tex(math: LexborNode) -> str:
    annotation = math.css_first('annotation[encoding="application/x-tex"]')
    source = annotation.text() if annotation else math.attributes.get("alttext")
    return _strip_delimiters(source) if source else convert_mathml(math)


def _precedes_source(node: LexborNode) -> bool:
    """Whether MathJax 2's `script` element follows a preview or a rendering."""
    sibling = node.next
    for _ in range(_MATHJAX_SOURCE_DISTANCE):
        if sibling is None or sibling.tag == "script":
            break
        sibling = sibling.next
    return sibling is not None and is_tex_script(sibling)


def is_tex_script(node: LexborNode) -> bool:
    return (node.attrs.get("type") or "").startswith("math/tex") if node.tag == "script" else False


def _strip_delimiters(tex: str) -> str:
    match = _DELIMITED.fullmatch(tex := tex.strip())
    content = match[match.lastindex or 0] if match else tex
    return tex if _INNER_DELIMITER.search(content) else content.strip()
