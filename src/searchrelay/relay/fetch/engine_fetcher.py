"""The remote fetcher: a vendor reads the page."""

import time
from dataclasses import dataclass

from msgspec.structs import replace

from searchrelay.common.text import format_single_line, sanitize_text
from searchrelay.engines.base import Engine
from searchrelay.extraction.block_pages import detect_block_page_text
from searchrelay.fetchers.base import FetchRequest
from searchrelay.relay.dispatch import EngineOperation, dispatch_call
from searchrelay.relay.runtime import CallContext
from searchrelay.relay.search.sources import match_source_url
from searchrelay.routing import AttemptContext, AttemptLog, Route
from searchrelay.types import limits
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Request, Response
from searchrelay.types.results import Page


@dataclass(slots=True)
class EngineFetcher:
    """Serves one call. After a success, `id` is the engine that answered.

    `live` asks vendors to bypass their own caches.
    """

    context: CallContext
    routes: list[Route]
    attempt_log: AttemptLog
    live: bool
    id: str = ""
    is_remote: bool = True

    async def fetch_page(self, request: FetchRequest) -> Page:
        plan = self.context.plan
        strategy, hint = plan.config.routing.strategy, plan.get_hint("fetch")
        if not self.routes and not self.attempt_log.attempts:
            raise RelayError("settings", "No engine can fetch.", hint=hint)

        def build_request(engine: Engine, key: str | None, attempt: AttemptContext) -> Request:
            return engine.build_fetch_request(
                request.url, key, live=self.live, timeout=attempt.timeout
            )

        def parse_response(engine: Engine, response: Response, attempt: AttemptContext) -> Page:
            page = engine.read_fetch(response, keyless=attempt.route.keyless, now=time.time())
            return _validate_page(page, request.url)

        result = await dispatch_call(
            self.context,
            EngineOperation(build_request, parse_response),
            self.routes,
            self.attempt_log,
            # Two copies of a page have nothing to merge.
            strategy="hedge" if strategy == "merge" else strategy,
            timeout=request.settings.timeout,
            deadline=request.deadline,
            hint=hint,
        )
        route, page = result.answers[0]
        self.id = route.engine
        return page


def _validate_page(page: Page, requested_url: str) -> Page:
    page = replace(
        page,
        url=page.url if match_source_url(page.url) else requested_url,
        title=format_single_line(page.title, limits.TITLE),
        content=sanitize_text(page.content),
    )
    if reason := detect_block_page_text(page):
        raise RelayError("unreadable", f"The engine returned {reason.value}.", block_reason=reason)
    return page
