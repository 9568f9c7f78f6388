"""The `Relay`: what every interface calls."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self, get_args

from searchrelay.common import validation
from searchrelay.relay import anysearch
from searchrelay.relay.runtime import Runtime
from searchrelay.relay.search.query import build_query
from searchrelay.relay.search.request import search_and_read
from searchrelay.settings import AppPaths
from searchrelay.types import limits
from searchrelay.types.config import Strategy
from searchrelay.types.errors import RelayError
from searchrelay.types.results import FetchResult, SearchResult, SiteMap
lazy from searchrelay.relay.fetch.result import FetchOptions, fetch_excerpt, fetch_excerpts
lazy from searchrelay.relay.fetch.site_map import build_site_map
lazy from searchrelay.types.catalog import Domain

_STRATEGIES: tuple[Strategy, ...] = get_args(Strategy)
_MAX_CHAR_BYTES = 4


class Relay:
    """Search and fetch over the user's engines. Create one and reuse it.

        async with Relay() as relay:
            result = await relay.search("query", count=5)
            page = await relay.fetch(result.sources[0].url)

    `home` is the directory for settings, keys, ledger and cache, instead of `SEARCHRELAY_HOME`.
    Settings and keys are reloaded when they change. Every failure is a `RelayError`.
    """

    def __init__(self, home: str | Path | None = None) -> None:
        self._runtime = Runtime(AppPaths.from_home(home))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._runtime.aclose()

    async def search(
        self,
        query: str,
        *,
        count: int | None = None,
        engine: str | None = None,
        strategy: str | None = None,
        region: str | None = None,
        language: str | None = None,
        freshness: str | None = None,
        sites: Sequence[str] | None = None,
        exclude_sites: Sequence[str] | None = None,
        read: int | None = 0,
        max_chars: int | None = None,
        max_bytes: int | None = None,
        cache: bool = True,
        deadline: float | None = None,
    ) -> SearchResult:
        """Search the web. An argument left at None takes its value from the settings.

        `read` is the number of top pages to read for passages; `max_chars` and `max_bytes` bound
        their sum. With None, `search.read` pages are read locally, for at most 2 s.
        `deadline`, in seconds, can shorten the one in the settings.
        """
        context = self._runtime.get_context()
        config = context.plan.config
        validated_query = build_query(
            config.search,
            query,
            count=count,
            region=region,
            language=language,
            freshness=freshness,
            sites=sites,
            exclude_sites=exclude_sites,
        )
        return await search_and_read(
            context,
            validated_query,
            engine=_validate_optional_text("engine", engine),
            strategy=(
                config.routing.strategy
                if strategy is None
                else validation.validate_choice("strategy", strategy, _STRATEGIES)
            ),
            read=_validate_optional_integer("read", read, 0, limits.READ_PAGES),
            max_chars=_validate_optional_integer("max_chars", max_chars, 1, limits.PAGE_CHARS),
            max_bytes=_validate_optional_integer("max_bytes", max_bytes, _MAX_CHAR_BYTES),
            use_cache=cache,
            deadline=_limit_deadline(config.search.deadline, deadline),
        )

    async def fetch(
        self,
        url: str,
        *,
        max_chars: int | None = None,
        max_bytes: int | None = None,
        offset: int = 0,
        focus: str | None = None,
        full: bool = False,
        engine: str | None = None,
        cache: bool = True,
        deadline: float | None = None,
    ) -> FetchResult:
        """Read a page or document as Markdown: its main content, or with `full` all of it.

        Pass a result's `next_offset` as `offset` to continue, or some words as `focus` to get the
        passages that match them. `max_bytes` bounds the content in UTF-8. `engine` is the only
        fetcher to use: "local", "browser" or a vendor.
        """
        options = self._validate_fetch_options(
            max_chars, max_bytes, offset, focus, full, engine, cache, deadline
        )
        return await fetch_excerpt(self._runtime.get_context(), _validate_url(url), options)

    async def fetch_many(
        self,
        urls: Sequence[str],
        *,
        max_chars: int | None = None,
        max_bytes: int | None = None,
        focus: str | None = None,
        full: bool = False,
        engine: str | None = None,
        cache: bool = True,
        deadline: float | None = None,
    ) -> tuple[FetchResult | RelayError, ...]:
        """Fetch up to 10 URLs concurrently, and return a result or an error for each, in order.

        `max_chars` and `max_bytes` bound the sum of the contents.
        """
        if not isinstance(urls, list | tuple) or not 1 <= len(urls) <= limits.FETCH_URLS:
            raise RelayError("invalid", f"urls must be a list of 1 to {limits.FETCH_URLS} URLs.")
        options = self._validate_fetch_options(
            max_chars, max_bytes, 0, focus, full, engine, cache, deadline
        )
        validation.validate_integer("max_chars", options.max_chars, len(urls))
        validation.validate_integer("max_bytes", options.max_bytes, _MAX_CHAR_BYTES * len(urls))
        return await fetch_excerpts(
            self._runtime.get_context(), list(map(_validate_url, urls)), options
        )

    async def map_site(
        self,
        url: str,
        *,
        focus: str | None = None,
        count: int = 100,
        cache: bool = True,
        deadline: float | None = None,
    ) -> SiteMap:
        """List up to `count` pages under `url`, those that match `focus` first."""
        return await build_site_map(
            self._runtime.get_context(),
            _validate_url(url),
            focus=_validate_optional_text("focus", focus),
            count=validation.validate_integer("count", count, 1, limits.MAP_PAGES),
            use_cache=bool(cache),
            deadline=_limit_deadline(self._runtime.config.fetch.deadline, deadline),
        )

    async def anysearch_capabilities(
        self, domains: Sequence[str] | None = None, *, deadline: float | None = None
    ) -> tuple[Domain, ...]:
        """AnySearch's domains; or, for up to five of them, their tags and parameters."""
        seconds = self._get_search_deadline(deadline)
        return await anysearch.fetch_catalog(self._runtime.get_context(), domains, seconds)

    async def anysearch_search(
        self,
        query: str,
        *,
        max_results: int | None = None,
        tag: str | None = None,
        params: Mapping[str, str | int | float | bool] | None = None,
        zone: str | None = None,
        language: str | None = None,
        include_content: bool = False,
        deadline: float | None = None,
    ) -> SearchResult:
        """Search AnySearch alone, within a tag from `anysearch_capabilities` if one is given."""
        context = self._runtime.get_context()
        item = {"query": query, "max_results": max_results, "tag": tag, "params": params}
        item |= {"zone": zone, "language": language, "include_content": include_content}
        validated_query = anysearch.build_vertical_query(context, item)
        return await anysearch.search_vertical(
            context, validated_query, self._get_search_deadline(deadline)
        )

    async def anysearch_batch_search(
        self, items: Sequence[Mapping[str, object]], *, deadline: float | None = None
    ) -> tuple[SearchResult | RelayError, ...]:
        """Up to five searches at once; each item holds the arguments of `anysearch_search`."""
        seconds = self._get_search_deadline(deadline)
        return await anysearch.search_batch(self._runtime.get_context(), items, seconds)

    def _validate_fetch_options(
        self,
        max_chars: int | None,
        max_bytes: int | None,
        offset: int,
        focus: str | None,
        full: bool,
        engine: str | None,
        cache: bool,
        deadline: float | None,
    ) -> FetchOptions:
        max_chars = limits.PAGE_CHARS if max_chars is None else max_chars
        validation.validate_integer("max_chars", max_chars, 1, limits.PAGE_CHARS)
        max_bytes = _MAX_CHAR_BYTES * max_chars if max_bytes is None else max_bytes
        engine = _validate_optional_text("engine", engine)
        return FetchOptions(
            max_chars=max_chars,
            max_bytes=validation.validate_integer("max_bytes", max_bytes, _MAX_CHAR_BYTES),
            offset=validation.validate_integer("offset", offset, 0),
            focus=_validate_optional_text("focus", focus),
            full=bool(full),
            engine=engine and engine.lower(),
            use_cache=bool(cache),
            deadline=_limit_deadline(self._runtime.config.fetch.deadline, deadline),
        )

    def _get_search_deadline(self, deadline: float | None) -> float:
        return _limit_deadline(self._runtime.config.search.deadline, deadline)


def get_runtime(relay: Relay) -> Runtime:
    """The resources behind `relay`, for this package's own interfaces. Not public."""
    return relay._runtime


def _validate_url(url: object) -> str:
    if not isinstance(url, str):
        raise RelayError("invalid", f"url must be a string, not {type(url).__name__}.")
    return url


def _validate_optional_text(name: str, value: object) -> str | None:
    return None if value in (None, "") else validation.validate_text(name, value)


def _validate_optional_integer(
    name: str, value: object, minimum: int, maximum: int | None = None
) -> int | None:
    return None if value is None else validation.validate_integer(name, value, minimum, maximum)


def _limit_deadline(setting: float, deadline: float | None) -> float:
    if deadline is None:
        return setting
    if not isinstance(deadline, int | float) or not deadline > 0:
        raise RelayError(
            "invalid", f"deadline must be a number of seconds above 0; received {deadline!r:.40}."
        )
    return min(setting, deadline)
