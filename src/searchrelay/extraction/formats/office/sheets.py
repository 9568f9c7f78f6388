"""Writes spreadsheets as Markdown tables."""

import re
import time
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from string import ascii_uppercase
from typing import IO, NamedTuple
from xml.etree.ElementTree import Element, iterparse

from searchrelay.common.text import format_single_line
from searchrelay.extraction.formats.markup import format_link, format_table
from searchrelay.extraction.html.superscripts import format_subscript, format_superscript
from searchrelay.markdown.escaping import escape_text
from searchrelay.types import limits
from searchrelay.types.errors import RelayError
from searchrelay.types.results import Page

_READING_TIME_SHARE = 0.7
_CELL_MARKUP_CHARS = len(" | ")
_LINK_SCHEME = re.compile("https?://|mailto:", re.IGNORECASE)
_SOFT_HYPHEN = "\xad"
_SCRIPT_FORMATTERS = {"superscript": format_superscript, "subscript": format_subscript}

# The displayed text of each nonempty cell, by column index.
type SheetRow = dict[int, str]


class _LinkedText(str):
    __slots__ = ("url",)
    url: str


class Sheet(NamedTuple):
    """`notes` are the comments and text boxes. They are iterated after `rows`."""

    name: str
    rows: Iterable[SheetRow]
    is_hidden: bool = False
    notes: Iterable[str] = ()


def write_sheets(sheets: Iterable[Sheet], deadline: float) -> Page:
    """Omit empty rows and columns. Stop at `limits.PAGE_BYTES` characters or before `deadline`."""
    stop_time = time.monotonic() + _READING_TIME_SHARE * (deadline - time.monotonic())
    remaining_chars = limits.PAGE_BYTES
    parts: list[str] = []
    for sheet in sheets:
        rows: list[SheetRow] = []
        columns: set[int] = set()
        is_incomplete = False
        text_chars = 0
        for row in filter(None, sheet.rows):
            text_chars += sum(map(len, row.values()))
            markup_chars = (
                _CELL_MARKUP_CHARS * len(rows) * (len(columns) + len(row.keys() - columns))
            )
            is_too_large = text_chars + markup_chars > remaining_chars
            if rows or parts:
                if is_incomplete := is_too_large or time.monotonic() > stop_time:
                    break
            elif is_too_large:
                raise RelayError(
                    "too_large",
                    f"The spreadsheet's first row has over {limits.PAGE_BYTES:,} characters.",
                )
            rows.append(row)
            columns.update(row)
        name = _escape_cell(sheet.name)
        blocks = list(_format_rows(rows, sorted(columns))) if rows else []
        blocks += filter(None, map(_format_paragraph, sheet.notes))
        if blocks:
            parts.append(f"## {name} (hidden)" if sheet.is_hidden else f"## {name}")
            remaining_chars -= sum(map(len, blocks))
            parts += blocks
        if is_incomplete:
            notice = f"The conversion stopped after {len(rows):,} rows of the sheet {name}."
            return Page(content="\n\n".join(parts), incomplete=True, notices=(notice,))
    return Page(content="\n\n".join(parts))


def attach_link(text: str, url: str | None) -> str:
    """Return a cell's text, which is written as a link if `url` has a web or mail scheme."""
    if not (url and _LINK_SCHEME.match(url)):
        return text
    linked_text = _LinkedText(text)
    linked_text.url = url
    return linked_text


def format_cell_name(row: int, column: int) -> str:
    """Return a name such as B3 for zero-based indices."""
    letters = ""
    while column >= 0:
        letters, column = ascii_uppercase[column % 26] + letters, column // 26 - 1
    return f"{letters}{row + 1}"


def format_comment(cell_name: str, text: str) -> str:
    return f"Comment on {cell_name}: {text}"


def join_runs(runs: Sequence[tuple[str, str]]) -> str:
    """Join the runs of a cell. Each has its text, and "superscript", "subscript" or no script."""
    parts = [
        ("".join(text for text, _ in group), script)
        for script, group in groupby(runs, key=lambda run: run[1])
    ]
    joined = ""
    for (text, script), (following, _) in pairwise([*parts, ("", "")]):
        if script in _SCRIPT_FORMATTERS and text.strip():
            after = text[len(text.rstrip()) :]
            text = _SCRIPT_FORMATTERS[script](text.strip(), joined[-16:], after + following) + after
        joined += text
    return joined


def iter_elements(stream: IO[bytes], *names: str) -> Iterator[tuple[str, Element]]:
    """Yield each complete element with one of the local `names`, then discard its content."""
    for _, element in iterparse(stream):
        if (name := get_local_name(element.tag)) in names:
            yield name, element
            element.clear()


@lru_cache(maxsize=256)
def get_local_name(tag: str) -> str:
    return tag.rpartition("}")[2]


def _format_rows(rows: list[SheetRow], columns: list[int]) -> Iterator[str]:
    """Rows with one cell above a wider table are its title, and must not become its header."""
    title_count = 0
    if len(columns) > 2:
        is_title, leading_rows = next(groupby(rows, key=lambda row: len(row) == 1))
        title_count = len(list(leading_rows)) if is_title else 0
    title_count = title_count if title_count < min(len(rows), 6) else 0
    for row in rows[:title_count]:
        yield from map(_format_paragraph, row.values())
    yield format_table(
        [_escape_cell(row[column]) if column in row else "" for column in columns]
        for row in rows[title_count:]
    )


def _format_paragraph(text: str) -> str:
    return _format_text(text, starts_line=True)


def _escape_cell(text: str) -> str:
    return text if type(text) is str and text.isalnum() else _format_text(text, starts_line=False)


def _format_text(text: str, *, starts_line: bool) -> str:
    label = format_single_line(text.replace(_SOFT_HYPHEN, ""), limits.PAGE_BYTES)
    if isinstance(text, _LinkedText) and text.url.partition(":")[2].strip("/") not in label:
        return format_link(label, text.url)
    return escape_text(label, starts_line=starts_line)
