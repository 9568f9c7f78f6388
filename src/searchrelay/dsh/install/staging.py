"""The files of the bundle as dsh gets them."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from searchrelay.dsh.install.launch import BUNDLE_DIRECTORY, Launch
from searchrelay.types.version import VERSION

_COPIED = ("index.js", "client.js", "host/*.js*", "cordis.patch.yml", "locale/*.json", "icon.svg")
_MANIFEST, _LAUNCH = "package.json", "launch.json"
_OS_METADATA_FILES = (".DS_Store", "Thumbs.db", "desktop.ini")


def build_bundle_files(launch: Launch) -> dict[str, bytes]:
    """Each file's bytes, by its path in the bundle."""
    manifest = json.loads((BUNDLE_DIRECTORY / _MANIFEST).read_bytes())
    return {
        **{name: (BUNDLE_DIRECTORY / name).read_bytes() for name in _list_copied_files()},
        _MANIFEST: format_json(
            manifest | {"version": VERSION, "files": _list_bundle_files()}
        ).encode(),
        _LAUNCH: format_json(msgspec.to_builtins(launch)).encode(),
    }


def read_launch(directory: Path) -> Launch | None:
    """None if the bundle there is missing or damaged."""
    try:
        return msgspec.json.decode((directory / _LAUNCH).read_bytes(), type=Launch)
    except OSError, ValueError:
        return None


def contains_files(directory: Path, files: Mapping[str, bytes]) -> bool:
    try:
        return all((directory / name).read_bytes() == content for name, content in files.items())
    except OSError:
        return False


def find_unknown_files(directory: Path) -> list[str]:
    """User-owned files in the bundle's directory, such as keys or a clone of this project."""
    if not (directory / _LAUNCH).exists():
        return sorted(
            path.name for path in directory.glob("*") if path.name not in _OS_METADATA_FILES
        )
    managed = set(_list_bundle_files())
    # The release that wrote the directory may have had files that this one lacks.
    with suppress(OSError, ValueError, LookupError, TypeError):
        managed.update(json.loads((directory / _MANIFEST).read_bytes())["files"])
    files = (
        path
        for path in directory.rglob("*")
        if path.name not in _OS_METADATA_FILES and not path.is_dir()
    )
    return sorted({path.relative_to(directory).as_posix() for path in files} - managed)


def format_json(value: object) -> str:
    """Formatted as dsh and pnpm format their manifests."""
    return json.dumps(value, indent=2, ensure_ascii=False) + "\n"


def _list_copied_files() -> list[str]:
    sources = (path for pattern in _COPIED for path in BUNDLE_DIRECTORY.glob(pattern))
    return [path.relative_to(BUNDLE_DIRECTORY).as_posix() for path in sources]


def _list_bundle_files() -> list[str]:
    return sorted([*_list_copied_files(), _MANIFEST, _LAUNCH])
