"""The setting names, and validation of a TOML table against them."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Any, TypeGuard

from msgspec import Struct, structs

from searchrelay.common.validation import suggest_name
from searchrelay.engines import ENGINES
from searchrelay.settings import values
from searchrelay.settings.errors import ConfigError, ConfigIssue, describe_unknown_engine, mask_keys
from searchrelay.types.config import Config, EngineSettings

# Name suggestions are slow, and a file with more issues is not a searchrelay configuration.
_MAX_ISSUES = 50

# An id must be a valid file name on every platform. "local" is the HTTP fetcher.
ENGINE_ID = re.compile(r"(?!(?:local|con|prn|aux|nul|com\d|lpt\d)$)[a-z0-9][a-z0-9_-]{0,31}")
_SECRET_NAME = re.compile(r"(?:^|[_-]|api)(?:keys?|tokens?|secret|password)$")


def validate_config(table: Mapping[str, Any]) -> tuple[Config, list[ConfigIssue]]:
    """Return the settings, with defaults for invalid values, and all issues."""
    issues: list[ConfigIssue] = []
    config = _parse_section(Config, table, "", issues)
    ids = ENGINES.keys() | config.engines.keys()
    # An instance with an invalid table has its own issue.
    invalid = {(issue.setting or "").removesuffix(".type") for issue in issues}
    unknown_engines = [
        name for name in config.order if name not in ids and f"engines.{name}" not in invalid
    ]
    issues += (
        ConfigIssue(
            "order",
            f"order: {describe_unknown_engine(name, ids)}",
            "`searchrelay engines` lists them.",
        )
        for name in unknown_engines[:_MAX_ISSUES]
    )
    order = tuple(name for name in config.order if name in ids)
    return structs.replace(config, order=order), issues


def list_setting_names(engine: str = "ID") -> Iterator[str]:
    """Yield the dotted name of every setting, including those of `engine`."""
    for name, field_type in _get_field_types(Config).items():
        if name == "engines":
            yield from (f"engines.{engine}.{field}" for field in _get_field_types(EngineSettings))
        elif _is_section(field_type):
            yield from (f"{name}.{field}" for field in _get_field_types(field_type))
        else:
            yield name


def parse_setting(dotted_name: str, value: object) -> object:
    """Convert `value` to the type and normal form of the named setting."""
    *tables, name = dotted_name.split(".")
    is_engine = len(tables) == 2 and tables[0] == "engines"
    if dotted_name not in list_setting_names(tables[1] if is_engine else "ID"):
        raise ConfigError([describe_unknown_setting(dotted_name)])
    section = (
        EngineSettings if is_engine else _get_field_types(Config)[tables[0]] if tables else Config
    )
    return values.parse_new_value(dotted_name, _get_field_types(section)[name], value)


def describe_unknown_setting(dotted_name: str) -> ConfigIssue:
    parts = dotted_name.split(".")
    engine = next((part for part in parts if part in ENGINES), None)
    if _SECRET_NAME.search(parts[-1]) or parts[0] == "keys":
        return ConfigIssue(
            dotted_name,
            f"{mask_keys(dotted_name)} is for a key, but keys cannot be stored in config.toml.",
            f"Remove it, and run `searchrelay keys add {engine or 'ENGINE'}`.",
            "key_setting",
        )
    if parts[0] == "engines" and len(parts) > 2:
        engine = mask_keys(parts[1])
    valid = list(list_setting_names(engine or "ID"))
    tables = dict.fromkeys(name.rpartition(".")[0] for name in valid if "." in name)
    # A valid name in the wrong table is more likely than a misspelling.
    misplaced = [name for name in (*valid, *tables) if f".{name}".endswith(f".{parts[-1]}")]
    if dotted_name in tables or dotted_name == "engines":
        example = next(name for name in valid if name.startswith(f"{dotted_name}."))
        return ConfigIssue(
            dotted_name, f"{dotted_name} is a table of settings.", f'Name one, such as "{example}".'
        )
    hint = (
        f'Did you mean "{misplaced[0]}"?'
        if misplaced
        else suggest_name(dotted_name, [*valid, *tables])
    )
    return ConfigIssue(
        dotted_name,
        f'There is no setting "{mask_keys(dotted_name)}".',
        hint.strip() or "`searchrelay config get` lists them.",
        "unknown_setting",
    )


@cache
def _get_field_types(section: type[Struct]) -> dict[str, Any]:
    return {field.name: field.type for field in structs.fields(section)}


def _is_section(field_type: Any) -> TypeGuard[type[Struct]]:
    return isinstance(field_type, type) and issubclass(field_type, Struct)


def _lowercase_keys(
    table: Mapping[str, Any], prefix: str, issues: list[ConfigIssue]
) -> dict[str, Any]:
    lowered: dict[str, Any] = {}
    for key, value in table.items():
        name = key.lower()
        if name in lowered:
            issues.append(
                ConfigIssue(prefix + name, f"{mask_keys(prefix + name)} is set twice.", "Keep one.")
            )
        lowered[name] = value
    return lowered


def _parse_section[Section: Struct](
    section: type[Section], table: Mapping[str, Any], prefix: str, issues: list[ConfigIssue]
) -> Section:
    valid: dict[str, object] = {}
    for name, value in _lowercase_keys(table, prefix, issues).items():
        if len(issues) >= _MAX_ISSUES:
            break
        dotted_name, field_type = prefix + name, _get_field_types(section).get(name)
        is_table = dotted_name == "engines" or _is_section(field_type)
        if field_type is None or (is_table and not isinstance(value, dict)):
            issues.append(describe_unknown_setting(dotted_name))
        elif dotted_name == "engines":
            valid[name] = _parse_engines(value, issues)
        elif is_table:
            valid[name] = _parse_section(field_type, value, f"{dotted_name}.", issues)
        else:
            try:
                valid[name] = values.parse_value(dotted_name, field_type, value)
            except ConfigError as error:
                issues += error.issues
    return section(**valid)


def _parse_engines(
    table: Mapping[str, Any], issues: list[ConfigIssue]
) -> dict[str, EngineSettings]:
    engines = {}
    for name, value in _lowercase_keys(table, "engines.", issues).items():
        if len(issues) >= _MAX_ISSUES:
            break
        if not isinstance(value, dict):
            issues.append(describe_unknown_setting(f"engines.{name}"))
            continue
        settings = _parse_section(EngineSettings, value, f"engines.{name}.", issues)
        if issue := _check_engine_identity(name, settings.type):
            issues.append(issue)
        else:
            engines[name] = settings
    return engines


def _check_engine_identity(name: str, engine_type: str | None) -> ConfigIssue | None:
    dotted_name = f"engines.{name}"
    masked_name = mask_keys(dotted_name)
    if name in ENGINES:
        if engine_type in (None, name):
            return None
        return ConfigIssue(
            f"{dotted_name}.type",
            f"{masked_name} is built in, so its type is fixed.",
            "Choose another name.",
        )
    if not ENGINE_ID.fullmatch(name):
        return ConfigIssue(
            dotted_name,
            f'"{mask_keys(name)}" cannot be an engine\'s name.',
            "Use up to 32 letters, digits, hyphens and underscores, and no reserved word.",
        )
    if engine_type is None:
        return ConfigIssue(
            dotted_name,
            describe_unknown_engine(name, ENGINES),
            f"For a second instance of an engine, set {masked_name}.type first.",
        )
    if engine_type not in ENGINES:
        return ConfigIssue(
            f"{dotted_name}.type",
            f"{masked_name}.type: {describe_unknown_engine(engine_type, ENGINES)}",
            "`searchrelay engines` lists them.",
        )
    return None
