"""Reads a post's author and date from its text, for markup that labels neither."""

import re
from typing import NamedTuple

from searchrelay.extraction.html.layout import Block, ElementNode
from searchrelay.extraction.html.threads.fields import MAX_NAME_CHARS, find_date, format_date

_REPLY_LABEL = re.compile(r"comment|repl[yi]|answer|message", re.IGNORECASE)
_TITLE_LABEL = re.compile(r"^h[1-3]|(?<!user.)title|subject", re.IGNORECASE)
_TIME_OR_AGE = re.compile(r"\d:\d\d|\bago\b|前")
_NAME = re.compile(r"(?i)\W*(?:(?:posted |written )?by:? )?(\w.*?)(?: on| at| said| wrote)?[^\w)]*")
_NOT_A_NAME = re.compile(
    r"(?i)\d:\d\d|\A\d+\Z|\b(?:post|publish|updat|edit|creat|join|answer|ask)ed\b|发[表布]于"
)
_MAX_BYLINE_CHARS = 100
_MAX_NAME_WORDS = 3
_MAX_LEADING_BLOCKS = 3


class Byline(NamedTuple):
    """`indexes` are the blocks that have the author and the date."""

    author: str
    date: str
    indexes: range


def find_byline(blocks: list[Block], body: ElementNode, start: int, end: int) -> Byline | None:
    """Find a name followed by a date, at the start or the end of the post `blocks[start:end]`."""
    leading_end = min(body.start + _MAX_LEADING_BLOCKS, end)
    for index in (*range(start, leading_end), *range(max(leading_end, end - 1), end)):
        block = blocks[index]
        date = find_date(block.text) if _is_short_line(block) else None
        # A day alone is as likely to date a release or an article.
        if date and (_TIME_OR_AGE.search(block.text) or _REPLY_LABEL.search(body.label)):
            first, text = index, block.text[: date.start()]
            if not text and start < index < leading_end and _is_short_line(blocks[index - 1]):
                first, text = index - 1, blocks[index - 1].text
            indexes = range(first, index + 1)
            is_title = _TITLE_LABEL.search(f"{blocks[first].element.label} {blocks[first].label}")
            if not is_title and len(indexes) < end - start and (author := _parse_name(text)):
                return Byline(author, format_date(date[0]), indexes)
    return None


def _is_short_line(block: Block) -> bool:
    return len(block.text) <= _MAX_BYLINE_CHARS and block.language is None


def _parse_name(text: str) -> str:
    name = match[1] if (match := _NAME.fullmatch(text)) else ""
    is_name = len(name) <= MAX_NAME_CHARS and len(name.split()) <= _MAX_NAME_WORDS
    return name if is_name and not _NOT_A_NAME.search(name) else ""
