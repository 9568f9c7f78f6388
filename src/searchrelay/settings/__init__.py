"""`config.toml` and the key files: paths, schema, loading and editing."""

from searchrelay.settings.instances import Instance, LoadedConfig
from searchrelay.settings.keys import Key
from searchrelay.settings.loader import ConfigLoader
from searchrelay.settings.paths import AppPaths

__all__ = ["AppPaths", "ConfigLoader", "Instance", "Key", "LoadedConfig"]
