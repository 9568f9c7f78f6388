"""Inline Markdown for the runs of one block: text, links, emphasis, code spans and formulas."""

import re
from functools import cached_property

from searchrelay.common.text import sanitize_text
from searchrelay.extraction.html.layout import (
    BOLD,
    CODE,
    FORMULA,
    IMAGE,
    ITALIC,
    LINE_BREAK,
    STRIKETHROUGH,
    Block,
    Layout,
    TextRun,
    collapse_whitespace,
    get_plain_text,
)
from searchrelay.extraction.html.links import LinkResolver
from searchrelay.markdown.escaping import escape_tex, escape_text, format_code_span

_EMPHASIS_DELIMITERS = ((BOLD, "**"), (ITALIC, "*"), (STRIKETHROUGH, "~~"))
_EMPHASIS = BOLD | ITALIC | STRIKETHROUGH
_FOOTNOTE_MARK = re.compile(r"\s*+(?:[\W\d]{0,6}|\[\w{1,2}\]|\[\w+ \d+\])\s*")
_MAX_FOOTNOTE_MARK_RUNS = 8
# TeX that a script on the page would render. Each branch stops at the next opening delimiter.
_RAW_TEX = re.compile(
    r"(\\\((?:[^\\]|\\[^()])++\\\)|\\\[(?:[^\\]|\\[^\[\]])++\\\]|\$\$[^$]++\$\$"
    r"|\\begin\{[a-z]+\*?\}(?:[^\\]|\\(?!begin|end).)*+\\end\{[a-z]+\*?\}"
    r"|(?<![\w$\\])\$(?![\s{(])[^$]++(?<!\s)\$(?![\w$]))"
)
_TEX_SYNTAX = re.compile(r"\\[a-zA-Z]{2}|[_^]\{|[a-z][_^][a-z0-9]\b")
_TEX_RENDERER = 'script[src*="mathjax" i], script[src*="katex" i], script[type*="mathjax"]'


