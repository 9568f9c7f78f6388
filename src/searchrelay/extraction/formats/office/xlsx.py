"""Streams the sheets of an Office Open XML workbook (ECMA-376 part 1, section 18)."""

import posixpath
import re
from collections.abc import Iterator
from functools import lru_cache
from xml.etree.ElementTree import Element, fromstring
from zipfile import ZipFile

from searchrelay.extraction.formats.office.number_formats import (
    BUILTIN_FORMATS,
    format_number,
    format_text,
)
from searchrelay.extraction.formats.office.sheets import (
    Sheet,
    SheetRow,
    attach_link,
    format_comment,
    get_local_name,
    iter_elements,
    join_runs,
)

_ESCAPED_CHARACTER = re.compile(r"_x([0-9A-Fa-f]{4})_")


def read_xlsx_sheets(package: ZipFile) -> Iterator[Sheet]:
    workbook = _Workbook(package)
    for sheet in workbook.root.iterfind("{*}sheets/{*}sheet"):
        if not (relationship_id := _get_relationship_id(sheet)):  # a macro module has no part
            continue
        part_name = workbook.part_names[relationship_id]
        is_hidden = sheet.get("state", "visible") != "visible"
        notes = workbook.iter_notes(part_name)
        yield Sheet(sheet.get("name", ""), workbook.iter_rows(part_name), is_hidden, notes)


