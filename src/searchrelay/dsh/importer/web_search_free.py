"""Maps the fields in the schema of dsh-web-search-free to searchrelay's keys and settings."""

import re
from contextlib import suppress

from searchrelay.common import validation
from searchrelay.common.site_filter import validate_sites
from searchrelay.dsh.importer.fields import LegacyField, mask_field_name
from searchrelay.dsh.importer.legacy_config import LegacyConfig
from searchrelay.engines import ENGINES
from searchrelay.settings import schema
from searchrelay.types import limits
from searchrelay.types.errors import RelayError

ENTRY = "web-search-free"

_KEYS_SUFFIX = "apikey"
_MAX_SEARXNG_SERVERS = 20
_SETTING_NAMES = {
    "enablefetch": "fetch.enabled",
    "searchstrategy": "routing.strategy",
    "parallelengines": "routing.width",
    "region": "search.region",
    "language": "search.language",
    "freshness": "search.freshness",
}
_DEFAULT_VALUES = ("auto", "any", "")
# The value that matches searchrelay's behavior, and the reason to report for any other.
_UNSUPPORTED: dict[str, tuple[object, str]] = {
    "preferreddomains": ("", "searchrelay does not rank results by domain."),
    "snippetlength": (300, "searchrelay fits snippets to each response's size limit."),
    "tavilysearchdepth": ("basic", "searchrelay uses Tavily's basic depth, at one credit."),
}
_LOCAL_FETCH_NOTICE = (
    "searchrelay fetches a page locally before it calls an engine. "
    "To use only engines, run `searchrelay config set fetch.local false`."
)


def read_plugin(fields: list[LegacyField], legacy: LegacyConfig) -> None:
    # Keys in a file that could not be read, or outside the plugin's entry, also show its use.
    if not (fields or legacy.key_files):
        return
    legacy.plugins += ("dsh-web-search-free",)
    # Keys are merged from all files; a setting has one value.
    for field in fields:
        if field.id.endswith(_KEYS_SUFFIX) and legacy.is_literal(field):
            _read_keys(field, legacy)
    for field in legacy.select_effective_fields(
        field for field in fields if not field.id.endswith(_KEYS_SUFFIX)
    ).values():
        _read_setting(field, legacy)


def _read_keys(field: LegacyField, legacy: LegacyConfig) -> None:
    engine, lines = field.id.removesuffix(_KEYS_SUFFIX), _split_lines(field, legacy)
    if not "".join(lines).strip():
        return
    if engine == "searxng":
        _read_searxng_urls(field, lines, legacy)
        return
    legacy.key_files.append(field.path)
    if engine not in ENGINES:
        legacy.record_skipped(field, "searchrelay has no such engine.")
        return
    for number, line in enumerate(lines, 1):
        legacy.add_keys(engine, line, f"line {number} of {field}")


def _read_searxng_urls(field: LegacyField, lines: list[str], legacy: LegacyConfig) -> None:
    urls = _split_items(lines)
    if len(urls) > _MAX_SEARXNG_SERVERS:
        skipped = f"the last {len(urls) - _MAX_SEARXNG_SERVERS} of {field}"
        legacy.record_skipped(
            skipped, f"{_MAX_SEARXNG_SERVERS} SearXNG servers are imported at most."
        )
    for number, url in enumerate(urls[:_MAX_SEARXNG_SERVERS], 1):
        # The plugin also accepts the URL of a results page.
        base = re.split("[?#]", url)[0].rstrip("/").removesuffix("/search")
        try:
            legacy.searxng_urls.append(str(schema.parse_setting("engines.searxng.base_url", base)))
        except RelayError:
            reason = "it must be an http:// or https:// URL with no password."
            legacy.record_skipped(f"URL {number} of {field}", reason)


