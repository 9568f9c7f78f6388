from collections.abc import Sequence

from searchrelay.demo.mock_server.samples import ErrorSample, MockVendor, SearchEndpoint
from searchrelay.types.results import Source


def build_search_body(sources: Sequence[Source]) -> object:
    rows = [
        {
            "name": source.title,
            "url": source.url,
            "summary": source.snippet,
            "datePublished": source.published_at,
        }
        for source in sources
    ]
    return {"code": 200, "msg": None, "data": {"webPages": {"value": rows} if rows else None}}


def build_error_body(code: int, message: str = "Refused") -> object:
    return {"code": str(code), "message": message, "log_id": "l1"}


NO_BALANCE = build_error_body(403, "You do not have enough money or package quota")

VENDOR = MockVendor(
    key="authorization",
    endpoints=(SearchEndpoint("POST /v1/web-search", "query", "count", build_search_body),),
    samples=(
        ErrorSample("quota", 403, NO_BALANCE),
        ErrorSample("quota", 200, NO_BALANCE),
        ErrorSample("auth", 401, build_error_body(401)),
        ErrorSample("auth", 403, build_error_body(403)),
        ErrorSample("bad_request", 400, build_error_body(400)),
        ErrorSample("rate_limit", 429, build_error_body(429)),
        ErrorSample("outage", 503, build_error_body(503)),
        ErrorSample("outage", 200, {"code": 500, "msg": "Internal error"}),
    ),
)
