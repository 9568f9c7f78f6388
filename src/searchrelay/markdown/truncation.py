"""Split and truncate Markdown at block, sentence or word boundaries."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from searchrelay.markdown.outline import MarkdownOutline
from searchrelay.types import limits

# In a reply that has passages, a snippet is truncated to this length.
SHORT_SNIPPET_CHARS = 300

# Each match ends where a block starts: after blank lines, before a heading, at a table's edges
# and, if the line proves to be a fence, before or after it.
_BOUNDARY = re.compile(
    r"""\n(?:
        (?:[ \t]*+\n)++
      | (?=\#{1,6}[ ])
      | (?<!\|\n)(?=\|) | (?<=\|\n)(?!\|)
      | (?P<fence>(?=[ \t>]*+(?:```|~~~)) | (?<=```\n) | (?<=~~~\n))
    )""",
    re.VERBOSE,
)
_LOOKAHEAD_CHARS = 64
_SENTENCE_ENDS = (". ", "。", "! ", "！", "? ", "？", "；")
_WORD_ENDS = (" ", "\t", "，", "、", ",")
_LINK_START = re.compile(r"!?\[|<?https?://")
_LINK = re.compile(
    r"""!?\[ (?:\\. | [^\[\]\\] | \[[^\[\]]*+\]){0,4000}+ \]\( (?:[^()\n] | \([^()\n]*+\))*+ \)
      | <?https?://[!-~]+""",
    re.VERBOSE,
)
MAX_LINK_CHARS = limits.URL + limits.TITLE


# Chinese and Japanese have no spaces, so a URL in them ends at a punctuation mark.
_URL_ENDS = " \n，。、；！？"


class TextBudget(NamedTuple):
    """A size limit in characters and in UTF-8 bytes. Both apply."""

    chars: int
    utf8_bytes: int

    def find_max_end(self, text: str, start: int) -> int:
        """The furthest offset that a part from `start` may run to."""
        part = text[start : start + min(self.chars, self.utf8_bytes)]
        if 4 * len(part) > self.utf8_bytes:
            part = _encode_utf8(part)[: self.utf8_bytes].decode(errors="ignore")
        return start + len(part)

    def subtract_text(self, text: str) -> TextBudget | None:
        """The budget that remains after `text`, or None if it does not fit."""
        remaining = TextBudget(self.chars - len(text), self.utf8_bytes - len(_encode_utf8(text)))
        return remaining if min(remaining) >= 0 else None


def find_block_boundaries(outline: MarkdownOutline, start: int, end: int) -> Iterator[int]:
    """The offsets after `start`, up to and including `end`, at which a block starts."""
    text, position = outline.text, start
    while match := _BOUNDARY.search(text, position, end + _LOOKAHEAD_CHARS):
        position = match.end()
        if position > end:
            return
        code = outline.find_code_block(position)
        if code and code.start < position:
            position = max(position, code.end - 1)
        elif code or match.lastgroup != "fence" or outline.find_code_block(position - 1):
            yield position


def find_part_end(outline: MarkdownOutline, start: int, budget: TextBudget) -> int:
    """The end offset of the part that begins at `start` and fits `budget`."""
    text = outline.text
    max_end = budget.find_max_end(text, start)
    if max_end >= len(text):
        return len(text)
    last = max(find_block_boundaries(outline, start, max_end), default=start)
    end = _exclude_trailing_headings(outline, start, last)
    if end - start > (max_end - start) // 2:
        return end
    if last > start and _block_fits(outline, last, budget):
        return end if end > start else last
    # The next block must be split anyway, so it fills this part rather than leave it half empty.
    inner = find_split_offset(text, last, max_end)
    return inner if inner > start else max(max_end, start + 1)


def find_split_offset(text: str, start: int, max_end: int) -> int:
    """The best split offset inside a block: after a line, a sentence or a word, and outside links.

    It is `start` only if a link begins there and runs past `max_end`.
    """
    end = text.rfind("\n", start, max_end) + 1
    if end <= start:
        half = (start + max_end) // 2
        end = (
            _find_last_delimiter_end(_SENTENCE_ENDS, text, half, max_end)
            or _find_last_delimiter_end(_WORD_ENDS, text, half, max_end)
            or max_end
        )
    position = max(start, end - MAX_LINK_CHARS)
    while opening := _LINK_START.search(text, position, end + len("https://")):
        link = _LINK.match(text, opening.start(), opening.start() + MAX_LINK_CHARS)
        if link and link.start() < end < link.end():
            return link.start()
        position = (link or opening).end()
    return end


def _find_last_delimiter_end(delimiters: tuple[str, ...], text: str, start: int, end: int) -> int:
    matches = ((text.rfind(delimiter, start, end), len(delimiter)) for delimiter in delimiters)
    return max((offset + length for offset, length in matches if offset >= 0), default=0)


def _exclude_trailing_headings(outline: MarkdownOutline, start: int, end: int) -> int:
    """Move `end` back over any headings just before it: they belong with what follows."""
    for index in reversed(
        range(outline.count_headings_before(start), outline.count_headings_before(end))
    ):
        heading = outline.headings[index]
        if outline.text[heading.end : end].strip():
            break
        end = heading.start
    return end


def _block_fits(outline: MarkdownOutline, start: int, budget: TextBudget) -> bool:
    max_end = budget.find_max_end(outline.text, start)
    return max_end >= len(outline.text) or any(find_block_boundaries(outline, start, max_end))


def _encode_utf8(text: str) -> bytes:
    return text.encode(errors="replace")


def truncate_text(text: str, max_chars: int) -> str:
    """At most `max_chars` characters, ending neither inside a URL nor inside an escape."""
    if len(text) <= max_chars:
        return text
    prefix = text[: max(max_chars - 1, 0)]
    last_word = prefix[max(map(prefix.rfind, _URL_ENDS)) + 1 :]
    if "://" in last_word or "](" in last_word:
        prefix = prefix.removesuffix(last_word)
    prefix = prefix.rstrip("\\ \n")
    return f"{prefix}…" if prefix else ""
