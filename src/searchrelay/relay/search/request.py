"""One call of `Relay.search`: query the engines, then read the top pages."""

import asyncio
import time

from searchrelay.relay.runtime import CallContext
from searchrelay.relay.search.pipeline import run_search
from searchrelay.types.config import Strategy
from searchrelay.types.query import Query
from searchrelay.types.results import SearchResult
lazy from searchrelay.relay.search.read import ReadOptions, add_passages, prepare_reading


async def search_and_read(
    context: CallContext,
    query: Query,
    *,
    engine: str | None,
    strategy: Strategy,
    read: int | None,
    max_chars: int | None,
    max_bytes: int | None,
    use_cache: bool,
    deadline: float,
) -> SearchResult:
    """Search with validated arguments, and add passages from the top `read` pages.

    With `read=None`, `search.read` pages are read on a best-effort basis. `max_chars` and
    `max_bytes` bound the sum of the sources' `content`. `deadline` is in seconds.
    """
    config, ends_at = context.plan.config, time.monotonic() + deadline
    reads_locally = config.fetch.enabled and config.fetch.local
    page_count = (config.search.read if reads_locally else 0) if read is None else read

    def schedule_prestart() -> None:
        # This blocks the event loop for its imports, so it must follow the write of the request.
        asyncio.get_running_loop().call_soon(lambda: prepare_reading(context, page_count))

    result = await run_search(
        context,
        query,
        engine=engine,
        strategy=strategy,
        use_cache=use_cache,
        deadline=deadline,
        on_send=schedule_prestart if page_count and reads_locally else None,
    )
    if not (page_count and result.sources):
        return result
    options = ReadOptions(
        page_count=page_count,
        is_best_effort=read is None,
        max_chars=max_chars,
        max_bytes=max_bytes,
        use_cache=use_cache,
        deadline=ends_at - time.monotonic(),
    )
    return await add_passages(context, result, options)
