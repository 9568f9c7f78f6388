"""Reads and parses `config.toml`, with hints for common syntax errors."""

import re
from pathlib import Path
from typing import Any
lazy import json
lazy import tomllib

from searchrelay.settings.errors import make_config_error, mask_keys
from searchrelay.settings.files import read_bounded
from searchrelay.types import limits

BACKSLASH_HINT = "Put a Windows path in single quotes, such as 'C:\\keys\\tavily'."

# The group skips strings and comments.
_UNICODE_SPACE = re.compile(r"""("(?:[^"\\\n]|\\.)*+"?|'[^'\n]*+'?|#.*)|[\xa0\u3000\u200b\ufeff]""")

# Matched against the invalid line, which is never echoed: it may contain a key.
_SYNTAX_HINTS = (
    (r'"[^"]*\\', BACKSLASH_HINT),
    (r"[“”‘’＝，［］【】]", "Use plain ASCII quotes, commas, brackets and equals signs."),
    (r"^\s*```", "Delete the ``` lines."),
    (r"=\s*(?:True|TRUE|False|FALSE)\b", "Write true and false in lower case."),
    (r"=\s*\d+,\d", "Write numbers without commas, such as 1000 or 2.5."),
    (r"=\s*\[?\s*(?!true|false)[A-Za-z~/]", 'Put text in quotes, such as strategy = "hedge".'),
    (r"^\s*(?:;|//)", "Start a comment with #."),
)


def read_config(path: Path) -> str:
    """Return the file's text, or an empty string if it is missing."""
    data = read_bounded(path, limits.CONFIG_BYTES) or b""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
    # Raised outside the handler: the UnicodeDecodeError contains the whole file.
    detail = f"{path}: line {line} is not UTF-8 text."
    raise make_config_error(detail, "Save the file as UTF-8.", "encoding")


def normalize_whitespace(text: str) -> str:
    """Convert line endings to LF, and Unicode spaces from a web page or an IME to ASCII."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text if text.isascii() else _UNICODE_SPACE.sub(lambda match: match[1] or " ", text)


def format_toml_value(value: object) -> str:
    # TOML and JSON have the same syntax for strings, numbers, booleans and arrays.
    normalized = int(value) if isinstance(value, float) and value.is_integer() else value
    return json.dumps(normalized, ensure_ascii=False)


def parse_toml(text: str, path: Path) -> dict[str, Any]:
    if not text:
        return {}
    text = normalize_whitespace(text)
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        reason = mask_keys(str(error))
        line_number = error.lineno if isinstance(error, tomllib.TOMLDecodeError) else 0
    line = text.split("\n")[line_number - 1][: limits.URL]
    hint = next((hint for pattern, hint in _SYNTAX_HINTS if re.search(pattern, line)), "")
    detail = f"{path} is not valid TOML: {reason}."
    raise make_config_error(detail, hint or "Fix it in a text editor.", "syntax")
