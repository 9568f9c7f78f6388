"""Parses keys from a file, an environment variable or pasted text."""

import hashlib
import re
from itertools import product
from pathlib import Path
from typing import Self

from msgspec import Struct

from searchrelay.settings.errors import make_config_error
from searchrelay.settings.files import read_bounded
from searchrelay.types import limits

FROM_FILE = "file"

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)|[^\r\n]+")
_COMMENT = re.compile(r"(?:^|\s)#")
_SEPARATOR = re.compile(r"[,;，；]")
# Spaces, quotes and invisible characters that are copied along from a web page.
_WRAPPING = " \t\r\n\xa0\u3000\u200b\ufeff\"'`“”‘’"
# Each rule is a pattern, an issue code and a reason.
_FORMAT_RULES = (
    (
        re.compile(rf"\A.{{{limits.KEY_LINE_BYTES + 1}}}"),
        "key_too_long",
        f"is longer than {limits.KEY_LINE_BYTES // 1024} KiB",
    ),
    (
        re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]"),
        "key_character",
        "contains a control character (a file must be saved as UTF-8)",
    ),
    (
        re.compile(r"^(?:export\s+)?\w*_(?:KEY|TOKEN)S?\s*=", re.IGNORECASE),
        "key_assignment",
        "contains NAME= before the key",
    ),
    (re.compile(r"\s"), "key_space", "contains a space (a comment starts with #)"),
    (re.compile(r"[^!-~]"), "key_character", "contains a non-ASCII character"),
)
# Vendors' dashboards show keys in this form. Stored keys are exempt, so that old files still load.
_MASK_RULE = (re.compile(r"\*{3}|\.{3}|[•●…]"), "key_masked", "is a masked key, not the full key")


class Key(Struct, frozen=True):
    """`digest` identifies the key in the ledger. `origin` is "file" or the variable's name."""

    secret: str
    digest: str
    origin: str

    @classmethod
    def from_secret(cls, secret: str, origin: str) -> Self:
        return cls(secret, hashlib.sha256(secret.encode()).hexdigest()[:32], origin)

    def __repr__(self) -> str:
        return f"Key(from {self.origin})"

    def __rich_repr__(self) -> list[tuple[str, object]]:
        # rich's printer and tracebacks would list every field.
        return [("origin", self.origin)]


class InvalidEntry(Struct, frozen=True):
    """Numbers start at 1. `reason` completes the sentence "The line ..."."""

    line_number: int
    key_number: int
    code: str
    reason: str


class KeyText:
    """Lines of keys and comments. Invalid entries are listed too, so that they can be removed."""

    def __init__(self, text: str) -> None:
        self._lines: list[str] = _LINE.findall(text)

    @classmethod
    def from_file(
        cls, path: Path, limit: int = limits.KEY_FILE_BYTES, *, secret: bool = False
    ) -> Self | None:
        data = read_bounded(path, limit, secret=secret)
        # A comment in a legacy encoding is harmless, and is written back unchanged.
        return None if data is None else cls(data.decode("utf-8-sig", "surrogateescape"))

    def list_entries(self) -> list[str]:
        """Return the distinct entries in order."""
        return list(dict.fromkeys(entry for line in self._lines for entry in _split_entries(line)))

    def find_invalid_entry(self, *, reject_masked: bool = False) -> InvalidEntry | None:
        rules = (_MASK_RULE, *_FORMAT_RULES) if reject_masked else _FORMAT_RULES
        for line_number, line in enumerate(self._lines, 1):
            for entry, (pattern, code, reason) in product(_split_entries(line), rules):
                if pattern.search(entry):
                    key_number = self.list_entries().index(entry) + 1
                    return InvalidEntry(line_number, key_number, code, reason)
        return None

    def append_keys(self, secrets: list[str]) -> str:
        text = "".join(self._lines)
        newline = "\r\n" if "\r\n" in text else "\n"
        if text and not text.endswith(("\n", "\r")):
            text += newline
        return text + "".join(secret + newline for secret in secrets)

    def remove_entry(self, entry: str) -> str:
        return "".join(_remove_from_line(line, entry) for line in self._lines)


def read_file_keys(path: Path, engine: str) -> list[Key] | None:
    """Read the keys of `engine` from `path`; None if the file is missing."""
    text = KeyText.from_file(path, secret=True)
    if text is None:
        return None
    return [
        Key.from_secret(secret, FROM_FILE) for secret in parse_stored_secrets(text, path, engine)
    ]


def parse_stored_secrets(text: KeyText, path: Path, engine: str) -> list[str]:
    """Return the keys in `text`; raise if it has an invalid entry."""
    if invalid := text.find_invalid_entry():
        raise make_config_error(
            f"{path}: line {invalid.line_number} {invalid.reason}.",
            f"Fix that line, or run `searchrelay keys remove {engine} {invalid.key_number}`.",
            invalid.code,
            line=invalid.line_number,
        )
    return text.list_entries()


def parse_variable_keys(name: str, value: str) -> list[Key]:
    text = KeyText(value)
    if invalid := text.find_invalid_entry():
        raise make_config_error(
            f"The variable {name} {invalid.reason}.",
            "Set it to keys separated by commas, or unset it.",
        )
    return [Key.from_secret(secret, name) for secret in text.list_entries()]


def _split_comment(line: str) -> tuple[str, str]:
    comment = _COMMENT.search(line)
    end = comment.start() if comment else len(line.rstrip("\r\n"))
    return line[:end], line[end:]


def _split_entries(line: str) -> list[str]:
    parts = _SEPARATOR.split(_split_comment(line.lstrip("\ufeff"))[0])
    return [entry for part in parts if (entry := part.strip(_WRAPPING))]


def _remove_from_line(line: str, entry: str) -> str:
    entries = _split_entries(line)
    if entry not in entries:
        return line
    remaining = ",".join(other for other in entries if other != entry)
    comment = _split_comment(line)[1]
    return remaining + comment if remaining else comment.lstrip()