class _Workbook:
    def __init__(self, package: ZipFile) -> None:
        self._package = package
        # Part names are case-insensitive.
        self._entry_names = {name.lower(): name for name in package.namelist()}
        self.root = fromstring(package.read("xl/workbook.xml"))
        # By relationship id, and by the last segment of the relationship's type.
        self.part_names: dict[str, str] = {}
        for relationship_id, kind, name in self._iter_related_parts("xl/workbook.xml"):
            self.part_names[relationship_id] = self.part_names[kind] = name
        properties = self.root.find("{*}workbookPr")
        self._is_1904 = properties is not None and properties.get("date1904") in ("1", "true")
        self._strings = self._read_shared_strings()
        self._formats = self._read_formats()

    def iter_rows(self, part_name: str) -> Iterator[SheetRow]:
        urls = self._read_link_targets(part_name)
        with self._package.open(part_name) as stream:
            for _, element in iter_elements(stream, "row"):
                row: SheetRow = {}
                column = -1
                for cell in element:
                    letters = (cell_name := cell.get("r", "")).rstrip("0123456789")
                    column = _parse_column_index(letters) if letters else column + 1
                    if text := self._read_cell(cell).strip():
                        row[column] = attach_link(text, urls.get(cell_name)) if urls else text
                yield row

    def iter_notes(self, sheet_part_name: str) -> Iterator[str]:
        """Yield the comments and the text of the shapes of a sheet."""
        parts = {kind: name for _, kind, name in self._iter_related_parts(sheet_part_name)}
        if "comments" in parts:
            with self._package.open(parts["comments"]) as stream:
                for _, comment in iter_elements(stream, "comment"):
                    text = "".join(map(_read_rich_text, comment.iterfind("{*}text")))
                    yield format_comment(comment.get("ref", ""), text)
        if "drawing" in parts:
            with self._package.open(parts["drawing"]) as stream:
                for _, paragraph in iter_elements(stream, "p"):
                    yield join_runs([_read_drawing_run(run) for run in paragraph])

    def _iter_relationships(self, part_name: str) -> Iterator[tuple[str, str, str]]:
        """Yield the id, the last segment of the type, and the target of each relationship."""
        directory, name = posixpath.split(part_name)
        if entry_name := self._entry_names.get(f"{directory}/_rels/{name}.rels".lower()):
            for element in fromstring(self._package.read(entry_name)):
                kind = element.get("Type", "").rpartition("/")[2]
                yield element.get("Id", ""), kind, element.get("Target", "")

    def _iter_related_parts(self, part_name: str) -> Iterator[tuple[str, str, str]]:
        """Yield the relationships whose target exists, with the name of its ZIP entry."""
        for relationship_id, kind, target in self._iter_relationships(part_name):
            path = posixpath.normpath(posixpath.join("/", posixpath.dirname(part_name), target))
            if entry_name := self._entry_names.get(path[1:].lower()):
                yield relationship_id, kind, entry_name

    def _read_link_targets(self, part_name: str) -> dict[str, str]:
        """Return URLs by cell name. The links follow the rows, so they need a pass of their own."""
        urls = {
            relationship_id: target
            for relationship_id, kind, target in self._iter_relationships(part_name)
            if kind == "hyperlink"
        }
        if not urls:
            return {}
        with self._package.open(part_name) as stream:
            return {
                link.get("ref", "").partition(":")[0]: "#".join(
                    filter(None, (url, link.get("location")))
                )
                for name, link in iter_elements(stream, "row", "hyperlink")
                if name == "hyperlink" and (url := urls.get(_get_relationship_id(link)))
            }

    def _read_cell(self, cell: Element) -> str:
        value = formula = ""
        code = self._formats.get(cell.get("s", "0"), "General")
        for child in cell:
            name = get_local_name(child.tag)
            if name == "v":
                value = child.text or ""
            elif name == "is":
                return format_text(_read_rich_text(child), code)
            elif name == "f":
                formula = child.text or ""
        if not value:  # a file that no spreadsheet application has saved has no formula results
            return f"={formula}" if formula and cell.get("t") != "str" else ""
        match cell.get("t", "n"):
            case "s":
                return format_text(self._strings[int(value)], code)
            case "str":
                return format_text(value, code)
            case "n":
                return format_number(value, code, self._is_1904)
            case "b":
                return "TRUE" if value in ("1", "true") else "FALSE"
            case _:
                return value

    def _read_shared_strings(self) -> list[str]:
        if "sharedStrings" not in self.part_names:
            return []
        with self._package.open(self.part_names["sharedStrings"]) as stream:
            return [_read_rich_text(element) for _, element in iter_elements(stream, "si")]

    def _read_formats(self) -> dict[str, str]:
        """Return the number format code of each cell style index."""
        if "styles" not in self.part_names:
            return {}
        styles = fromstring(self._package.read(self.part_names["styles"]))
        codes = BUILTIN_FORMATS | {
            int(element.get("numFmtId", -1)): element.get("formatCode", "General")
            for element in styles.iterfind("{*}numFmts/{*}numFmt")
        }
        return {
            str(index): codes.get(int(element.get("numFmtId", 0)), "General")
            for index, element in enumerate(styles.iterfind("{*}cellXfs/{*}xf"))
        }


def _get_relationship_id(element: Element) -> str:
    return next((value for key, value in element.items() if key.endswith("}id")), "")


def _read_drawing_run(run: Element) -> tuple[str, str]:
    properties = run.find("{*}rPr")
    sign = "0" if properties is None else properties.get("baseline", "0")[:1]
    text = " " if get_local_name(run.tag) == "br" else run.findtext("{*}t", "")
    return text, "" if sign == "0" else "subscript" if sign == "-" else "superscript"


def _read_rich_text(element: Element) -> str:
    """Join the text runs. Phonetic readings (`rPh`) are omitted."""
    text = element.findtext("{*}t", "")
    if not text or len(element) > 1:
        text += join_runs([_read_run(run) for run in element.iterfind("{*}r")])
    return (
        _ESCAPED_CHARACTER.sub(lambda match: chr(int(match[1], 16)), text) if "_x" in text else text
    )


def _read_run(run: Element) -> tuple[str, str]:
    alignment = run.find("{*}rPr/{*}vertAlign")
    return run.findtext("{*}t", ""), "" if alignment is None else alignment.get("val", "")


@lru_cache(maxsize=16_384)
def _parse_column_index(letters: str) -> int:
    index = 0
    for letter in letters[:3].upper():
        index = 26 * index + ord(letter) - ord("A") + 1
    return index - 1
