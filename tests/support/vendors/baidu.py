from collections.abc import Sequence

from searchrelay.demo.mock_server.samples import ErrorSample, MockVendor, SearchEndpoint
from searchrelay.types.results import Source


def build_search_body(sources: Sequence[Source]) -> object:
    rows = [
        {
            "type": "web",
            "title": source.title,
            "url": source.url,
            "content": source.snippet,
            "date": f"{source.published_at[:10]} 10:00:00" if source.published_at else "",
        }
        for source in sources
    ]
    video = {"type": "video", "url": "https://example.com/video"}
    return {"request_id": "r1", **({"references": [*rows, video]} if rows else {})}


def build_error_body(code: int | str) -> object:
    return {"code": code, "message": "Refused", "requestId": "r1"}


ROUTE = "POST /v2/ai_search/web_search"

VENDOR = MockVendor(
    key="authorization",
    endpoints=(
        SearchEndpoint(
            ROUTE, "messages.0.content", "resource_type_filter.0.top_k", build_search_body
        ),
    ),
    samples=(
        ErrorSample("auth", 401, build_error_body(216003)),
        ErrorSample("auth", 200, build_error_body("216003")),
        ErrorSample("bad_request", 400, build_error_body("InvalidArgument")),
        ErrorSample("bad_request", 200, build_error_body("InvalidArgument")),
        ErrorSample("rate_limit", 429, {"message": "Too many requests"}),
        ErrorSample("outage", 503, {"message": "Unavailable"}),
        ErrorSample("outage", 200, build_error_body(1)),
    ),
)
