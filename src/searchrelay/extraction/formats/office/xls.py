"""Reads the sheets of a binary Excel workbook with xlrd."""

import io
from collections.abc import Iterator
from itertools import pairwise

import xlrd
from xlrd.sheet import Sheet as Worksheet

from searchrelay.extraction.formats.office.number_formats import (
    BUILTIN_FORMATS,
    format_number,
    format_text,
)
from searchrelay.extraction.formats.office.sheets import (
    Sheet,
    SheetRow,
    attach_link,
    format_cell_name,
    format_comment,
    join_runs,
)
from searchrelay.extraction.formats.office.xls_records import (
    Record,
    iter_biff5_comments,
    iter_text_objects,
    mask_records,
)

_BIFF8 = 80
_SCRIPTS_BY_ESCAPEMENT = {1: "superscript", 2: "subscript"}


def read_xls_sheets(stream: bytearray) -> Iterator[Sheet]:
    """`stream` is the Workbook stream, and is modified. Raises ValueError if it is malformed."""
    records_by_sheet = mask_records(stream)
    try:
        workbook = _Workbook(bytes(stream))
    # xlrd does not validate its input, so a malformed record raises any exception.
    except Exception as error:
        raise ValueError("malformed xls file") from error
    for sheet, records in zip(workbook.book.sheets(), records_by_sheet, strict=True):
        rows, notes = workbook.iter_rows(sheet), workbook.iter_notes(records)
        yield Sheet(sheet.name, rows, bool(sheet.visibility), notes)


class _Workbook:
    def __init__(self, stream: bytes) -> None:
        self.book = xlrd.open_workbook(
            file_contents=stream,
            logfile=io.StringIO(),  # the default is stdout
            formatting_info=True,
            ragged_rows=True,
        )
        codes = BUILTIN_FORMATS | {
            number_format.format_key: number_format.format_str
            for number_format in self.book.format_list
        }
        self._codes = {
            index: codes.get(style.format_key, "General")
            for index, style in enumerate(self.book.xf_list)
        }
        self._scripts = {
            index: _SCRIPTS_BY_ESCAPEMENT.get(font.escapement, "")
            for index, font in enumerate(self.book.font_list)
        }

    def iter_rows(self, sheet: Worksheet) -> Iterator[SheetRow]:
        urls = {
            (link.frowx, link.fcolx): "#".join(filter(None, (link.url_or_path, link.textmark)))
            for link in sheet.hyperlink_list
            if link.type == "url" and isinstance(link.url_or_path, str)
        }
        for row in range(sheet.nrows):
            yield {
                column: attach_link(text, urls.get((row, column)))
                for column, value in enumerate(sheet.row_values(row))
                if value != "" and (text := self._read_cell(sheet, row, column).strip())
            }

    def iter_notes(self, records: list[Record]) -> Iterator[str]:
        for text, runs, position in (
            iter_text_objects(records)
            if self.book.biff_version >= _BIFF8
            else iter_biff5_comments(records, self.book.encoding or "latin-1")
        ):
            text = self._join_runs(text, [(0, 0), *runs])
            yield format_comment(format_cell_name(*position), text) if position else text

    def _read_cell(self, sheet: Worksheet, row: int, column: int) -> str:
        value, style_index = sheet.cell_value(row, column), sheet.cell_xf_index(row, column)
        code = self._codes.get(style_index, "General")
        match sheet.cell_type(row, column):
            case xlrd.XL_CELL_BOOLEAN:
                return "TRUE" if value else "FALSE"
            case xlrd.XL_CELL_ERROR:
                return xlrd.error_text_from_code.get(int(value), "#N/A")
            case xlrd.XL_CELL_NUMBER | xlrd.XL_CELL_DATE:
                return format_number(str(value).removesuffix(".0"), code, bool(self.book.datemode))
        if runs := sheet.rich_text_runlist_map.get((row, column)):
            first_font = self.book.xf_list[style_index].font_index
            value = self._join_runs(str(value), [(0, first_font), *runs])
        return format_text(str(value), code)

    def _join_runs(self, text: str, runs: list[tuple[int, int]]) -> str:
        """Each run has its start, in UTF-16 code units, and its font index."""
        data = text.encode("utf-16-le")
        return join_runs(
            [
                (
                    data[2 * start : 2 * end].decode("utf-16-le", "replace"),
                    self._scripts.get(font, ""),
                )
                for (start, font), (end, _) in pairwise([*runs, (len(data) // 2, 0)])
                if start < end
            ]
        )
