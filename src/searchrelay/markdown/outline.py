"""The offsets of a Markdown text's code blocks, headings and definition terms.

Every scan starts from a literal, which the regex engine finds at close to memory speed.
"""

import heapq
import re
from bisect import bisect_right
from collections.abc import Iterator, Set
from functools import cache, cached_property
from itertools import chain, islice
from typing import NamedTuple, Self

from searchrelay.common.text import format_single_line
from searchrelay.types.results import Page

TITLE_CHARS = 200
# A term can be a function's signature, whose last parameters matter as much as its first.
TERM_CHARS = 600
# Past this many headings or fences the rest count as plain text, to bound time and memory.
MAX_MARKERS = 250_000
# The level of a PDF's "Page N" heading, which ranks below the document's own headings.
PAGE_MARKER_LEVEL = 7

_FENCES = {mark: re.compile(rf"({mark * 4}*)([^\n]*)\n?") for mark in "`~"}
_FENCE_INDENT_CHARS = 60
_FENCE_INDENT = re.compile(r"[ \t>]*+(?P<bullets>(?:(?:[-*+]|\d{1,9}[.)]) ++)*+)")
_ATX_MARKER = re.compile(r"(#{1,6})[ \t]+(?=\S)")
_UNDERLINE = re.compile(r"\n(?:(===++)|---++) *$", re.M)
# A definition term is a list item that starts in bold. Its definition is indented below it, or
# follows a colon on the same line.
_TERM = re.compile(
    r"""\n([ ]{0,60}+)-[ ]\*\* (?:[^\n*`\\]++ | \\. | `[^`\n]*+` | ` | \*(?!\*))++ \*\*
        (?:$ | (?P<colon>:[ ])(?=\S))""",
    re.M | re.VERBOSE,
)
_LINK_TARGET = r"\]\((?:[^()\n]{1,4000}+|\([^()\n]{0,4000}+\)){0,20}+\)"
_LINK_TARGET_START = re.compile(r"\]\([^)]{0,4000}+\)")
# Brackets that form no link are text, as in `range([start])`. So is all that a code span holds.
_TITLE_MARKUP = re.compile(
    rf"""\\(?P<escaped>[^\w\s]|_) | (?<!`)(?P<ticks>`{{1,4}}+)(?P<code>[^`].*?)(?P=ticks)
      | !?\[(?P<label>(?:\\. | [^\[\]\\] | \[[^\[\]]*+\](?!\())*+){_LINK_TARGET}
      | \*\*(?::[ ]$)? | [¶\u200b] | \s\#+\s*$""",
    re.VERBOSE,
)


class Span(NamedTuple):
    start: int
    end: int


class Heading(NamedTuple):
    start: int
    end: int
    level: int


class Term(NamedTuple):
    """The term starts a line. Its definition runs from `end` to `scope_end`."""

    start: int
    end: int
    scope_end: int


class MarkdownOutline:
    """The structure of one text. A `verbatim` text is a file as served, and has none."""

    def __init__(
        self, text: str, *, verbatim: bool = False, page_starts: Set[int] = frozenset()
    ) -> None:
        self.text = text
        self.verbatim = verbatim
        self._page_starts = page_starts

    @classmethod
    def from_page(cls, page: Page) -> Self:
        page_starts = {start for name, start in page.anchors.items() if name.startswith("page=")}
        return cls(page.content, verbatim=page.verbatim, page_starts=page_starts)

    @cached_property
    def code_blocks(self) -> list[Span]:
        return [] if self.verbatim else list(_find_fenced_blocks(self.text))

    @cached_property
    def headings(self) -> list[Heading]:
        if self.verbatim:
            return []
        candidates = chain(_find_atx_headings(self.text), _find_setext_headings(self.text))
        headings = sorted(islice(candidates, MAX_MARKERS))
        return [
            heading._replace(level=PAGE_MARKER_LEVEL)
            if heading.start in self._page_starts
            else heading
            for heading in headings
            if self.find_code_block(heading.start) is None
        ]

    @cached_property
    def terms(self) -> list[Term]:
        """In page order. Consecutive terms share the definition that follows the last one."""
        if self.verbatim or "*" not in self.text or "- **" not in self.text:
            return []
        return [term for term in _find_terms(self.text) if not self.find_code_block(term.start)]

    def find_code_block(self, offset: int) -> Span | None:
        """The fenced block, fences included, that holds the character at `offset`."""
        index = bisect_right(self.code_blocks, (offset, len(self.text) + 1)) - 1
        return (
            self.code_blocks[index] if index >= 0 and offset < self.code_blocks[index].end else None
        )

    def count_headings_before(self, offset: int) -> int:
        """How many headings start before `offset`."""
        return bisect_right(self.headings, (offset,))

    def get_title(self, heading: Heading | Term) -> str:
        """The heading's or term's text, without its markup."""
        line = self.text[heading.start : min(heading.end, heading.start + 10 * TITLE_CHARS)]
        line = line.partition("\n")[0]
        if isinstance(heading, Term):
            return format_single_line(_remove_markup(line.lstrip().removeprefix("-")), TERM_CHARS)
        return format_single_line(_remove_markup(line.lstrip("#")), TITLE_CHARS)


