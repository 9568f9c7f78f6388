"""Text from vendors and pages, made safe to print."""

import re

_HIDDEN = (
    r"\x00-\x08\x0b-\x1f\x7f-\x9f"  # controls, but not tab or newline
    r"\u2028\u2029\ufeff"
    r"\u202a-\u202e\u2066-\u2069"  # bidi overrides, which reorder what the reader sees
    r"\ud800-\udfff"  # halves of characters, which UTF-8 cannot carry
    r"\U000e0000-\U000e007f"  # tags: invisible to people, legible to models
)
_ANY_HIDDEN = re.compile(f"[{_HIDDEN}]")
_NON_ALPHANUMERIC = re.compile(r"[\W_]+")
_LINE_BREAK = re.compile(r"\r\n?|[\x0b\x0c\x85\u2028\u2029]")
_ESCAPE = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]"  # colours and cursor moves
    r"|[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)"  # titles, links and the clipboard
    r"|[()][0-~]|[78c])"  # character sets, the saved cursor, reset
)


def sanitize_text(text: str) -> str:
    """Drop terminal escapes and invisible controls. Every kind of line break becomes a newline."""
    if text.isprintable() or not _ANY_HIDDEN.search(text):
        return text
    return _ANY_HIDDEN.sub("", _LINE_BREAK.sub("\n", _ESCAPE.sub("", text)))


def format_single_line(text: str, limit: int) -> str:
    """Clean text on one line, at most `limit` characters long with its ellipsis."""
    if not text.isprintable() or "  " in text:
        text = " ".join(sanitize_text(text).split())
    text = text.strip()
    if len(text) <= limit:
        return text
    return text[: limit - 1].rstrip() + "…" if limit > 0 else ""


def normalize_title(text: str) -> str:
    """Return a form for comparing titles and slugs: only letters and digits, case-folded."""
    return _NON_ALPHANUMERIC.sub("", text).casefold()
