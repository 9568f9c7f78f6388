"""Applies a `LegacyConfig` without overwriting the user's existing keys and settings."""

import os
from itertools import count
from typing import Any

import msgspec

from searchrelay.common.text import format_single_line, sanitize_text
from searchrelay.dsh.importer.legacy_config import LegacyConfig, LegacySetting
from searchrelay.dsh.importer.sousuo import BASE_URL
from searchrelay.settings import LoadedConfig, syntax
from searchrelay.settings.keys import FROM_FILE
from searchrelay.settings.loader import load_config
from searchrelay.types import limits
from searchrelay.types.errors import RelayError
lazy from searchrelay.admin.api import Admin


class ImportReport(msgspec.Struct, frozen=True):
    """Messages for the user, and the paths of the legacy files that still contain keys."""

    imported: tuple[str, ...] = msgspec.field(name="carried")
    not_imported: tuple[str, ...] = msgspec.field(name="not_carried")
    plain_text_keys: tuple[str, ...] = ()


def import_config(legacy: LegacyConfig, admin: Admin) -> ImportReport:
    """Add the missing keys and settings. Raise only if `config.toml` cannot be read."""
    return _Importer(legacy, admin).run_import()


def is_import_pending(legacy: LegacyConfig, admin: Admin) -> bool:
    """Whether `legacy` has anything not yet imported. Legacy files remain after an import."""
    return _Importer(legacy, admin).is_import_pending()


class _Importer:
    def __init__(self, legacy: LegacyConfig, admin: Admin) -> None:
        self._legacy = legacy
        self._admin = admin
        self._paths = admin.paths
        self._imported: list[str] = []
        self._not_imported = list(legacy.errors)

    def run_import(self) -> ImportReport:
        for engine, secrets in self._legacy.keys.items():
            if self._add_keys(engine, list(dict.fromkeys(secrets))) and engine == "anysearch":
                self._set_current_key()
        searxng = self._add_searxng()
        for setting, legacy_setting in self._legacy.settings.items():
            self._import_setting(
                setting,
                _expand_searxng_order(legacy_setting, searxng)
                if setting == "order"
                else legacy_setting,
            )
        self._report_disabled_engines()
        return ImportReport(
            _format_messages(self._imported),
            _format_messages(self._not_imported),
            tuple(sanitize_text(str(path)) for path in self._legacy.key_files),
        )

    def is_import_pending(self) -> bool:
        legacy, loaded = self._legacy, self._load_config()
        stored = {
            (instance.id, key.secret)
            for instance in loaded.instances
            for key in instance.keys
            if key.origin == FROM_FILE
        }
        return (
            any((engine, key) not in stored for engine, keys in legacy.keys.items() for key in keys)
            or not _map_searxng_ids(loaded).keys() >= set(legacy.searxng_urls)
            or any(
                not (
                    _has_value(loaded, setting, legacy_setting) or self._is_explicitly_set(setting)
                )
                for setting, legacy_setting in legacy.settings.items()
            )
            # None of the keys can be imported, and the report gives the reason.
            or bool(legacy.key_files and not legacy.keys)
        )

    def _load_config(self) -> LoadedConfig:
        # The relay's loader would raise for an error in any key file.
        return load_config(self._paths)[0]

    def _add_keys(self, engine: str, secrets: list[str]) -> int:
        instance = self._load_config().get_instance(engine)
        target = os.path.realpath(instance.get_key_file(self._paths))
        if target in map(os.path.realpath, self._legacy.key_files):
            self._not_imported.append(
                f"The {engine} keys: searchrelay reads them from {target}, an old plugin's file, "
                f"which is never changed. Before you delete it, unset engines.{engine}.keys_file "
                "and import again."
            )
            return 0
        added = 0
        for index, secret in enumerate(secrets):
            try:
                added += self._admin.add_keys(engine, secret)
            except RelayError as error:
                self._not_imported.append(
                    f"{_format_key_count(len(secrets) - index, engine)}: {error}"
                )
                break
        if added:
            self._imported.append(_format_key_count(added, engine))
        return added

    def _set_current_key(self) -> None:
        """Called only if keys were added: a repeated import must not undo the rotation since."""
        for number, key in enumerate(self._load_config().get_instance("anysearch").keys, 1):
            if key.secret == self._legacy.current_key:
                try:
                    self._admin.set_current_key("anysearch", number)
                    ledger_error = self._admin.runtime.ledger.check_file()
                except RelayError as error:
                    ledger_error = error
                if ledger_error:
                    self._not_imported.append(f"sousuo's current key: {ledger_error}")
                else:
                    self._imported.append(f"sousuo's current key, now key {number} of anysearch")

    def _add_searxng(self) -> list[str]:
        """Create an instance for each new URL, and return the instance ids of all URLs."""
        ids = []
        for url in dict.fromkeys(self._legacy.searxng_urls):
            loaded = self._load_config()
            ids_by_url = _map_searxng_ids(loaded)
            if url not in ids_by_url:
                used_ids = {
                    instance.id
                    for instance in loaded.instances
                    if instance.id != "searxng" or instance.settings.base_url
                }
                names = (f"searxng-{n}" if n > 1 else "searxng" for n in count(1))
                name = next(name for name in names if name not in used_ids)
                changes = {} if name == "searxng" else {f"engines.{name}.type": "searxng"}
                changes[f"engines.{name}.base_url"] = url
                if not self._apply_changes(changes, f"a SearXNG URL, as engines.{name}.base_url"):
                    continue
                ids_by_url[url] = name
            ids.append(ids_by_url[url])
        return ids

    def _is_explicitly_set(self, setting: str) -> bool:
        table = syntax.parse_toml(syntax.read_config(self._paths.config), self._paths.config)
        return _get_nested(table, setting) is not None

    def _import_setting(self, setting: str, legacy_setting: LegacySetting) -> None:
        loaded = self._load_config()
        if _has_value(loaded, setting, legacy_setting):
            return
        if self._is_explicitly_set(setting):
            self._not_imported.append(
                f"{legacy_setting.origin}: {setting} is already set, and was not changed."
            )
        elif setting == BASE_URL and any(
            key.secret not in self._legacy.sousuo_keys
            for key in loaded.get_instance("anysearch").keys
        ):
            self._not_imported.append(
                f"{legacy_setting.origin}: that URL would also receive your other AnySearch keys. "
                f"To allow that, run `searchrelay config set {setting} URL`."
            )
        else:
            # A URL can contain a token in its path.
            text = format_single_line(syntax.format_toml_value(legacy_setting.value), 200)
            value = "" if setting == BASE_URL else f" = {text}"
            self._apply_changes(
                {setting: legacy_setting.value}, f"{setting}{value}, from {legacy_setting.origin}"
            )

    def _apply_changes(self, changes: dict[str, Any], description: str) -> bool:
        try:
            self._admin.update_settings(changes)
        except RelayError as error:
            self._not_imported.append(f"{description}: {error}")
            return False
        self._imported.append(description)
        return True

    def _report_disabled_engines(self) -> None:
        for instance in self._load_config().instances:
            if instance.id in self._legacy.keys and instance.keys and not instance.in_use:
                reason = "has no free tier" if instance.settings.enabled is None else "is disabled"
                self._not_imported.append(
                    f"{instance.id}: its keys are stored, but it {reason}. To use it, run "
                    f"`searchrelay config set engines.{instance.id}.enabled true`."
                )


