"""Try the fetchers in order: HTTP, the browser, then the vendors."""

import asyncio
import time
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from searchrelay.common.text import format_single_line
from searchrelay.common.url_secrets import contains_secret
from searchrelay.common.urls import get_private_host_reason
from searchrelay.fetchers.base import (
    BROWSER_ENGINE,
    HTTP_ENGINE,
    LOCAL_ENGINES,
    Fetcher,
    FetchRequest,
)
from searchrelay.net import DownloadTrace
from searchrelay.relay.fetch.cache import FetchedPage, parse_max_age
from searchrelay.relay.fetch.privacy import get_disclosure_error
from searchrelay.relay.runtime import CallContext
from searchrelay.routing import AttemptLog
from searchrelay.types import limits
from searchrelay.types.attempts import Attempt
from searchrelay.types.errors import BlockReason, RelayError
from searchrelay.types.results import Page
lazy from searchrelay.relay.fetch.engine_fetcher import EngineFetcher

_FALL_THROUGH_KINDS = ("unreadable", "timeout", "network", "outage", "bad_response")
_BROWSER_REASONS = (BlockReason.SCRIPT_SHELL, BlockReason.HASH_ROUTE)
# A local fetcher's fractions of the remaining time, for downloads and in all, if vendors follow.
_DOWNLOAD_FRACTION, _ATTEMPT_FRACTION = 0.4, 0.6


class PageQuery(Struct, frozen=True, kw_only=True):
    """`url` is normalized and has no anchor.

    `engines` are the only fetchers that may run, in order: local ones, or one vendor. Empty allows
    all. `is_continuation` accepts a copy that is too old, or too private, for a first read.
    """

    url: str
    deadline: float
    full: bool = False
    engines: tuple[str, ...] = ()
    use_cache: bool = True
    is_continuation: bool = False

    @property
    def is_local(self) -> bool:
        return any(engine in LOCAL_ENGINES for engine in self.engines)

    def allows_engine(self, engine: str) -> bool:
        return not self.engines or engine in self.engines


