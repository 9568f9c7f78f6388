"""Elements that are more than containers of text: hidden, raised, embedded, code and formulas."""

from enum import Enum, auto

from selectolax.lexbor import LexborNode

from searchrelay.extraction.html import formulas, media, phrasing, styles
from searchrelay.extraction.html.building import LayoutBuilder
from searchrelay.extraction.html.layout import BLOCK_TAGS, CODE, FORMULA, Attributes, TextRun
from searchrelay.extraction.html.roles import TAG_CHANGING_FLAGS, get_effective_tag
lazy from searchrelay.extraction.html import code, superscripts
lazy from searchrelay.extraction.html.tabs import extract_tab_labels

# Elements whose children are not text. `rt` is a ruby annotation, which would split its word.
LEAF_TAGS = frozenset({
    "-comment", "br", "canvas", "datalist", "img", "input", "link", "map", "meta", "noembed",
    "noframes", "rp", "rt", "rtc", "script", "select", "style", "svg", "template", "textarea",
    "title", *media.EMBED_LABELS,
})  # fmt: skip
# The tags and flags for which the splitter calls each method of `ElementReader`.
INSPECTED_TAGS = frozenset({"sup", "sub", "math", "q", "button", "code", "kbd"})
INSPECTED_FLAGS = TAG_CHANGING_FLAGS | styles.MATH | styles.TABS | styles.CHECKBOX
SPECIAL_BLOCK_TAGS = frozenset({"pre", "listing", "xmp", "dialog", "td", "tr"})
SPECIAL_BLOCK_FLAGS = styles.HIDDEN | styles.ARIA_HIDDEN | styles.CODE_CONTAINER | styles.TABS
SPECIAL_INLINE_FLAGS = (
    styles.INVISIBLE
    | styles.SCREEN_READER_ONLY
    | styles.DECORATIVE
    | styles.RAISED
    | styles.LOWERED
    | styles.SEPARATE
    | styles.TRANSPARENT
)

_TAG_FLAGS = {"sup": styles.RAISED, "sub": styles.LOWERED, "math": styles.MATH}
_MAX_FOOTNOTE_DIGITS = 3
_MAX_RATING_CHARS = 30
# A linked number after one of these is a cross-reference, not a footnote mark.
_REFERENCE_PREFIXES = " \t\n\xa0([§#-–第图圖表"
# Elements that take up space, so the texts before and after them are not one word.
BOX_LEAF_TAGS = frozenset({"canvas", "img", "input", "select", "svg", "textarea"})


class Action(Enum):
    CLOSE_ELEMENT = auto()
    END_BOX = auto()
    NO_ACTION = auto()


# What to do at an element's end: an `Action`, or a run to append.
type EndAction = Action | TextRun
CLOSE_ELEMENT, END_BOX, NO_ACTION = Action


