import html
from collections.abc import Sequence

from searchrelay.demo.mock_server.samples import ErrorSample, MockVendor, SearchEndpoint
from searchrelay.types.results import Source


def build_search_body(sources: Sequence[Source]) -> object:
    rows = [
        {
            "title": html.escape(source.title),
            "url": source.url,
            "description": f"<strong>{html.escape(source.snippet)}</strong>",
            "page_age": source.published_at,
        }
        for source in sources
    ]
    web = {"web": {"type": "search", "results": rows}} if rows else {}
    return {"type": "search", "query": {"original": ""}, **web}


def build_error_body(code: str, **meta: object) -> object:
    detail = code.replace("_", " ").lower()
    return {"type": "ErrorResponse", "error": {"code": code, "detail": detail, "meta": meta}}


RESETS = {"x-ratelimit-reset": "1, 1419704"}

VENDOR = MockVendor(
    key="x-subscription-token",
    endpoints=(SearchEndpoint("GET /res/v1/web/search", "q", "count", build_search_body),),
    samples=(
        ErrorSample("auth", 422, build_error_body("SUBSCRIPTION_TOKEN_INVALID")),
        ErrorSample("auth", 401, build_error_body("UNAUTHORIZED")),
        ErrorSample("auth", 403, build_error_body("FORBIDDEN")),
        ErrorSample("bad_request", 422, build_error_body("VALIDATION")),
        ErrorSample(
            "quota", 402, build_error_body("USAGE_LIMIT_EXCEEDED", usage_limit_type="monthly")
        ),
        ErrorSample(
            "quota", 429, build_error_body("QUOTA_LIMITED"), headers=RESETS, retry_after=1419704
        ),
        ErrorSample(
            "rate_limit",
            429,
            build_error_body("RATE_LIMITED", quota_limit=2000),
            headers=RESETS,
            retry_after=1,
        ),
        ErrorSample("outage", 503, build_error_body("INTERNAL")),
    ),
)
