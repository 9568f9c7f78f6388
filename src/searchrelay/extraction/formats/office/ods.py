"""Streams the sheets of an OpenDocument spreadsheet, which stores each cell's displayed text."""

from collections.abc import Iterator
from itertools import groupby, repeat
from typing import IO
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from searchrelay.extraction.formats.office.odf_runs import parse_script
from searchrelay.extraction.formats.office.sheets import (
    Sheet,
    SheetRow,
    attach_link,
    format_cell_name,
    format_comment,
    get_local_name,
    join_runs,
)

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_LINK_TARGET = "{http://www.w3.org/1999/xlink}href"
_MAX_COLUMNS = 16_384
_SPACE_ELEMENTS = ("s", "tab", "line-break")


def read_ods_sheets(package: ZipFile) -> Iterator[Sheet]:
    with package.open("content.xml") as stream:
        for sheet, rows in groupby(_iter_rows(stream), key=lambda item: item[0]):
            yield sheet._replace(rows=(row for _, row in rows))


def _iter_rows(stream: IO[bytes]) -> Iterator[tuple[Sheet, SheetRow]]:
    """Yield each row with its sheet, whose `notes` grow as its rows are read."""
    sheet, row_index = Sheet("", ()), 0
    notes: list[str] = []
    scripts: dict[str, str] = {}
    hidden_styles: set[str] = set()
    for event, element in iterparse(stream, ("start", "end")):
        if event == "start":
            if element.tag == f"{_TABLE}table":
                notes, row_index = [], 0
                is_hidden = element.get(f"{_TABLE}style-name") in hidden_styles
                sheet = Sheet(element.get(f"{_TABLE}name", ""), (), is_hidden, notes)
                yield sheet, {}
        elif element.tag == f"{_TABLE}table-row":
            count = int(element.get(f"{_TABLE}number-rows-repeated", 1))
            if row := _read_row(element, row_index, scripts, notes):
                yield from repeat((sheet, row), count)
            row_index += count
            element.clear()
        elif element.tag == f"{_TABLE}shapes":
            notes.extend(_read_paragraphs(shape, scripts) for shape in element)
        elif element.tag == f"{_STYLE}style":
            style_name = element.get(f"{_STYLE}name", "")
            position = "".join(child.get(f"{_STYLE}text-position", "") for child in element)
            scripts[style_name] = parse_script(position)
            if any(child.get(f"{_TABLE}display") == "false" for child in element):
                hidden_styles.add(style_name)


def _read_row(
    element: Element, row_index: int, scripts: dict[str, str], notes: list[str]
) -> SheetRow:
    """Append the comments and the text of the shapes in the row to `notes`."""
    row: SheetRow = {}
    column = 0
    for cell in element:
        end = column + int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        paragraphs = []
        for child in cell:
            if child.tag == f"{_TEXT}p":
                paragraphs.append(_get_text(child, scripts))
            elif get_local_name(child.tag) == "annotation":
                cell_name = format_cell_name(row_index, column)
                notes.append(format_comment(cell_name, _read_paragraphs(child, scripts)))
            else:
                notes.append(_read_paragraphs(child, scripts))
        if text := " ".join(paragraphs).strip():
            if (link := cell.find(f"{_TEXT}p/{_TEXT}a")) is not None:
                text = attach_link(text, link.get(_LINK_TARGET))
            row.update(dict.fromkeys(range(column, min(end, _MAX_COLUMNS)), text))
        column = end
    return row


def _read_paragraphs(element: Element, scripts: dict[str, str]) -> str:
    return " ".join([_get_text(paragraph, scripts) for paragraph in element.iter(f"{_TEXT}p")])


def _get_text(paragraph: Element, scripts: dict[str, str]) -> str:
    if not len(paragraph):
        return paragraph.text or ""
    for child in paragraph.iter():
        if get_local_name(child.tag) in _SPACE_ELEMENTS:
            child.text = " "
    runs = [(paragraph.text or "", "")]
    for child in paragraph:
        script = scripts.get(child.get(f"{_TEXT}style-name", ""), "")
        runs += ("".join(child.itertext()), script), (child.tail or "", "")
    return join_runs([run for run in runs if run[0]])
