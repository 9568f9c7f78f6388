"""Query the cache, then the engines, and add notices about what was ignored or omitted."""

import time
from collections.abc import Callable, Iterator
from urllib.parse import unquote

from msgspec import Struct
from msgspec.structs import replace

from searchrelay.engines.base import Engine
from searchrelay.relay.dispatch import EngineOperation, dispatch_call
from searchrelay.relay.fetch.privacy import record_search_urls
from searchrelay.relay.plan import Plan
from searchrelay.relay.runtime import CallContext
from searchrelay.relay.search.merge import merge_rankings
from searchrelay.relay.search.sources import NormalizedSources, normalize_sources
from searchrelay.routing import AttemptContext, AttemptLog, Route
from searchrelay.types.config import Strategy
from searchrelay.types.http import Request, Response
from searchrelay.types.query import Query
from searchrelay.types.results import SearchResult, Source


class _CachedSearch(Struct, frozen=True):
    """`sources` is a top-level field, where `is_recent_search_url` looks for it."""

    result: SearchResult
    sources: tuple[Source, ...]
    searched_at: float


async def run_search(
    context: CallContext,
    query: Query,
    *,
    engine: str | None,
    strategy: Strategy,
    use_cache: bool,
    deadline: float,
    on_send: Callable[[], object] | None = None,
) -> SearchResult:
    """Concurrent calls with equal arguments share one vendor call, and the first `on_send`."""
    plan, cache = context.plan, context.runtime.cache
    config, ttl = plan.config, plan.config.cache.ttl
    routes = plan.order_for_query(
        [plan.get_named_route(engine)] if engine else plan.routes["search"], query
    )
    key = cache.make_key(
        "search", query, strategy, config.routing.width, plan.get_fingerprint(routes)
    )
    now = time.time()
    if ttl and use_cache and (entry := cache.get_entry(key, _CachedSearch, ttl=ttl, now=now)):
        age = round(now - entry.searched_at)
        return replace(entry.result, sources=entry.sources, cached=True, age=age)
    operation = replace(build_search_operation(query), on_send=on_send)
    hint = "" if engine else plan.get_hint("search")
    return await context.runtime.coalescer.run_once(
        (key, deadline),
        lambda: _search_engines(context, query, operation, routes, strategy, key, deadline, hint),
    )


async def _search_engines(
    context: CallContext,
    query: Query,
    operation: EngineOperation[NormalizedSources],
    routes: list[Route],
    strategy: Strategy,
    cache_key: bytes,
    deadline: float,
    hint: str,
) -> SearchResult:
    plan, attempt_log = context.plan, AttemptLog()
    routed = await dispatch_call(
        context,
        operation,
        routes,
        attempt_log,
        strategy=strategy,
        timeout=plan.config.search.timeout,
        deadline=deadline,
        hint=hint,
    )
    answers = sorted(routed.answers, key=lambda answer: routes.index(answer[0]))
    normalized = merge_rankings([normalized for _, normalized in answers], query.count)
    if routed.empty:
        del answers[1:]
    notices = [
        notice for route, _ in answers for notice in _describe_ignored_options(plan, route, query)
    ]
    result = SearchResult(
        query=query.text,
        engine="+".join(route.engine for route, _ in answers),
        answer=normalized.answer,
        sources=normalized.sources,
        truncated=bool(normalized.invalid_url_count) or normalized.over_limit,
        notices=(*notices, *_describe_dropped_sources(normalized)),
    )
    record_search_urls(context, (source.url for source in result.sources))
    if plan.config.cache.ttl and not routed.empty:
        now = time.time()
        entry = _CachedSearch(replace(result, sources=()), result.sources, now)
        context.runtime.cache.put_entry(cache_key, entry, retention=plan.config.cache.ttl, now=now)
    return replace(
        result,
        notices=result.notices + context.get_ledger_notices(),
        attempts=tuple(attempt_log.attempts),
    )


def build_search_operation(query: Query) -> EngineOperation[NormalizedSources]:
    sent_query = _add_path_words(query)

    def build_request(engine: Engine, key: str | None, _: AttemptContext) -> Request:
        return engine.prepare_search_request(engine.truncate_query(sent_query), key, time.time())

    def parse_response(
        engine: Engine, response: Response, attempt: AttemptContext
    ) -> NormalizedSources:
        hits = engine.read_search(response, keyless=attempt.route.keyless, now=time.time())
        return normalize_sources(hits, query)

    return EngineOperation(build_request, parse_response, lambda normalized: not normalized.sources)


def _add_path_words(query: Query) -> Query:
    """Most vendors filter by host only, so the words of a sole site's path join the query."""
    if len(query.site_prefixes) != 1:
        return query
    path = unquote(query.site_prefixes[0].partition("/")[2])
    words = [word for word in path.split("/") if word.casefold() not in query.text.casefold()]
    return replace(query, text=" ".join([query.text, *words])) if words else query


def _describe_ignored_options(plan: Plan, route: Route, query: Query) -> Iterator[str]:
    engine = plan.get_engine(route)
    truncated = engine.truncate_query(query)
    if truncated.text != query.text:
        yield f"The query was truncated to {len(truncated.text)} characters to fit {route.engine}."
    ignored = engine.get_ignored_filters(truncated, keyless=route.keyless)
    if ignored_filters := [name for name in ignored if not name.endswith("sites")]:
        yield f"{route.engine} does not support the requested {' and '.join(ignored_filters)}."
    if len(ignored_filters) < len(ignored):
        yield f"{route.engine} does not support this site filter, so its results were filtered."


def _describe_dropped_sources(normalized: NormalizedSources) -> Iterator[str]:
    if normalized.invalid_url_count:
        yield f"{_format_result_count(normalized.invalid_url_count)} omitted for an invalid URL."
    if normalized.filtered_count:
        yield f"{_format_result_count(normalized.filtered_count)} omitted by the site filter."


def _format_result_count(count: int) -> str:
    return "1 result was" if count == 1 else f"{count} results were"
