"""Plain-text notation for superscripts, subscripts and footnote marks, so 10^3 is never 103."""

import re

from selectolax.lexbor import LexborNode

from searchrelay.extraction.html.layout import FORMULA, IMAGE, LINE_BREAK, TextRun

# Delimiters that the splitter puts around raised or lowered runs. They are compared by identity.
_DELIMITER = 1 << 10
SUPERSCRIPT_START: TextRun = ("", _DELIMITER, None)
SUBSCRIPT_START: TextRun = ("", _DELIMITER << 1, None)
SCRIPT_END: TextRun = ("", _DELIMITER << 2, None)
_PRICE_SUPERSCRIPT_START: TextRun = ("", _DELIMITER << 3, None)

# Longer text is small print, not notation.
_MAX_SCRIPT_CHARS = 40
_MAX_SCRIPT_RUNS = 24
_CONTEXT_RUNS, _CONTEXT_CHARS = 5, 16
_MAX_PRICE_CONTEXT_CHARS = 200  # it includes the indentation of the HTML
_SLASHES = ("/", "⁄", "∕")
_MINUS_SIGNS = str.maketrans("–−‒", "---")
_SINGLE_TERM = re.compile(r"[-+]?(?:\d+(?:[.,]\d+)*[^\W\d_]?|[^\W_]+)|\d*[-+]")
_NUMBER = re.compile(r"\d+")
_WHITESPACE = re.compile(r"\s+")
_ORDINAL_SUFFIX = re.compile(r"st|nd|rd|th|er|re|nde?|[eè]mes?|[ºª]", re.IGNORECASE)
_SIGN = re.compile(r"[^\w+-]+|TM|SM|\[.*\]")
_NUMERAL = re.compile(r"[\dIVX]\s?\Z")
_PRICE_CLASS = re.compile(r"price|pricing|cents|decimal|amount|money", re.IGNORECASE)
_CURRENCY = (
    r"(?:[$£¥\u20a0-\u20c0￥元円฿]|(?<![^\W\d])(?:USD|EUR|GBP|CHF|CAD|AUD|NZD|CNY|RMB|HKD|SGD|INR"
    r"|BRL|MXN|SEK|NOK|DKK|PLN|CZK|RON|BGN|ZAR|AED|TL|RM|Rs|[Ee]uros?|[Ll]ei|kr|zł|Kč|Ft|руб|грн|лв)"
    r"(?![^\W\d]))"
)
# The text before, inside and after a superscript, joined by NUL. The pattern is compiled on first
# use, since few pages have a raised number after another.
_RAISED_CENTS = (
    rf"(?:(?P<prefix>{_CURRENCY})\.? ?|(?<![\w.,]))"
    r"(?P<whole>\d{1,3}(?:(?P<grouping>[,.'’ ])\d{3})+|\d+)(?P<point>[.,])? ?"
    rf"(?P<infix>{_CURRENCY})? ?\0"
    rf"(?P<leading>{_CURRENCY})? ?(?P<raised_point>[.,])?(?P<cents>\d\d)"
    rf"(?P<trailing>\*| ?{_CURRENCY})?\0(?!\d) ?(?P<suffix>{_CURRENCY})?"
)
_CURRENCY_GROUPS = ("prefix", "infix", "leading", "suffix")
_TWO_DIGITS = re.compile(r"\D{0,4}\d\d\D{0,4}")
# 10^12 dollars is a more probable amount than 10.12.
_POWER_OF_TEN = re.compile(r"10\^1[0-8]")
# Both readings are plausible here, so only price markup or a leading currency makes them cents.
_COMMON_POWER = re.compile(r"(?:2|10)\^[1-6]\d")
_MAX_FOOTNOTE_NUMBER = 48


def get_start_delimiter(node: LexborNode, is_raised: bool) -> TextRun:
    """Return the run that precedes the text of the raised or lowered element `node`."""
    if not is_raised:
        return SUBSCRIPT_START
    classes = f"{node.attrs.get('class')} {(node.parent or node).attrs.get('class')}"
    is_price = _PRICE_CLASS.search(classes) and "note" not in classes
    return _PRICE_SUPERSCRIPT_START if is_price else SUPERSCRIPT_START


