"""Loads settings and keys, and reloads them when a file or variable changes."""

import os
import time
from collections.abc import Mapping
from pathlib import Path

from searchrelay.engines import ENGINES
from searchrelay.settings import syntax
from searchrelay.settings.errors import ConfigError, ConfigIssue
from searchrelay.settings.instances import LoadedConfig, build_config
from searchrelay.settings.paths import AppPaths

type _FileSignature = tuple[int, int, int, int, int] | None

_KEY_VARIABLES = [name for engine in ENGINES.values() for name in engine.metadata.key_variables]
_SECOND_NS = 1_000_000_000
_CLOCK_TICK_NS = 50_000_000


def load_config(
    paths: AppPaths, environ: Mapping[str, str] = os.environ
) -> tuple[LoadedConfig, list[ConfigIssue]]:
    """Return the valid settings and all issues. Raise only if `config.toml` cannot be parsed."""
    return build_config(
        syntax.parse_toml(syntax.read_config(paths.config), paths.config), paths, environ
    )


class ConfigLoader:
    def __init__(self, paths: AppPaths, environ: Mapping[str, str] = os.environ) -> None:
        self._paths = paths
        self._environ = environ
        self._loaded: LoadedConfig | None = None
        self._watched_paths: list[str] = []
        self._snapshot: object = None

    def get_current(self) -> LoadedConfig:
        """Return the same object until a file or variable changes. Raise on any issue."""
        before = self._take_snapshot()
        if self._loaded is not None and self._snapshot == before:
            return self._loaded

        self._snapshot = None
        started = time.time_ns()
        loaded, issues = load_config(self._paths, self._environ)
        if issues:
            raise ConfigError(issues, str(self._paths.config))
        if self._loaded is None or loaded != self._loaded:
            self._loaded = loaded

        self._watch_sources(loaded)
        # Reload on the next call if a file changed during the read, or could change undetected.
        if self._take_snapshot() == before and all(
            _is_signature_stable(signature, started) for signature in before[0]
        ):
            self._snapshot = before
        return self._loaded

    def _watch_sources(self, loaded: LoadedConfig) -> None:
        paths = self._paths
        files = (
            instance.get_key_file(paths)
            for instance in loaded.instances
            if instance.engine.metadata.takes_key
        )
        # The directory's mtime changes when a key file is created in it.
        watched: list[Path] = [paths.config, paths.keys, *filter(os.path.lexists, files)]
        self._watched_paths = [str(path) for path in watched]

    def _take_snapshot(self) -> tuple[list[_FileSignature], list[str | None]]:
        signatures = list(map(_get_file_signature, self._watched_paths))
        return signatures, list(map(self._environ.get, _KEY_VARIABLES))


def _get_file_signature(path: str) -> _FileSignature:
    try:
        info = os.stat(path)  # noqa: PTH116 (runs on every call)
    except OSError:
        return None
    return info.st_mtime_ns, info.st_ctime_ns, info.st_ino, info.st_size, info.st_mode


def _is_signature_stable(signature: _FileSignature, read_at: int) -> bool:
    """Whether any later write changes `signature`; one in the same clock tick might not."""
    if signature is None:
        return True
    changed = max(signature[:2])
    tick = _CLOCK_TICK_NS if changed % _SECOND_NS else 2 * _SECOND_NS
    return not read_at - tick < changed < time.time_ns() + tick
