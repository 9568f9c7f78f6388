"""Administration of a relay: keys, settings, status and diagnostics."""

import asyncio
from collections.abc import Callable, Iterable, Mapping, Sequence
from operator import attrgetter
from typing import Any

import msgspec
from msgspec import structs

from searchrelay.admin.clearing import clear_files
from searchrelay.admin.findings import Finding
from searchrelay.admin.merging import compute_order, merge_list
from searchrelay.admin.reports import ClearResult, EngineInfo, KeyTestResult, Paths
from searchrelay.relay import Relay, get_runtime, keys
from searchrelay.settings import AppPaths, Instance, LoadedConfig, key_edits, schema
from searchrelay.settings.errors import MASK, ConfigError
from searchrelay.settings.instances import get_key_id
from searchrelay.settings.loader import load_config
from searchrelay.types.config import Config, EngineSettings
from searchrelay.types.errors import RelayError
from searchrelay.types.status import Status
lazy from searchrelay.admin.doctor import run_checks
lazy from searchrelay.settings.config_edits import change_settings


class Admin:
    """Reads and changes a relay's configuration. Every change applies to its next call.

    `get_config`, `get_status` and `test_keys` raise on an invalid configuration, as a search would.
    The other methods tolerate one, because users diagnose and fix errors with them.
    """

    def __init__(self, relay: Relay) -> None:
        self.relay = relay
        self.runtime = get_runtime(relay)
        self.paths = self.runtime.paths

    def get_config(self) -> Config:
        """All settings, with the proxy credentials masked."""
        return _redact_config(self.runtime.config)

    def get_setting(self, setting_name: str = "") -> Any:
        """A setting, a table of them or all, as plain data with the defaults filled in."""
        loaded_config, _ = load_config(self.paths)
        config = _redact_config(loaded_config.config)
        setting_name = setting_name.strip().lower()
        if setting_name.startswith("engines."):
            engine = loaded_config.get_instance(setting_name.split(".")[1]).id
            config = structs.replace(config, engines={engine: EngineSettings(), **config.engines})
        value = msgspec.to_builtins(config)
        for name in setting_name.split(".") if setting_name else ():
            if not isinstance(value, dict) or name not in value:
                raise ConfigError([schema.describe_unknown_setting(setting_name)])
            value = value[name]
        return value

    def update_settings(self, changes: Mapping[str, object]) -> None:
        """Set each dotted name, or unset it with None, atomically. Values may be unparsed text."""
        change_settings(self.paths, changes)

    def edit_list(self, name: str, base: Sequence[str], edited: Sequence[str]) -> None:
        """Apply the edit from `base` to `edited` to the current value of the list `name`."""

        def compute_changes(current: LoadedConfig) -> dict[str, object]:
            return {name: merge_list(attrgetter(name)(current.config), base, edited) or None}

        change_settings(self.paths, compute_changes)

    def move_engine(self, engine: str, before: str | None) -> None:
        """Move `engine` ahead of `before` in the call order, or to the end if that is None."""
        change_settings(
            self.paths, lambda current: {"order": compute_order(current, engine, before)}
        )

    def list_config_errors(self) -> tuple[str, ...]:
        """The message of each error that would fail a call with kind `settings`."""
        return tuple(map(str, load_config(self.paths)[1]))

    def add_keys(self, engine: str, text: str) -> int:
        """Store the keys in `text`, one per line, and return the number of new keys."""
        return key_edits.add_keys(self.paths, engine, text)

    def remove_key(self, engine: str, number: int) -> None:
        key_edits.remove_key(self.paths, engine, number)

    def remove_key_by_id(self, engine: str, key_id: str) -> bool:
        """Remove the stored key whose `KeyStatus.id` is `key_id`. False if there is none."""
        return any(
            key_edits.remove_secret(self.paths, engine, key.secret)
            for key in load_config(self.paths)[0].get_instance(engine).keys
            if get_key_id(key.digest) == key_id
        )

    def find_key_number(self, engine: str, key_id: str) -> int | None:
        """The current number, from 1, of the key whose `KeyStatus.id` is `key_id`."""
        engine_keys = self.runtime.loader.get_current().get_instance(engine).keys
        numbers = {get_key_id(key.digest): number for number, key in enumerate(engine_keys, 1)}
        return numbers.get(key_id)

    def list_engines(self) -> tuple[EngineInfo, ...]:
        """Every instance in call order, those in use first."""
        instances = sorted(load_config(self.paths)[0].instances, key=lambda each: not each.in_use)
        return tuple(map(_build_engine_info, instances))

    def get_engine_for_key(self, engine: str) -> EngineInfo:
        """Raises if `engine` accepts no key. Call it before prompting for one."""
        return _build_engine_info(key_edits.get_engine_for_key(self.paths, engine))

    def get_paths(self) -> Paths:
        return Paths(**{name: str(getattr(self.paths, name)) for name in Paths.__struct_fields__})

    def set_current_key(self, engine: str, number: int) -> None:
        keys.set_current_key(self.runtime.get_context(), engine, number)

    def clear_cache(self) -> None:
        self.runtime.cache.clear_entries()

    def clear_everything(self) -> ClearResult:
        """Delete the managed settings and key files, and empty the ledger and the cache."""
        cleared = clear_files(self.paths)
        self.runtime.ledger.clear_state()
        self.clear_cache()
        return cleared

    async def test_keys(self, engine: str | None = None) -> tuple[KeyTestResult, ...]:
        """Send one real search per key, concurrently, for `engine` or all engines in use."""
        loaded_config = self.runtime.loader.get_current()
        instances = (
            [loaded_config.get_instance(engine)]
            if engine
            else [i for i in loaded_config.instances if i.in_use]
        )
        tests = [
            self.test_key(instance.id, number)
            for instance in instances
            for number in range(1, len(instance.keys) + 1) or [None]
        ]
        return tuple(await asyncio.gather(*tests))

    async def get_status(self, refresh: bool = False) -> Status:
        """With `refresh`, first query the vendors that have a free balance endpoint."""
        return await keys.get_status(self.runtime.get_context(), refresh=refresh)

    async def run_doctor(
        self, *extra_checks: Callable[[AppPaths], Iterable[Finding]]
    ) -> tuple[Finding, ...]:
        """Check the whole installation, calling no vendor. The result is safe to publish."""
        return await run_checks(self.runtime, extra_checks)

    async def test_key(self, engine: str, number: int | None) -> KeyTestResult:
        """Send one real search with key `number`, or without a key if the engine has none."""
        try:
            attempt = await keys.check_key(self.runtime.get_context(), engine, number)
        except RelayError as error:
            return KeyTestResult(
                engine=engine,
                number=number,
                outcome=error.kind,
                ms=sum(attempt.ms for attempt in error.attempts),
                message=error.message,
                detail=error.detail,
            )
        return KeyTestResult(engine=engine, number=number, outcome=attempt.outcome, ms=attempt.ms)


def _build_engine_info(instance: Instance) -> EngineInfo:
    return EngineInfo(
        id=instance.id,
        type=instance.engine.metadata.id,
        in_use=instance.in_use,
        enabled=instance.settings.enabled,
        base_url=instance.settings.base_url,
        key_origins=tuple(key.origin for key in instance.keys),
        metadata=instance.engine.metadata,
    )


def _redact_config(config: Config) -> Config:
    # Not a URL parser: a password that is not percent-encoded may contain any character.
    credentials, at, host_port = (config.network.proxy or "").rpartition("@")
    if not at:
        return config
    scheme, slashes, _ = credentials.partition("://")
    start = scheme + slashes if slashes and scheme.isalnum() else ""
    network = structs.replace(config.network, proxy=f"{start}{MASK}@{host_port}")
    return structs.replace(config, network=network)
