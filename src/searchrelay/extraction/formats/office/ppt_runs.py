"""Finds the superscripts and subscripts of a ppt file. Names are from [MS-PPT]."""

import struct
from collections.abc import Iterator
from contextlib import suppress

from olefile import OleFileIO

from searchrelay.extraction.formats.office.compound_files import CharacterEdit
from searchrelay.extraction.formats.office.markers import mark_script

PPT_STREAM = "PowerPoint Document"

_HEADER_BYTES = 8
_CONTAINER_VERSION = 0xF
# The bytes per character of TextCharsAtom and TextBytesAtom.
_TEXT_ATOM_WIDTHS = {0x0FA0: 2, 0x0FA8: 1}
_STYLE_ATOM = 0x0FA1
_TAB_STOPS, _POSITION = 0x100000, 0x80000
# The size of each optional field, by the mask bits that declare it.
_FIELDS_BEFORE_TAB_STOPS = {0xF: 2, 0x20: 4} | dict.fromkeys(
    (0x10, 0x40, 0x80, 0x100, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000), 2
)
_FIELDS_AFTER_TAB_STOPS = dict.fromkeys((0x10000, 0xE0000, 0x200000), 2)
_FIELDS_BEFORE_POSITION = {0x40000: 4} | dict.fromkeys(
    (0xFFFF, 0x10000, 0x20000, 0x200000, 0x400000, 0x800000), 2
)


def find_ppt_edits(container: OleFileIO[str]) -> Iterator[CharacterEdit]:
    stream = container.openstream(PPT_STREAM).read()
    offset, text_offsets = 0, range(0)
    while offset + _HEADER_BYTES <= len(stream):
        version, kind, size = struct.unpack_from("<HHI", stream, offset)
        start = offset + _HEADER_BYTES
        offset = start if version & 0xF == _CONTAINER_VERSION else min(start + size, len(stream))
        if kind in _TEXT_ATOM_WIDTHS:
            text_offsets = range(start, offset, _TEXT_ATOM_WIDTHS[kind])
        elif kind == _STYLE_ATOM:
            width = text_offsets.step
            for run, position in _iter_script_runs(stream[start:offset], len(text_offsets)):
                for text_offset in text_offsets[run]:
                    code = int.from_bytes(stream[text_offset : text_offset + width], "little")
                    if chr(code).isprintable():
                        yield CharacterEdit(
                            text_offset, width, mark_script(chr(code), position > 0)
                        )
            text_offsets = range(0)


def _iter_script_runs(atom: bytes, char_count: int) -> Iterator[tuple[slice, int]]:
    """Yield the characters and the baseline offset of each raised or lowered run."""
    offset = covered_count = 0
    with suppress(struct.error):  # some writers end the runs before the text ends
        while covered_count <= char_count:
            count, _, mask = struct.unpack_from("<IHI", atom, offset)
            offset += 10 + _sum_field_sizes(_FIELDS_BEFORE_TAB_STOPS, mask)
            if mask & _TAB_STOPS:
                offset += 2 + 4 * struct.unpack_from("<H", atom, offset)[0]
            offset += _sum_field_sizes(_FIELDS_AFTER_TAB_STOPS, mask)
            covered_count += count
        start = 0
        while start < char_count:
            count, mask = struct.unpack_from("<II", atom, offset)
            offset += 8 + _sum_field_sizes(_FIELDS_BEFORE_POSITION, mask)
            if mask & _POSITION:
                if position := struct.unpack_from("<h", atom, offset)[0]:
                    yield slice(start, start + count), position
                offset += 2
            start += count


def _sum_field_sizes(fields: dict[int, int], mask: int) -> int:
    return sum(size for bits, size in fields.items() if mask & bits)
