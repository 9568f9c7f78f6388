"""From whole pages to the parts that the caller requested."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from searchrelay.common.urls import parse_url_argument
from searchrelay.fetchers.base import LOCAL_ENGINES
from searchrelay.passages.pagination import Excerpt, select_excerpt
from searchrelay.relay.fetch.cache import FetchedPage, PageCache
from searchrelay.relay.fetch.chain import PageQuery
from searchrelay.relay.fetch.pipeline import get_page
from searchrelay.relay.runtime import CallContext
from searchrelay.render.budget import allocate_fair_shares
from searchrelay.types.errors import RelayError
from searchrelay.types.results import FetchResult, Page

_MIN_CHARS_FOR_THREAD = 300_000


class FetchOptions(Struct, frozen=True, kw_only=True):
    """The validated arguments of `Relay.fetch`."""

    max_chars: int
    max_bytes: int
    offset: int
    focus: str | None
    full: bool
    engine: str | None
    use_cache: bool
    deadline: float


@dataclass(slots=True)
class _Selection:
    """A whole page, and its excerpt for `options` and `anchor`."""

    query: PageQuery
    fetched: FetchedPage
    anchor: str | None
    options: FetchOptions
    excerpt: Excerpt


async def fetch_excerpt(context: CallContext, url: str, options: FetchOptions) -> FetchResult:
    return _build_result(context, await _fetch_selection(context, url, options))


async def fetch_excerpts(
    context: CallContext, urls: Sequence[str], options: FetchOptions
) -> tuple[FetchResult | RelayError, ...]:
    """Fetch `urls` concurrently. What a short page leaves of the budget goes to the others."""

    async def try_fetch(url: str) -> _Selection | RelayError:
        try:
            return await _fetch_selection(context, url, options)
        except RelayError as error:
            return error

    outcomes = await asyncio.gather(*map(try_fetch, urls))
    selections = [outcome for outcome in outcomes if isinstance(outcome, _Selection)]
    contents = [selection.excerpt.content for selection in selections]
    char_shares = allocate_fair_shares(list(map(len, contents)), options.max_chars)
    byte_shares = allocate_fair_shares([len(text.encode()) for text in contents], options.max_bytes)
    for selection, content, max_chars, max_bytes in zip(
        selections, contents, char_shares, byte_shares, strict=True
    ):
        if len(content) > max_chars or len(content.encode()) > max_bytes:
            share = replace(options, max_chars=max_chars, max_bytes=max_bytes)
            selection.excerpt = await _select_excerpt(
                selection.fetched.page, selection.anchor, share
            )
    return tuple(
        _build_result(context, outcome) if isinstance(outcome, _Selection) else outcome
        for outcome in outcomes
    )


async def _fetch_selection(context: CallContext, url: str, options: FetchOptions) -> _Selection:
    page_url, anchor = parse_url_argument(url)
    clock = asyncio.get_running_loop().time
    ends_at = clock() + options.deadline

    async def select_from_page(query: PageQuery) -> _Selection:
        fetched = await get_page(context, query)
        if not fetched.cached and options.offset > len(fetched.page.content):
            raise _make_offset_error(fetched.page, options.offset)
        start_anchor = anchor or fetched.page.start_anchor or None
        excerpt = await _select_excerpt(fetched.page, start_anchor, options)
        return _Selection(query, fetched, start_anchor, options, excerpt)

    query = PageQuery(
        url=page_url,
        deadline=options.deadline,
        full=options.full,
        engines=(options.engine,) if options.engine else (),
        use_cache=options.use_cache,
        is_continuation=options.offset > 0,
    )
    selection = await select_from_page(query)
    fetched = selection.fetched
    if selection.excerpt.is_miss and fetched.page.has_omissions and not options.offset:
        try:
            retry = await select_from_page(
                replace(query, full=True, engines=(fetched.engine,), deadline=ends_at - clock())
            )
        except RelayError as error:  # the main content's outline is still an answer
            notice = f"Only the main content was searched; the full page failed ({error.kind})."
            excerpt = selection.excerpt
            selection.excerpt = replace(excerpt, notices=(*excerpt.notices, notice))
        else:
            return selection if retry.excerpt.is_miss else retry
    return selection


async def _select_excerpt(page: Page, anchor: str | None, options: FetchOptions) -> Excerpt:
    select = partial(
        select_excerpt,
        page,
        max_chars=options.max_chars,
        max_bytes=options.max_bytes,
        offset=options.offset,
        focus=options.focus,
        anchor=anchor,
    )
    return (
        await asyncio.to_thread(select) if len(page.content) > _MIN_CHARS_FOR_THREAD else select()
    )


def _build_result(context: CallContext, selection: _Selection) -> FetchResult:
    query, fetched, excerpt = selection.query, selection.fetched, selection.excerpt
    page, cache = fetched.page, PageCache(context, query.url, query.full)
    notices = [
        *_describe_version(cache, fetched, selection.options.offset),
        *page.notices,
        *excerpt.notices,
    ]
    if query.full and not selection.options.full:
        notices.append("The match is outside the main content, so this is from the full page.")
    if page.incomplete:
        notices.append(
            f"The page is incomplete: the {fetched.engine} fetcher stopped before its end."
        )
    if fetched.attempts and fetched.engine not in LOCAL_ENGINES:
        notices += context.get_ledger_notices()
    result = FetchResult(
        url=page.url or query.url,
        status=page.status,
        title=page.title,
        content=excerpt.content,
        published_at=page.published_at,
        truncated=excerpt.truncated or page.incomplete,
        offset=excerpt.offset,
        next_offset=excerpt.next_offset,
        total_chars=len(page.content),
        sections=excerpt.sections,
        missed=excerpt.is_miss,
        full=query.full,
        engine=fetched.engine,
        cached=fetched.cached,
        age=round(fetched.age) if fetched.cached else None,
        notices=tuple(notices),
        attempts=fetched.attempts,
    )
    for each in filter(None, (cache, cache.get_redirect_cache(fetched))):
        each.record_offsets(result, page)
    return result


def _describe_version(cache: PageCache, fetched: FetchedPage, offset: int) -> list[str]:
    """Warn if `offset` may belong to another version of the page."""
    is_current = cache.is_offset_current(offset, fetched.page) if offset else True
    if is_current is False:
        return [
            f"The page was downloaded again and has changed since offset {offset} was given, so "
            "this part may not continue the previous one. Start again from offset 0."
        ]
    if is_current is None and not fetched.cached:
        return ["The page was downloaded again, so its text may have shifted."]
    return []


def _make_offset_error(page: Page, offset: int) -> RelayError:
    """The offset may have been valid for a copy that has expired."""
    if page.status >= 400:
        detail = f"The page was downloaded again, and the site now returns HTTP {page.status}."
        return RelayError("unreadable", detail, status=page.status)
    return RelayError(
        "invalid",
        f"offset {offset} is outside the page, which has {len(page.content)} characters.",
        hint="It was downloaded again and may have changed, so start again from 0.",
    )
