from collections.abc import Sequence

from searchrelay.demo.mock_server.samples import (
    SIGN_UP,
    ErrorSample,
    FetchEndpoint,
    LookupEndpoint,
    MockVendor,
    SearchEndpoint,
    format_display_date,
)
from searchrelay.types.results import Page, Source


def build_success_body(data: object) -> object:
    return {"code": 200, "status": 20000, "data": data}


def build_search_body(sources: Sequence[Source]) -> object:
    return build_success_body(
        [
            {
                "title": source.title,
                "url": source.url,
                "description": source.snippet,
                "date": format_display_date(source),
            }
            for source in sources
        ]
    )


def build_fetch_body(page: Page) -> object:
    data = {"title": page.title, "url": page.url, "content": page.content}
    return build_success_body({**data, "publishedTime": page.published_at})


def build_warning_body(warning: str) -> object:
    return build_success_body({"content": "Not the page.", "warning": warning})


def build_error_body(code: int, name: str, message: str = "Refused") -> object:
    return {"data": None, "code": code, "name": name, "message": message}


NO_RESULTS = build_error_body(
    422, "AssertionFailureError", "No search results available for query q"
)

VENDOR = MockVendor(
    key="authorization",
    endpoints=(
        SearchEndpoint("GET /", "q", "num", build_search_body),
        FetchEndpoint("POST /", "url", build_fetch_body),
        LookupEndpoint(
            "GET /", "balance", lambda call: build_success_body({"balanceLeft": 9_000_000})
        ),
    ),
    samples=(
        ErrorSample("empty", 422, NO_RESULTS, "search"),
        ErrorSample("bad_request", 400, build_error_body(400, "ParamValidationError")),
        ErrorSample("auth", 401, build_error_body(401, "AuthenticationFailedError")),
        ErrorSample("auth", 401, build_error_body(401, "AuthenticationRequiredError")),
        ErrorSample("quota", 402, build_error_body(402, "InsufficientBalanceError")),
        ErrorSample("quota", 200, build_error_body(402, "InsufficientBalanceError")),
        ErrorSample("rate_limit", 429, build_error_body(429, "RateLimitTriggeredError")),
        ErrorSample(
            "rate_limit",
            429,
            build_error_body(429, "RateLimitTriggeredError", SIGN_UP),
            keyless=True,
        ),
        ErrorSample("outage", 503, build_error_body(503, "ServiceUnavailableError")),
        ErrorSample(
            "unreadable",
            422,
            build_error_body(422, "AssertionFailureError", "Failed to goto"),
            "fetch",
        ),
        ErrorSample(
            "unreadable", 400, build_error_body(400, "ParamValidationError", "Invalid URL"), "fetch"
        ),
        ErrorSample(
            "unreadable", 403, build_error_body(403, "AbuseAlleviationError"), "fetch", keyless=True
        ),
        ErrorSample("unreadable", 409, build_error_body(409, "BudgetExceededError"), "fetch"),
        ErrorSample("unreadable", 413, build_error_body(413, "TargetFileTooLargeError"), "fetch"),
        ErrorSample("unreadable", 451, build_error_body(451, "SecurityCompromiseError"), "fetch"),
        ErrorSample(
            "unreadable",
            200,
            build_warning_body("Target URL returned error 404: Not Found"),
            "fetch",
        ),
        ErrorSample(
            "unreadable", 200, build_warning_body("This page maybe requiring CAPTCHA"), "fetch"
        ),
    ),
)
