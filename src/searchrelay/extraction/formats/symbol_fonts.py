"""Symbol fonts, whose glyphs Word stores as U+F000 plus the character code, in PDFs too."""

import re
from html import escape

_PRIVATE_USE_START = 0xF000
SYMBOL_CHARACTER = re.compile("[\uf020-\uf0ff]")

# Adobe's Symbol encoding, by the first code of each range.
_SYMBOL_RANGES = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_",
    0x61: "αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…",
    0xC0: "ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑",
    0xF1: "⟩∫",
}
_WINGDINGS_RANGES = {0x6C: "●", 0x6E: "■☐", 0xA8: "☐", 0xDF: "←→↑↓", 0xFB: "✗✓☒☑"}
_WINGDINGS_2_RANGES = {0x4F: "✗✓☒☑", 0xA3: "☐"}
# The first pattern that matches a font's name applies.
_ENCODINGS = {
    re.compile(pattern, re.IGNORECASE): {
        _PRIVATE_USE_START + code: character
        for first_code, characters in ranges.items()
        for code, character in enumerate(characters, first_code)
    }
    for pattern, ranges in (
        (r"(?<![a-z ])(?:open)?symbol", _SYMBOL_RANGES),
        (r"wingdings.?2", _WINGDINGS_2_RANGES),
        (r"wingdings(?!.?3)", _WINGDINGS_RANGES),
    )
}


def decode_symbols(text: str, font_name: str) -> str:
    """Replace the private-use characters of a known symbol font with their Unicode equivalents."""
    for pattern, encoding in _ENCODINGS.items():
        if pattern.search(font_name):
            return text.translate(encoding)
    return text


def decode_symbol_code(code: int, font_name: str) -> str:
    """Decode a symbol that Word inserted, whose `code` may lack the private-use offset."""
    return decode_symbols(chr(_PRIVATE_USE_START + code if code < 0x100 else code), font_name)


def decode_xml_symbols(xml: str, font_name: str) -> str:
    return SYMBOL_CHARACTER.sub(lambda match: escape(decode_symbols(match[0], font_name)), xml)
