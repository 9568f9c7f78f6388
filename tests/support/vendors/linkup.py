from collections.abc import Sequence

from searchrelay.demo.mock_server.samples import (
    SIGN_UP,
    ErrorSample,
    FetchEndpoint,
    LookupEndpoint,
    MockVendor,
    SearchEndpoint,
)
from searchrelay.types.results import Source


def build_search_body(sources: Sequence[Source]) -> object:
    rows = [
        {
            "type": "text",
            "name": source.title,
            "url": source.url,
            "content": source.snippet,
            "favicon": "",
        }
        for source in sources
    ]
    return {"results": [*rows, {"type": "image", "name": "", "url": "https://example.com/a.png"}]}


def build_error_body(code: str, message: str = "Refused") -> object:
    return {"error": {"code": code, "message": message, "details": []}}


VENDOR = MockVendor(
    key="authorization",
    endpoints=(
        SearchEndpoint("POST /v1/search", "q", "maxResults", build_search_body),
        FetchEndpoint(
            "POST /v1/fetch", "url", lambda page: {"markdown": page.content, "favicon": ""}
        ),
        LookupEndpoint("GET /v1/credits/balance", "balance", lambda call: {"balance": 19.5}),
    ),
    samples=(
        ErrorSample("empty", 400, build_error_body("SEARCH_QUERY_NO_RESULT"), "search"),
        ErrorSample("bad_request", 400, build_error_body("VALIDATION_ERROR")),
        ErrorSample("auth", 401, build_error_body("UNAUTHORIZED")),
        ErrorSample("auth", 403, build_error_body("IP_NOT_WHITELISTED")),
        ErrorSample("auth", 402, build_error_body("PAYMENT_REQUIRED", SIGN_UP)),
        ErrorSample("quota", 429, build_error_body("INSUFFICIENT_FUNDS_CREDITS")),
        ErrorSample("quota", 429, build_error_body("EXCEED_BUDGET_LIMIT")),
        ErrorSample("rate_limit", 429, build_error_body("TOO_MANY_REQUESTS")),
        ErrorSample("outage", 504, build_error_body("REQUEST_DEADLINE_EXCEEDED")),
        ErrorSample("unreadable", 400, build_error_body("FETCH_ERROR"), "fetch"),
        ErrorSample("unreadable", 400, build_error_body("FETCH_URL_IS_FILE"), "fetch"),
    ),
)
