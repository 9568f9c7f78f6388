"""Edits `config.toml` in place, preserving comments and layout."""

import os
import re
from collections.abc import Callable, Mapping, MutableMapping
from difflib import SequenceMatcher
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.items import Array, InlineTable

from searchrelay.settings import files, schema, syntax, values
from searchrelay.settings.errors import ConfigError, make_config_error, mask_keys
from searchrelay.settings.instances import LoadedConfig, build_config
from searchrelay.settings.paths import AppPaths

type _Changes = Mapping[str, object]
type _Table = MutableMapping[str, Any]

_LIST_LINE = re.compile(r"""^[^#"'\n]*(?:["']([^"'\n]*)["'][^#"'\n]*)*#(.*)$""", re.MULTILINE)


def change_settings(
    paths: AppPaths, changes: _Changes | Callable[[LoadedConfig], _Changes]
) -> None:
    """Set each dotted name, or unset it where the value is None, atomically.

    Only errors that `changes` introduces reject it, so that an invalid file can be fixed one
    setting at a time. A callable receives the current configuration while the lock is held.
    """
    with files.lock_directory(paths.config.parent):
        original = syntax.read_config(paths.config)
        previous, previous_issues = build_config(
            syntax.parse_toml(original, paths.config), paths, os.environ
        )
        requested = changes(previous) if callable(changes) else changes
        changes = {name.strip().lower(): value for name, value in requested.items()}

        normalized = syntax.normalize_whitespace(original)
        document = tomlkit.parse(normalized)
        for name, value in changes.items():
            _apply_change(document, name, value)
        text = _restore_comments(normalized, document.as_string())
        # Python decodes invalid bytes in an argument or a directory name to surrogates.
        if re.search(r"[\ud800-\udfff]", text):
            raise make_config_error(
                "The value is not valid UTF-8 text.", "Check the terminal's encoding."
            )

        _, issues = build_config(syntax.parse_toml(text, paths.config), paths, os.environ)
        changed = {name for name, value in changes.items() if value is not None}
        tolerated = [issue for issue in previous_issues if issue.setting not in changed]
        if new_issues := [issue for issue in issues if issue.setting and issue not in tolerated]:
            raise ConfigError(new_issues)
        if text != normalized:
            files.delete_temp_files(paths.config)
            files.write_private(
                paths.config, text.replace("\n", "\r\n") if "\r\n" in original else text
            )


def _apply_change(document: _Table, dotted_name: str, value: object) -> None:
    path = dotted_name.split(".")
    parsed = None if value is None else schema.parse_setting(dotted_name, value)
    if parsed is not None:
        _set_value(document, path, _to_toml_value(path[-1], parsed))
    elif not _remove_value(document, path) and not _is_known(path):
        raise ConfigError([schema.describe_unknown_setting(dotted_name)])


def _is_known(path: list[str]) -> bool:
    engine = path[1] if len(path) > 1 else "ID"
    return any(name.split(".")[: len(path)] == path for name in schema.list_setting_names(engine))


def _to_toml_value(name: str, value: object) -> object:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    is_path = name in values.PATH_SETTINGS or (
        name == "browser" and isinstance(value, str) and Path(value).name != value
    )
    if is_path and isinstance(value, str) and not value.startswith("~"):
        # The input is relative to the working directory, but config.toml is the base on load.
        return str(Path(value).absolute())
    return list(value) if isinstance(value, tuple) else value


def _find_key(table: _Table, name: str) -> str:
    return next((key for key in table if key.lower() == name), name)


def _set_value(table: _Table, path: list[str], value: object) -> None:
    name = _find_key(table, path[0])
    existing = table.get(name)
    if len(path) == 1:
        if isinstance(existing, Array) and isinstance(value, list):
            value = _copy_array_comments(existing, value)
        table[name] = value
    elif isinstance(existing, MutableMapping):
        _set_value(existing, path[1:], value)
    elif existing is None:
        child = tomlkit.inline_table() if isinstance(table, InlineTable) else tomlkit.table()
        _set_value(child, path[1:], value)
        table[name] = child
    else:
        raise make_config_error(
            f"{mask_keys(name)} is not a table in config.toml.", "Unset it first."
        )


def _copy_array_comments(old: Array, items: list[str]) -> Array | list[str]:
    """Build an array of `items` with the comments of `old`, each beside its item if present."""
    comments = [(item.lower(), text.strip()) for item, text in _LIST_LINE.findall(old.as_string())]
    if not comments:
        return items
    new = tomlkit.array()
    for item, text in comments:
        if item not in items:
            new.add_line(comment=text)
    for item in items:
        new.add_line(item, comment=dict(comments).get(item))
    new.add_line(indent="")
    return new


def _remove_value(table: _Table, path: list[str]) -> bool:
    name = _find_key(table, path[0])
    if name not in table:
        return False
    if len(path) == 1:
        del table[name]
        return True
    child = table[name]
    if not (isinstance(child, MutableMapping) and _remove_value(child, path[1:])):
        return False
    # Remove an empty table too: a misspelled table name would remain an error.
    if not child:
        table.pop(name, None)
    return True


def _restore_comments(old: str, new: str) -> str:
    """Restore comment lines removed with a table: they often describe the next table."""
    before, after = old.splitlines(keepends=True), new.splitlines(keepends=True)
    lines: list[str] = []
    for _, start, end, new_start, new_end in SequenceMatcher(None, before, after).get_opcodes():
        comments = (line for line in before[start:end] if line.lstrip().startswith("#"))
        lines += (f"{line.rstrip()}\n" for line in comments if line.strip() not in new)
        lines += after[new_start:new_end]
    return "".join(lines)
