"""Rewrites the text of an RTF file, where anydoc would ignore its properties."""

import re
from typing import NamedTuple

from searchrelay.extraction.formats.office.markers import (
    SCRIPT_END,
    SUBSCRIPT,
    SUPERSCRIPT,
    is_raised_number,
)
from searchrelay.extraction.formats.symbol_fonts import SYMBOL_CHARACTER, decode_symbol_code

_HEADING_STYLE = re.compile(rb"\{\\s(\d+)[^{};]{0,2000} heading ([1-6]);", re.IGNORECASE)
_SYMBOL_FONT = re.compile(
    rb"\\f(\d{1,9})(?:\\[a-z]+-?\d* ?|\{[^{}]{0,99}\}){1,9}((?:Symbol|Wingdings)[ \d]*)[;{]"
)
# Word writes an inserted symbol as a field with an empty result.
_SYMBOL_FIELD = re.compile(
    rb'\{\\field\{\\\*\\fldinst ?SYMBOL (\d{1,4}) \\\\f "([\w ]+)"[^{}]*\}\s*\{\\fldrslt[^{}]*\}\}'
)
# Groups whose text is data or a definition.
_DESTINATIONS = (
    b"fonttbl",
    b"stylesheet",
    b"colortbl",
    b"listtext",
    b"pntext",
    b"pict",
    b"fldinst",
)
_SCRIPT_MARKERS = {b"super": SUPERSCRIPT, b"sub": SUBSCRIPT, b"nosupersub": ""}
_STATE_WORDS = b"|".join((b"plain|footnote|v|deleted|up|f|s", *_SCRIPT_MARKERS, *_DESTINATIONS))
_TEXT_WORDS = b"e[mn]dash|[lr](?:dbl)?quote|bullet"
# A line break may be inside a double-byte character, or before the fallback of a \u character.
_TOKEN = re.compile(
    rb"(?P<text>(?:(?:[^\\{}\r\n]++|\\'\w\w|\\[\\{}_~]|\\u-?\d++ ?"
    rb"|\\(?:%s)(?![a-z]) ?)[\r\n]*+)++)"
    rb"|\\(?P<word>%s)(?![a-z])(?P<number>-?\d{1,9})? ?|[{}]"
    # Most of a file is other control words, which are skipped as one token.
    rb"|\\(?:[a-z]++(?:-?\d{1,9})? ?|\*)"
    rb"(?:\\(?!(?:%s|%s)(?![a-z]))[a-z]++(?:-?\d{1,9})? ?|[\r\n])*+"
    % (_TEXT_WORDS, _STATE_WORDS, _STATE_WORDS, b"u|" + _TEXT_WORDS)
)
_CHARACTER = re.compile(
    rb"\\u(-?\d{1,5}) ?(?:\\'\w\w|[^\\])?|\\'([0-9a-fA-F]{2})|([^\\\r\n])|\\[a-z]*.?"
)
_DEFAULT_RISE_HALF_POINTS = 6


class _State(NamedTuple):
    is_destination: bool = False
    is_hidden: bool = False
    is_deleted: bool = False
    script: str = ""
    position: int = 0
    symbol_font: str = ""


def rewrite_rtf(body: bytes) -> bytes:
    """Mark scripts and headings, decode symbols, and omit hidden and deleted text."""
    levels = {int(style): int(level) - 1 for style, level in _HEADING_STYLE.findall(body)}
    fonts = {int(index): name.decode() for index, name in _SYMBOL_FONT.findall(body)}
    stack = [_State()]
    previous_position = 0

    def rewrite_token(token: re.Match[bytes]) -> bytes:
        nonlocal previous_position
        state = stack[-1]
        if word := token["word"]:
            number = int(token["number"]) if token["number"] else None
            stack[-1] = _apply_control_word(state, word, number, fonts)
            if word == b"s" and number in levels:
                return token[0] + b"\\outlinelevel%d " % levels[number]
        elif token[0] == b"{":
            stack.append(state)
        elif token[0] == b"}" and len(stack) > 1:
            stack.pop()
        elif token["text"] and not state.is_destination:
            rise, previous_position = state.position - previous_position, state.position
            return _rewrite_text(token[0], state, rise)
        return token[0]

    return _TOKEN.sub(rewrite_token, _SYMBOL_FIELD.sub(_replace_symbol_field, body))


def _replace_symbol_field(field: re.Match[bytes]) -> bytes:
    return _encode_character(decode_symbol_code(int(field[1]), field[2].decode()))


def _apply_control_word(
    state: _State, word: bytes, number: int | None, fonts: dict[int, str]
) -> _State:
    match word:
        case b"plain":
            return _State(state.is_destination)
        case b"footnote":  # its reference is raised
            return _State()
        case b"v":
            return state._replace(is_hidden=number != 0)
        case b"deleted":
            return state._replace(is_deleted=number != 0)
        case b"up":
            return state._replace(position=_DEFAULT_RISE_HALF_POINTS if number is None else number)
        case b"f" if (font := fonts.get(number or 0, "")) != state.symbol_font:
            return state._replace(symbol_font=font)
        case _ if word in _SCRIPT_MARKERS:
            return state._replace(script=_SCRIPT_MARKERS[word])
        case _ if word in _DESTINATIONS:
            return state._replace(is_destination=True)
    return state


def _rewrite_text(text: bytes, state: _State, rise: int) -> bytes:
    def decode_symbol(character: re.Match[bytes]) -> bytes:
        unicode_code, hex_code, literal = character.groups()
        if not character.lastindex:
            return character[0]
        code = int(unicode_code) % 65536 if unicode_code else int(hex_code or literal.hex(), 16)
        if unicode_code and not SYMBOL_CHARACTER.match(chr(code)):
            return character[0]
        return _encode_character(decode_symbol_code(code, state.symbol_font))

    if state.is_hidden or state.is_deleted:
        return b"{}"  # which ends a preceding control word
    is_raised = rise and is_raised_number(text.decode("latin-1"), rise)
    if state.symbol_font:
        text = _CHARACTER.sub(decode_symbol, text)
    if marker := state.script or (SUPERSCRIPT if is_raised else ""):
        return _encode_character(marker) + text + _encode_character(SCRIPT_END)
    return text


def _encode_character(character: str) -> bytes:
    code = ord(character)
    return b"{\\uc0\\u%d}" % (code - 65536 * (code > 32767))
