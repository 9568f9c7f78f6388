"""Replaces characters of a doc or ppt file, whose streams cannot be resized.

Each edited character is overwritten with a letter. A reference conversion uses one letter for all
of them, and further conversions use the digits of each replacement's index. The outputs differ
exactly at the edited characters, and the differences spell the indices.
"""

import io
import re
from collections.abc import Callable, Iterable
from string import ascii_letters
from typing import NamedTuple

from olefile import OleFileIO

from searchrelay.markdown.escaping import escape_text

_REFERENCE_LETTER, _DIGIT_LETTERS = ascii_letters[0], ascii_letters[1:]
_OPTIONAL_HYPHEN = "\x1f"  # which anydoc omits
# The target of such a link is derived from a heading's text, so it would differ too.
_INTERNAL_LINK = re.compile(r"(?<!\\)\[((?:[^\[\]\\\n]|\\.)*+)\]\(#[^()\s]*\)")


class CharacterEdit(NamedTuple):
    """Replaces the character of `byte_count` bytes at `offset` in a stream with `text`."""

    offset: int
    byte_count: int
    text: str


def convert_with_edits(
    body: bytes, stream_name: str, edits: Iterable[CharacterEdit], convert: Callable[[bytes], str]
) -> str:
    """Return the Markdown that `convert` yields for `body` with `edits` applied."""
    edits = list(edits)
    texts = sorted({edit.text for edit in edits} - {""})

    def convert_with_letters(letters: dict[str, str]) -> str:
        file = io.BytesIO(body)
        with OleFileIO(file, write_mode=True) as container:
            stream = bytearray(container.openstream(stream_name).read())
            for offset, byte_count, text in edits:
                code = ord(letters.get(text, _OPTIONAL_HYPHEN))
                stream[offset : offset + byte_count] = code.to_bytes(byte_count, "little")
            container.write_stream(stream_name, bytes(stream))
            return _INTERNAL_LINK.sub(r"\1", convert(file.getvalue()))

    if not edits:
        return _INTERNAL_LINK.sub(r"\1", convert(body))
    reference = convert_with_letters(dict.fromkeys(texts, _REFERENCE_LETTER))
    text_indices: dict[int, int] = {}
    weight, base = 1, len(_DIGIT_LETTERS)
    while weight <= len(texts):
        output = convert_with_letters(
            {text: _DIGIT_LETTERS[index // weight % base] for index, text in enumerate(texts)}
        )
        for position, (expected, actual) in enumerate(zip(reference, output, strict=True)):
            if actual != expected:
                digit = _DIGIT_LETTERS.index(actual)
                text_indices[position] = text_indices.get(position, 0) + weight * digit
        weight *= base
    characters = list(reference)
    for position, index in text_indices.items():
        characters[position] = escape_text(texts[index]).replace("|", "\\|")
    return "".join(characters)
