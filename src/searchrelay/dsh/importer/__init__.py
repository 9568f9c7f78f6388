"""Imports from the dsh plugins dsh-web-search-free and sousuo. Their files are only read."""

from searchrelay.dsh.importer.applying import ImportReport, import_config, is_import_pending
from searchrelay.dsh.importer.discovery import discover_legacy_config
from searchrelay.dsh.importer.legacy_config import LegacyConfig

__all__ = [
    "ImportReport",
    "LegacyConfig",
    "discover_legacy_config",
    "import_config",
    "is_import_pending",
]
