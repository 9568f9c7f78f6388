"""The legacy plugins' keys and settings, mapped to searchrelay's names."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from searchrelay.dsh.importer.fields import LegacyField
from searchrelay.dsh.install.yaml_files import TaggedValue
from searchrelay.settings import schema
from searchrelay.settings.keys import KeyText
from searchrelay.types.errors import RelayError


@dataclass(frozen=True)
class LegacySetting:
    """A validated value for a searchrelay setting, and the legacy field that it came from."""

    value: object = field(repr=False)
    origin: str


@dataclass(repr=False)
class LegacyConfig:
    """Falsy when neither plugin has stored anything. `errors` lists skipped items."""

    plugins: tuple[str, ...] = ()
    keys: dict[str, list[str]] = field(default_factory=dict)
    sousuo_keys: list[str] = field(default_factory=list)
    current_key: str | None = None
    searxng_urls: list[str] = field(default_factory=list)
    settings: dict[str, LegacySetting] = field(default_factory=dict)
    key_files: list[Path] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def __bool__(self) -> bool:
        return bool(self.plugins)

    def __repr__(self) -> str:
        return f"LegacyConfig({', '.join(self.plugins)})"

    def record_skipped(self, item: object, reason: str) -> None:
        self.errors.append(f"{item}: {reason}")

    def is_literal(self, legacy_field: LegacyField) -> bool:
        """Whether the field has a value that can be read without evaluating code."""
        if isinstance(legacy_field.value, TaggedValue):
            self.record_skipped(
                legacy_field, "it is code, which the import does not evaluate. Set it manually."
            )
        return legacy_field.value is not None and not isinstance(legacy_field.value, TaggedValue)

    def select_effective_fields(self, fields: Iterable[LegacyField]) -> dict[str, LegacyField]:
        """Map each field id to its first value, and report overridden values."""
        first: dict[str, LegacyField] = {}
        for legacy_field in filter(self.is_literal, fields):
            effective = first.setdefault(legacy_field.id, legacy_field)
            if effective is not legacy_field and effective.value != legacy_field.value:
                self.record_skipped(
                    legacy_field, f"it differs from {effective}, which takes precedence."
                )
        return first

    def add_setting(self, setting: str, value: object, origin: object) -> None:
        try:
            candidate = LegacySetting(schema.parse_setting(setting, value), str(origin))
        except RelayError:
            # The validation message would quote the value, which may be a misplaced key.
            self.record_skipped(
                origin,
                f"its value is not valid for {setting}. "
                f"Set it with `searchrelay config set {setting} VALUE`.",
            )
            return
        if candidate.value is None:
            return
        effective = self.settings.setdefault(setting, candidate)
        if effective.value != candidate.value:
            self.record_skipped(
                origin, f"it differs from {effective.origin}, which takes precedence."
            )

    def add_keys(self, engine: str, line: str, origin: str) -> list[str]:
        """Add the keys in `line`, and return them."""
        text = KeyText(line)
        if invalid := text.find_invalid_entry():
            self.record_skipped(
                origin, f"it {invalid.reason}. Add the key with `searchrelay keys add {engine}`."
            )
            return []
        if keys := text.list_entries():
            self.keys.setdefault(engine, []).extend(keys)
        return keys
