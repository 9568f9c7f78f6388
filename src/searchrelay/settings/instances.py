"""Engine instances: each engine's settings and keys, in call order."""

import hmac
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from msgspec import Struct, structs

from searchrelay.common.urls import is_loopback
from searchrelay.engines import ENGINES
from searchrelay.engines.base import Engine
from searchrelay.settings import schema
from searchrelay.settings.errors import (
    ConfigError,
    ConfigIssue,
    describe_unknown_engine,
    make_config_error,
)
from searchrelay.settings.keys import FROM_FILE, Key, parse_variable_keys, read_file_keys
from searchrelay.settings.paths import AppPaths
from searchrelay.types.config import Config, EngineSettings
from searchrelay.types.errors import RelayError

_KEY_ID_SALT = os.urandom(16)


def get_key_id(digest: str) -> str:
    """An id for the key with this digest. It is valid in this process only, and reveals nothing."""
    return hmac.digest(_KEY_ID_SALT, digest.encode(), "sha256")[:8].hex()


class Instance(Struct, frozen=True):
    """A built-in engine, or an additional named instance of its type."""

    id: str
    engine: Engine
    settings: EngineSettings
    keys: tuple[Key, ...]
    in_use: bool

    @property
    def key_variables(self) -> tuple[str, ...]:
        """Empty for a named instance: the vendor's key must not reach another server."""
        return self.engine.metadata.key_variables if self.id == self.engine.metadata.id else ()

    @property
    def enabled(self) -> bool:
        """By default, an engine that may bill needs a stored key, and a paid one is disabled.

        An environment variable is not consent to pay: it is often set for another program.
        """
        if self.settings.enabled is not None:
            return self.settings.enabled
        metadata = self.engine.metadata
        has_stored_key = any(key.origin == FROM_FILE for key in self.keys)
        return not metadata.paid and (has_stored_key or not metadata.may_bill)

    def get_key_file(self, paths: AppPaths) -> Path:
        configured = self.settings.keys_file
        return paths.resolve_path(configured) if configured else paths.keys / self.id

    def check_plain_http(self) -> ConfigIssue | None:
        """The error to report if `base_url` would send a key unencrypted, or None."""
        address = urlsplit(self.settings.base_url or "")
        if address.scheme != "http" or is_loopback(address.hostname or ""):
            return None
        setting = f"engines.{self.id}.base_url"
        return ConfigIssue(
            setting,
            f"{setting} is plain HTTP, which would expose the key.",
            "Use an https:// URL, or remove this engine's keys.",
            code="plain_http",
        )


class LoadedConfig(Struct, frozen=True):
    """A snapshot of all settings and keys. `instances` holds every engine, in call order."""

    config: Config
    instances: tuple[Instance, ...]

    def get_instance(self, name: str) -> Instance:
        name = name.strip().lower()
        for instance in self.instances:
            if instance.id == name:
                return instance
        detail = describe_unknown_engine(name, (instance.id for instance in self.instances))
        raise RelayError("invalid", detail, hint="`searchrelay engines` lists them.")


def build_config(
    table: Mapping[str, Any], paths: AppPaths, environ: Mapping[str, str]
) -> tuple[LoadedConfig, list[ConfigIssue]]:
    """Return the valid settings and all errors. Use the result for calls only if there are none."""
    config, errors = schema.validate_config(table)
    if ca_file := config.network.ca_file:
        path = str(paths.resolve_path(ca_file))
        config = structs.replace(config, network=structs.replace(config.network, ca_file=path))
        if not os.path.isfile(path):  # noqa: PTH113 (Path's may raise)
            detail = f"network.ca_file names {path}, which is not a file."
            errors.append(ConfigIssue("network.ca_file", detail, "Correct it, or unset it."))

    instances = []
    for name in dict.fromkeys([*ENGINES, *config.engines]):
        settings = config.engines.get(name, EngineSettings())
        unkeyed = Instance(name, ENGINES[settings.type or name], settings, (), False)
        keys = (
            _collect_keys(unkeyed, paths, environ, errors)
            if unkeyed.engine.metadata.takes_key
            else ()
        )
        if keys and (http_error := unkeyed.check_plain_http()):
            errors.append(http_error)
        instance = structs.replace(unkeyed, keys=keys)
        instances.append(structs.replace(instance, in_use=_is_in_use(instance)))

    positions = {name: position for position, name in enumerate(config.order)}
    instances.sort(
        key=lambda each: (positions.get(each.id, len(positions)), each.engine.metadata.paid)
    )
    return LoadedConfig(config, tuple(instances)), errors


def _is_in_use(instance: Instance) -> bool:
    takes_key = instance.engine.metadata.takes_key
    return bool(instance.keys if takes_key else instance.settings.base_url) and instance.enabled


def _collect_keys(
    instance: Instance, paths: AppPaths, environ: Mapping[str, str], errors: list[ConfigIssue]
) -> tuple[Key, ...]:
    keys: list[Key] = []
    try:
        keys += _read_stored_keys(instance, paths)
    except ConfigError as error:
        errors += error.issues
    for name in instance.key_variables:
        try:
            keys += parse_variable_keys(name, environ.get(name, ""))
        except ConfigError as error:
            # A variable is often meant for another program.
            if structs.replace(instance, keys=tuple(keys)).enabled:
                errors += error.issues
    by_digest: dict[str, Key] = {}
    for key in keys:
        by_digest.setdefault(key.digest, key)
    return tuple(by_digest.values())


def _read_stored_keys(instance: Instance, paths: AppPaths) -> list[Key]:
    keys = read_file_keys(instance.get_key_file(paths), instance.id)
    if keys is None and instance.settings.keys_file:
        # The value is not shown: it may be a key, written where its file's name belongs.
        raise make_config_error(
            f"The file that engines.{instance.id}.keys_file names does not exist.",
            f"Correct that setting, or run `searchrelay keys add {instance.id}` to create it.",
        )
    return keys or []