def resolve_scripts(runs: list[TextRun]) -> list[TextRun]:
    """Return `runs` with each delimited range replaced by its notation."""
    resolved: list[TextRun] = []
    open_scripts: list[tuple[int, TextRun]] = []  # start index in `resolved`, start delimiter
    for index, run in enumerate(runs):
        if run[1] < _DELIMITER:
            resolved.append(run)
        elif run is not SCRIPT_END:
            open_scripts.append((len(resolved), run))
        elif open_scripts:
            start, delimiter = open_scripts.pop()
            if len(resolved) - start <= _MAX_SCRIPT_RUNS:
                first = max(0, start - _CONTEXT_RUNS)
                preceding, content = resolved[first:start], resolved[start:]
                following = runs[index + 1 : index + _CONTEXT_RUNS]
                resolved[first:] = _join_price(content, delimiter, preceding, following) or [
                    *preceding,
                    *_format_script(
                        content, delimiter is not SUBSCRIPT_START, preceding, following
                    ),
                ]
    return resolved


def _join_price(
    content: list[TextRun], delimiter: TextRun, preceding: list[TextRun], following: list[TextRun]
) -> list[TextRun] | None:
    """Return `preceding` and `content` as one price, or None unless `content` is its cents."""
    text = _join_text(content).strip()
    if not (preceding and _TWO_DIGITS.fullmatch(text)):
        return None
    if content[0][2] is not None and content[0][2] is not preceding[-1][2]:  # a footnote mark
        return None
    if any(marks in (IMAGE, FORMULA, LINE_BREAK) for _, marks, _ in preceding[-2:]):
        return None
    before, after = _join_text(preceding), _join_text(following)
    price = _format_cents(text, before, after, is_price=delimiter is _PRICE_SUPERSCRIPT_START)
    if price is None:
        return None
    cents, currency = price
    runs = preceding.copy()
    # A currency between the two numbers moves behind the cents.
    for suffix in (currency, ""):
        while not runs[-1][0].strip():
            runs.pop()
        last_text, marks, link = runs[-1]
        runs[-1] = last_text.rstrip().removesuffix(suffix), marks, link
    space = " " if content[-1][0][-1:].isspace() else ""
    return [*runs, (f"{cents}{currency and ' '}{currency}{space}", marks, link)]


def _join_text(runs: list[TextRun]) -> str:
    return "".join([text for text, marks, _ in runs if marks != IMAGE])


def _format_cents(text: str, before: str, after: str, *, is_price: bool) -> tuple[str, str] | None:
    """Return the cents with their decimal separator, and the currency that ends `before`, if any.

    The result is None unless raised `text` is the cents of a price. `is_price` means that the
    markup says so, in which case the text needs no currency.
    """
    before = _WHITESPACE.sub(" ", before[-_MAX_PRICE_CONTEXT_CHARS:])
    match = re.search(_RAISED_CENTS, f"{before}\0{text}\0{after.lstrip()[:_CONTEXT_CHARS]}")
    if match is None:
        return None
    # Every match of the first pattern also matches the second.
    power_pattern = _POWER_OF_TEN if is_price or match["prefix"] else _COMMON_POWER
    if power_pattern.fullmatch(f"{match['whole']}^{text}"):
        return None
    trailing = match["trailing"] or ""
    if not (is_price or trailing.strip("*") or any(match.group(*_CURRENCY_GROUPS))):
        return None
    # In a sentence, "30 €" or "$30." can be followed by a footnote mark.
    is_detached = not (is_price or match["suffix"] or before[-1:].isdigit())
    if is_detached and before.count(" ") > 2 and 0 < int(match["cents"]) <= _MAX_FOOTNOTE_NUMBER:
        return None
    default_point = "," if match["grouping"] == "." else "."
    point = "" if match["point"] else match["raised_point"] or default_point
    leading = f" {match['leading']}" if match["leading"] else ""
    return f"{point}{match['cents']}{trailing}{leading}", match["infix"] or ""


