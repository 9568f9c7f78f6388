"""AnySearch's tools: its catalog of tags, and vertical searches."""

import asyncio
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from searchrelay.common import validation
from searchrelay.engines import AnySearch
from searchrelay.relay.dispatch import EngineOperation, dispatch_call
from searchrelay.relay.runtime import CallContext
from searchrelay.relay.search import pipeline
from searchrelay.relay.search.query import build_query
from searchrelay.routing import AttemptLog
from searchrelay.types import limits
from searchrelay.types.catalog import Domain
from searchrelay.types.errors import RelayError
from searchrelay.types.query import Query, Vertical
from searchrelay.types.results import SearchResult

_ENGINE = "anysearch"
_MAX_PARAMS = 50
_ARGUMENTS = ("query", "max_results", "tag", "params", "zone", "language", "include_content")


async def fetch_catalog(
    context: CallContext, domains: Sequence[str] | None, deadline: float
) -> tuple[Domain, ...]:
    names: tuple[str, ...] = ()
    if domains is not None:
        names = tuple(
            dict.fromkeys(
                validation.validate_text("domain", name)
                for name in _validate_list("domains", domains)
            )
        )
    vendor = AnySearch()
    routed = await dispatch_call(
        context,
        EngineOperation(
            lambda _, key, __: vendor.build_catalog_request(names, key),
            lambda _, response, __: vendor.read_catalog(response),
        ),
        [context.plan.get_named_route(_ENGINE)],
        AttemptLog(),
        strategy="fallback",
        timeout=context.plan.config.search.timeout,
        deadline=deadline,
    )
    return routed.answers[0][1]


async def search_vertical(context: CallContext, query: Query, deadline: float) -> SearchResult:
    return await pipeline.run_search(
        context, query, engine=_ENGINE, strategy="fallback", use_cache=True, deadline=deadline
    )


async def search_batch(
    context: CallContext, items: Sequence[Mapping[str, object]], deadline: float
) -> tuple[SearchResult | RelayError, ...]:
    """Validate every item before sending any. A failed item yields its error as its result."""
    queries = []
    for position, item in enumerate(_validate_list("items", items), 1):
        try:
            queries.append(build_vertical_query(context, item))
        except RelayError as error:
            raise RelayError(
                "invalid", f"Item {position}: {error.detail}", hint=error.hint
            ) from None

    async def try_search(query: Query) -> SearchResult | RelayError:
        try:
            return await search_vertical(context, query, deadline)
        except RelayError as error:
            return error

    return tuple(await asyncio.gather(*map(try_search, queries)))


def build_vertical_query(context: CallContext, item: object) -> Query:
    if not isinstance(item, Mapping):
        raise RelayError("invalid", 'A search must be an object, such as {"query": "..."}.')
    arguments = {
        validation.validate_choice("argument", name, _ARGUMENTS): value
        for name, value in item.items()
        if value is not None
    }
    count, zone, tag = arguments.get("max_results"), arguments.get("zone"), arguments.get("tag")
    include_content = arguments.get("include_content", False)
    if not isinstance(include_content, bool):
        raise RelayError("invalid", "include_content must be true or false.")
    query = build_query(
        context.plan.config.search,
        arguments.get("query"),
        count=None
        if count is None
        else validation.validate_integer("max_results", count, 1, limits.VERTICAL_RESULTS),
        region=None if zone is None else validation.validate_choice("zone", zone, ("cn", "intl")),
        language=arguments.get("language"),
    )
    vertical = Vertical(
        tag=None if tag is None else validation.validate_text("tag", tag),
        params=_validate_params(arguments["params"]) if "params" in arguments else None,
        include_content=include_content,
    )
    return replace(query, vertical=vertical)


def _validate_params(params: object) -> dict[str, str | int | float | bool]:
    if not isinstance(params, Mapping) or len(params) > _MAX_PARAMS:
        raise RelayError("invalid", f"params must be an object of at most {_MAX_PARAMS} entries.")
    validated: dict[str, str | int | float | bool] = {}
    for name, value in params.items():
        if isinstance(value, str):
            value = value and validation.validate_text("parameter", value)
        elif not (isinstance(value, int | float) and abs(value) < 2**63):
            message = "Each value in params must be a string, a finite number or a boolean."
            raise RelayError("invalid", message)
        validated[validation.validate_text("parameter name", name)] = value
    return validated


def _validate_list(name: str, values: object) -> Sequence[object]:
    if not isinstance(values, list | tuple) or not 1 <= len(values) <= limits.VERTICAL_ITEMS:
        raise RelayError(
            "invalid", f"{name} must be a list of 1 to {limits.VERTICAL_ITEMS} entries."
        )
    return values
