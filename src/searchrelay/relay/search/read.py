"""Read a search's top pages, and give the sources the passages that match the query."""

import asyncio
from collections.abc import Sequence
from functools import partial
from itertools import zip_longest

from msgspec import Struct
from msgspec.structs import replace

from searchrelay.common.tasks import cancel_tasks
from searchrelay.markdown.truncation import SHORT_SNIPPET_CHARS, TextBudget
from searchrelay.passages.selection import SourceText, select_source_passages
from searchrelay.relay.fetch.pipeline import fetch_whole_page
from searchrelay.relay.runtime import CallContext
from searchrelay.types import limits
from searchrelay.types.errors import RelayError
from searchrelay.types.results import Page, SearchResult, Source

# The default budget for passages. Its maximum leaves a quarter of a reply for the source list.
_BYTES_PER_PAGE, _MIN_BYTES, _MAX_BYTES = 1_500, 3_000, limits.SEARCH_TEXT * 3 // 4
# Seconds to wait for pages: in total, and after half of them have arrived.
_TIMEOUT, _STRAGGLER_TIMEOUT = 12.0, 3.0
# Best-effort reading adds at most 2 s, which includes ranking this many characters of each page.
_BEST_EFFORT_TIMEOUT = 1.7
_BEST_EFFORT_PAGE_CHARS = 1_000_000
_MAX_CHARS_ON_EVENT_LOOP = 100_000


class ReadOptions(Struct, frozen=True, kw_only=True):
    """Best-effort reading uses only the local HTTP fetcher, and reports no failed page."""

    page_count: int
    is_best_effort: bool
    max_chars: int | None
    max_bytes: int | None
    use_cache: bool
    deadline: float


def prepare_reading(context: CallContext, page_count: int) -> None:
    context.runtime.get_fetchers().prestart_worker(page_count)


async def add_passages(
    context: CallContext, result: SearchResult, options: ReadOptions
) -> SearchResult:
    if not context.plan.config.fetch.enabled:
        return _add_notice(result, "No page was read, because fetch.enabled is false.")
    pages = await _fetch_pages(context, result.sources[: options.page_count], options)
    failed = [str(number) for number, page in enumerate(pages, 1) if page is None]
    if failed and not options.is_best_effort:
        notice = f"Result {', '.join(failed)}: the page failed or timed out, so it was not read."
        result = _add_notice(result, notice)
    if not any(pages):
        return result
    texts = [
        # An unread source's short snippet is shown whole, so it needs none of the budget.
        SourceText(page, source.title, source.snippet)
        if page or len(source.snippet) > SHORT_SNIPPET_CHARS
        else SourceText(None)
        for source, page in zip_longest(result.sources, pages)
    ]
    select = partial(select_source_passages, result.query, texts, _get_budget(options))
    is_large = sum(len(page.content) for page in pages if page) > _MAX_CHARS_ON_EVENT_LOOP
    contents = await asyncio.to_thread(select) if is_large else select()
    sources = (
        replace(source, content=content or None)
        for source, content in zip(result.sources, contents, strict=True)
    )
    return replace(result, sources=tuple(sources))


def _get_budget(options: ReadOptions) -> TextBudget:
    if options.max_chars:
        return TextBudget(options.max_chars, options.max_bytes or 4 * options.max_chars)
    default_bytes = min(max(_BYTES_PER_PAGE * options.page_count, _MIN_BYTES), _MAX_BYTES)
    max_bytes = options.max_bytes or default_bytes
    return TextBudget(min(max_bytes, limits.PAGE_CHARS), max_bytes)


async def _fetch_pages(
    context: CallContext, sources: Sequence[Source], options: ReadOptions
) -> list[Page | None]:
    """Return each source's page, or None if it failed or did not arrive in time."""
    timeout = min(options.deadline, _BEST_EFFORT_TIMEOUT if options.is_best_effort else _TIMEOUT)

    async def fetch_page(url: str) -> Page | None:
        try:
            fetched = await fetch_whole_page(
                context,
                url,
                deadline=timeout,
                use_cache=options.use_cache,
                local_only=options.is_best_effort,
            )
        except RelayError:
            return None
        page = fetched.page
        if options.is_best_effort:
            page = replace(page, content=page.content[:_BEST_EFFORT_PAGE_CHARS])
        return page if page.status < 400 else None

    get_time = asyncio.get_running_loop().time
    tasks = [asyncio.create_task(fetch_page(source.url)) for source in sources]
    ends_at, pending = get_time() + timeout, set(tasks)
    try:
        while pending and get_time() < ends_at:
            _, pending = await asyncio.wait(
                pending, timeout=ends_at - get_time(), return_when=asyncio.FIRST_COMPLETED
            )
            if 2 * sum(task.done() and bool(task.result()) for task in tasks) >= len(tasks):
                ends_at = min(ends_at, get_time() + _STRAGGLER_TIMEOUT)
    finally:
        await cancel_tasks(pending)
    return [None if task.cancelled() else task.result() for task in tasks]


def _add_notice(result: SearchResult, notice: str) -> SearchResult:
    return replace(result, notices=(*result.notices, notice))
