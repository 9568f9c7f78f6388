"""JSON that may have any shape: a missing or mistyped part reads as empty instead of raising."""

import json
import math

_PASSAGE_SEPARATOR = " … "
# Not msgspec, which rejects a whole document for one lone surrogate.
_decode_json = json.JSONDecoder(strict=False).decode


class Json:
    """One value in a response. It is false when the value is missing or null."""

    __slots__ = ("value",)

    def __init__(self, value: object = None) -> None:
        self.value = value

    @classmethod
    def parse(cls, document: bytes | str) -> Json:
        """The document's value, or a missing one if it is not JSON."""
        if isinstance(document, bytes):
            document = document.decode(errors="replace").removeprefix("\ufeff")
        try:
            return cls(_decode_json(document))
        except ValueError, RecursionError:
            return cls()

    def __bool__(self) -> bool:
        return self.value is not None

    def __getitem__(self, name: str) -> Json:
        return Json(self.value.get(name) if isinstance(self.value, dict) else None)

    def get_text(self, dotted_name: str, *, join_lists: bool = False) -> str:
        """The text at a dotted path. It runs for each field of each row, so it avoids wrappers."""
        value = self.value
        for name in dotted_name.split("."):
            value = value.get(name) if type(value) is dict else None
        if type(value) is str:
            return value if value.isascii() else _remove_surrogates(value)
        return _join_strings(value, _PASSAGE_SEPARATOR) if join_lists else ""

    def has_any(self, *names: str) -> bool:
        """Whether this is an object with any of these fields, even a null one."""
        return isinstance(self.value, dict) and any(name in self.value for name in names)

    @property
    def text(self) -> str:
        return _remove_surrogates(self.value) if isinstance(self.value, str) else ""

    @property
    def number(self) -> float | None:
        """A finite number, whether written as one or as a string."""
        if isinstance(self.value, bool) or not isinstance(self.value, int | float | str):
            return None
        try:
            number = float(self.value)
        except ValueError, OverflowError:
            return None
        return number if math.isfinite(number) else None

    @property
    def code(self) -> str:
        """An error code as text: vendors write 403 and "403" alike."""
        return str(self.value) if type(self.value) is int else self.text

    @property
    def rows(self) -> list[Json]:
        return [Json(row) for row in self.value] if isinstance(self.value, list) else []

    @property
    def first(self) -> Json:
        return Json(self.value[0] if isinstance(self.value, list) and self.value else None)

    @property
    def fields(self) -> list[tuple[str, Json]]:
        if not isinstance(self.value, dict):
            return []
        return [(Json(name).text, Json(value)) for name, value in self.value.items()]

    def join_text(self, separator: str) -> str:
        """A list of passages as one text."""
        return _join_strings(self.value, separator)


def _join_strings(value: object, separator: str) -> str:
    if type(value) is not list:
        return ""
    parts = [text for part in value if type(part) is str and (text := part.strip())]
    return _remove_surrogates(separator.join(parts))


def _remove_surrogates(text: str) -> str:
    """A vendor's truncation can leave half of a surrogate pair, which UTF-8 cannot encode."""
    return text if text.isascii() else text.encode("utf-8", "ignore").decode()
