"""Resolves dsh's web providers. Patch layers apply in order, and the last one wins."""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from searchrelay.dsh.install import patch_text
from searchrelay.dsh.install.patch_text import Entry
from searchrelay.dsh.install.profiles import PACKAGE, Profile
from searchrelay.dsh.install.transaction import read_text_lossless

_WEB = "web"


@dataclass
class ProviderRouting:
    """`decided_by` is the file that set the providers; `disabled_by` maps rows to files."""

    search: str | None
    fetch: str | None
    decided_by: Path | None
    disabled_by: dict[str, Path]


def resolve_routing(profile: Profile) -> ProviderRouting:
    """Computed from the files, because the desktop app puts no `dsh` on PATH."""
    routing = ProviderRouting("deepseek-official", "http", None, {})
    for path in _iter_patch_layers(profile):
        for entry in patch_text.parse_entries(read_text_lossless(path), path):
            row = entry.get("id")
            if row == _WEB and "config" in entry:
                routing.search, routing.fetch = _get_providers(entry)
                routing.decided_by = path
            if row in (_WEB, PACKAGE) and "disabled" in entry:
                routing.disabled_by.pop(row, None)
                if entry["disabled"] is True:
                    routing.disabled_by[row] = path
    return routing


def overrides_plugin(entry: Entry) -> bool:
    """False for an entry that selects searchrelay for search and any provider for fetch."""
    search, fetch = _get_providers(entry)
    return entry.get("id") == _WEB and not (search == PACKAGE and fetch)


def references_plugin(entry: Entry) -> bool:
    return entry.get("id") == _WEB and PACKAGE in _get_providers(entry)


def disables_plugin(entry: Entry) -> bool:
    return entry.get("id") == PACKAGE and entry.get("disabled") is True


def _get_providers(entry: Entry) -> tuple[str | None, str | None]:
    config = entry.get("config")
    fields = config if isinstance(config, dict) else {}
    search, fetch = fields.get("searchProvider"), fields.get("fetchProvider")
    return search if isinstance(search, str) else None, fetch if isinstance(fetch, str) else None


def _iter_patch_layers(profile: Profile) -> Iterator[Path]:
    for bundle in map(profile.get_package_directory, profile.list_bundles()):
        # dsh's own bundles are inside dsh, not here.
        with suppress(OSError, ValueError, LookupError, TypeError):
            patches = json.loads((bundle / "package.json").read_bytes())["dsh"]["bundle"]["patch"]
            paths = (bundle / name for name in ([patches] if isinstance(patches, str) else patches))
            yield from filter(Path.is_file, paths)
    yield from filter(Path.is_file, profile.user_patches)
