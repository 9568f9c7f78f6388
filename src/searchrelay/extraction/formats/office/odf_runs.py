"""Rewrites the spans of an odt or odp file, where anydoc would ignore their properties."""

import re

from searchrelay.extraction.formats.office.markers import mark_script
from searchrelay.extraction.formats.symbol_fonts import decode_xml_symbols

_STYLE = re.compile(
    r'<style:style [^<>]*style:name="([^"<]+)"[^<>]*>\s*<style:text-properties ([^<>]*)'
)
_SPAN = re.compile(r'(<text:span text:style-name="([^"<]+)">)([^<]+)')
_POSITION = re.compile(r'style:text-position="([^"<]*)"')
_PAGE_NUMBER_PLACEHOLDER = "<text:page-number>&lt;number&gt;</text:page-number>"
_FONT = re.compile(r'style:font-name="([^"<]*)"')


def read_odf_styles(xml: str) -> dict[str, str]:
    """Return the attributes of each style's text properties, by style name."""
    return dict(_STYLE.findall(xml))


def parse_script(position: str) -> str:
    """`position` is a `text-position`, which starts with "super", "sub" or a signed percentage."""
    if not re.match(r"super|sub|-?[1-9]", position):
        return ""
    return "subscript" if position.startswith(("sub", "-")) else "superscript"


def rewrite_odf_spans(xml: str, styles: dict[str, str]) -> str:
    """Mark scripts, decode symbols and omit hidden text."""

    def rewrite_span(span: re.Match[str]) -> str:
        properties, text = styles.get(span[2], ""), span[3]
        if 'text:display="none"' in properties:
            return span[1]
        if font := _FONT.search(properties):
            text = decode_xml_symbols(text, font[1])
        if (position := _POSITION.search(properties)) and (script := parse_script(position[1])):
            text = mark_script(text, script == "superscript")
        return span[1] + text

    return _SPAN.sub(rewrite_span, xml.replace(_PAGE_NUMBER_PLACEHOLDER, ""))
