"""A plugin's stored settings, each with the file that it came from."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from searchrelay.common.text import sanitize_text

# A YAML typo can turn a key into a field name, so only names of plain words are echoed.
_WORDS = re.compile(r"[A-Za-z][a-z]{1,11}(?:[A-Z][a-z]{1,11}|URL){0,3}")


def mask_field_name(name: object) -> str:
    return name if isinstance(name, str) and _WORDS.fullmatch(name) else "an unknown name"


@dataclass(frozen=True)
class LegacyField:
    name: str = field(repr=False)
    value: object = field(repr=False)
    path: Path

    @property
    def id(self) -> str:
        return self.name.lower()

    @property
    def normalized_text(self) -> str | None:
        """The stripped, lower-case value if it is a string."""
        return self.value.strip().lower() if isinstance(self.value, str) else None

    def __str__(self) -> str:
        return f"{mask_field_name(self.name)} in {sanitize_text(str(self.path))}"


def list_fields(section: dict[object, object], path: Path) -> list[LegacyField]:
    return [LegacyField(str(name).strip(), value, path) for name, value in section.items()]
