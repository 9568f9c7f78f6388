"""Displays a cell's value by its format code (ECMA-376 part 1, 18.8.30 and 18.8.31)."""

import operator
import re
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import lru_cache
from itertools import takewhile

# Not a code of the standard: the date, the time or both, whichever the value has.
_ISO_CODE = "ISO 8601"

# The built-in date and currency formats depend on the viewer's locale, so dates are displayed as
# ISO 8601, and amounts without a symbol.
BUILTIN_FORMATS = (
    dict.fromkeys((14, *range(27, 32), *range(34, 37), *range(50, 59)), _ISO_CODE)
    | dict.fromkeys((3, 37, 38, 41, 42, 5, 6), "#,##0")
    | dict.fromkeys((4, 39, 40, 43, 44, 7, 8), "#,##0.00")
    | {1: "0", 2: "0.00", 9: "0%", 10: "0.00%", 11: "0.00E+00", 15: "d-mmm-yy", 16: "d-mmm"}
    | {17: "mmm-yy", 18: "h:mm AM/PM", 19: "h:mm:ss AM/PM", 20: "h:mm", 21: "h:mm:ss"}
    | {22: "yyyy-mm-dd h:mm", 32: "h:mm", 33: "h:mm:ss", 45: "mm:ss", 46: "[h]:mm:ss"}
    | {47: "mm:ss.0", 48: "0.0E+0"}
)

_MAX_CODE_CHARS = 255
_DAYS_FROM_1900_TO_1904 = 1462
_CONTEXT = Context(prec=700, rounding=ROUND_HALF_UP)
_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|上午/下午|e[-+]0+|y+|m+|d+|h+|s+(?:\.0+)?|a{3,4}|.',
    re.IGNORECASE | re.DOTALL,
)
_CONDITION = re.compile(r"\[(<>|[<>]=?|=)([^\]]*)\]")
_COMPARISONS = {
    "<": operator.lt, "<=": operator.le, "=": operator.eq,
    ">": operator.gt, ">=": operator.ge, "<>": operator.ne,
}  # fmt: skip
_DATE_TOKEN = re.compile(r"[ymdhs]|\[(?:h+|m+|s+)\]", re.IGNORECASE)
# An era, a Buddhist year, or a one-letter AM/PM.
_UNSUPPORTED_DATE_TOKENS = frozenset("gebaGEBA")
_HALF_DAY_NAMES = {"am/pm": ("AM", "PM"), "上午/下午": ("上午", "下午")}
# A sign precedes the first digit or ends the text. A hyphen inside a unit is none.
_SIGN = re.compile(r"\A\D*[-−(▲△]|-\Z")
_THOUSANDS_POSITION = re.compile(r"(?<=\d)(?=(?:\d{3})+\Z)")
_DIGIT_PLACEHOLDERS = ("0", "#", "?")
_SECONDS_PER_UNIT = {"h": 3600, "m": 60, "s": 1}
_MONTHS = "January February March April May June July August September October November December"
_WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday"

type _Tokens = tuple[str, ...]


def format_number(value: str, code: str, is_1904: bool = False) -> str:
    """`is_1904` selects the date system. An unsupported code displays the number in full."""
    try:
        number = float(value)
        # An identifier such as a card number may have more digits than Excel displays.
        general = value if value.isdecimal() else f"{number:.15g}"
        if code == _ISO_CODE:
            code = _select_iso_code(number)
        if code == "General" or (index := _select_section(number, code)) is None:
            return general
        tokens = _parse_sections(code)[index]
        has_digits = any(token in _DIGIT_PLACEHOLDERS for token in tokens)
        if any(map(_DATE_TOKEN.match, tokens)):
            if number < 0 or has_digits:  # or a unit without quotes, as in `0.0 m`
                return general
            if not _UNSUPPORTED_DATE_TOKENS.isdisjoint(tokens):
                tokens = _parse_sections(_select_iso_code(number))[0]
            return _format_date(number, tokens, is_1904)
        if "/" in tokens:  # a fraction
            return general
        text = _format_decimal(abs(Decimal(general)), tokens).strip()
        # A negative number that only its color distinguishes keeps its sign.
        needs_sign = number < 0 and text and (index == 0 or not _SIGN.search(text))
        return "-" + text if needs_sign else text
    except ValueError, ArithmeticError:
        return value


def format_text(text: str, code: str) -> str:
    """Add the literals of the code's text section, as in `"ID-"@`."""
    if "@" not in code or not text or "@" not in (tokens := _parse_sections(code)[-1]):
        return text
    return "".join(text if token == "@" else _get_literal(token) for token in tokens)


def _select_section(number: float, code: str) -> int | None:
    """Return the index of the section that displays `number`, or None if there is none."""
    conditions = _parse_conditions(code)
    if not any(conditions):  # the sections are for positive, negative and zero values
        index = 1 if number < 0 else 2 if number == 0 else 0
        return index if index < len(conditions) else 0 if conditions else None
    for index, condition in enumerate(conditions):
        if condition is None and index == 1 and len(conditions) == 3 and number >= 0:
            continue  # the second of three is still for negative values
        if condition is None or _COMPARISONS[condition[1]](number, float(condition[2])):
            return index
    return None


def _select_iso_code(days: float) -> str:
    if days < 1:
        return "hh:mm:ss"
    return "yyyy-mm-dd" if days.is_integer() else "yyyy-mm-dd hh:mm:ss"


