"""Rewrites the runs of a docx file, where anydoc would drop characters or ignore properties."""

import re
from html import escape

from searchrelay.extraction.formats.office.markers import is_raised_number, mark_script
from searchrelay.extraction.formats.symbol_fonts import (
    SYMBOL_CHARACTER,
    decode_symbol_code,
    decode_xml_symbols,
)

_RUN = re.compile(r"(<w:r(?: [^<>]*)?>)((?:[^<]++|<(?!/?w:r[ >]))*+)(?=</w:r>)")
_STYLE = re.compile(r'<w:style [^<>]*w:styleId="([^"<]+)"((?:[^<]++|<(?!/?w:style[ >]))*+)')
_STYLE_REFERENCE = re.compile(r'<w:rStyle w:val="([^"<]+)"')
_ALIGNMENT = re.compile(r'<w:vertAlign w:val="(\w+)"')
_POSITION = re.compile(r'<w:position w:val="(\d{1,4})"')
_HIDDEN = re.compile(r'<w:vanish(?: w:val="(?:1|true|on)")? ?/>')
_FONT = re.compile(r'w:(?:font|ascii|hAnsi)="([^"<]*)"')
_TEXT = re.compile(r"(<w:t(?: [^<>]*)?(?<!/)>)([^<]+)")
_SYMBOL = re.compile(r'<w:sym [^<>]*?w:char="(?:[0-9a-fA-F]{2})?([0-9a-fA-F]{2})"[^<>]*/>')
_NO_BREAK_HYPHEN = re.compile(r"<w:noBreakHyphen ?/>")


def read_word_styles(xml: str) -> dict[str, str]:
    """Return the XML of each style that sets a vertical alignment, by style id."""
    return {style_id: body for style_id, body in _STYLE.findall(xml) if _ALIGNMENT.search(body)}


def rewrite_word_runs(xml: str, styles: dict[str, str]) -> str:
    """Mark scripts, decode symbols and omit hidden text."""
    previous_position = 0

    def rewrite_run(run: re.Match[str]) -> str:
        nonlocal previous_position
        head, separator, content = run[2].rpartition("</w:rPr>")
        properties = head.partition("<w:rPrChange")[0]  # which holds the previous properties
        content = _SYMBOL.sub(_replace_symbol, _NO_BREAK_HYPHEN.sub("<w:t>-</w:t>", content))
        if SYMBOL_CHARACTER.search(content) and (font := _FONT.search(properties)):
            content = decode_xml_symbols(content, font[1])
        if style := _STYLE_REFERENCE.search(properties):
            properties += styles.get(style[1], "")
        position = int(match[1]) if (match := _POSITION.search(properties)) else 0
        rise, previous_position = position - previous_position, position
        if _HIDDEN.search(properties):
            content = _TEXT.sub(r"\1", content)
        elif (alignment := _ALIGNMENT.search(properties)) and alignment[1] != "baseline":
            content = _mark_text(content, alignment[1] == "superscript")
        elif rise and (text := _TEXT.search(content)) and is_raised_number(text[2], rise):
            content = _mark_text(content, True)
        return run[1] + head + separator + content

    return _RUN.sub(rewrite_run, xml)


def _mark_text(content: str, is_superscript: bool) -> str:
    return _TEXT.sub(lambda text: text[1] + mark_script(text[2], is_superscript), content)


def _replace_symbol(element: re.Match[str]) -> str:
    font = _FONT.search(element[0])
    text = decode_symbol_code(int(element[1], 16), font[1] if font else "")
    return f'<w:t xml:space="preserve">{escape(text)}</w:t>'
