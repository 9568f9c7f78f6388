"""Reads the comments and text boxes of a Workbook stream. Record names are from [MS-XLS]."""

from collections.abc import Iterator
from struct import Struct, iter_unpack, unpack_from
from typing import NamedTuple

from searchrelay.extraction.formats.errors import make_encrypted_error
from searchrelay.extraction.formats.office import FILE_LABEL

_HEADER = Struct("<HH")
_BOF, _EOF, _FILE_PASS, _BOUND_SHEET = 0x809, 0x0A, 0x2F, 0x85
_NOTE, _OBJ, _TXO, _CONTINUE = 0x1C, 0x5D, 0x1B6, 0x3C
_UNKNOWN_TYPE = b"\xff\x7f"
# These hold no cell value, and xlrd rejects a whole workbook for a variant that it does not expect.
_MASKED_TYPES = frozenset(
    (
        *(_NOTE, _OBJ, _TXO),
        *(0x17, 0x18, 0x23, 0x1AE),  # ExternSheet, Lbl, ExternName, SupBook
        *(0x5C, 0x92, 0x293),  # WriteAccess, Palette, Style
        *(0x1A, 0x1B, 0x7D, 0xE5),  # page breaks, ColInfo, MergeCells
        *(0xBE, 0x201, 0x1B0, 0x1B1),  # MulBlank, Blank, CondFmt, CF
    )
)
_READ_TYPES = frozenset((_FILE_PASS, _BOUND_SHEET, _NOTE, _OBJ, _TXO, _CONTINUE))
_COMMENT_OBJECT = b"\x19\x00"

type Record = tuple[int, bytes]


class TextObject(NamedTuple):
    """`runs` are (start, font index) pairs. A comment's `position` is its (row, column)."""

    text: str
    runs: list[tuple[int, int]]
    position: tuple[int, int] | None = None


def mask_records(stream: bytearray) -> list[list[Record]]:
    """Make xlrd skip `_MASKED_TYPES` in `stream`. Return each worksheet's `_READ_TYPES`."""
    sheet_offsets: list[int] = []
    for record_type, data in _mask_substream(stream, 0):
        if record_type == _FILE_PASS:
            raise make_encrypted_error(FILE_LABEL)
        if record_type == _BOUND_SHEET and not data[5]:
            sheet_offsets += unpack_from("<I", data)
    records = {offset: list(_mask_substream(stream, offset)) for offset in set(sheet_offsets)}
    return [records[offset] for offset in sheet_offsets]


def iter_text_objects(records: list[Record]) -> Iterator[TextObject]:
    """Yield the comments of a BIFF8 worksheet, then the text of its shapes."""
    comments: dict[bytes, TextObject] = {}
    shapes: list[TextObject] = []
    object_type = object_id = b""
    remaining_records = iter(records)
    for record_type, data in remaining_records:
        if record_type == _OBJ:
            object_type, object_id = data[4:6], data[6:8]
        elif record_type == _TXO and object_type == _COMMENT_OBJECT:
            comments[object_id] = _read_text_object(data, remaining_records)
        elif record_type == _TXO:
            shapes.append(_read_text_object(data, remaining_records))
        elif record_type == _NOTE and (comment := comments.get(data[6:8])):
            yield comment._replace(position=unpack_from("<HH", data))
    yield from shapes


def iter_biff5_comments(records: list[Record], encoding: str) -> Iterator[TextObject]:
    """Excel 95 stores a comment's text in Note records. Row 0xFFFF continues the previous one."""
    position = (0, 0)
    for record_type, data in records:
        if record_type == _NOTE:
            position = position if data.startswith(b"\xff\xff") else unpack_from("<HH", data)
            yield TextObject(data[6:].decode(encoding, "replace"), [], position)


def _mask_substream(stream: bytearray, offset: int) -> Iterator[Record]:
    """Raises struct.error if the substream at `offset` has no end. A chart's is nested in it."""
    depth = 0
    while True:
        record_type, size = _HEADER.unpack_from(stream, offset)
        start = offset + _HEADER.size
        if record_type in _READ_TYPES:
            yield record_type, bytes(stream[start : start + size])
        if record_type in _MASKED_TYPES:
            stream[offset : offset + 2] = _UNKNOWN_TYPE
        elif record_type == _BOF:
            depth += 1
        elif record_type == _EOF and (depth := depth - 1) <= 0:
            return
        offset = start + size


def _read_text_object(txo: bytes, records: Iterator[Record]) -> TextObject:
    """The text and then the runs are in the Continue records that follow `txo`."""
    char_count, run_byte_count = unpack_from("<HH", txo, 10)
    text, runs = bytearray(), bytearray()
    while len(text) < 2 * char_count or (char_count and len(runs) < run_byte_count):
        record_type, data = next(records, (_EOF, b""))
        if record_type != _CONTINUE:
            break
        if len(text) >= 2 * char_count:
            runs += data
        else:
            text += data[1:] if data[0] else data[1:].decode("latin-1").encode("utf-16-le")
    return TextObject(text.decode("utf-16-le", "replace"), list(iter_unpack("<HH4x", runs)))
