"""How an element is displayed, according to its `style` attribute and conventional class names."""

import re
from functools import lru_cache

from searchrelay.extraction.html.layout import Attributes

# Style flags. They are plain integers because `enum.Flag` operators are too slow for every element.
HIDDEN = 1 << 0
PROBABLY_HIDDEN = 1 << 1  # by a class name, a style sheet or an off-screen position
SCREEN_READER_ONLY = 1 << 2
DECORATIVE = 1 << 3  # an icon font's ligature, or a section's edit link
STRUCK = 1 << 4
RAISED = 1 << 5
LOWERED = 1 << 6
SEPARATE = 1 << 7  # displayed apart from the text around it
SEPARATES_CHILDREN = 1 << 8
UNSELECTABLE = 1 << 9
MATH = 1 << 10
CODE_CONTAINER = 1 << 11
TABLE = 1 << 12
TABLE_ROW = 1 << 13
TABLE_CELL = 1 << 14
KEEPS_NEWLINES = 1 << 15
TABS = 1 << 16  # part of a tab list or a tab panel
HAS_ROLE = 1 << 17
ARIA_HIDDEN = 1 << 18
TRANSPARENT = 1 << 19  # zero opacity or font size
REMOVED = 1 << 20  # hidden, and takes up no space
DISPLAYED = 1 << 21  # by the `style` attribute, which overrides a class
CHECKBOX = 1 << 22  # an icon that shows a task's state
CHECKED = 1 << 23
NARROW_SCREEN_ONLY = 1 << 24
INVISIBLE = HIDDEN | PROBABLY_HIDDEN

TEX_ATTRIBUTES = ("data-math", "data-tex", "data-latex", "data-formula")
_TOGGLE_ATTRIBUTES = ("data-toggle", "data-bs-toggle")
_RARE_ATTRIBUTES = frozenset({"hidden", *_TOGGLE_ATTRIBUTES, *TEX_ATTRIBUTES})
# The attributes that `get_attribute_flags` reads.
FLAG_ATTRIBUTES = _RARE_ATTRIBUTES | {"style", "role", "aria-hidden"}

MAX_STYLE_CHARS = 2000
_DECLARATION = re.compile(
    r"(?:^|;)\s*(?:-\w+-)?(display|visibility|text-decoration|vertical-align"
    r"|user-select|white-space|font-variant-position)(?:-line)?\s*:\s*([^;!]*)"
)
_OFF_SCREEN = re.compile(r"(?<![\w-])(?:left|top)\s*:\s*-\d{4}")
_ZERO_SIZE_OR_OPACITY = re.compile(r"(?<![\w-])(?:opacity|font-size)\s*:\s*0[a-z%]*\s*(?:[;!]|\Z)")
_SMALL_FONT = re.compile(r"font-size\s*:\s*(?:smaller|[4-8]\d(?:\.\d+)?%|0?\.[4-8]\d*em)")
_VERTICAL_OFFSET = re.compile(
    r"(?<![\w-])(top|bottom|vertical-align)\s*:\s*(-?)(?:[0.]*[1-9]|(?:text-)?top)"
)
_RAISED_BASELINE = re.compile(r"vertical-align\s*:\s*0?\.[4-9]\d*e[mx]")
# A narrower gap groups the digits of one number.
_WIDE_GAP = re.compile(r"margin-(?:left|right)\s*:\s*(?:[5-9]|[1-9]\d)px|float\s*:\s*right")
_ANIMATION = re.compile(r"transform|transition|animation|will-change|filter")  # it will fade in
_DECLARATION_FLAGS = {
    "display:none": HIDDEN | REMOVED,
    "display:block": SEPARATE,
    "display:list-item": SEPARATE,
    "display:flex": SEPARATE | SEPARATES_CHILDREN,
    "display:grid": SEPARATE | SEPARATES_CHILDREN,
    "display:inline-flex": SEPARATES_CHILDREN,
    "display:table": TABLE,
    "display:table-row": TABLE_ROW,
    "display:table-cell": TABLE_CELL,
    "visibility:hidden": HIDDEN,
    "visibility:collapse": HIDDEN,
    "text-decoration:line-through": STRUCK,
    "vertical-align:super": RAISED,
    "vertical-align:sub": LOWERED,
    "font-variant-position:super": RAISED,
    "font-variant-position:sub": LOWERED,
    "user-select:none": UNSELECTABLE,
    "white-space:pre": CODE_CONTAINER | KEEPS_NEWLINES,
    "white-space:pre-line": KEEPS_NEWLINES,
    "white-space:pre-wrap": KEEPS_NEWLINES,
}
_CLASS_NAMES = {
    PROBABLY_HIDDEN: "hidden hide d-none is-hidden u-hidden invisible sortkey display-none dn "
    "is-invisible tw-hidden !hidden hidden! uk-hidden uk-invisible w3-hide ng-hide layui-hide "
    "mui-hidden am-hide slds-hide govuk-!-display-none a-hidden aok-hidden ipsHide h-hide "
    "ui-helper-hidden print-only printonly show-for-print visible-print visible-print-inline",
    PROBABLY_HIDDEN | NARROW_SCREEN_ONLY: "sm:hidden md:hidden lg:hidden d-sm-none d-md-none "
    "d-lg-none visible-xs visible-xs-inline show-for-small-only hide-for-medium hide-for-large "
    "is-hidden-tablet is-hidden-desktop",
    STRUCK: "line-through text-decoration-line-through strike strikethrough strike-through "
    "old-price price-old was-price price-was",
    SCREEN_READER_ONLY: "clipped show-for-sr element-invisible elementor-screen-only v-visible-sr "
    "accesshide hide-visually uk-hidden-visually ui-helper-hidden-accessible a11y-hidden",
    CHECKBOX: "checkbox-off fa-square-o",
    CHECKBOX | CHECKED: "checkbox-on fa-check-square-o",
    TABS: "tab-pane tabbed-labels tabbed-block vp-code-group vp-adaptive-theme",
    RAISED: "sup superscript align-super",
    LOWERED: "subscript align-sub",
    SEPARATE: "block d-block badge tag chip pill",
    SEPARATE | SEPARATES_CHILDREN: "flex d-flex grid",
    SEPARATES_CHILDREN: "inline-flex d-inline-flex",
    UNSELECTABLE: "select-none user-select-none unselectable",
    MATH: "math katex katex-html mwe-math-element arithmatex math-container MathJax MathJax_CHTML "
    "MathJax_SVG MathJax_Preview MathJax_Display MathJax_SVG_Display",
    KEEPS_NEWLINES: "whitespace-pre-line whitespace-pre-wrap",
}
_CLASS_FLAGS = {name: flags for flags, names in _CLASS_NAMES.items() for name in names.split()}
_CLASS_NAME_SET = frozenset(_CLASS_FLAGS)
# Substrings of class names, which frameworks prefix and suffix.
_CLASS_PART_FLAGS = {
    **dict.fromkeys(
        ("sr-only", "sronly", "visually-hidden", "visuallyhidden", "screen-reader", "screenreader"),
        SCREEN_READER_ONLY,
    ),
    **dict.fromkeys(("offscreen", "assistive-text"), SCREEN_READER_ONLY),
    **dict.fromkeys(("material-icons", "material-symbols", "editsection"), DECORATIVE),
    **dict.fromkeys(("fragment", "code", "highlight"), CODE_CONTAINER),
}
# As in "hidden md:inline" and "d-none d-lg-block". Sites name their own breakpoints.
_RESPONSIVE_DISPLAY = re.compile(
    r"(?!print|d-print|dark|max-|rtl|group|peer|hover|focus|data-|aria-|\[)"
    r"(?:d-\w+-|(?:sm|md|lg|xl)-|[^:]+:!?(?:tw-)?)(?:inline|block|flex|grid|table|visible|contents)"
    r"|(?:di?b|di|dtc?|flex)-(?:ns|m|l)\Z|visible-(?:md|lg)|show-(?:at-|on-)?(?:sm|md|lg|desktop)"
)


