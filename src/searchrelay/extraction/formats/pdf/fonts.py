"""Infers a font's style from its name, and decodes the characters that it maps incorrectly."""

import ctypes
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from string import ascii_uppercase

from searchrelay.common.text import sanitize_text
from searchrelay.extraction.formats.pdf import native
from searchrelay.extraction.formats.pdf.model import UNDECODABLE, Font, Word

_BOLD_NAME = re.compile(
    r"bold|black|heavy|demi(?!light)|-medi(?!um)|-bd|(?:cm|sf|ec)(?:ss)?bx|cmb\d|simhei|\+黑体|-w[6-9]",
    re.IGNORECASE,
)
_MONOSPACE_NAME = re.compile(
    r"mono(?!type)|courier|consol|menlo|monaco|typewriter|code(?!2)|nimbusmon|cursor"
    r"|(?:cm|sf|ec|tx|t1x)(?:sl|i)?tt|lettergothic",
    re.IGNORECASE,
)
_MATH_NAME = re.compile(
    r"math|symbol|cm(?:mi|b?sy|ex)|ms[ab]m\d|(?:[tp]x|mt)(?:mi|sy|ex)|stix", re.IGNORECASE
)
_MATH_EXTENSION_NAME = re.compile(r"cmex|mathextension|[tp]xex(?!a)", re.IGNORECASE)
# That font has no Unicode map. These are the characters of its OMX encoding, in code order.
_MATH_EXTENSION_SYMBOLS = dict(
    enumerate(
        r"()[]⌊⌋⌈⌉{}⟨⟩|‖/\()()[]⌊⌋⌈⌉{}⟨⟩/\()[]⌊⌋⌈⌉{}⟨⟩/\/\⎛⎞⎡⎤⎣⎦⎢⎥⎧⎫⎩⎭⎨⎬⎪|"
        "⎝⎠⎜⎟⟨⟩⨆⨆∮∮⨀⨀⨁⨁⨂⨂∑∏∫⋃⋂⨄⋀⋁∑∏∫⋃⋂⨄⋀⋁∐∐ˆˆˆ˜˜˜[]⌊⌋⌈⌉{}√√√√√√√‖"
    )
)
# No code of the AMS symbol fonts is ASCII, except for MSBM's double-struck capitals.
_UNDECODABLE_CODES = dict.fromkeys(range(0x80), UNDECODABLE)
# The characters of TeX's math fonts whose glyph names PDFium does not know.
_MATH_SYMBOLS_BY_FONT: dict[re.Pattern[str], Mapping[int, int | str]] = {
    _MATH_EXTENSION_NAME: _MATH_EXTENSION_SYMBOLS,
    re.compile("msam", re.IGNORECASE): {
        **_UNDECODABLE_CODES,
        **str.maketrans("6>.&,X|\x03\x04", "⩽⩾≲≳≜✓⊺□■"),
    },
    re.compile("msbm", re.IGNORECASE): {
        **_UNDECODABLE_CODES,
        **str.maketrans(f"?{ascii_uppercase}", f"∅{ascii_uppercase}"),
    },
    re.compile("cmb?sy|mathsymbols", re.IGNORECASE): str.maketrans(
        "0367>'bcdehiktuv\x0c\x16\x17\x1c\x1d", "′∋\u0338↦⊤≃⌊⌋⌈⌉⟨⟩‖⊔⊓⊑⊙⪯⪰≪≫"
    ),
    re.compile("cmmi|mathitalic", re.IGNORECASE): str.maketrans("`\x0f\"%'?", "ℓϵεϱφ⋆"),
}
# Ligatures, italic variables, and the Kangxi radicals that some fonts map Chinese characters to.
_COMPATIBILITY_CHARACTER = re.compile(
    "[\ufb00-\ufb06\u2f00-\u2fd5\u210e\U0001d434-\U0001d467\U0001d6e2-\U0001d71b]"
)
# Some versions of Ghostscript write Unicode maps that turn Greek letters into Latin-1.
SUSPECT_CHARACTER = re.compile("[\xa1-\xff]")
_TEX_MATH_NAME = re.compile("cm(?:mi|b?sy)|lmmath(?:italic|symbols)", re.IGNORECASE)
MATH_CHARACTER = re.compile("[∑∏∫∮∂∞⎛-⎭]")
# The ligature codes of TeX's OT1 and T1 bitmap fonts, and the bullets of Symbol and Wingdings.
_CHARACTER_FIXES = str.maketrans(
    dict(zip("\x0b\x0c\x0e\x0f", ("ff", "fi", "ffi", "ffl"), strict=True))
    | dict(zip("\x1b\x1c\x1d\x1e\x1f", ("ff", "fi", "fl", "ffi", "ffl"), strict=True))
    | dict.fromkeys("\uf0b7\uf0a7\uf0d8\uf0a8", "•")
    | {"\x02": "-", "\xad": "-", "\ufffe": "-"}
)
_CONTROL_CHARACTER = re.compile("[\\x00-\\x1f\\x7f-\\x9f\\u2028\\u2029]")
_MIN_UNMAPPED_CHARS = 20
_ALPHANUMERIC = re.compile(r"[A-Za-z0-9.]")
_PLAIN_CHARACTER = re.compile(r"[A-Za-z0-9.,;:()%-]")
# The quotation marks and dashes of T1. In a math font these codes are operators, which stand alone.
_T1_PUNCTUATION = str.maketrans("\x10\x11\x15\x16", "“”–—")
_T1_BULLET = "\x88"
# TeX draws an accent, or the slash of a negated relation, before the character that it modifies.
COMBINING_MARKS = dict(
    zip("´¨ˆ˜ˇ¯˙\u0338", "\u0301\u0308\u0302\u0303\u030c\u0304\u0307\u0338", strict=True)
)
_PRECEDING_MARK = re.compile(
    r"([´¨ˆ˜ˇ])([aeiouıAEIOU]|(?<=[˜ˇ])[ncszrNCSZR])|(\u0338) ?([=∈≡∼⊂⊆])"
    r"|(?<![\w)])([ˆ˜¯˙])([^\W\d_])(?![^\W\d_])"  # on a variable
)


