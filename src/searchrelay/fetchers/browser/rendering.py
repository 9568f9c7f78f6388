"""Render one page: load it in a tab, wait until it settles, and convert its DOM."""

import asyncio
import json
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from searchrelay.common.tasks import cancel_tasks
from searchrelay.common.urls import normalize_url, split_anchor
from searchrelay.extraction.formats.registry import parse_media_type
from searchrelay.fetchers.browser import settling
from searchrelay.fetchers.browser.interceptor import RequestInterceptor
from searchrelay.fetchers.browser.tab import Tab
from searchrelay.fetchers.browser.waiting import PageWaiter
from searchrelay.fetchers.loader import RequestLoader, format_product, make_block_error
from searchrelay.fetchers.negotiation import get_hash_route
from searchrelay.net import Download
from searchrelay.net.download import is_redirect, resolve_redirect
from searchrelay.types import limits
from searchrelay.types.documents import UNLOADED_CONTENT_NOTICE, Document
from searchrelay.types.errors import BlockReason, RelayError
from searchrelay.types.http import Response
from searchrelay.types.results import Page

# The share of the remaining deadline for waiting; the rest is for the snapshot and its conversion.
_WAIT_SHARE = 0.8
_HTML_TYPES = ("text/html", "application/xhtml+xml")
_SHELL_REASONS = (BlockReason.SCRIPT_SHELL, BlockReason.EMPTY)


class _Snapshot(Struct, frozen=True):
    """`html` is None if it exceeds the size limit.

    `has_omissions` says that page.js removed navigation or footer elements.
    """

    url: str
    html: str | None
    has_article: bool
    has_omissions: bool


