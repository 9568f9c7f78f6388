"""How dsh starts the Python child. Installing records this in the bundle, as launch.json."""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from itertools import chain
from pathlib import Path

from msgspec import Struct, to_builtins

from searchrelay.common.text import format_single_line
from searchrelay.dsh.install.bootstrap import COMPLETE_MARKER
from searchrelay.settings import AppPaths
from searchrelay.settings.paths import HOME_VARIABLE
from searchrelay.types import limits
from searchrelay.types.errors import RelayError
from searchrelay.types.version import DSH_PROTOCOL

BUNDLE_DIRECTORY = Path(__file__).parents[1] / "bundle"

# Proxy, certificate, locale and system variables, by group. None contains a key or a setting.
_INHERITED_FILE = BUNDLE_DIRECTORY / "host" / "inherited-variables.json"
# These locate the default directories, and an app started from the desktop may lack them.
_RECORDED = ("XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME")

_START_TIMEOUT_SECONDS = 60
_UV_CACHE_BUCKET = re.compile(r"(archive|environments|builds)-v\d+")


class Launch(Struct, frozen=True, kw_only=True, rename="camel"):
    """The child gets `variables`, and of dsh's own only those that `inherit` names."""

    command: tuple[str, ...]
    variables: dict[str, str]
    inherit: tuple[str, ...]
    config: str
    log: str
    idle_seconds: float = 600.0


def build_launch(paths: AppPaths) -> Launch:
    recorded = {name: os.environ[name] for name in _RECORDED if name in os.environ}
    return Launch(
        # -P keeps the working directory off sys.path. -I would also hide a `pip install --user`.
        # Lazy imports save 5 MB: the libraries import many modules that the child never uses.
        command=(sys.executable, "-P", "-Xutf8", "-Xlazy_imports=all", "-m", "searchrelay.dsh"),
        variables={HOME_VARIABLE: str(paths.home_directory)} if paths.home_directory else recorded,
        inherit=tuple(chain.from_iterable(json.loads(_INHERITED_FILE.read_bytes()).values())),
        config=str(paths.config),
        log=str(paths.log),
    )


def probe_launch(launch: Launch) -> str | None:
    """Start the child as dsh would. Returns the cause if it does not become ready."""
    inherited = {name: value for name, value in os.environ.items() if name in launch.inherit}
    try:
        child = subprocess.run(
            [*launch.command, str(DSH_PROTOCOL)],
            env=inherited | launch.variables,
            input=b"",
            capture_output=True,
            timeout=_START_TIMEOUT_SECONDS,
            check=False,
        )
    except OSError as error:
        return str(error.strerror)
    except subprocess.TimeoutExpired:
        return f"no response in {_START_TIMEOUT_SECONDS} seconds"
    if b'{"ready":true}' in child.stdout:
        return None
    last_line = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
    return format_single_line(last_line, limits.DIAGNOSTIC) or f"exit status {child.returncode}"


def print_launch() -> None:
    """For bootstrap.py: print this interpreter's launch record, or exit if the child fails."""
    launch = build_launch(AppPaths.from_home())
    if start_error := probe_launch(launch):
        sys.exit(start_error)
    print(json.dumps(to_builtins(launch)))


def reject_cached_python() -> None:
    """Raise for an interpreter that may be pruned: that of `uvx`, `pipx run` or the bundle."""
    environment = Path(sys.prefix).resolve()
    if (environment / COMPLETE_MARKER).exists():
        raise RelayError(
            "invalid",
            "This copy of searchrelay is the private environment of the dsh plugin.",
            hint="Use `dsh plugin add` for another profile, or the settings card to fix routing.",
        )
    if any(_UV_CACHE_BUCKET.fullmatch(directory.name) for directory in environment.parents[:2]):
        runner, installer = "uvx", "uv tool install"
    elif _is_pipx_cache(environment.parent):
        runner, installer = "pipx run", "pipx install"
    else:
        return
    raise RelayError(
        "invalid",
        f"This copy of searchrelay is in the cache of `{runner}`, which may be pruned.",
        hint=f"Install it with `{installer}` instead of `{runner}`, then run "
        "`searchrelay dsh install`.",
    )


def _is_pipx_cache(directory: Path) -> bool:
    with suppress(OSError):
        return b"pipx" in (directory / "CACHEDIR.TAG").read_bytes()
    return False
