"""The data that the settings card displays. It contains no secret."""

import platform
from operator import attrgetter
from typing import Any, get_args

from searchrelay.admin import Admin, ConfigError
from searchrelay.admin.reports import EngineInfo
from searchrelay.dsh.bridge.errors import convert_config_error
from searchrelay.types.attempts import KeyErrorKind
from searchrelay.types.config import EngineSettings
from searchrelay.types.status import EngineStatus
from searchrelay.types.version import VERSION

# The card reads and writes only these, and the engine fields below. None of them can send a key to
# another server, read a file or choose a program.
LIST_SETTINGS = ("search.sites", "search.exclude_sites", "fetch.allow_private")
_SETTINGS = (
    *LIST_SETTINGS,
    "order",
    "search.count",
    "search.read",
    "search.region",
    "search.language",
    "search.freshness",
    "routing.strategy",
    "routing.width",
    "routing.keyless",
    "routing.rotate_on",
    "fetch.enabled",
    "fetch.local",
    "fetch.engines",
    "dsh.advanced_tools",
    "network.proxy",
)
_ROTATION = {"strict": ("quota",), "any": get_args(KeyErrorKind)}


def list_editable_settings(admin: Admin) -> list[str]:
    engine_settings = (
        f"engines.{engine.id}.{field}"
        for engine in admin.list_engines()
        for field in _list_engine_fields(engine)
    )
    return [*_SETTINGS, *engine_settings]


async def build_view(admin: Admin) -> dict[str, Any]:
    """An invalid configuration is reported in the view, so that the card can still clear it."""
    installation = {
        "paths": admin.get_paths(),
        "versions": {"searchrelay": VERSION, "Python": platform.python_version()},
    }
    try:
        status = await admin.get_status()
        config, engines = admin.get_config(), admin.list_engines()
    except ConfigError as error:
        failure = {"config_error": error.message, "error_data": convert_config_error(error).data}
        return {**installation, **failure, "notices": (), "engines": ()}

    settings = {name: attrgetter(name)(config) for name in _SETTINGS}
    for engine in engines:
        engine_settings = config.engines.get(engine.id, EngineSettings())
        for field in _list_engine_fields(engine):
            settings[f"engines.{engine.id}.{field}"] = getattr(engine_settings, field)
    statuses = {each.id: each for each in status.engines}
    return {
        **installation,
        "config_error": None,
        "notices": status.notices,
        "engines": [_build_row(each, statuses[each.id]) for each in engines if each.id in statuses],
        "settings": settings,
        "rotation": _ROTATION,
    }


def _list_engine_fields(engine: EngineInfo) -> tuple[str, ...]:
    # base_url is editable only for an engine that is never sent a key.
    specific_field = "rotate_on" if engine.metadata.takes_key else "base_url"
    return ("enabled", "daily_limit", "monthly_limit", specific_field)


def _build_row(engine: EngineInfo, status: EngineStatus) -> dict[str, Any]:
    metadata = engine.metadata
    return {
        "id": engine.id,
        "name": metadata.name if engine.id == engine.type else f"{metadata.name} ({engine.id})",
        "operations": metadata.operations,
        "free_tier": {"en": metadata.free_tier, "zh": metadata.free_tier_zh},
        "key_url": metadata.key_url,
        "takes_key": metadata.takes_key,
        "paid": metadata.paid,
        "address": engine.base_url or ", ".join(f"https://{host}" for host in metadata.hosts),
        "status": status,
    }
