"""The rules in a page's `style` elements that change what its inline text means.

Only unconditional rules for a single class are read, and only if no rule for a class of the element
gives the property another value. That needs no cascade, and takes a few searches of the CSS.
"""

import re

from selectolax.lexbor import LexborNode

from searchrelay.extraction.html import styles

# By property: the values that set a flag. Each pattern starts with a literal, for speed.
_DECLARATIONS = {
    "display": re.compile(r"display\s*:\s*(none)"),
    "text-decoration": re.compile(r"line-(through)"),
    "vertical-align": re.compile(r"vertical-align\s*:\s*(super|sub)"),
}
_VALUE_FLAGS = {
    "none": styles.PROBABLY_HIDDEN,
    "through": styles.STRUCK,
    "super": styles.RAISED,
    "sub": styles.LOWERED,
}
_CLASS_SELECTOR = re.compile(r"\s*(?:span)?\.([\w-]+)\s*")
_MAX_RULE_CHARS = 2000
_MAX_CHECKED_CLASSES = 100


class StyleSheet:
    """Maps a `class` attribute to its style flags, from conventional names and the page's rules."""

    def __init__(self, root: LexborNode) -> None:
        sheets = [
            # A `media` attribute makes the rules conditional, like a block around them.
            node.text() if _is_unconditional(node) else f"@media{{{node.text()}}}"
            for node in root.parser.tags("style")
        ]
        self._css = "\n".join(sheets)
        self._rules: dict[str, dict[str, re.Match[str]]] = {}  # by class and property
        self._values: dict[tuple[str, str], set[str]] = {}  # by class and property
        self._depths: dict[int, int] = {}  # of braces, by offset
        for property_name, pattern in _DECLARATIONS.items():
            self._add_rules(property_name, pattern)

    def get_class_flags(self, classes: str) -> int:
        prefix = classes[: styles.MAX_STYLE_CHARS]
        flags = styles.get_class_flags(prefix)
        if self._rules and not self._rules.keys().isdisjoint(class_names := prefix.split()):
            flags |= self._get_rule_flags(class_names)
        return flags

    def _get_rule_flags(self, class_names: list[str]) -> int:
        flags = 0
        for name in filter(self._rules.__contains__, class_names):
            for property_name, declaration in self._rules[name].items():
                values = self._find_values(name, property_name)
                if (
                    len(values) == 1
                    and all(
                        self._find_values(each, property_name) <= values for each in class_names
                    )
                    and self._is_top_level(declaration.start())
                ):
                    flags |= _VALUE_FLAGS[declaration[1]]
        return flags

    def _add_rules(self, property_name: str, pattern: re.Pattern[str]) -> None:
        css = self._css
        for declaration in pattern.finditer(css):
            end = declaration.start()
            min_start = max(0, end - _MAX_RULE_CHARS)
            rule = css[css.rfind("}", min_start, end) + 1 or min_start : end]
            for selector in rule.rpartition("{")[0].rpartition("*/")[2].split(","):
                if name := _CLASS_SELECTOR.fullmatch(selector):
                    self._rules.setdefault(name[1], {}).setdefault(property_name, declaration)

    def _is_top_level(self, offset: int) -> bool:
        """Whether the declaration at `offset` is in no conditional block."""
        if offset not in self._depths:
            self._depths[offset] = self._css.count("{", 0, offset) - self._css.count("}", 0, offset)
        return self._depths[offset] == 1

    def _find_values(self, class_name: str, property_name: str) -> set[str]:
        """Return up to two values that rules which mention the class give the property."""
        key = class_name, property_name
        if key in self._values or len(self._values) >= _MAX_CHECKED_CLASSES:
            return self._values.get(key, set())
        values = self._values[key] = set()
        css = self._css
        start = css.find(selector := f".{class_name}")
        while start >= 0 and len(values) < 2:
            rule = css[start + len(selector) : start + _MAX_RULE_CHARS].partition("}")[0]
            _, found, value = rule.rpartition(property_name)
            if found and not (rule[0].isalnum() or rule[0] in "-_"):
                values.add(re.split(r"[;!]", value)[0].strip(": \n"))
            start = css.find(selector, start + len(selector) + len(rule))
        return values


def _is_unconditional(style: LexborNode) -> bool:
    is_noscript = style.parent is not None and style.parent.tag == "noscript"
    return style.attributes.get("media") in (None, "", "all", "screen") and not is_noscript
