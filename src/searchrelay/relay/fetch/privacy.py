"""Which URLs may be sent to a vendor."""

import time
from collections.abc import Iterable
from contextlib import suppress

from msgspec import Struct

from searchrelay.common.clock import limit_active_time
from searchrelay.common.urls import (
    get_private_host_reason,
    has_hash_route,
    normalize_url,
    parse_url,
    split_anchor,
)
from searchrelay.relay.runtime import CallContext
from searchrelay.types.errors import RelayError
from searchrelay.types.results import Source
lazy from searchrelay.common.url_secrets import contains_secret
lazy from searchrelay.net import DownloadTrace
lazy from searchrelay.relay.fetch.share_links import contains_opaque_id, has_unlisted_host

_SEARCH_URL_TTL = 600


class _SearchRecord(Struct, frozen=True):
    """The part of a cached `SearchResult` that lists its URLs."""

    sources: tuple[Source, ...]


async def get_disclosure_error(
    context: CallContext, url: str, trace: DownloadTrace, *, is_engine_named: bool, timeout: float
) -> RelayError | None:
    """Why `url` must not be sent to a vendor, or None. `trace` is from the local fetchers."""
    settings = context.plan.config.fetch
    hints = [] if settings.local else ["Set fetch.local = true to read it on this machine."]
    reason = get_private_host_reason(url, settings.allow_private)
    if not reason and (
        trace.private or (not trace.guard_passed and await check_host(context, url, timeout))
    ):
        reason = "it is on a private network or requires a login"
    if not reason:
        reason = (
            "it redirects to a login page"
            if trace.redirected_to_login
            else _get_share_link_reason(url)
        )
        if not reason or is_engine_named or _is_recent_search_url(context, url):
            return None
        hints.append(
            "If it is public, the user can name an engine: `searchrelay fetch --engine ENGINE URL`."
        )
    detail = f"The URL was not sent to an engine, because {reason}."
    return RelayError("blocked", detail, hint=" ".join(hints) or None)


async def check_host(context: CallContext, url: str, timeout: float) -> bool:
    """Apply the address guard, which raises `blocked`. Return whether the host is private."""
    try:
        async with limit_active_time(timeout):
            return await context.client.check_url(url, context.plan.config.fetch.allow_private)
    except TimeoutError:
        detail = f"DNS lookup of {parse_url(url).host} timed out after {timeout:.3g} s."
        raise RelayError("timeout", detail, hint="Retry, or increase fetch.deadline.") from None


def _get_share_link_reason(url: str) -> str | None:
    """Why knowing `url` may be all that is needed to read a private page, or None."""
    if contains_secret(url):
        return "it contains a token or signature"
    if has_unlisted_host(url):
        return "its host looks like a tunnel or a private preview"
    if contains_opaque_id(url):
        return "it contains a random-looking id, as private share links do"
    return "its #/ route may identify private content" if has_hash_route(url) else None


def record_search_urls(context: CallContext, urls: Iterable[str]) -> None:
    """Keep a search's URLs in memory if the cache is disabled; otherwise its entry has them."""
    if not context.plan.config.cache.ttl:
        cache, record = context.runtime.cache, _SearchRecord(tuple(map(Source, urls)))
        cache.put_entry(
            cache.make_key(record),
            record,
            retention=_SEARCH_URL_TTL,
            now=time.time(),
            memory_only=True,
        )


def _is_recent_search_url(context: CallContext, url: str) -> bool:
    """Whether a search engine returned `url` recently, so that it is public however it looks."""
    records = context.runtime.cache.find_entries(
        parse_url(url).host.encode(), _SearchRecord, now=time.time()
    )
    for source in (source for record in records for source in record.sources):
        with suppress(RelayError):
            if split_anchor(normalize_url(source.url))[0] == url:
                return True
    return False
