from collections.abc import Sequence

from searchrelay.demo.mock_server.samples import (
    ErrorSample,
    FetchEndpoint,
    MockVendor,
    SearchEndpoint,
    format_display_date,
)
from searchrelay.types.results import Page, Source


def build_search_body(sources: Sequence[Source]) -> object:
    rows = [
        {
            "title": source.title,
            "snippet": source.snippet,
            "url": source.url,
            "date": format_display_date(source),
            "position": number,
            "site_name": "Example",
        }
        for number, source in enumerate(sources, 1)
    ]
    return {"query": "", "total_results": len(rows), "page": 0, "results": rows}


def build_fetch_body(page: Page) -> object:
    row = {"url": page.url, "final_url": page.url, "title": page.title, "text": page.content}
    return {
        "results": [{**row, "published_date": page.published_at, "format": "markdown"}],
        "errors": [],
    }


def build_error_body(code: str, **details: object) -> object:
    return {"error": {"code": code, "message": code.replace("_", " ").lower(), "details": details}}


VENDOR = MockVendor(
    key="x-api-key",
    endpoints=(
        SearchEndpoint("GET /", "query", None, build_search_body),
        FetchEndpoint("POST /", "urls.0", build_fetch_body),
    ),
    samples=(
        ErrorSample("bad_request", 400, build_error_body("INVALID_INPUT")),
        ErrorSample("bad_request", 422, build_error_body("INVALID_INPUT")),
        ErrorSample("auth", 401, build_error_body("INVALID_API_KEY")),
        ErrorSample("auth", 403, build_error_body("FORBIDDEN")),
        ErrorSample(
            "quota",
            402,
            build_error_body("INSUFFICIENT_CREDITS", wallet_url="https://example.com/"),
        ),
        ErrorSample(
            "quota", 429, build_error_body("RATE_LIMIT_EXCEEDED", reason="free_allowance_exhausted")
        ),
        ErrorSample(
            "rate_limit", 429, build_error_body("RATE_LIMIT_EXCEEDED", limit=30, window_seconds=60)
        ),
        ErrorSample("outage", 503, build_error_body("SERVICE_BUSY")),
        ErrorSample("outage", 500, build_error_body("INTERNAL_ERROR")),
        ErrorSample("outage", 404, build_error_body("NOT_FOUND")),
        ErrorSample(
            "unreadable", 200, {"results": [], "errors": [{"error": "bot_blocked"}]}, "fetch"
        ),
    ),
)
