"""Get a whole page: from the cache, else from the first fetcher that succeeds."""

from searchrelay.common.urls import normalize_url, split_anchor
from searchrelay.fetchers.base import HTTP_ENGINE
from searchrelay.relay.fetch.cache import FetchedPage, PageCache
from searchrelay.relay.fetch.chain import FetcherChain, PageQuery
from searchrelay.relay.fetch.privacy import check_host
from searchrelay.relay.runtime import CallContext
from searchrelay.types.errors import RelayError


async def fetch_whole_page(
    context: CallContext, url: str, *, deadline: float, use_cache: bool, local_only: bool = False
) -> FetchedPage:
    """Get the main content of `url`. `local_only` allows only the HTTP fetcher to run."""
    query = PageQuery(
        url=split_anchor(normalize_url(url))[0],
        deadline=deadline,
        engines=(HTTP_ENGINE,) if local_only else (),
        use_cache=use_cache,
    )
    return await get_page(context, query, accepts_any_copy=True)


def check_fetch_enabled(context: CallContext, *, needs_local: bool) -> None:
    settings = context.plan.config.fetch
    if not settings.enabled or (needs_local and not settings.local):
        name = "fetch.local" if settings.enabled else "fetch.enabled"
        raise RelayError(
            "disabled",
            f"This fetch is disabled, because {name} is false.",
            hint=f"Use search results, or have the user run `searchrelay config set {name} true`.",
        )


async def get_page(
    context: CallContext, query: PageQuery, *, accepts_any_copy: bool = False
) -> FetchedPage:
    """With `accepts_any_copy`, a cached page need not come from one of `query.engines`."""
    check_fetch_enabled(context, needs_local=query.is_local)
    cache = PageCache(context, query.url, query.full)
    cached = cache.get_page() if query.use_cache else None
    if (
        cached
        and (accepts_any_copy or query.allows_engine(cached.engine))
        and cached.serves_deadline(query.deadline)
    ):
        is_private = await check_host(context, query.url, query.deadline)
        if query.is_continuation or (cached.is_fresh and not is_private):
            return cached

    async def fetch_and_store() -> FetchedPage:
        chain = FetcherChain(context, query)
        fetched = await chain.try_fetchers()
        cache.put_page(fetched, chain.cache_control)
        return fetched

    return await context.runtime.coalescer.run_once((id(context), query), fetch_and_store)
