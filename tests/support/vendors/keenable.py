from collections.abc import Sequence

from searchrelay.demo.mock_server.samples import (
    SIGN_UP,
    ErrorSample,
    FetchEndpoint,
    MockVendor,
    SearchEndpoint,
)
from searchrelay.types.results import Page, Source


def build_search_body(sources: Sequence[Source]) -> object:
    rows = [
        {
            "title": source.title,
            "url": source.url,
            "snippet": source.snippet,
            "published_at": source.published_at,
        }
        for source in sources
    ]
    return {"query": "", "mode": "pro", "results": rows}


def build_fetch_body(page: Page) -> object:
    return {"url": page.url, "title": page.title, "content": page.content}


def build_error_body(message: str) -> object:
    return {"error": "Refused", "message": message, "retryable": False}


TARGET_ERRORS = {
    "target_blocked": 403,
    "target_rate_limited": 429,
    "target_http_error": 422,
    "target_paywalled": 422,
    "target_timeout": 504,
}
FAILED = {"results": [{"error": {"message": "The site refused", "status": 403}}]}

VENDOR = MockVendor(
    key="x-api-key",
    endpoints=(
        SearchEndpoint("POST /v1/search", "query", "max_results", build_search_body),
        SearchEndpoint("POST /v1/search/public", "query", "max_results", build_search_body),
        FetchEndpoint(
            "POST /v1/fetch", "urls.0", lambda page: {"results": [build_fetch_body(page)]}
        ),
        FetchEndpoint("GET /v1/fetch/public", "url", build_fetch_body),
    ),
    samples=(
        ErrorSample("auth", 401, build_error_body("Invalid API key")),
        ErrorSample("auth", 403, build_error_body("Key disabled")),
        ErrorSample("quota", 402, build_error_body("No credits")),
        ErrorSample("rate_limit", 429, build_error_body("Too many requests")),
        ErrorSample("rate_limit", 429, build_error_body(SIGN_UP), keyless=True),
        ErrorSample("bad_request", 400, build_error_body("Invalid query")),
        ErrorSample("outage", 503, build_error_body("Unavailable")),
        ErrorSample("unreadable", 200, FAILED, "fetch"),
        *(
            ErrorSample(
                "unreadable", status, {"type": "target_error", "code": code}, "fetch", keyless
            )
            for code, status in TARGET_ERRORS.items()
            for keyless in (False, True)
        ),
    ),
)
