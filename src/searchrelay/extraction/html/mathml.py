"""MathML to TeX. The converters on PyPI are unmaintained and turn a binomial into a fraction."""

import re
from itertools import batched

from selectolax.lexbor import LexborNode

MAX_FORMULA_DEPTH = 40

_SCRIPT_OPERATORS = {
    "msup": "^", "msub": "_", "msubsup": "_^", "mover": "^", "munder": "_", "munderover": "_^",
}  # fmt: skip
ACCENT_COMMANDS = {
    "mover": {
        **dict.fromkeys("¯ˉ‾―_\u0304\u0305", "overline"), **dict.fromkeys("^ˆ\u0302", "hat"),
        **dict.fromkeys("~˜\u0303", "tilde"), **dict.fromkeys("→\u20d7", "vec"),
        "˙": "dot", "¨": "ddot", "⏞": "overbrace",
    },
    "munder": {**dict.fromkeys("_¯―\u0332", "underline"), "⏟": "underbrace"},
}  # fmt: skip
_ENCLOSURES = {"radical": "sqrt", "top": "overline", "bottom": "underline", "strike": "cancel"}
_VARIANTS = {
    "bold": "mathbf", "double-struck": "mathbb", "script": "mathcal", "fraktur": "mathfrak",
}  # fmt: skip
_INVISIBLE_TAGS = frozenset({"annotation", "annotation-xml", "mphantom"})
_TEX_CHARACTERS = str.maketrans(
    {character: f"\\{character}" for character in "{}%#&$"}
    | {"\\": r"\backslash ", "\u2061": " ", "\u2062": "", "\u2063": ",", "\u2064": "+"}
)
_ZERO_LENGTH = re.compile(r"0*\.?0+[a-z%]*")
_BINOMIAL = re.compile(r"\(\\genfrac\{\}\{\}\{0pt\}\{\}(\{[^()]*\})\)")
_ATOM = re.compile(r"[\d.]+|.|\\\w+(?:\{\w+\})?|\([^()]*\)")


def convert_mathml(math: LexborNode) -> str:
    """Return the TeX for a `math` element."""
    return simplify_binomials(_convert_node(math, 0))


def simplify_binomials(tex: str) -> str:
    """Rewrite each parenthesized fraction that has no bar as a binomial coefficient."""
    return _BINOMIAL.sub(r"\\binom\1", tex)


def join_terms(terms: list[str]) -> str:
    """Concatenate TeX terms, with a space between two that would merge into one number."""
    joined: list[str] = []
    for term in filter(None, terms):
        if joined and joined[-1][-1].isdigit() and term[0].isdigit():
            joined.append(r"\ ")
        joined.append(term)
    return "".join(joined)


def format_fraction(numerator: str, denominator: str, has_bar: bool) -> str:
    command = r"\frac" if has_bar else r"\genfrac{}{}{0pt}{}"
    return f"{command}{{{numerator}}}{{{denominator}}}"


def format_matrix(rows: list[str]) -> str:
    return r"\begin{matrix}" + r" \\ ".join(rows) + r"\end{matrix}"


def _convert_node(node: LexborNode, depth: int) -> str:
    tag, attributes = node.tag or "", node.attributes
    children = [child for child in node.iter() if child.is_element_node]
    if not children or depth > MAX_FORMULA_DEPTH:
        return _convert_token(tag, node.text(), attributes.get("mathvariant"))
    children = [child for child in children if child.tag not in _INVISIBLE_TAGS]
    parts = [_convert_node(child, depth + 1) for child in children]
    match tag, parts:
        case "mfrac", [numerator, denominator]:
            has_bar = not _ZERO_LENGTH.fullmatch(attributes.get("linethickness") or "")
            return format_fraction(numerator, denominator, has_bar)
        case "mroot", [radicand, index]:
            return rf"\sqrt[{index}]{{{radicand}}}"
        case "msqrt", _:
            return rf"\sqrt{{{join_terms(parts)}}}"
        case "menclose", _:
            notation = attributes.get("notation") or ""
            command = next((tex for name, tex in _ENCLOSURES.items() if name in notation), "boxed")
            return f"\\{command}{{{join_terms(parts)}}}"
        case "mfenced", _:
            return _format_fenced(parts, attributes)
        case "mover" | "munder", [base, accent] if accent in ACCENT_COMMANDS[tag]:
            return f"\\{ACCENT_COMMANDS[tag][accent]}{{{base}}}"
        case _, [base, *scripts] if len(_SCRIPT_OPERATORS.get(tag, "")) == len(scripts) > 0:
            return _group_base(base) + _format_scripts(_SCRIPT_OPERATORS[tag], scripts)
        case "mmultiscripts", [base, *_]:
            tags = [child.tag for child in children]
            split = tags.index("mprescripts") if "mprescripts" in tags else len(tags)
            prefix = _format_script_pairs(parts[split + 1 :])
            suffix = _format_script_pairs(parts[1:split])
            return f"{'{}' if prefix else ''}{prefix}{_group_base(base)}{suffix}"
        case "mtable", _:
            return format_matrix(parts)
        case "mtr" | "mlabeledtr", _:
            return " & ".join(parts)
        case "maction", [shown, *_]:
            return shown
        case "apply", [operator, *operands]:  # content MathML
            return rf"\operatorname{{{operator or children[0].tag}}}({', '.join(operands)})"
    return join_terms(parts)


def _convert_token(tag: str, text: str, variant: str | None) -> str:
    if tag == "mspace":
        return r"\ "
    tex = text.strip().translate(_TEX_CHARACTERS)
    if tag in ("mtext", "ms") and tex:
        return rf"\text{{{text.translate(_TEX_CHARACTERS)}}}"
    if variant in _VARIANTS:
        return f"\\{_VARIANTS[variant]}{{{tex}}}"
    return rf"\mathrm{{{tex}}}" if len(tex) > 1 and tex.isalpha() else tex


def _format_fenced(parts: list[str], attributes: dict[str, str | None]) -> str:
    separators = "".join((attributes.get("separators", ",") or "").split()) or " "
    opening, closing = attributes.get("open", "(") or "", attributes.get("close", ")") or ""
    items = [
        part + separators[min(index, len(separators) - 1)] for index, part in enumerate(parts[:-1])
    ]
    content = "".join(items + parts[-1:])
    return opening.translate(_TEX_CHARACTERS) + content + closing.translate(_TEX_CHARACTERS)


def _group_base(base: str) -> str:
    base = base.strip()
    return base if _ATOM.fullmatch(base) else f"{{{base}}}"


def _format_scripts(operators: str, scripts: list[str]) -> str:
    pairs = zip(operators, scripts, strict=False)
    return "".join([f"{operator}{{{script}}}" for operator, script in pairs if script])


def _format_script_pairs(scripts: list[str]) -> str:
    return "{}".join([_format_scripts("_^", [*pair]) for pair in batched(scripts, 2, strict=False)])
