"""Maps sousuo's patch entry and its three files to searchrelay's keys and settings."""

import json
import os
from pathlib import Path
from typing import Annotated

import msgspec

from searchrelay.dsh.importer.fields import LegacyField, list_fields
from searchrelay.dsh.importer.legacy_config import LegacyConfig
from searchrelay.settings.files import read_bounded
from searchrelay.types import limits
from searchrelay.types.errors import RelayError

ENTRY = "sousuo"
BASE_URL = "engines.anysearch.base_url"

_SETTING_NAMES = {
    "maxresults": "search.count",
    "zone": "search.region",
    "language": "search.language",
    "advancedtools": "dsh.advanced_tools",
    "maxrenderedcontentchars": "dsh.max_chars",
    "baseurl": BASE_URL,
}
_DEFAULT_VALUES = ("auto", "", "https://api.anysearch.com", "https://api.anysearch.com/")
_STATE = "state.json"


def read_plugin(entry: list[LegacyField], dsh_home: Path, legacy: LegacyConfig) -> None:
    directory = dsh_home / "plugins" / "sousuo"
    previous_error_count = len(legacy.errors)
    saved_fields = _read_json_fields(dsh_home / "storages" / "sousuo" / "settings.json", legacy)

    # Each profile can configure its own key file.
    configured_paths = [_resolve_path(field, legacy) for field in entry if field.id == "keyspath"]
    key_files = dict.fromkeys([*filter(None, configured_paths), directory / "keys"])
    pools = [(path, pool) for path in key_files if (pool := _read_keys(path, legacy))]
    has_unreadable_file = len(legacy.errors) > previous_error_count
    if not (entry or saved_fields or pools or has_unreadable_file):
        return
    legacy.plugins += ("sousuo",)
    legacy.add_setting("engines.anysearch.rotate_on", ["quota"], "sousuo's key rotation rule")

    settings = legacy.select_effective_fields(
        field for field in (*entry, *saved_fields) if field.id != "keyspath"
    )
    state_field = settings.pop("statepath", None)
    for field in settings.values():
        if field.id not in _SETTING_NAMES:
            legacy.record_skipped(field, "searchrelay has no such setting.")
        elif field.normalized_text not in _DEFAULT_VALUES:
            legacy.add_setting(_SETTING_NAMES[field.id], field.value, field)

    if pools:
        path, pool = pools[0]
        # Early releases keep the state in the plugin's directory wherever the keys are.
        sibling_path = path.with_name(_STATE)
        default_path = sibling_path if os.path.lexists(sibling_path) else directory / _STATE
        _read_state(
            (state_field and _resolve_path(state_field, legacy)) or default_path, pool, legacy
        )


def _resolve_path(field: LegacyField, legacy: LegacyConfig) -> Path | None:
    if not legacy.is_literal(field):
        return None
    # Unlike Path's methods, these accept any string without raising.
    path = os.path.expanduser(field.value.strip()) if isinstance(field.value, str) else ""  # noqa: PTH111
    if not Path(path).is_absolute():
        legacy.record_skipped(
            field, "it is not an absolute path, so it depends on where dsh was started."
        )
    elif not os.path.lexists(path):
        legacy.record_skipped(field, "the file that it names does not exist.")
    else:
        return Path(path)
    return None


def _read_keys(path: Path, legacy: LegacyConfig) -> list[str | None]:
    """Return the keys by sousuo's index, which counts duplicates and invalid lines."""
    text = (_read_content(path, legacy) or b"").decode("utf-8-sig", "replace")
    pool: list[str | None] = []
    for number, line in enumerate(text.splitlines(), 1):
        if line.strip() and not line.strip().startswith("#"):
            keys = legacy.add_keys("anysearch", line, f"line {number} of {path}")
            legacy.sousuo_keys += keys
            pool.append(keys[0] if keys else None)
    if pool:
        legacy.key_files.append(path)
    return pool


def _read_state(path: Path, pool: list[str | None], legacy: LegacyConfig) -> None:
    for field in _read_json_fields(path, legacy):
        if field.id != "index":
            continue
        try:
            index = msgspec.convert(field.value, Annotated[int, msgspec.Meta(ge=0)], strict=False)
        except msgspec.ValidationError, UnicodeError:
            legacy.record_skipped(field, "it is not a key index, so the first key is tried first.")
        else:
            # Past the end, sousuo starts again from its first key.
            legacy.current_key = pool[index if index < len(pool) else 0]


def _read_json_fields(path: Path, legacy: LegacyConfig) -> list[LegacyField]:
    content = _read_content(path, legacy)
    if not content or content.isspace():
        return []
    try:
        table = json.loads(content)
    except (ValueError, RecursionError) as error:
        table = error
    if isinstance(table, dict):
        return list_fields(table, path)
    position = f" (line {table.lineno})" if isinstance(table, json.JSONDecodeError) else ""
    legacy.record_skipped(
        path,
        f"it is not a JSON object{position}. Remove any comment, trailing comma or text around "
        "the braces, and import again.",
    )
    return []


def _read_content(path: Path, legacy: LegacyConfig) -> bytes | None:
    try:
        return read_bounded(path, limits.CONFIG_BYTES)
    except RelayError as error:
        legacy.errors.append(str(error))
        return None