@lru_cache(maxsize=1024)
def _parse_sections(code: str) -> tuple[_Tokens, ...]:
    """Return the tokens of each section. An overlong code counts as `@`, which formats nothing."""
    sections: list[list[str]] = [[]]
    for token in _TOKEN.findall(code if len(code) <= _MAX_CODE_CHARS else "@"):
        if token == ";":
            sections.append([])
        else:
            sections[-1].append(token)
    return tuple(map(tuple, sections))


@lru_cache(maxsize=1024)
def _parse_conditions(code: str) -> tuple[re.Match[str] | None, ...]:
    """Return the condition, such as `[>100]`, of each section for numbers."""
    sections = takewhile(lambda tokens: "@" not in tokens, _parse_sections(code)[:3])
    return tuple(next(filter(None, map(_CONDITION.match, tokens)), None) for tokens in sections)


def _get_literal(token: str) -> str:
    if token.startswith("[$"):  # a currency symbol and a locale
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":  # a color, or padding
        return ""
    return token[1:-1] if token[0] == '"' else token.removeprefix("\\")


def _format_decimal(number: Decimal, tokens: _Tokens) -> str:
    parts = [
        f"{number:f}" if token.lower() == "general" else _get_literal(token) for token in tokens
    ]
    digit_indices = [index for index, token in enumerate(tokens) if token in _DIGIT_PLACEHOLDERS]
    if not digit_indices:
        return "".join(parts)
    point = tokens.index(".") if "." in tokens else len(tokens)
    integer_indices = [index for index in digit_indices if index < point]
    fraction_indices = digit_indices[len(integer_indices) :]
    commas = [
        index for index, token in enumerate(tokens) if token == "," and index > digit_indices[0]
    ]
    scale_count = sum(index > digit_indices[-1] or index == point - 1 for index in commas)
    number = number.scaleb(2 * tokens.count("%") - 3 * scale_count)
    for index, token in enumerate(tokens):
        if token[:2].lower() in ("e+", "e-"):
            significant = Context(prec=1 + len(fraction_indices), rounding=ROUND_HALF_UP)
            exponent = significant.plus(number).adjusted() if number else 0
            number, parts[index] = number.scaleb(-exponent), f"E{exponent:+0{len(token) - 1}}"
    rounded = number.quantize(Decimal(1).scaleb(-len(fraction_indices)), context=_CONTEXT)
    integer, _, fraction = f"{rounded:f}".partition(".")
    for index in (*commas, *digit_indices):
        parts[index] = ""
    for position, index in enumerate(fraction_indices):
        if tokens[index] == "0" or fraction[position:].strip("0"):
            parts[index] = fraction[position]
    integer = integer.lstrip("0").zfill(sum(tokens[index] == "0" for index in integer_indices))
    if integer and (len(commas) > scale_count or not integer_indices):
        index = (integer_indices or [point])[0]
        parts[index] = (
            _THOUSANDS_POSITION.sub(",", integer) if integer_indices else integer
        ) + parts[index]
    else:  # literals may stand between the digits, as in a telephone number
        for index in reversed(integer_indices[1:]):
            integer, parts[index] = integer[:-1], integer[-1:]
        if integer:
            parts[integer_indices[0]] = integer
    return "".join(parts)


def _format_date(days: float, tokens: _Tokens, is_1904: bool) -> str:
    digit_count = max(len(token.partition(".")[2]) for token in tokens if _DATE_TOKEN.match(token))
    seconds = round(days * 86_400, digit_count)
    # Serial 60 is 29 February 1900, which did not exist.
    day_offset = _DAYS_FROM_1900_TO_1904 if is_1904 else int(days < 60)
    timestamp = datetime(1899, 12, 30) + timedelta(days=day_offset, seconds=seconds)
    units = [token.lower().lstrip("[")[0] for token in tokens if _DATE_TOKEN.match(token)]
    has_am_pm = any(token.lower() in _HALF_DAY_NAMES for token in tokens)
    parts, position = [], 0
    for token in tokens:
        code = token.lower()
        if code in _HALF_DAY_NAMES:
            parts.append(_HALF_DAY_NAMES[code][timestamp.hour >= 12])
        elif code.startswith("aaa"):
            parts.append("星期" * (len(code) == 4) + "一二三四五六日"[timestamp.weekday()])
        elif not _DATE_TOKEN.match(code):
            parts.append(_get_literal(token))
        else:
            is_minute = units[:position][-1:] == ["h"] or units[position + 1 :][:1] == ["s"]
            if code[0] == "[":
                parts.append(str(int(seconds // _SECONDS_PER_UNIT[code[1]])))
            else:
                parts.append(_format_date_field(timestamp, code, is_minute, has_am_pm))
            position += 1
    return "".join(parts).strip()


def _format_date_field(timestamp: datetime, code: str, is_minute: bool, has_am_pm: bool) -> str:
    letters, point, zeros = code.partition(".")
    unit, width = letters[0], len(letters)
    if unit == "y":
        return str(timestamp.year) if width > 2 else f"{timestamp.year % 100:02}"
    if unit in "md" and width > 2:
        names, index = (
            (_MONTHS, timestamp.month - 1) if unit == "m" else (_WEEKDAYS, timestamp.weekday())
        )
        return names.split()[index][: 3 if width == 3 else None]
    value = {
        "m": timestamp.minute if is_minute else timestamp.month,
        "d": timestamp.day,
        "h": (timestamp.hour % 12 or 12) if has_am_pm else timestamp.hour,
        "s": timestamp.second,
    }[unit]
    return f"{value:0{min(width, 2)}}{point}{f'{timestamp.microsecond:06}'[: len(zeros)]}"
