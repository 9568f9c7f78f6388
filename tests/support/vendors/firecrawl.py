from collections.abc import Sequence

from searchrelay.demo.mock_server.samples import (
    SIGN_UP,
    ErrorSample,
    FetchEndpoint,
    LookupEndpoint,
    MockVendor,
    SearchEndpoint,
)
from searchrelay.types.results import Page, Source


def build_search_body(sources: Sequence[Source]) -> object:
    rows = [
        {"url": source.url, "title": source.title, "description": source.snippet}
        for source in sources
    ]
    return {"success": True, "data": {"web": rows}}


def build_fetch_body(page: Page) -> object:
    metadata = {"title": page.title, "url": page.url, "statusCode": page.status}
    return {"success": True, "data": {"markdown": page.content, "metadata": metadata}}


def build_error_body(message: str, **more: object) -> object:
    return {"success": False, "error": message, **more}


CREDITS = {"remainingCredits": 990, "planCredits": 1000, "billingPeriodEnd": None}
DAILY_QUOTA_ERROR = build_error_body(SIGN_UP, reason="credits", retry_after_seconds=7200)

VENDOR = MockVendor(
    key="authorization",
    endpoints=(
        SearchEndpoint("POST /v2/search", "query", "limit", build_search_body),
        FetchEndpoint("POST /v2/scrape", "url", build_fetch_body),
        LookupEndpoint(
            "GET /v2/team/credit-usage", "balance", lambda call: {"success": True, "data": CREDITS}
        ),
    ),
    samples=(
        ErrorSample("bad_request", 400, build_error_body("Invalid request body")),
        ErrorSample("auth", 401, build_error_body("Unauthorized: Invalid token")),
        ErrorSample("auth", 403, build_error_body("This key lacks the permission")),
        ErrorSample("quota", 402, build_error_body("Insufficient credits")),
        ErrorSample("quota", 429, DAILY_QUOTA_ERROR, keyless=True, retry_after=7200),
        ErrorSample(
            "quota",
            429,
            build_error_body(SIGN_UP, reason="requests"),
            keyless=True,
            retry_after=3600,
        ),
        ErrorSample("rate_limit", 429, build_error_body("Concurrency limit reached")),
        ErrorSample(
            "rate_limit",
            429,
            build_error_body("Rate limit exceeded, please retry after 37s"),
            retry_after=37,
        ),
        ErrorSample("outage", 503, build_error_body("Unavailable")),
        ErrorSample("outage", 500, build_error_body("Unexpected", code="UNKNOWN_ERROR")),
        ErrorSample(
            "outage", 408, build_error_body("Timed out", code="CONCURRENCY_QUEUE_TIMEOUT"), "search"
        ),
        ErrorSample("outage", 503, build_error_body("Unavailable"), keyless=True),
        ErrorSample("outage", 401, build_error_body(SIGN_UP), keyless=True),
        ErrorSample("outage", 403, build_error_body(SIGN_UP), keyless=True),
        ErrorSample(
            "unreadable", 403, build_error_body("Refused", code="UNSUPPORTED_SITE"), "fetch"
        ),
        ErrorSample(
            "unreadable", 403, build_error_body("Sorry, we do not support this site."), "fetch"
        ),
        ErrorSample(
            "unreadable", 403, build_error_body("Refused", code="unsafe_domain_blocked"), "fetch"
        ),
        ErrorSample("unreadable", 400, build_error_body("Invalid URL"), "fetch"),
        ErrorSample(
            "unreadable", 408, build_error_body("Timed out", code="SCRAPE_TIMEOUT"), "fetch"
        ),
        ErrorSample(
            "unreadable", 500, build_error_body("Failed", code="SCRAPE_ALL_ENGINES_FAILED"), "fetch"
        ),
        ErrorSample(
            "unreadable",
            200,
            build_error_body("No host", code="SCRAPE_DNS_RESOLUTION_ERROR"),
            "fetch",
        ),
        ErrorSample(
            "unreadable", 200, build_fetch_body(Page(content="Not found", status=404)), "fetch"
        ),
        ErrorSample("empty", 200, {"success": True, "data": {}}, "search"),
    ),
)