class ElementReader(LayoutBuilder):
    """Adds the content of special elements to the layout."""

    _tab_labels: dict[int, str] | None = None

    def add_separator(self, text: str, marks: int, boundary: int, labels: tuple[str, str]) -> None:
        """Separate `text` from the last run if they are different words."""
        if not marks & CODE and (text := phrasing.get_separator(self.runs, text, boundary, labels)):
            _, last_marks, link = self.runs[-1]
            self.runs.append((text, 0, None) if last_marks >= CODE else (text, last_marks, link))

    def add_lines(self, text: str, marks: int, link: str | None) -> None:
        """Add `text`, with a line break for each newline."""
        for index, line in enumerate(text.split("\n")):
            if index:
                self.add_line_break()
            if line and (self.runs or not line.isspace()):
                self.runs.append((line, marks, link))

    def add_leaf(self, node: LexborNode, tag: str, link: str | None) -> bool:
        """Add an element in `LEAF_TAGS`. False means that its children must be read instead."""
        if tag == "br":
            self.add_line_break()
        elif tag == "img":
            if run := media.read_image(node, link):
                self.runs.append(run)
        elif tag == "input":
            if (attributes := node.attributes).get("type") == "checkbox":
                self.add_checkbox(attributes)
            elif "readonly" in attributes and attributes.get("type") in (None, "text", "url"):
                self._add_field_value(attributes, attributes.get("value"))
        elif tag == "svg":
            if not self.runs:
                self.add_item_icon(node)
        elif tag == "textarea":
            if "readonly" in node.attrs:
                self._add_field_value(node.attributes, node.text())
        elif tag == "script":
            if formulas.is_tex_script(node):
                self._add_formula(node, {})
        elif tag in media.EMBED_LABELS:
            if run := media.read_embed(node, tag, node.attributes):
                self.add_embed(node, node.attributes, run)
            return tag != "object"  # its fallback content can be all there is to read
        return True

    def add_item_icon(self, icon: LexborNode) -> None:
        """Add a cross that starts a list item, which would otherwise read as included."""
        item = self.element
        if item.tag == "li" and item.start == len(self._blocks) and phrasing.is_cross_icon(icon):
            self.runs.append(("✗ ", 0, None))

    def _add_rating(self, image: LexborNode, label: str) -> None:
        """Add a `label` such as "4.5 out of 5 stars", if `image` shows it only as icons."""
        is_rating = len(label) <= _MAX_RATING_CHARS and any(map(str.isdigit, label))
        if is_rating and phrasing.get_short_text(image) == "":
            self.runs.append((f" {label} ", 0, None))

    def _add_field_value(self, attributes: Attributes, value: str | None) -> None:
        """Add the text of a read-only field, which a page displays for copying."""
        if value and not styles.get_style_flags(attributes) & styles.INVISIBLE:
            self.add_lines(f" {value.strip()} ", CODE, None)

    def inspect_element(
        self, node: LexborNode, tag: str, attributes: Attributes, flags: int
    ) -> tuple[str, int]:
        """Return the tag and flags with which to read `node`. An empty tag means to skip it."""
        flags |= _TAG_FLAGS.get(tag, 0)
        if flags & styles.MATH and self._add_formula(node, attributes):
            return "", 0
        if flags & styles.TABS and self._tab_labels is None:
            self._tab_labels = extract_tab_labels(self.layout.elements[0].node)
        if tag == "code" and code.is_code_block(node, attributes):
            return "pre", flags
        if flags & styles.CHECKBOX:
            state = "true" if flags & styles.CHECKED else "false"
            self.add_checkbox(attributes | {"aria-checked": state})
        if flags & styles.DISPLAYED:
            flags &= ~styles.PROBABLY_HIDDEN
        if flags & TAG_CHANGING_FLAGS:
            if attributes.get("role") == "checkbox":
                self.add_checkbox(attributes)
            elif attributes.get("role") == "img" and not flags & styles.INVISIBLE:
                self._add_rating(node, attributes.get("aria-label") or "")
            tag = get_effective_tag(node, tag, attributes, flags)
            if flags & styles.INVISIBLE and self._is_omitted_block(node, tag, attributes, flags):
                if tag in ("td", "th") and not flags & styles.REMOVED:  # it still takes a column
                    self.open_element(node, tag, attributes, tag)
                    self.close_element()
                return "", 0
        return tag, flags

    def _add_formula(self, node: LexborNode, attributes: Attributes) -> bool:
        """Add the TeX of `node`. False means that it is not a formula."""
        tex = formulas.extract_tex(node, attributes)
        if tex and node.tag in BLOCK_TAGS:
            self.open_named_element(node, "p", attributes, "")
            self.runs.append((tex, FORMULA, None))
            self.close_element()
        elif tex:
            self.runs.append((tex, FORMULA, None))
        return tex is not None

    def _is_omitted_block(
        self, node: LexborNode, tag: str, attributes: Attributes, flags: int
    ) -> bool:
        """Whether a hidden block-level element is a short text that no control reveals.

        Other hidden blocks can be collapsed sections, so they are kept and marked `hidden`.
        """
        if tag not in BLOCK_TAGS or flags & styles.TABS or phrasing.get_short_text(node) is None:
            return False
        if tag in ("p", "div") and phrasing.follows_toggle(node):
            return False
        if self.runs or self.element.tag in ("td", "th"):
            return True
        if flags & styles.NARROW_SCREEN_ONLY:
            return False
        if tag in ("td", "th") or (tag == "li" and self.element.tag == "ol"):
            return bool(flags & styles.HIDDEN)  # it would shift the columns or the numbers
        if tag in ("tr", "li"):  # consecutive ones are the end of a shortened list
            return not phrasing.has_hidden_neighbor(node)
        return tag in ("p", "div") and not phrasing.is_collapsed_section(attributes)

    def read_special_block(self, flags: int) -> bool:
        """Complete the element just opened. True means that its children must be skipped."""
        element = self.element
        node, tag, attributes = element.node, element.tag, element.attributes
        if flags & styles.TABS and self._tab_labels:
            element.title = self._tab_labels.get(node.mem_id, "")
        is_closed_dialog = tag == "dialog" and "open" not in attributes
        if (flags & (styles.HIDDEN | styles.ARIA_HIDDEN) or is_closed_dialog) and not element.title:
            element.hidden = True
        if tag == "tr":
            return node.tag == "tr" and self.add_plain_row()
        if tag == "td":
            return bool(attributes) and code.is_gutter_cell(node, attributes)
        is_code = tag in ("pre", "listing", "xmp") or (
            bool(flags & styles.CODE_CONTAINER)
            and tag in ("div", "table")
            and code.is_code_container(node, attributes, flags)
        )
        if is_code:
            self.add_code_block()
        return is_code

    def get_fragment_link_flags(self, link: LexborNode) -> int:
        """Return HIDDEN for a permalink sign, RAISED for a footnote mark, else 0."""
        text = phrasing.get_short_text(link)
        if text is None:
            return 0
        if not text.strip(phrasing.PERMALINK_CHARACTERS):
            is_in_sentence = (
                self.runs and not self.element.heading and phrasing.precedes_words(link)
            )
            return 0 if is_in_sentence else styles.HIDDEN
        is_attached = self.runs and self.runs[-1][0][-1:].strip(_REFERENCE_PREFIXES)
        is_mark = is_attached and text.isdecimal() and len(text) <= _MAX_FOOTNOTE_DIGITS
        return styles.RAISED if is_mark else 0

    def start_inline(
        self, node: LexborNode, tag: str, attributes: Attributes, flags: int
    ) -> EndAction | None:
        """Add what precedes an inline element's text. Return its end action, or None to skip it."""
        if flags and phrasing.is_omitted(node, attributes, flags):
            return None
        if flags & (styles.RAISED | styles.LOWERED):
            self.runs.append(superscripts.get_start_delimiter(node, bool(flags & styles.RAISED)))
            self.has_script_delimiters = True
            return superscripts.SCRIPT_END
        if tag == "q":
            self.runs.append(("“", 0, None))
            return "”", 0, None
        if tag == "kbd" and self.runs and (previous := node.prev) and previous.tag == "kbd":
            self.runs.append((" ", 0, None))
        if tag == "button":
            return None if phrasing.is_copy_button(node, attributes) else END_BOX
        return END_BOX if flags & (styles.SEPARATE | styles.SCREEN_READER_ONLY) else NO_ACTION

    def end_inline(self, run: TextRun) -> None:
        """Append the run that `start_inline` returned, unless its block has ended."""
        if self.runs:
            self.runs.append(run)
            self.has_script_delimiters = True