class PageRenderer:
    def __init__(self, tab: Tab, loader: RequestLoader) -> None:
        self._loader = loader
        self._interceptor = RequestInterceptor(loader.request, self._inspect_document)
        self._tab = tab
        self._served_document: Document | None = None
        self._file_page: Page | None = None

    async def render_page(self) -> Page:
        task, failure = asyncio.create_task(self._load_and_convert()), self._tab.failure
        try:
            futures: list[asyncio.Future[Any]] = [task, failure]
            await asyncio.wait(futures, return_when=asyncio.FIRST_COMPLETED)
        finally:
            await cancel_tasks([task])
        if failure.done():
            raise failure.result()
        return task.result()

    async def _inspect_document(self, url: str, response: Response) -> bool:
        """Raises for an error status or a challenge, so that a challenge's script never runs."""
        trace = self._loader.request.trace
        if is_redirect(response):
            trace.record_redirect(resolve_redirect(url, response.headers["location"]))
            return True
        download = Download(url, response.status, response.headers, response.body)
        try:
            document = await self._loader.convert_download(download, full=True)
        except RelayError as error:
            if self._served_document and error.kind == "unsupported":
                return False  # the page started a file download, and stays open
            raise
        if document.block_reason == BlockReason.CHALLENGE:
            raise make_block_error(document.block_reason, response.status)
        if self._served_document:
            trace.record_redirect(url)
        self._served_document = document
        is_html = parse_media_type(response.headers.get("content-type")) in _HTML_TYPES
        if not is_html and not document.has_scripts:
            self._file_page = _get_page(document)
        return self._file_page is None

    async def _load_and_convert(self) -> Page:
        request = self._loader.request
        await self._tab.load_url(request.url, self._interceptor, format_product(request.settings))
        timeout = self._loader.remaining_deadline * _WAIT_SHARE
        waiter = PageWaiter(self._tab, timeout, is_aborted=lambda: self._file_page is not None)
        await waiter.wait_until_settled()
        snapshot, notices = await self._run_slow_timers(waiter)
        if self._file_page:
            return self._file_page
        document = await self._convert_snapshot(snapshot or await self._take_snapshot())
        if waiter.has_unscrolled_content:
            notices.append("The page may show more on further scrolling. Its first part was read.")
        elif not waiter.is_settled or (waiter.state and waiter.state.is_busy):
            notices.append("The page was still loading or changing when it was read.")
        return self._check_document(document, waiter, notices)

    async def _run_slow_timers(self, waiter: PageWaiter) -> tuple[_Snapshot | None, list[str]]:
        """Returns the earlier snapshot if they removed the content, and any notice.

        A timer of 10 to 60 s may add content, but may also end a session or leave the page.
        """
        before = waiter.state
        if not (before and before.has_slow_timer and waiter.is_settled):
            return None, []
        snapshot = await self._take_snapshot() if before.has_content else None
        await self._tab.call_page_script(f"runSlowTimers({json.dumps(before.has_content)})", bool)
        await waiter.wait_until_settled()
        after = waiter.state
        if snapshot and (not after or after.text_chars < before.text_chars / 2):
            waiter.state, waiter.is_settled = before, True
            return snapshot, ["A timer later replaces this content with a shorter text."]
        if after and after.has_slow_timer and settling.has_grown(after, before):
            waiter.is_settled = False
        return None, []

    async def _take_snapshot(self) -> _Snapshot | None:
        call = f"takeSnapshot({limits.PAGE_BYTES}, {json.dumps(self._loader.request.full)})"
        return await self._tab.call_page_script(call, _Snapshot)

    async def _convert_snapshot(self, snapshot: _Snapshot | None) -> Document:
        served_page = self._served_document.page if self._served_document else None
        if not snapshot or not served_page or not _is_same_origin(snapshot.url, served_page.url):
            raise RelayError("unreadable", "The browser could not load the page.")
        if snapshot.html is None:
            detail = f"The rendered page exceeds the limit of {limits.PAGE_BYTES:,} characters."
            raise RelayError("too_large", detail)
        url = normalize_url(snapshot.url)
        if url.partition("#")[0] != served_page.url:
            self._loader.request.trace.record_redirect(url)  # a router may lead to a login page
        headers = {"content-type": "text/html; charset=utf-8"}
        body = snapshot.html.encode(errors="replace")
        download = Download(url, served_page.status, headers, body)
        # Main-content selection is made for articles, and drops an application's lists and labels.
        full = self._loader.request.full or not snapshot.has_article
        document = await self._loader.convert_download(download, full=full)
        has_omissions = document.page.has_omissions or snapshot.has_omissions
        page = replace(document.page, url=split_anchor(url)[0], has_omissions=has_omissions)
        return replace(document, page=page)

    def _check_document(
        self, document: Document, waiter: PageWaiter, wait_notices: list[str]
    ) -> Page:
        """A page whose scripts did not produce its content is an error, or has a notice."""
        is_shell = document.block_reason in _SHELL_REASONS
        page = document.page if is_shell else _get_page(document)
        state, failures = waiter.state, []
        failed_channel_count = state.failed_channel_count if state else 0
        if failed_count := self._interceptor.failed_count + failed_channel_count:
            failures.append(f"{failed_count} of the page's requests failed or were blocked.")
        served = self._served_document
        assert served is not None  # `_convert_snapshot` has checked it
        is_as_served = set(page.content.splitlines()) <= {"", *served.page.content.splitlines()}
        is_unrouted = is_as_served and get_hash_route(self._loader.request.url)
        has_failed = (
            not page.content.strip()
            or state is None
            or (state.is_busy and (is_shell or state.is_short))
            or (is_as_served and served.block_reason in _SHELL_REASONS)
            or (failures and (is_shell or is_unrouted))
        )
        if has_failed and page.status < 400:
            qualifier = " before the deadline" if waiter.is_expired else ""
            detail = f"The page's scripts produced no content in the browser{qualifier}."
            raise RelayError(
                "timeout" if waiter.is_expired else "unreadable",
                " ".join([detail, *failures]),
                status=page.status,
                block_reason=BlockReason.SCRIPT_SHELL,
            )
        # That notice recommends the browser.
        notices = [text for text in page.notices if text != UNLOADED_CONTENT_NOTICE] + failures
        notices += wait_notices
        if is_shell or is_unrouted or UNLOADED_CONTENT_NOTICE in page.notices:
            notices.append("The page's scripts may not have produced the requested content.")
        is_degraded = waiter.is_expired or bool(failures)  # a failure may be a timeout
        return replace(page, notices=tuple(notices), is_degraded=is_degraded)


def _get_page(document: Document) -> Page:
    if document.block_reason:
        raise make_block_error(document.block_reason, document.page.status)
    return document.page


def _is_same_origin(url: str, other_url: str) -> bool:
    return url.split("/")[:3] == other_url.split("/")[:3]