def _read_setting(field: LegacyField, legacy: LegacyConfig) -> None:
    if field.id in _SETTING_NAMES:
        if field.normalized_text not in _DEFAULT_VALUES:
            legacy.add_setting(_SETTING_NAMES[field.id], field.value, field)
    elif field.id in _UNSUPPORTED:
        equivalent_value, reason = _UNSUPPORTED[field.id]
        if equivalent_value not in (field.value, field.normalized_text):
            legacy.record_skipped(field, reason)
    elif field.id == "providerorder":
        _read_order(field, legacy)
    elif field.id == "blockeddomains":
        _read_blocked_domains(field, legacy)
    elif field.id == "cacheminutes":
        legacy.add_setting("cache.ttl", _convert_to_seconds(field.value), field)
    elif field.id == "keylessjinafetch":
        _read_keyless_setting(field, legacy)
    elif (field.id, field.normalized_text) == ("fetchsource", "dsh"):
        legacy.add_setting("fetch.engines", False, field)
    elif (field.id, field.normalized_text) == ("fetchsource", "providers"):
        legacy.record_skipped(field, _LOCAL_FETCH_NOTICE)
    else:
        legacy.record_skipped(field, "searchrelay has no such setting.")


def _read_order(field: LegacyField, legacy: LegacyConfig) -> None:
    names = [name.lower() for name in _split_items(_split_lines(field, legacy))]
    if unknown := dict.fromkeys(mask_field_name(name) for name in names if name not in ENGINES):
        legacy.record_skipped(
            f"part of {field}", f"searchrelay has no engine for {', '.join(unknown)}."
        )
    if known := [name for name in names if name in ENGINES]:
        legacy.add_setting("order", known, field)


def _read_blocked_domains(field: LegacyField, legacy: LegacyConfig) -> None:
    sites: dict[str, None] = {}
    for number, item in enumerate(_split_items(_split_lines(field, legacy)), 1):
        # The plugin blocks the whole site of a pasted URL, with or without its "www.".
        host = re.split("[/?#:]", item.split("://", 1)[-1])[0].lower()
        try:
            [site] = validate_sites(host.removeprefix("*.").removeprefix("www."))
        except RelayError, ValueError:
            site = ""
        if "." in site:
            sites[site] = None
        else:
            legacy.record_skipped(f"item {number} of {field}", "it is not a domain name.")
    if len(sites) > limits.SITES:
        skipped = f"the last {len(sites) - limits.SITES} of {field}"
        legacy.record_skipped(skipped, f"searchrelay excludes {limits.SITES} sites at most.")
    if sites:
        legacy.add_setting("search.exclude_sites", list(sites)[: limits.SITES], field)


def _read_keyless_setting(field: LegacyField, legacy: LegacyConfig) -> None:
    if field.value is False or field.normalized_text == "false":
        legacy.add_setting("routing.keyless", "never", field)
    else:
        # The nearest setting would also send searches to vendors that the user never chose.
        legacy.record_skipped(
            field,
            "searchrelay's setting covers all keyless routes, for search too. "
            "To try them last, run `searchrelay config set routing.keyless last`.",
        )


def _convert_to_seconds(minutes: object) -> object:
    """Convert a number of `minutes`; return any other value unchanged, to fail validation."""
    if type(minutes) in (int, float, str):
        with suppress(ValueError):
            return float(str(minutes)) * 60
    return minutes


def _split_lines(field: LegacyField, legacy: LegacyConfig) -> list[str]:
    """Return the lines of a string field, or of each item of a list field."""
    items = field.value if isinstance(field.value, list) else [field.value]
    if not all(isinstance(item, str | None) for item in items):
        legacy.record_skipped(field, "it contains a value that is not a string. Quote each value.")
    return [line for item in items if isinstance(item, str) for line in item.splitlines()]


def _split_items(lines: list[str]) -> list[str]:
    uncommented = (re.split(r"(?:^|\s)#", line)[0] for line in lines)
    return validation.split_items(" ".join(uncommented))
