"""Split a page into passages: a sentence or two, a few table rows, or a code block."""

import re
from collections.abc import Iterator
from itertools import chain
from typing import Literal, NamedTuple

from msgspec import Struct

from searchrelay.markdown.outline import PAGE_MARKER_LEVEL, Heading, MarkdownOutline, Term
from searchrelay.markdown.truncation import MAX_LINK_CHARS, find_split_offset

# In UTF-8, where a Chinese sentence has about the size of an English one.
_MIN_BYTES = 115
_MAX_BYTES = 800
_MAX_CODE_BYTES = 2_000
_DENSITY_SAMPLES = 2_000
_MAX_PATH_LENGTH = 16

# A lower-case letter indicates that the sentence continues after an abbreviation or a line wrap.
_SENTENCE_END = re.compile(
    r"""[\n.!?。！？] (?:
        (?<=\n) \n*+ (?![ ]*[a-z])
      | (?<=[.!?]) (?<!e\.g\.|i\.e\.) ["'”)*]*+ (?: \n++ | [ ]++(?![a-z]) )
      | (?<=[。！？]) [”」）]*+ \n*+
    )""",
    re.VERBOSE,
)
# Blank lines, or the edge of a table.
_BLOCK_END = re.compile(r"\n(?:(?:[ \t]*+\n)++|(?<!\|\n)(?=\|)|(?<=\|\n)(?!\|))")
_LIST_MARKER = re.compile(r" *+(?:[-*]|\d{1,3}\.) ")
_LINE_END = re.compile(r"\n")
_TABLE_HEADER = re.compile(r"[ >]*+\|[^\n]*+\n[ >]*+\|[-:| ]++\n(?=[ >]*+\|)")


class TableHeader(NamedTuple):
    start: int
    end: int


type Label = Heading | Term | TableHeader
type _BlockKind = Literal["prose", "table", "code"]
type _Block = tuple[int, int, _BlockKind, tuple[Label, ...]]


class Passage(Struct, frozen=True, order=True, gc=False):
    """`path` holds the headings, terms and table header that govern it, outermost first."""

    start: int
    end: int
    block_start: int
    path: tuple[Label, ...]


class _Sizes(NamedTuple):
    min_chars: int
    max_chars: int
    max_code_chars: int