class FetcherChain:
    """Allots the deadline, decides which errors fall through, and enforces URL privacy."""

    def __init__(self, context: CallContext, query: PageQuery) -> None:
        self._context, self._query = context, query
        self._clock = asyncio.get_running_loop().time
        self._ends_at = self._clock() + query.deadline
        self._trace, self._attempt_log = DownloadTrace(), AttemptLog()
        self._errors: list[RelayError] = []
        self._is_private_host = bool(
            get_private_host_reason(query.url, context.plan.config.fetch.allow_private)
        )
        self.cache_control = ""

    async def try_fetchers(self) -> FetchedPage:
        for fetcher in self._iterate_fetchers():
            if fetcher.is_remote:
                await self._check_disclosure()
                return self._build_remote_page(
                    await fetcher.fetch_page(self._build_request()), fetcher
                )
            started_at = self._clock()
            try:
                page = await fetcher.fetch_page(
                    self._build_request(has_fallback=self._has_fallback)
                )
            except RelayError as error:
                self._record_error(fetcher, error, self._get_elapsed_ms(started_at))
            else:
                return self._build_local_page(page, fetcher, self._get_elapsed_ms(started_at))
        raise self._merge_errors()

    @property
    def _has_fallback(self) -> bool:
        has_routes = bool(self._context.plan.routes["fetch"])
        return has_routes and not (self._query.engines or self._is_private_host)

    def _iterate_fetchers(self) -> Iterator[Fetcher]:
        """Yield each fetcher that applies, given the errors of those before it."""
        plan, runtime, query = self._context.plan, self._context.runtime, self._query
        if query.allows_engine(HTTP_ENGINE) and plan.config.fetch.local:
            yield runtime.get_fetchers().http
        needs_browser = query.engines == (BROWSER_ENGINE,) or any(
            error.block_reason in _BROWSER_REASONS for error in self._errors
        )
        if query.allows_engine(BROWSER_ENGINE) and needs_browser:
            yield runtime.get_fetchers().browser
        if query.is_local or any(error.kind not in _FALL_THROUGH_KINDS for error in self._errors):
            return
        routes = [plan.get_named_route(id_, "fetch") for id_ in query.engines]
        routes = routes or plan.routes["fetch"]
        yield EngineFetcher(self._context, routes, self._attempt_log, not query.use_cache)

    def _build_request(self, *, has_fallback: bool = False) -> FetchRequest:
        settings, remaining = self._context.plan.config.fetch, self._ends_at - self._clock()
        return FetchRequest(
            url=self._query.url,
            settings=settings,
            client=self._context.client,
            timeout=min(settings.timeout, remaining * (_DOWNLOAD_FRACTION if has_fallback else 1)),
            deadline=remaining * (_ATTEMPT_FRACTION if has_fallback else 1),
            full=self._query.full,
            trace=self._trace,
        )

    async def _check_disclosure(self) -> None:
        """Raise unless the URL may go to a vendor, then add local errors to the attempt log."""
        error = await get_disclosure_error(
            self._context,
            self._query.url,
            self._trace,
            is_engine_named=bool(self._query.engines),
            timeout=self._ends_at - self._clock(),
        )
        if error:
            self._errors.append(error)
            raise self._merge_errors()
        for error in self._errors:
            for attempt in error.attempts:
                self._attempt_log.record_local_failure(attempt, error)

    def _record_error(self, fetcher: Fetcher, error: RelayError, ms: int) -> None:
        redact, detail = self._context.redactor, error.detail
        if error.retry_after:
            detail += f" Retry-After: {error.retry_after:.0f} s."
        if self._trace.error_body and error.status and error.status >= 400:
            detail += f" Response body (untrusted): {self._trace.error_body}"
        if self._errors and error.kind in ("settings", "disabled"):
            # No browser is available. That is no attempt, but a hint on the error that needed one.
            self._errors[-1].hint = redact(error.message)
            return
        attempt = Attempt(fetcher.id, None, error.kind, error.status, error.retry_after, ms)
        self._errors.append(
            RelayError(
                error.kind,
                format_single_line(redact(detail), limits.MESSAGE // 2),
                hint=error.hint and redact(error.hint),
                status=error.status,
                retry_after=error.retry_after,
                block_reason=error.block_reason,
                attempts=(attempt,),
            )
        )

    def _merge_errors(self) -> RelayError:
        """One error with every cause, and the kind and status of the last attempt."""
        last = next((error for error in reversed(self._errors) if error.attempts), self._errors[0])
        return RelayError(
            last.kind,
            " ".join(error.detail for error in self._errors),
            hint=" ".join(dict.fromkeys(error.hint for error in self._errors if error.hint))
            or None,
            status=last.status,
            retry_after=last.retry_after,
            block_reason=last.block_reason,
            attempts=self._local_attempts,
        )

    @property
    def _local_attempts(self) -> tuple[Attempt, ...]:
        return tuple(attempt for error in self._errors for attempt in error.attempts)

    def _build_local_page(self, page: Page, fetcher: Fetcher, ms: int) -> FetchedPage:
        self.cache_control = self._trace.cache_control or ""
        if self._trace.redirected_to_login:
            page = replace(page, notices=(*page.notices, "The site redirected to a login page."))
        is_private = (
            self._is_private_host or self._trace.private or contains_secret(self._query.url)
        )
        return FetchedPage(
            page=page,
            engine=fetcher.id,
            fetched_at=time.time(),
            max_deadline=self._query.deadline if page.incomplete or page.is_degraded else None,
            max_age=0 if is_private else parse_max_age(self.cache_control),
            attempts=(
                *self._local_attempts,
                Attempt(fetcher.id, None, "ok", page.status, None, ms),
            ),
        )

    def _build_remote_page(self, page: Page, fetcher: Fetcher) -> FetchedPage:
        notices = list(page.notices)
        if self._errors:
            cause = format_single_line(self._errors[0].detail, limits.DIAGNOSTIC)
            notices.append(
                f"{fetcher.id} supplied this copy after a direct request failed: {cause}"
            )
        if self._query.full:
            notices.append(f"{fetcher.id} may have returned only the main content.")
        return FetchedPage(
            page=replace(page, notices=tuple(notices)),
            engine=fetcher.id,
            fetched_at=time.time(),
            attempts=tuple(self._attempt_log.attempts),
        )

    def _get_elapsed_ms(self, started_at: float) -> int:
        return round((self._clock() - started_at) * 1000)
