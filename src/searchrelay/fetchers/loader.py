"""Downloads and conversions on behalf of one fetch request."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http import HTTPStatus
from urllib.parse import urldefrag

from msgspec.structs import replace

from searchrelay.common.text import format_single_line, sanitize_text
from searchrelay.extraction.block_pages import detect_challenge_text
from searchrelay.extraction.formats.registry import check_media_type, parse_media_type
from searchrelay.extraction.workers.pool import WorkerPool
from searchrelay.extraction.workers.protocol import ConversionJob
from searchrelay.fetchers.base import FetchRequest
from searchrelay.net import Download
from searchrelay.net.budget import Reservation
from searchrelay.net.cookies import RedirectCookies
from searchrelay.net.request_context import HeaderValidator
from searchrelay.net.retry_after import parse_retry_after
from searchrelay.types.config import FetchSettings
from searchrelay.types.documents import Document
from searchrelay.types.errors import BlockReason, RelayError
from searchrelay.types.results import Page
from searchrelay.types.version import VERSION

MAX_WORKER_MEMORY_BYTES = 1_500_000_000
MAX_ERROR_BODY_CHARS = 600
MISSING_STATUSES = (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)

ACCEPT_HTML = "text/html,application/xhtml+xml,*/*;q=0.8"
# Cloudflare and AWS label their challenges, whatever status they send them with.
_CHALLENGE_HEADERS = ("cf-mitigated", "x-amzn-waf-action")


class RequestLoader:
    """The `PageLoader` for `request`. Its downloads share cookies and `request.timeout`.

    `timeout_error` is the last timeout, which a caller with a fallback may have suppressed.
    """

    def __init__(self, request: FetchRequest, pool: WorkerPool, reservation: Reservation) -> None:
        self.request = request
        self.reservation = reservation
        self.cookies = RedirectCookies()
        self.remaining_timeout = request.timeout
        self.timeout_error: RelayError | None = None
        self._pool = pool
        self._expires_at = time.monotonic() + request.deadline

    @property
    def remaining_deadline(self) -> float:
        return max(self._expires_at - time.monotonic(), 0.001)

    async def download_url(
        self,
        url: str,
        *,
        headers: Mapping[str, str] | None = None,
        validate_headers: HeaderValidator | None = None,
    ) -> Download:
        request, started_at, timeout = self.request, time.monotonic(), self.remaining_timeout
        default_headers = {
            "User-Agent": f"Mozilla/5.0 (compatible; {format_product(request.settings)})",
            "Accept": ACCEPT_HTML,
        }
        try:
            return await request.client.download_page(
                url,
                allow_private=request.settings.allow_private,
                timeout=timeout,
                trace=request.trace,
                headers={**default_headers, **(headers or {})},
                validate_headers=validate_headers,
                cookies=self.cookies,
                reservation=self.reservation,
            )
        except RelayError as error:
            self._record_timeout(error)
            raise
        finally:
            # Concurrent downloads overlap, so their durations are not added.
            remaining = max(timeout - (time.monotonic() - started_at), 0.001)
            self.remaining_timeout = min(self.remaining_timeout, remaining)

    async def download_page(self, url: str, accept: str = ACCEPT_HTML) -> Download:
        """As `download_url`, but an unsupported media type is rejected before its body is read."""
        self._pool.prestart_worker()
        return await self.download_url(
            url, headers={"Accept": accept}, validate_headers=_validate_media_type
        )

    async def convert_download(self, download: Download, *, full: bool | None = None) -> Document:
        url, status = urldefrag(download.url).url, download.status
        self.raise_for_status(download)
        job = ConversionJob(
            url=url,
            content_type=sanitize_text(download.headers.get("content-type", "")),
            full=self.request.full if full is None else full,
            timeout=self.remaining_deadline,
            max_memory_bytes=MAX_WORKER_MEMORY_BYTES,
        )
        try:
            document = await self._pool.run_job(job, download.body)
        except RelayError as error:
            self._record_timeout(error)
            if status not in MISSING_STATUSES:
                error.status = status
                raise
            document = Document(Page(content=""))
        page = replace(document.page, url=url, status=status)
        if status in MISSING_STATUSES:
            # An error page is often almost empty, and may redirect to the home page.
            return Document(page, block_reason=detect_challenge_text(page))
        return replace(document, page=page)

    def raise_for_status(self, download: Download) -> None:
        status = download.status
        if any(name in download.headers for name in _CHALLENGE_HEADERS):
            raise make_block_error(BlockReason.CHALLENGE, status)
        if 200 <= status < 300 or status in MISSING_STATUSES:
            return
        self.request.trace.error_body = _get_error_text(download)
        phrase = next((f" {known.phrase}" for known in HTTPStatus if known == status), "")
        raise RelayError(
            "unreadable",
            f"The site answered {status}{phrase}.",
            status=status,
            retry_after=parse_retry_after(download.headers, time.time()),
        )

    def _record_timeout(self, error: RelayError) -> None:
        if error.kind == "timeout":
            self.timeout_error = error


@contextmanager
def open_loader(request: FetchRequest, pool: WorkerPool) -> Iterator[RequestLoader]:
    """Its bodies count against the download budget until they have been converted."""
    with Reservation(request.client.download_budget) as reservation:
        yield RequestLoader(request, pool, reservation)


def format_product(settings: FetchSettings) -> str:
    """How the User-Agent names this program and its user's contact."""
    return f"searchrelay/{VERSION}" + (f"; +{settings.contact}" if settings.contact else "")


def make_block_error(reason: BlockReason, status: int) -> RelayError:
    return RelayError(
        "unreadable", f"The site sent {reason.value}.", status=status, block_reason=reason
    )


def _validate_media_type(url: str, headers: Mapping[str, str]) -> None:
    check_media_type(parse_media_type(headers.get("content-type")), url)


def _get_error_text(download: Download) -> str:
    """The start of an API's error body on one line; empty for HTML and binary bodies."""
    media_type = parse_media_type(download.headers.get("content-type"))
    if not media_type.endswith(("json", "/xml", "problem+xml", "text/plain")):
        return ""
    text = download.body[: MAX_ERROR_BODY_CHARS * 16].decode("utf-8-sig", "replace")
    return format_single_line(text, MAX_ERROR_BODY_CHARS)