def split_passages(outline: MarkdownOutline, max_bytes: int) -> list[Passage]:
    """Split finely enough that a passage and its path fit in a reply of `max_bytes`."""
    text = outline.text
    bytes_per_char = measure_bytes_per_char(text)
    byte_sizes = (
        min(_MIN_BYTES, max_bytes // 5),
        min(_MAX_BYTES, max_bytes * 2 // 3),
        min(_MAX_CODE_BYTES, max_bytes * 3 // 4),
    )
    sizes = _Sizes(*(max(int(size / bytes_per_char), 1) for size in byte_sizes))
    passages: list[Passage] = []
    max_unsplit_chars = sizes.min_chars * 4 // 3
    for block_start, block_end, kind, block_path in _iterate_blocks(outline, sizes.min_chars // 2):
        start, path = block_start, block_path
        if kind == "table" and (header := _TABLE_HEADER.match(text, start, block_end)):
            start, path = header.end(), (*path, TableHeader(*header.span()))
        whole_chars = sizes.max_code_chars if kind == "code" else max_unsplit_chars
        while block_end - start > whole_chars:
            end = _find_passage_end(text, start, block_end, kind, sizes)
            passages.append(Passage(start, end, block_start, path))
            start, whole_chars = end, max_unsplit_chars
        if start < block_end:
            passages.append(Passage(start, block_end, block_start, path))
    return passages


def measure_bytes_per_char(text: str) -> float:
    sample = text[:: len(text) // _DENSITY_SAMPLES + 1]
    return len(sample.encode(errors="replace")) / len(sample) if sample else 1


def _iterate_sections(outline: MarkdownOutline) -> Iterator[tuple[int, int, tuple[Label, ...]]]:
    """Yield each range between headings and terms with its path. Their own lines are in none."""
    text_end, position = len(outline.text), 0
    path: tuple[Heading | Term, ...] = ()
    labels: list[Heading | Term] = [*outline.headings, *outline.terms]
    for label in [*sorted(labels), Heading(text_end, text_end, 0)]:
        while path and isinstance(term := path[-1], Term) and term.scope_end <= label.start:
            yield position, term.scope_end, path
            position, path = max(position, term.scope_end), path[:-1]
        yield position, label.start, path
        if isinstance(label, Heading):
            path = tuple(outer for outer in path if _encloses_heading(outer, label))
        position, path = label.end, (*path[-_MAX_PATH_LENGTH:], label)


def _encloses_heading(outer: Heading | Term, heading: Heading) -> bool:
    """Page markers and sections overlap, so neither ends the other."""
    if isinstance(outer, Term):
        return False
    return outer.level < heading.level or heading.level < outer.level == PAGE_MARKER_LEVEL


def _iterate_blocks(outline: MarkdownOutline, min_chars: int) -> Iterator[_Block]:
    text, code_blocks, code_index = outline.text, outline.code_blocks, 0
    for start, end, path in _iterate_sections(outline):
        position = start
        while code_index < len(code_blocks) and (code := code_blocks[code_index]).start < end:
            if text[position : code.start].strip():
                yield from _split_blocks(outline, position, code.start, min_chars, path)
            yield code.start, code.end, "code", path
            position, code_index = code.end, code_index + 1
        # A section with no text yields a blank passage, through which its heading can match.
        if position < end and (position == start or text[position:end].strip()):
            yield from _split_blocks(outline, position, end, min_chars, path)


def _split_blocks(
    outline: MarkdownOutline, start: int, end: int, min_chars: int, path: tuple[Label, ...]
) -> Iterator[_Block]:
    """A paragraph under `min_chars`, such as "For example:", joins the prose that follows it."""
    text, previous = outline.text, start
    default_kind: _BlockKind = "code" if outline.verbatim else "prose"
    for boundary in chain(map(re.Match.end, _BLOCK_END.finditer(text, start, end)), (end,)):
        if previous == end:
            return
        if text[previous] in "| >" and _TABLE_HEADER.match(text, previous, boundary):
            if text[start:previous].strip():
                yield start, previous, default_kind, path
            yield previous, boundary, "table", path
            start = boundary
        elif boundary - start >= min_chars or boundary == end:
            yield start, boundary, default_kind, path
            start = boundary
        previous = boundary


def _find_passage_end(
    text: str, start: int, block_end: int, kind: _BlockKind, sizes: _Sizes
) -> int:
    min_chars, max_chars, max_code_chars = sizes
    delimiter = _SENTENCE_END if kind == "prose" else _LINE_END
    if kind == "table":
        max_chars = max_code_chars
    elif kind == "code":
        min_chars = max_chars // 3
    # A very short remainder stays with this passage.
    position, max_end = start + min_chars, min(start + max_chars, block_end - min_chars // 3)
    while (match := delimiter.search(text, position, max_end)) and (
        position := match.end()
    ) < max_end:
        prefix = text[start:position]
        if prefix[-1] == "\n":
            return position
        # The end of a list item, such as "Default: 5", means nothing without its start.
        line_end = text.find("\n", position, min(position + min_chars // 2, max_end)) + 1
        if line_end and _LIST_MARKER.match(prefix, prefix.rfind("\n") + 1):
            return line_end
        if ("[" not in prefix and "`" not in prefix) or not _ends_inside_markup(prefix):
            return position
    if block_end - start <= max_chars:
        return block_end
    if (end := find_split_offset(text, start, start + max_chars)) > start:
        return end
    # A link that is longer than a passage is kept whole.
    search_end = min(block_end, start + MAX_LINK_CHARS)
    return text.find(")", start + max_chars, search_end) + 1 or start + max_chars


def _ends_inside_markup(prefix: str) -> bool:
    """Whether `prefix` ends inside a link's label or a code span."""
    return prefix.rfind("[") > prefix.rfind("]") or prefix.count("`") % 2 == 1
