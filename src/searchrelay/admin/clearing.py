"""Deletes the files that searchrelay manages, and no user-owned file."""

from pathlib import Path

from searchrelay.admin.reports import ClearResult
from searchrelay.settings import AppPaths, LoadedConfig, files
from searchrelay.settings.instances import build_config
from searchrelay.settings.keys import FROM_FILE, KeyText
from searchrelay.settings.loader import load_config
from searchrelay.settings.schema import ENGINE_ID
from searchrelay.types.errors import RelayError


def clear_files(paths: AppPaths) -> ClearResult:
    """Delete `config.toml`, the server token and the key files. A symlink's target is kept."""
    with files.lock_directory(paths.config.parent):
        loaded_config = _load_config_or_defaults(paths)
        managed = [paths.keys / instance.id for instance in loaded_config.instances]
        user_owned = [
            path
            for each in loaded_config.instances
            if (path := each.get_key_file(paths)) not in managed
        ]
        for path in sorted(paths.keys.glob("[!.]*")):
            if path not in (*managed, *user_owned):
                (managed if _is_orphaned_key_file(path) else user_owned).append(path)
        user_owned += [
            path.resolve() for path in (*managed, paths.token, paths.config) if path.is_symlink()
        ]
        # config.toml is deleted last, so that a retry still finds the key files that it names.
        removed = [
            str(path) for path in (*managed, paths.token, paths.config) if files.delete_file(path)
        ]

    variables = [key.origin for each in loaded_config.instances for key in each.keys]
    kept = [str(path) for path in user_owned if path.exists()]
    kept += [name for name in variables if name != FROM_FILE]
    return ClearResult(removed=tuple(removed), kept=tuple(dict.fromkeys(kept)))


def _is_orphaned_key_file(path: Path) -> bool:
    """Whether `path` is a key file whose instance is missing from the readable settings."""
    try:
        text = KeyText.from_file(path) if ENGINE_ID.fullmatch(path.name) else None
    except RelayError:
        return False
    return text is not None and text.find_invalid_entry() is None


def _load_config_or_defaults(paths: AppPaths) -> LoadedConfig:
    try:
        return load_config(paths)[0]
    except RelayError:
        return build_config({}, paths, {})[0]
