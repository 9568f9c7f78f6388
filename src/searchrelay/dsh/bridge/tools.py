"""AnySearch's tools for dsh, which does not validate their arguments."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct

from searchrelay import render
from searchrelay.dsh.bridge.limits import RESULT_BYTES, SEARCH_SECONDS
from searchrelay.relay import Relay, get_runtime
from searchrelay.render.budget import fit_to_bytes
from searchrelay.types import limits
from searchrelay.types.errors import RelayError

_TIMEOUT_MS = 60_000


class CapabilitiesArguments(Struct, forbid_unknown_fields=True):
    domains: list[str] | None = None


class SearchArguments(Struct, forbid_unknown_fields=True, rename="camel"):
    query: str
    max_results: Annotated[int, Meta(ge=1, le=limits.VERTICAL_RESULTS)] | None = None
    tag: str | None = None
    params: dict[str, Any] | None = None
    zone: Literal["cn", "intl"] | None = None
    language: str | None = None
    include_content: bool = False


class BatchArguments(Struct, forbid_unknown_fields=True):
    items: list[SearchArguments]


def _build_object_schema(properties: dict[str, object], *required: str) -> dict[str, object]:
    return {"type": "object", "properties": properties, "required": required}


def _build_field_schema(kind: str, description: str, **keywords: object) -> dict[str, object]:
    return {"type": kind, "description": description, **keywords}


# Not generated: some models reject a request whose schema has a null union or a $ref.
_SEARCH = _build_object_schema(
    {
        "query": _build_field_schema("string", "What to search for."),
        "maxResults": _build_field_schema(
            "integer", f"How many results, 1 to {limits.VERTICAL_RESULTS}."
        ),
        "tag": _build_field_schema(
            "string", "A vertical tag from anysearch_capabilities, such as code.doc."
        ),
        "params": _build_field_schema(
            "object", "The tag's parameters: strings, numbers or booleans."
        ),
        "zone": _build_field_schema(
            "string", "Search China's web or the rest.", enum=["cn", "intl"]
        ),
        "language": _build_field_schema("string", "A language tag, such as zh-CN or en."),
        "includeContent": _build_field_schema(
            "boolean", "Also return each page's text. Off by default."
        ),
    },
    "query",
)
_DOMAINS = _build_field_schema(
    "array", f"1 to {limits.VERTICAL_ITEMS} domain names.", items={"type": "string"}
)
_ITEMS = _build_field_schema("array", f"1 to {limits.VERTICAL_ITEMS} searches.", items=_SEARCH)
_TOOLS = {
    "anysearch_capabilities": (
        "List AnySearch's vertical domains or, given domains, their tags and parameters. "
        "Call it before you use a tag.",
        _build_object_schema({"domains": _DOMAINS}),
    ),
    "anysearch_search": (
        "Search AnySearch within a vertical tag, or with a specific zone or language. "
        "For ordinary questions use web_search.",
        _SEARCH,
    ),
    "anysearch_batch_search": (
        "Run several anysearch_search calls concurrently. Each counts against the quota.",
        _build_object_schema({"items": _ITEMS}, "items"),
    ),
}


def list_tools(relay: Relay) -> list[dict[str, object]]:
    """The tools as dsh registers them; empty unless `dsh.advanced_tools` is set."""
    if not get_runtime(relay).config.dsh.advanced_tools:
        return []
    return [
        {"name": name, "description": text, "parameters": schema, "timeoutMs": _TIMEOUT_MS}
        for name, (text, schema) in _TOOLS.items()
    ]


async def run_tool(relay: Relay, name: str, arguments: object) -> str:
    """Return a tool's output. Argument types are validated here, and values by the relay."""
    render_text = await _call_tool(relay, name, arguments)
    return fit_to_bytes(render_text, RESULT_BYTES, get_runtime(relay).config.dsh.max_chars)


async def _call_tool(relay: Relay, name: str, arguments: object) -> Callable[[int], str]:
    match name:
        case "anysearch_capabilities":
            domains = _parse_arguments(name, arguments, CapabilitiesArguments).domains
            catalog = await relay.anysearch_capabilities(domains, deadline=SEARCH_SECONDS)
            return partial(render.render_catalog, catalog, requested=domains or ())
        case "anysearch_search":
            search = msgspec.structs.asdict(_parse_arguments(name, arguments, SearchArguments))
            result = await relay.anysearch_search(**search, deadline=SEARCH_SECONDS)
            return partial(render.render_search, result)
        case "anysearch_batch_search":
            items = _parse_arguments(name, arguments, BatchArguments).items
            searches = [msgspec.structs.asdict(item) for item in items]
            results = await relay.anysearch_batch_search(searches, deadline=SEARCH_SECONDS)
            return partial(render.render_batch, [item.query for item in items], results)
        case _:
            raise RelayError("invalid", f"searchrelay has no method {name}.")


def _parse_arguments[Arguments: Struct](
    tool: str, arguments: object, schema_type: type[Arguments]
) -> Arguments:
    try:
        return msgspec.convert({} if arguments is None else arguments, schema_type)
    except msgspec.ValidationError as error:
        raise RelayError("invalid", f"Invalid arguments for {tool}: {error}.") from None