def _map_searxng_ids(loaded: LoadedConfig) -> dict[str | None, str]:
    """Map each SearXNG base URL to its instance id."""
    return {
        instance.settings.base_url: instance.id
        for instance in loaded.instances
        if instance.engine.metadata.id == "searxng"
    }


def _has_value(loaded: LoadedConfig, setting: str, legacy_setting: LegacySetting) -> bool:
    return _get_nested(msgspec.to_builtins(loaded.config), setting) == legacy_setting.value


def _expand_searxng_order(order: LegacySetting, searxng: list[str]) -> LegacySetting:
    """Replace "searxng" in `order` with the ids of all imported SearXNG instances."""
    assert isinstance(order.value, tuple)
    names = (searxng if name == "searxng" and searxng else [name] for name in order.value)
    return LegacySetting(tuple(name for group in names for name in group), order.origin)


def _get_nested(table: object, dotted_name: str) -> object:
    """Return the value at a dotted name in any letter case, or None."""
    for part in dotted_name.split("."):
        if not isinstance(table, dict):
            return None
        table = next((value for name, value in table.items() if name.lower() == part), None)
    return table


def _format_key_count(number: int, engine: str) -> str:
    return f"{number} {engine} key{'' if number == 1 else 's'}"


def _format_messages(messages: list[str]) -> tuple[str, ...]:
    return tuple(format_single_line(message, limits.MESSAGE) for message in dict.fromkeys(messages))
