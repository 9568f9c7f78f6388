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
        {
            "title": source.title,
            "url": source.url,
            "content": source.snippet,
            "published_date": source.published_at,
        }
        for source in sources
    ]
    answer = "A made-up direct answer." if rows else None
    return {"query": "", "answer": answer, "images": [], "results": rows}


def build_fetch_body(page: Page) -> object:
    row = {"url": page.url, "title": page.title, "raw_content": page.content}
    return {"results": [row], "failed_results": []}


def build_error_body(message: str) -> object:
    return {"detail": {"error": message}}


USAGE = {"key": {"usage": 20, "limit": None}, "account": {"plan_usage": 20, "plan_limit": 1000}}
FAILED = {"results": [], "failed_results": [{"error": "Failed to fetch url"}]}
CAP = {
    "code": "hourly_cap_reached",
    "message": SIGN_UP,
    "window": "hour",
    "retry_after_seconds": 600,
    "next_actions": [SIGN_UP],
}

VENDOR = MockVendor(
    key="authorization",
    endpoints=(
        SearchEndpoint("POST /search", "query", "max_results", build_search_body),
        FetchEndpoint("POST /extract", "urls.0", build_fetch_body),
        LookupEndpoint("GET /usage", "balance", lambda call: USAGE),
    ),
    samples=(
        ErrorSample("bad_request", 400, build_error_body("Query is too long.")),
        ErrorSample("bad_request", 422, {"detail": [{"msg": "Field required"}]}),
        ErrorSample("auth", 401, build_error_body("Unauthorized: missing or invalid API key.")),
        ErrorSample("auth", 403, {"detail": "Forbidden"}),
        ErrorSample(
            "quota", 432, build_error_body("This request exceeds your plan's set usage limit.")
        ),
        ErrorSample(
            "quota", 433, build_error_body("This request exceeds the pay-as-you-go limit.")
        ),
        ErrorSample("quota", 429, {"error": CAP}, keyless=True, retry_after=600),
        ErrorSample("rate_limit", 429, build_error_body("Too many requests.")),
        ErrorSample("outage", 503, build_error_body("Service unavailable.")),
        ErrorSample("outage", 434, build_error_body("Live fetching is overloaded.")),
        ErrorSample("unreadable", 200, FAILED, "fetch"),
    ),
)