def _format_script(
    content: list[TextRun], is_superscript: bool, preceding: list[TextRun], following: list[TextRun]
) -> list[TextRun]:
    before = "".join([text[-_CONTEXT_CHARS:] for text, _, _ in preceding])
    raw_text = "".join([text for text, _, _ in content])
    text = " ".join(raw_text.split())
    if not text:
        return content
    space: TextRun = (" ", 0, None)
    if len(text) > _MAX_SCRIPT_CHARS or any(run[1] in (IMAGE, LINE_BREAK) for run in content):
        return [space, *content, space]
    base_marks, base_link = preceding[-1][1:] if preceding else (0, None)
    links = [link for _, _, link in content if link is not None and link is not base_link]
    if links and (text[0] in "[(" or before.endswith("[")):
        return content
    if links:
        is_exponent = before[-1:].isdigit() and "#" not in links[0]
        return (
            [("^" if is_superscript else "_", 0, None), *content]
            if is_exponent
            else _bracket_links(content)
        )
    after = following[0][0] if following and not raw_text[-1].isspace() else " "
    if not is_superscript:
        text = format_subscript(text, before, after)
    elif after.strip() in _SLASHES and SUBSCRIPT_START in following[1:2]:
        text = text if _SINGLE_TERM.fullmatch(text) else f"({text})"
        text = f" {text}" if before[-1:].isalnum() else text
    else:
        text = format_superscript(text, before, after)
    # Emphasis on the script alone would come between the base and the operator.
    marks = content[0][1] & base_marks & ~FORMULA
    return [(f"{text} " if raw_text[-1].isspace() else text, marks, content[0][2])]


def _bracket_links(content: list[TextRun]) -> list[TextRun]:
    return [
        (
            f"[{text.strip()}]" if link is not None and text.strip()[:1].isalnum() else text,
            marks,
            link,
        )
        for text, marks, link in content
    ]


def format_superscript(text: str, before: str, after: str) -> str:
    """Return the notation for non-empty raised `text`, given the text `before` and `after` it."""
    text = text.translate(_MINUS_SIGNS)
    if _SIGN.fullmatch(text) or (_ORDINAL_SUFFIX.fullmatch(text) and _NUMERAL.search(before)):
        return text
    if text in ("o", "O", "0") and before[-1:].isdigit() and re.match(r" ?[CF]\b", after):
        return "°"
    may_be_cents = before[-1:].isdigit() and _TWO_DIGITS.fullmatch(text)
    if may_be_cents and (price := _format_cents(text, before, after, is_price=False)):
        return price[0]
    if before[-1:].isdigit() and text[0] in ".," and text[1:].isdecimal():
        return text
    return _attach_script("^", text, after)


def format_subscript(text: str, before: str, after: str) -> str:
    """Return the notation for non-empty lowered `text`, given the text `before` and `after` it."""
    text = text.translate(_MINUS_SIGNS)
    if before.endswith(_SLASHES):
        return text if _SINGLE_TERM.fullmatch(text) else f"({text})"
    # Chemical formulas keep their usual spelling: H2O, Ca(OH)2.
    is_count = _NUMBER.fullmatch(text) and re.search(r"[A-Z][a-z]?[)\]]?\Z", before)
    if (is_count and not after[:1].isdigit()) or not before[-1:].strip() or _SIGN.fullmatch(text):
        return text
    return _attach_script("_", text, after)


def _attach_script(operator: str, text: str, after: str) -> str:
    is_delimited = text[0] == "(" and text.find(")") == len(text) - 1
    continues = after[:1].isascii() and after[:1].isalnum()
    if is_delimited or (_SINGLE_TERM.fullmatch(text) and not continues):
        return f"{operator}{text}"
    return f"{operator}({text})"
