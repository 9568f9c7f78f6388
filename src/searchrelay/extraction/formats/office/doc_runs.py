"""Finds the characters of a doc file whose properties anydoc ignores. Names are from [MS-DOC]."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice, pairwise
from struct import unpack_from

from olefile import OleFileIO

from searchrelay.extraction.formats.office.compound_files import CharacterEdit
from searchrelay.extraction.formats.office.markers import is_raised_number, mark_script
from searchrelay.extraction.formats.symbol_fonts import decode_symbol_code, decode_symbols
from searchrelay.types.errors import RelayError

DOC_STREAM = "WordDocument"

# The offsets of fields in the FIB.
_FLAGS, _STYLE_SHEET, _FONT_TABLE, _PIECE_TABLE = 0x0A, 0xA2, 0x112, 0x1A2
_RUN_PAGES, _PARAGRAPH_PAGES = 0xFA, 0x102
_WORD_95_SIGNATURE = b"\xdc\xa5"
_IS_ENCRYPTED, _HAS_SECOND_TABLE = 0x100, 0x200
_IS_COMPRESSED = 1 << 30
# sprmCFRMarkDel, sprmCFVanish, sprmCIss and sprmCHpsPos.
_DELETED, _HIDDEN, _SCRIPT, _POSITION = 0x0800, 0x083C, 0x2A48, 0x4845
# sprmCIstd, sprmCRgFtc0 and sprmCSymbol.
_STYLE, _FONT, _SYMBOL = 0x4A30, 0x4A4F, 0x6A09
# By a sprm's top three bits. 0 means that the first byte of the operand is its size.
_OPERAND_SIZES = (1, 1, 2, 4, 2, 2, 0, 3)
_PAGE_BYTES = 512
_PARAGRAPH_STYLE_KIND, _CHARACTER_STYLE_KIND = 1, 2
_MAX_STYLE_DEPTH = 16
_PARAGRAPH_ENTRY_BYTES = 13
# A ToggleOperand with this bit is relative to the style's value.
_IS_RELATIVE = 0x80
_FONT_NAME_OFFSET = 40
_SYMBOL_FONT = re.compile("symbol|wingdings", re.IGNORECASE)

type _Properties = dict[int, int]


def find_doc_edits(container: OleFileIO[str]) -> Iterator[CharacterEdit]:
    """Mark scripts, decode symbols, and omit hidden and deleted text."""
    stream = container.openstream(DOC_STREAM).read()
    if stream.startswith(_WORD_95_SIGNATURE):
        raise RelayError(
            "unsupported",
            "The office file is in the format of Word 6 or Word 95, which is not supported.",
            hint="Save it as docx with Word or LibreOffice.",
        )
    (flags,) = unpack_from("<H", stream, _FLAGS)
    table_name = "1Table" if flags & _HAS_SECOND_TABLE else "0Table"
    if flags & _IS_ENCRYPTED or not container.exists(table_name):  # anydoc reports either
        return
    table = container.openstream(table_name).read()

    def read_structure(field: int) -> bytes:
        offset, size = unpack_from("<II", stream, field)
        return bytes(table[offset : offset + size])

    pieces = sorted(_iter_pieces(read_structure(_PIECE_TABLE)))
    styles = _read_styles(read_structure(_STYLE_SHEET))
    paragraphs = sorted(_iter_paragraph_styles(stream, read_structure(_PARAGRAPH_PAGES)))
    fonts = dict(enumerate(_iter_font_names(read_structure(_FONT_TABLE))))
    previous_position = 0
    for start, end, direct in _iter_runs(stream, read_structure(_RUN_PAGES)):
        properties = styles.get(direct.get(_STYLE, -1), {}) | direct
        if direct.get(_HIDDEN, 0) & _IS_RELATIVE:
            style_indices = (direct.get(_STYLE, -1), _find_paragraph_style(paragraphs, start))
            for style_index in style_indices:
                properties[_HIDDEN] ^= styles.get(style_index, {}).get(_HIDDEN, 0) & 1
        first_index = bisect_right(pieces, start, key=lambda piece: piece[1])
        for piece_start, piece_end, width in islice(pieces, first_index, None):
            if piece_start >= end:
                break
            offsets = range(max(start, piece_start), min(end, piece_end), width)
            data = stream[offsets.start : offsets.stop]
            text = data.decode("cp1252", "replace") if width == 1 else _decode_units(data)
            replacements = _replace_characters(text, properties, fonts, previous_position)
            for offset, character, replacement in zip(offsets, text, replacements, strict=False):
                # Control characters delimit paragraphs, cells, fields and notes.
                if character != replacement and character >= " ":
                    yield CharacterEdit(offset, width, replacement)
        previous_position = properties.get(_POSITION, 0)


def _replace_characters(
    text: str, properties: _Properties, fonts: dict[int, str], previous_position: int
) -> list[str]:
    """Return a replacement for each character of `text`, or nothing if none is needed."""
    if (properties.get(_DELETED, 0) | properties.get(_HIDDEN, 0)) & 1:
        return [""] * len(text)
    replacements: list[str] = []
    if _SYMBOL in properties:
        code, font_index = divmod(properties[_SYMBOL], 1 << 16)
        replacements = [decode_symbol_code(code, fonts.get(font_index, ""))] * len(text)
    elif _SYMBOL_FONT.search(font_name := fonts.get(properties.get(_FONT, -1), "")):
        replacements = list(decode_symbols(text, font_name))
    script, position = properties.get(_SCRIPT, 0), properties.get(_POSITION, 0)
    if script or (position < 1 << 15 and is_raised_number(text, position - previous_position)):
        return [mark_script(character, script != 2) for character in replacements or text]
    return replacements


def _decode_units(data: bytes) -> str:
    """Return one character for each UTF-16 code unit. A surrogate becomes NUL, to stay unedited."""
    units = unpack_from(f"<{len(data) // 2}H", data)
    return "".join([chr(unit) if unit >> 11 != 0x1B else "\0" for unit in units])


def _iter_pieces(clx: bytes) -> Iterator[tuple[int, int, int]]:
    """Yield the start offset, the end offset and the bytes per character of each piece."""
    offset = 0
    while clx[offset : offset + 1] == b"\x01":  # a Prc
        offset += 3 + unpack_from("<H", clx, offset + 1)[0]
    count = max(len(clx) - offset - 9, 0) // 12
    positions = unpack_from(f"<{count + 1}I", clx, offset + 5) if count else ()
    for index, (first, last) in enumerate(pairwise(positions)):
        (start,) = unpack_from("<I", clx, offset + 5 + 4 * len(positions) + 8 * index + 2)
        start, width = ((start - _IS_COMPRESSED) // 2, 1) if start & _IS_COMPRESSED else (start, 2)
        yield start, start + width * (last - first), width


def _iter_pages(stream: bytes, page_table: bytes) -> Iterator[tuple[bytes, tuple[int, ...]]]:
    """Yield each formatted disk page, with the offsets that delimit its runs or paragraphs."""
    count = max(len(page_table) - 4, 0) // 8
    for number in dict.fromkeys(unpack_from(f"<{count}I", page_table[4 * count + 4 :])):
        page = stream[number * _PAGE_BYTES : (number + 1) * _PAGE_BYTES]
        yield page, unpack_from(f"<{page[-1] + 1}I", page)


def _iter_paragraph_styles(stream: bytes, page_table: bytes) -> Iterator[tuple[int, int]]:
    """Yield the end offset and the style index of each paragraph."""
    for page, offsets in _iter_pages(stream, page_table):
        for index, end in enumerate(offsets[1:]):
            papx = 2 * page[4 * len(offsets) + _PARAGRAPH_ENTRY_BYTES * index]
            yield end, unpack_from("<H", page, papx + (1 if page[papx] else 2))[0] if papx else 0


def _find_paragraph_style(paragraphs: list[tuple[int, int]], offset: int) -> int:
    index = bisect_right(paragraphs, offset, key=lambda paragraph: paragraph[0])
    return paragraphs[index][1] if index < len(paragraphs) else 0


def _iter_runs(stream: bytes, page_table: bytes) -> Iterator[tuple[int, int, _Properties]]:
    """Yield the start offset, the end offset and the direct properties of each run, in order."""
    previous_end = 0
    for page, offsets in _iter_pages(stream, page_table):
        for index, (start, end) in enumerate(pairwise(offsets)):
            chpx = 2 * page[4 * len(offsets) + index]
            if previous_end <= start < end:  # overlapping runs would take quadratic time
                previous_end = end
                yield start, end, _parse_properties(page[chpx + 1 :][: page[chpx] if chpx else 0])


def _read_styles(sheet: bytes) -> dict[int, _Properties]:
    """Return the character properties of each style, including the inherited ones."""
    styles = dict(_iter_styles(sheet))

    def resolve_style(index: int, depth: int) -> _Properties:
        if index not in styles or depth > _MAX_STYLE_DEPTH:
            return {}
        base_index, properties = styles[index]
        return resolve_style(base_index, depth + 1) | properties

    return {index: resolve_style(index, 0) for index in styles}


def _iter_styles(sheet: bytes) -> Iterator[tuple[int, tuple[int, _Properties]]]:
    """Yield each style's index, with the index of its base and its own character properties."""
    header_size, count, base_size = unpack_from("<HHH", sheet)
    offset = 2 + header_size
    for index in range(count):
        (size,) = unpack_from("<H", sheet, offset)
        style = sheet[offset + 2 : offset + 2 + size]
        offset += 2 + size + size % 2
        base_index, kind = divmod(int.from_bytes(style[2:4], "little"), 16)
        if kind in (_PARAGRAPH_STYLE_KIND, _CHARACTER_STYLE_KIND):
            start = base_size + 2 * unpack_from("<H", style, base_size)[0] + 4  # after the name
            if kind == _PARAGRAPH_STYLE_KIND:
                papx_size = int.from_bytes(style[start : start + 2], "little")
                start += 2 + papx_size + papx_size % 2
            yield index, (base_index, _parse_properties(style[start + 2 :]))


def _iter_font_names(table: bytes) -> Iterator[str]:
    offset = 4
    while offset < len(table):
        end = offset + 1 + table[offset]
        yield _decode_units(table[offset + _FONT_NAME_OFFSET : end]).partition("\0")[0]
        offset = end


def _parse_properties(grpprl: bytes) -> _Properties:
    properties, offset = {}, 0
    while offset + 2 < len(grpprl):
        sprm = grpprl[offset] | grpprl[offset + 1] << 8
        end = offset + 2 + (_OPERAND_SIZES[sprm >> 13] or 1 + grpprl[offset + 2])
        properties[sprm] = int.from_bytes(grpprl[offset + 2 : end], "little")
        offset = end
    return properties
