"""Finds the legacy plugins' entries in dsh's files."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from searchrelay.dsh.importer import sousuo, web_search_free
from searchrelay.dsh.importer.fields import LegacyField, list_fields
from searchrelay.dsh.importer.legacy_config import LegacyConfig
from searchrelay.dsh.install.profiles import PATCH
from searchrelay.dsh.install.yaml_files import TaggedValue, read_yaml
from searchrelay.engines import ENGINES
from searchrelay.settings.files import read_bounded
from searchrelay.types import limits
from searchrelay.types.errors import RelayError

# Up to dsh 0.1.6, and what a later dsh renames that file to.
_SETTINGS = ("settings.yaml", "settings.yaml.imported")
_KEY_FIELD = re.compile(rf"""(?i)(?:{"|".join(ENGINES)})ApiKey(?!\W?: *['"]{{2}})""".encode())


def discover_legacy_config(dsh_home: Path, profile: str | None = None) -> LegacyConfig:
    """Read the files that all profiles share, and those of one profile or of every one."""
    legacy = LegacyConfig()
    profiles = dsh_home / "profiles"
    patches = [profiles / profile / PATCH] if profile else sorted(profiles.glob(f"*/{PATCH}"))
    stored: dict[str, list[LegacyField]] = {web_search_free.ENTRY: [], sousuo.ENTRY: []}
    for path in (dsh_home / PATCH, *patches, *(dsh_home / name for name in _SETTINGS)):
        _collect_fields(path, stored, legacy)

    web_search_free.read_plugin(stored[web_search_free.ENTRY], legacy)
    sousuo.read_plugin(stored[sousuo.ENTRY], dsh_home, legacy)
    legacy.key_files = _add_backup_files(legacy)
    return legacy


def _collect_fields(path: Path, stored: dict[str, list[LegacyField]], legacy: LegacyConfig) -> None:
    try:
        configs = _read_plugin_configs(path)
    except RelayError as error:
        legacy.errors.append(f"{error} Nothing in it was read; import again afterwards.")
        if _KEY_FIELD.search(_read_bytes(path)):
            legacy.key_files.append(path)
        return
    if _has_misplaced_keys(path, configs):
        legacy.key_files.append(path)
        legacy.record_skipped(
            f"Keys in {path}",
            f"they are not among the settings of {web_search_free.ENTRY}. "
            "If they should be, check their indentation and import again.",
        )
    for entry, config in configs:
        if entry not in stored or config is None:
            continue
        if isinstance(config, dict):
            stored[entry] += list_fields(config, path)
        else:
            is_code = isinstance(config, TaggedValue)
            reason = "code, which the import does not evaluate" if is_code else "malformed"
            legacy.record_skipped(
                f"{entry} in {path}", f"its settings are {reason}. Set them manually."
            )


def _read_plugin_configs(path: Path) -> list[tuple[str, object]]:
    """Return each entry's id and settings, in dsh's order of precedence."""
    content = read_yaml(path)
    if isinstance(content, dict):
        pairs = list(content.items())
    else:
        pairs = [(entry.get("id"), entry.get("config")) for entry in _iter_entries(content)]
    return [(name.strip().lower(), config) for name, config in pairs[::-1] if isinstance(name, str)]


def _iter_entries(patch: object) -> Iterator[dict[object, object]]:
    """Yield the entries of `patch` in file order, including inserted and grouped ones."""
    pending, seen = [patch], set()
    while pending:
        node = pending.pop()
        # YAML aliases can form a cycle.
        if id(node) in seen:
            continue
        seen.add(id(node))
        if isinstance(node, list):
            pending += reversed(node)
        elif isinstance(node, dict):
            yield node
            pending += (n for n in map(node.get, ("config", "insert")) if isinstance(n, list))


def _has_misplaced_keys(path: Path, configs: list[tuple[str, object]]) -> bool:
    """Whether the file names the plugin and keys, yet gives the plugin no settings."""
    if any(entry == web_search_free.ENTRY and config for entry, config in configs):
        return False
    content = _read_bytes(path)
    return web_search_free.ENTRY.encode() in content and bool(_KEY_FIELD.search(content))


def _add_backup_files(legacy: LegacyConfig) -> list[Path]:
    """Return the key files, and sibling backups (`keys.bak`) that contain one of their keys."""
    secrets = {secret.encode() for keys in legacy.keys.values() for secret in keys}
    files = dict.fromkeys(legacy.key_files)
    for path in tuple(files):
        with suppress(OSError):
            for sibling in sorted(path.parent.iterdir()):
                if sibling.name.startswith(path.name) and sibling not in files:
                    content = _read_bytes(sibling)
                    if any(secret in content for secret in secrets):
                        files[sibling] = None
    return list(files)


def _read_bytes(path: Path) -> bytes:
    with suppress(RelayError):
        return read_bounded(path, limits.CONFIG_BYTES) or b""
    return b""
