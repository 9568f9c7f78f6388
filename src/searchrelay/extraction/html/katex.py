"""TeX from KaTeX's HTML output, for pages that omit its MathML.

KaTeX stacks fractions, scripts and limits in a `vlist`, bottom item first, so their text in
document order is wrong: one half reads "21".
"""

from itertools import zip_longest

from selectolax.lexbor import LexborNode

from searchrelay.extraction.html.mathml import (
    ACCENT_COMMANDS,
    MAX_FORMULA_DEPTH,
    format_fraction,
    format_matrix,
    join_terms,
    simplify_binomials,
)


def convert_katex_html(node: LexborNode) -> str:
    """Return the TeX for an element of KaTeX's output."""
    return simplify_binomials(_convert_node(node, 0))


def _convert_node(node: LexborNode, depth: int) -> str:
    if node.is_text_node or depth > MAX_FORMULA_DEPTH:
        # KaTeX draws "≠" as a private-use slash over "=".
        return node.text().replace("\u200b", "").replace("\ue020", r"\not")
    # Recent versions prefix some class names.
    classes = (node.attributes.get("class") or "").replace("katex-", "").split()
    if "mtable" in classes:
        columns = [items for child in node.iter() if (items := _convert_stack(child, depth))]
        return format_matrix([" & ".join(row) for row in zip_longest(*columns, fillvalue="")])
    if not {"mfrac", "msupsub", "op-limits", "accent"}.isdisjoint(classes):
        return _format_stack(node, classes, _convert_stack(node, depth))
    terms = [_convert_node(child, depth + 1) for child in node.iter(include_text=True)]
    if "sqrt" in classes:
        index = f"[{terms.pop(0)}]" if len(terms) > 1 else ""
        return rf"\sqrt{index}{{{''.join(terms)}}}"
    if "mop" in classes and (name := "".join(terms)).isalpha():
        return rf"\mathrm{{{name}}}"
    if "overline" in classes:
        return rf"\overline{{{''.join(terms)}}}"
    # Each digit may be in a span of its own; only stacked items are separate terms.
    return join_terms(terms) if "vlist" in classes else "".join(terms)


def _convert_stack(node: LexborNode, depth: int) -> list[str]:
    stack = node.css_first(".vlist")
    items = stack.iter() if stack else node.iter(include_text=True)
    return [tex for item in items if (tex := _convert_node(item, depth + 1))]


def _format_stack(node: LexborNode, classes: list[str], items: list[str]) -> str:
    # "vlist-t2" marks a stack that extends below the baseline.
    table = node.css_first(".vlist-t")
    is_lowered = table is not None and "vlist-t2" in (table.attributes.get("class") or "")
    match items:
        case [base, *accent] if "accent" in classes:  # an arrow is an image, so it has no text
            sign = "".join(accent) or "→"
            command = ACCENT_COMMANDS["mover"].get(sign, f"overset{{{sign}}}")
            return f"\\{command}{{{base}}}"
        case [denominator, numerator] if "mfrac" in classes:
            return format_fraction(numerator, denominator, bool(node.css_first(".frac-line")))
        case [script] if "msupsub" in classes:
            return f"{'_' if is_lowered else '^'}{{{script}}}"
        case [lower, upper] if "msupsub" in classes:
            return f"_{{{lower}}}^{{{upper}}}"
        case [lower, upper]:
            return f"{upper}_{{{lower}}}" if is_lowered else f"{lower}^{{{upper}}}"
        case [lower, operator, upper]:
            return f"{operator}_{{{lower}}}^{{{upper}}}"
    return join_terms(items)
