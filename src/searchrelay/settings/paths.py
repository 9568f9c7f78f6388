"""The paths of searchrelay's files."""

import os
from pathlib import Path
from typing import Self

from msgspec import Struct
lazy from platformdirs import PlatformDirs

HOME_VARIABLE = "SEARCHRELAY_HOME"


class AppPaths(Struct, frozen=True, kw_only=True):
    """`home_directory` contains all other paths, or is None for the platform's directories."""

    config: Path
    keys: Path
    state: Path
    cache: Path
    log: Path
    home_directory: Path | None

    @classmethod
    def from_home(cls, home: str | Path | None = None) -> Self:
        """Use `home`, else `SEARCHRELAY_HOME`, else the platform's directories. Creates nothing."""
        directory = home or os.environ.get(HOME_VARIABLE, "").strip()
        if directory:
            root = config = state = cache = _expand_user(directory).absolute()
        else:
            platform = PlatformDirs("searchrelay", appauthor=False)
            root = None
            config, state, cache = (
                platform.user_config_path,
                platform.user_state_path,
                platform.user_cache_path,
            )
        return cls(
            config=config / "config.toml",
            keys=config / "keys",
            state=state / "state.sqlite3",
            cache=cache / "cache.sqlite3",
            log=state / "dsh.log",
            home_directory=root,
        )

    @property
    def token(self) -> Path:
        return self.config.with_name("token")

    def resolve_path(self, path: str) -> Path:
        """Resolve a `path` from `config.toml` against `~` or that file's directory."""
        return self.config.parent / _expand_user(path)


def _expand_user(path: str | Path) -> Path:
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises for an unknown user)