def _remove_markup(title: str) -> str:
    return _TITLE_MARKUP.sub(
        lambda match: match["escaped"] or match["code"] or _remove_markup(match["label"] or ""),
        title,
    )


def remove_link_targets(text: str) -> str:
    """Remove each target up to its first ")", which is precise enough to match or measure text."""
    return _LINK_TARGET_START.sub("]", text)


def find_line_end(text: str, offset: int) -> int:
    """The start offset of the line after the one that contains `offset`."""
    return text.find("\n", offset) + 1 or len(text)


def _find_fenced_blocks(text: str) -> Iterator[Span]:
    opener, start, max_indent = "", 0, 0
    scans = (
        pattern.finditer(text)
        for mark, pattern in _FENCES.items()
        if mark in text and mark * 3 in text
    )
    runs = heapq.merge(*scans, key=re.Match.start)
    for run in islice(runs, MAX_MARKERS):
        before = text[max(0, run.start() - _FENCE_INDENT_CHARS) : run.start()].rpartition("\n")[2]
        indent = _FENCE_INDENT.fullmatch(before)
        if indent is None:
            continue
        fence, info_string = run.groups()
        if not opener:
            if "`" not in info_string:
                opener, start, max_indent = fence, run.start() - len(before), len(before) + 3
        elif fence.startswith(opener) and not (
            info_string.strip() or indent["bullets"] or len(before) > max_indent
        ):
            opener = ""
            yield Span(start, run.end())
    if opener:
        yield Span(start, len(text))


def _find_atx_headings(text: str) -> Iterator[Heading]:
    start = 0
    while True:
        if marker := _ATX_MARKER.match(text, start):
            yield Heading(start, find_line_end(text, start), len(marker[1]))
        if not (start := text.find("\n#", start) + 1):
            return


def _find_terms(text: str) -> list[Term]:
    terms: list[Term] = []
    # With a newline prepended, a match has the offsets of its line, line break included.
    for match in reversed(list(islice(_TERM.finditer(f"\n{text}"), MAX_MARKERS))):
        start, end = match.start(), min(match.end() - bool(match["colon"]), len(text))
        dedent = _compile_dedent(len(match[1])).search(text, end - 1)
        scope_end = dedent.start() + 1 if dedent else len(text)
        if terms and terms[-1].start == scope_end == end and text.startswith(f"{match[1]}-", end):
            scope_end = terms[-1].scope_end
        # A bold list item with nothing below it defines nothing.
        if text[end : min(scope_end, end + _FENCE_INDENT_CHARS + 3)].strip():
            terms.append(Term(start, end, scope_end))
    return terms[::-1]


@cache
def _compile_dedent(indent: int) -> re.Pattern[str]:
    return re.compile(rf"\n {{0,{indent}}}[^ \n]")


def _find_setext_headings(text: str) -> Iterator[Heading]:
    if "\n---" not in text and "\n===" not in text:  # much faster than the pattern
        return
    for underline in islice(_UNDERLINE.finditer(text), MAX_MARKERS):
        start = text.rfind("\n", 0, underline.start()) + 1
        stands_alone = start < 2 or text[start - 2] == "\n"
        if stands_alone and start < underline.start() and text[start] not in " \t#|>-=`~":
            yield Heading(start, find_line_end(text, underline.end()), 1 if underline[1] else 2)