class InlineWriter:
    """Writes the blocks of one page, in document order."""

    def __init__(self, layout: Layout, links: LinkResolver) -> None:
        self._body = layout.elements[0].node
        self._links = links
        self._last_target: str | None = None

    def write_block(self, block: Block, line_break: str = "  \n", ignored_marks: int = 0) -> str:
        """Return the block's inline Markdown, without the emphasis in `ignored_marks`.

        `line_break` is the Markdown for `br`. Unless it has a newline, the result is escaped for
        the middle of a line, as in a heading or a table cell.
        """
        is_multiline = "\n" in line_break
        if text := get_plain_text(block):
            return self.write_text(text, starts_line=is_multiline)
        if is_multiline and block.text.startswith(("$$", "\\[")) and _RAW_TEX.fullmatch(block.text):
            return self.write_text(block.text, starts_line=True)  # `br` splits its source
        parts: list[str] = []
        closers: list[tuple[str, str]] = []  # opening and closing delimiter, outermost first
        separator = ""
        runs = self._merge_runs(block, ignored_marks)
        for raw_text, marks, link in runs:
            if marks == LINE_BREAK:
                separator = line_break
                continue
            text = collapse_whitespace(raw_text)
            if not separator and raw_text[0].isspace():
                separator = " "
            if not text:
                continue
            starts_line = is_multiline and (not parts or separator == line_break)
            is_autolink = text == link and not marks and text.startswith(("https://", "http://"))
            delimiters = []
            if link and marks != IMAGE and not is_autolink:
                delimiters.append(("[", f"]({link})"))
            if marks & _EMPHASIS:
                delimiters += [(sign, sign) for mark, sign in _EMPHASIS_DELIMITERS if marks & mark]
            while closers and closers != delimiters[: len(closers)]:
                parts.append(closers.pop()[1])
            if parts and separator:
                parts.append(separator)
            elif parts and link and parts[-1].endswith("!") and not closers:
                parts[-1] = f"{parts[-1][:-1]}\\!"  # "![" would start an image
            if delimiters:
                for opener, _ in delimiters[len(closers) :]:
                    parts.append(opener)
                closers = delimiters
            if is_autolink:
                parts.append(f"<{text}>")
            elif marks == IMAGE:
                parts.append(f"![{escape_text(text, in_link=True)}]({link})")
            elif marks == FORMULA:
                parts.append(f"${escape_tex(text)}$")
            elif marks & CODE and not (link and "]:" in text):  # "[`]:" would define a link
                parts.append(format_code_span(text))
            elif link:
                parts.append(escape_text(text, in_link=True))
            else:
                parts.append(self._escape_line(text, starts_line))
            separator = " " if raw_text[-1].isspace() else ""
        while closers:
            parts.append(closers.pop()[1])
        return "".join(parts)

    def write_text(self, text: str, *, starts_line: bool = False) -> str:
        """Return one line of plain text escaped, except for the TeX in it."""
        if not text.isprintable():
            text = " ".join(_remove_invisible(text).split())
        return self._escape_line(text, starts_line)

    def _escape_line(self, text: str, starts_line: bool) -> str:
        if "\\" not in text and ("$" not in text or text.count("$") < 2):
            return escape_text(text, starts_line=starts_line)
        parts: list[str] = []
        start = 0
        for match in _RAW_TEX.finditer(text):
            if _TEX_SYNTAX.search(match[0]) or self._has_tex_renderer:
                before = text[start : match.start()]
                parts += escape_text(before, starts_line=starts_line), escape_tex(match[0])
                start, starts_line = match.end(), False
        remainder = escape_text(text[start:], starts_line=starts_line)
        # After "\]", these would complete a link or a link definition.
        needs_escape = parts and parts[-1].endswith("]") and remainder.startswith(("(", ":"))
        return "".join(parts) + ("\\" if needs_escape else "") + remainder

    @cached_property
    def _has_tex_renderer(self) -> bool:
        root = self._body.parent or self._body
        return root.css_first(_TEX_RENDERER) is not None

    def _resolve_link(self, block: Block, index: int) -> str | None:
        """Return the URL to write for the link that starts at `block.runs[index]`, if any."""
        _, marks, target = block.runs[index]
        if target is None or (block.element.heading and target.startswith("#")):  # a permalink
            return None
        url = self._links.resolve_for_markdown(target)
        if url and marks != IMAGE and self._links.is_same_page(url):
            runs = block.runs[index : index + _MAX_FOOTNOTE_MARK_RUNS]
            # The URL of a footnote would be many times as long as its mark.
            if _FOOTNOTE_MARK.fullmatch("".join([run[0] for run in runs if run[2] is target])):
                return None
        return url

    def _merge_runs(self, block: Block, ignored_marks: int) -> list[TextRun]:
        """Return non-empty runs with absolute links, and with neighbors of one style merged.

        Merged text is escaped as a whole, so no markup can form across a boundary.
        """
        merged: list[TextRun] = []
        is_printable = block.text.isprintable()
        # A card's link, whether around its blocks or on each, is written only in the first.
        previous_target = target = self._last_target
        is_all_link = block.linked_chars >= len(block.text)
        url = None
        last_text, last_marks, last_link = "", -1, None  # the run that is being extended
        runs = block.runs or [(block.text, CODE, None)]
        for index, (text, marks, link) in enumerate(runs):
            if not is_printable or marks == IMAGE:
                text = _remove_invisible(text)
            if link is not None:
                if link is not target:
                    target, url = link, self._resolve_link(block, index)
                is_repeat = link is previous_target or (is_all_link and link == previous_target)
                link = None if is_repeat else url
            if not text or (marks == IMAGE and not link):
                continue
            marks &= ~ignored_marks
            splits_number = (
                marks != last_marks
                and not (marks ^ last_marks) & ~(BOLD | ITALIC)
                and text[0].isdigit()
                and last_text[-1].isdigit()
            )
            if splits_number:  # "2**3**" would read as a power
                marks = last_marks
            if marks == last_marks and link == last_link and marks not in (IMAGE, FORMULA):
                last_text += text
                continue
            if last_text:
                merged.append((last_text, last_marks, last_link))
            if marks == last_marks == FORMULA:  # "$$" would start display math
                merged.append((" ", 0, None))
            last_text, last_marks, last_link = text, marks, link
        if last_text:
            merged.append((last_text, last_marks, last_link))
        self._last_target = target
        return merged


def _remove_invisible(text: str) -> str:
    """Remove control characters, and the soft hyphens and zero-width spaces that split words."""
    return sanitize_text(text).replace("\xad", "").replace("\u200b", "")
