from collections.abc import Sequence

from searchrelay.demo.mock_server.samples import (
    ErrorSample,
    FetchEndpoint,
    MockVendor,
    SearchEndpoint,
)
from searchrelay.types.results import Source


def build_search_body(sources: Sequence[Source]) -> object:
    rows = [
        {
            "url": source.url,
            "title": source.title,
            "snippet": source.snippet,
            "date": source.published_at,
        }
        for source in sources
    ]
    return {"results": rows}


VENDOR = MockVendor(
    key="authorization",
    endpoints=(
        SearchEndpoint("POST /v1/tools/search", "query", "count", build_search_body),
        FetchEndpoint("POST /v1/tools/fetch", "url", lambda page: {"content": page.content}),
    ),
    samples=(
        ErrorSample("auth", 401, {"error": {"message": "Authentication fails"}}),
        ErrorSample("quota", 402, {"error": "Insufficient balance"}),
        ErrorSample("rate_limit", 429, {"message": "Too many requests"}),
    ),
)