def read_font_name(font_handle: int) -> str:
    """A Type 3 font, such as one of TeX's bitmap fonts, has no name."""
    buffer = ctypes.create_string_buffer(256)
    native.get_font_name(font_handle, buffer, len(buffer))
    return buffer.value.decode(errors="replace")


@lru_cache(maxsize=256)
def classify_font(name: str) -> Font:
    patterns = (_BOLD_NAME, _MONOSPACE_NAME, _MATH_NAME, _MATH_EXTENSION_NAME)
    return Font(*(bool(pattern.search(name)) for pattern in patterns))


def decode_unmapped_words(
    words: list[Word], font_name: str, iter_font_matches: Callable[[Word], Iterable[bool]]
) -> None:
    """Decode the character codes of one font that has no Unicode map.

    `iter_font_matches` yields, for each character of a word, whether it is in that font.
    """
    is_glyph_ids = _is_glyph_ids("".join(word.text for word in words), font_name)
    symbols = next(
        (table for pattern, table in _MATH_SYMBOLS_BY_FONT.items() if pattern.search(font_name)),
        None,
    )
    for word in words:
        if symbols:
            word.text = "".join(
                character.translate(symbols) if is_match else character
                for character, is_match in zip(word.text, iter_font_matches(word), strict=True)
            )
        elif is_glyph_ids:
            word.text = UNDECODABLE * len(word.text)
        elif not font_name and len(word.text) > 1:
            word.text = word.text.translate(_T1_PUNCTUATION)
        elif not font_name and word.text == _T1_BULLET:
            word.text = "•"


def is_mismapped(character: str, font_name: str) -> bool:
    """Whether a TeX math font maps a glyph to a `SUSPECT_CHARACTER`, which it does not have."""
    return bool(_TEX_MATH_NAME.search(font_name)) and character not in "§¬±¶·×÷µ"


def normalize_text(text: str) -> str:
    # PDFium returns a character outside the BMP as two surrogates.
    text = text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    text = _COMPATIBILITY_CHARACTER.sub(lambda match: unicodedata.normalize("NFKC", match[0]), text)
    return sanitize_text(_CONTROL_CHARACTER.sub(UNDECODABLE, text.translate(_CHARACTER_FIXES)))


def compose_marks(text: str) -> str:
    def compose_mark(match: re.Match[str]) -> str:
        mark, base = filter(None, match.groups())
        return unicodedata.normalize("NFC", base.replace("ı", "i") + COMBINING_MARKS[mark])

    text = text.replace("↦→", "↦")  # TeX draws a bar and then an arrow
    has_marks = any(mark in text for mark in COMBINING_MARKS)
    return _PRECEDING_MARK.sub(compose_mark, text) if has_marks else text


def _is_glyph_ids(text: str, font_name: str) -> bool:
    """Whether the character codes of a font with no Unicode map are not ASCII text either."""
    if len(text) < _MIN_UNMAPPED_CHARS:
        return False
    if not font_name:  # TeX's bitmap fonts use ASCII codes, also for code and numbers
        return len(_ALPHANUMERIC.findall(text)) < len(text) / 2
    letters = [character for character in text.lower() if character.isalpha()]
    vowel_count = sum(map(letters.count, "aeiou"))
    return len(_PLAIN_CHARACTER.findall(text)) < 0.85 * len(text) or (
        len(letters) >= _MIN_UNMAPPED_CHARS and vowel_count < 0.25 * len(letters)
    )