def get_style_flags(attributes: Attributes) -> int:
    """Return the flags that an element's classes and other attributes set."""
    classes = attributes.get("class")
    flags = get_class_flags(classes[:MAX_STYLE_CHARS]) if classes else 0
    return flags | get_attribute_flags(attributes)


def get_attribute_flags(attributes: Attributes) -> int:
    """Return the flags that the attributes in `FLAG_ATTRIBUTES` set."""
    get = attributes.get
    flags = _parse_style(style[:MAX_STYLE_CHARS]) if (style := get("style")) else 0
    if role := get("role"):
        flags |= HAS_ROLE | TABS if role in ("tab", "tabpanel") else HAS_ROLE
    if get("aria-hidden") == "true":
        flags |= ARIA_HIDDEN
    if _RARE_ATTRIBUTES.isdisjoint(attributes):
        return flags
    if get("hidden", "until-found") != "until-found":
        flags |= HIDDEN | REMOVED
    if "tab" in map(get, _TOGGLE_ATTRIBUTES):
        flags |= TABS
    return flags | MATH if any(map(get, TEX_ATTRIBUTES)) else flags


def get_class_flags(classes: str) -> int:
    """Return the flags that the conventional names in a `class` attribute set."""
    flags = 0
    names = classes.split()
    if not _CLASS_NAME_SET.isdisjoint(names):
        for name in _CLASS_NAME_SET.intersection(names):
            flags |= _CLASS_FLAGS[name]
        if flags & PROBABLY_HIDDEN and any(map(_RESPONSIVE_DISPLAY.match, names)):
            flags &= ~PROBABLY_HIDDEN
    lowercase = classes.lower()
    for part in _CLASS_PART_FLAGS:  # faster than a regular expression
        if part in lowercase:
            flags |= _CLASS_PART_FLAGS[part]
    return flags & ~SCREEN_READER_ONLY if flags and "not-sr-only" in classes else flags


@lru_cache(maxsize=1024)
def _parse_style(style: str) -> int:
    style = style.lower()
    flags = PROBABLY_HIDDEN if _OFF_SCREEN.search(style) else 0
    if _ZERO_SIZE_OR_OPACITY.search(style) and not _ANIMATION.search(style):
        flags |= TRANSPARENT
    if _SMALL_FONT.search(style) and (offset := _VERTICAL_OFFSET.search(style)):
        is_lowered = (offset[1] == "top") != bool(offset[2])
        if offset[1] == "vertical-align" or "relative" in style:
            flags |= LOWERED if is_lowered else RAISED
    elif "vertical-align" in style and _RAISED_BASELINE.search(style):
        flags |= RAISED
    if _WIDE_GAP.search(style):
        flags |= SEPARATE
    # The last declaration of a property applies.
    declarations = dict(_DECLARATION.findall(style))
    if "display" in declarations and not flags & PROBABLY_HIDDEN:
        flags |= 0 if "none" in declarations["display"] else DISPLAYED
    for name, value in declarations.items():
        for keyword in value.split():
            flags |= _DECLARATION_FLAGS.get(f"{name}:{keyword}", 0)
    return flags
