"""Fetch a URL over HTTP: apply a site adapter, or download it and follow its refreshes."""

import asyncio
import dataclasses
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from searchrelay.common.urls import split_anchor
from searchrelay.extraction.workers.pool import WorkerPool
from searchrelay.fetchers.base import HTTP_ENGINE, FetchRequest, SiteAdapter
from searchrelay.fetchers.loader import RequestLoader, make_block_error, open_loader
from searchrelay.fetchers.negotiation import (
    get_alternate_url,
    get_hash_route,
    load_markdown_file,
    negotiate_document,
)
from searchrelay.fetchers.sites.api import RATE_LIMIT_STATUSES
from searchrelay.net import Download, DownloadTrace
from searchrelay.net.download import has_other_scheme, resolve_redirect
from searchrelay.types.documents import Document
from searchrelay.types.errors import BlockReason, RelayError
from searchrelay.types.results import Page
lazy from searchrelay.extraction.html.metadata import parse_refresh_header
lazy from searchrelay.fetchers.docsify import load_docsify_page

MAX_REFRESHES = 5

# The share of the download timeout that a site adapter may use; the rest is for the fallback.
_ADAPTER_TIMEOUT_SHARE = 0.6
_RATE_LIMIT_NOTICE = (
    "The site's API limits requests, so this is its HTML page, which may omit parts."
)
_TIMEOUT_NOTICE = "A request for this page's content timed out, so parts may be missing."
_MISSING_CONTENT_REASONS = (BlockReason.SCRIPT_SHELL, BlockReason.EMPTY)


class HttpFetcher:
    id = HTTP_ENGINE
    is_remote = False

    def __init__(self, pool: WorkerPool, adapters: Sequence[SiteAdapter]) -> None:
        self._pool = pool
        self._adapters = adapters

    async def fetch_page(self, request: FetchRequest) -> Page:
        """After `unreadable`, `timeout`, `network` or `outage`, another fetcher may succeed."""
        try:
            with open_loader(request, self._pool) as loader:
                async with asyncio.timeout(request.deadline):
                    return await self._follow_refreshes(loader)
        except TimeoutError:
            detail = f"The page could not be read within {request.deadline:.3g} s."
            raise RelayError("timeout", detail) from None

    async def download_url(
        self, request: FetchRequest, *, headers: Mapping[str, str] | None = None
    ) -> Download:
        """Download `request.url` without conversion. Any status and media type is returned."""
        with open_loader(request, self._pool) as loader:
            return await loader.download_url(request.url, headers=headers)

    async def _follow_refreshes(self, loader: RequestLoader) -> Page:
        url, _ = split_anchor(loader.request.url)
        visited = set[tuple[str, str]]()
        for _ in range(MAX_REFRESHES + 1):
            cookie = loader.cookies.get_header(url)
            if (url, cookie) in visited:
                raise RelayError("unreadable", "The page's refresh target forms a redirect loop.")
            visited.add((url, cookie))
            document = await self._load_with_adapter(url, loader)
            page, target = document.page, _get_refresh_target(document)
            # News and status pages reload themselves. Only a new cookie can change a block page.
            is_cookie_check = document.block_reason and loader.cookies.get_header(url) != cookie
            if target is None or (target == page.url and not is_cookie_check):
                return _check_document(document, loader.timeout_error)
            url = target
            loader.request.trace.record_redirect(url)
        detail = f"The page redirects by refresh more than {MAX_REFRESHES} times."
        raise RelayError("unreadable", detail)

    async def _load_with_adapter(self, url: str, loader: RequestLoader) -> Document:
        """Load `url` as an ordinary page if no adapter matches it, or if the adapter fails."""
        base_url, notices = url.partition("#")[0], []
        if adapter := next((each for each in self._adapters if each.matches_url(base_url)), None):
            try:
                if document := await self._apply_adapter(adapter, base_url, loader):
                    return document
            except RelayError as error:
                if error.kind == "rate_limit" or error.status in RATE_LIMIT_STATUSES:
                    notices.append(_RATE_LIMIT_NOTICE)
        document = await _load_document(url, loader)
        page = replace(document.page, notices=(*document.page.notices, *notices))
        return replace(document, page=page)

    async def _apply_adapter(
        self, adapter: SiteAdapter, url: str, loader: RequestLoader
    ) -> Document | None:
        # A separate trace, because an API's status and Cache-Control say nothing about `url`.
        request = dataclasses.replace(
            loader.request,
            timeout=loader.remaining_timeout * _ADAPTER_TIMEOUT_SHARE,
            deadline=loader.remaining_deadline,
            trace=DownloadTrace(),
        )
        adapter_loader = RequestLoader(request, self._pool, loader.reservation)
        try:
            document = await adapter.fetch_document(url, adapter_loader)
        finally:
            loader.remaining_timeout -= request.timeout - adapter_loader.remaining_timeout
            loader.timeout_error = adapter_loader.timeout_error or loader.timeout_error
        if document:
            loader.request.trace.private |= request.trace.private
        return document


async def _load_document(url: str, loader: RequestLoader) -> Document:
    download, document = await negotiate_document(url, loader)
    if not 200 <= download.status < 300:
        return document
    route = get_hash_route(download.url)
    needs_router = route and document.has_scripts and route not in document.page.anchors
    if needs_router and document.block_reason in (None, *_MISSING_CONTENT_REASONS):
        document = replace(document, block_reason=BlockReason.HASH_ROUTE)
    if (header := download.headers.get("refresh", "")).isdigit():
        header += f"; url={document.page.url}"  # a delay alone reloads the page
    if header and (location := parse_refresh_header(header, document.page.content)):
        document = replace(document, refresh_url=location)
    if document.refresh_url and document.refresh_url != document.page.url:
        return document
    page = None
    if document.docsify:
        page = await load_docsify_page(download.url, document.docsify, loader)
    elif document.block_reason in _MISSING_CONTENT_REASONS:
        page = await load_markdown_file(download.url, get_alternate_url(download, document), loader)
    if page is None:
        return document
    page_url, _ = split_anchor(download.url)
    return Document(replace(page, url=page_url, title=page.title or document.page.title))


def _check_document(document: Document, timeout_error: RelayError | None) -> Page:
    """Raise for a block page. `timeout_error` is of a request that could have given more."""
    page, reason = document.page, document.block_reason
    if reason is None:
        if timeout_error:
            return replace(page, is_degraded=True, notices=(*page.notices, _TIMEOUT_NOTICE))
        return page
    error = make_block_error(reason, page.status)
    if timeout_error:
        detail = f"{error.detail} Another request for its content failed: {timeout_error.detail}"
        raise RelayError("timeout", detail, hint=timeout_error.hint, block_reason=reason)
    raise error


def _get_refresh_target(document: Document) -> str | None:
    location = document.refresh_url
    if location is None or has_other_scheme(location):  # for example an application's scheme
        return None
    try:
        return split_anchor(resolve_redirect(document.page.url, location))[0]
    except RelayError as error:
        if error.kind == "blocked":
            raise
        return None
