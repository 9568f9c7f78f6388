from collections.abc import Sequence

from searchrelay.demo.mock_server.samples import ErrorSample, MockVendor, SearchEndpoint
from searchrelay.types.results import Source


def build_search_body(sources: Sequence[Source]) -> object:
    rows = [
        {
            "url": source.url,
            "title": source.title,
            "content": source.snippet,
            "publishedDate": source.published_at,
        }
        for source in sources
    ]
    return {"query": "", "results": rows, "answers": [], "unresponsive_engines": []}


VENDOR = MockVendor(
    key=None,
    endpoints=(SearchEndpoint("GET /search", "q", None, build_search_body),),
    samples=(
        ErrorSample("auth", 403, b"<!doctype html><title>403 Forbidden</title>"),
        ErrorSample("bad_request", 400, {"error": "Invalid value for parameter language"}),
        ErrorSample("rate_limit", 429, b"Too Many Requests"),
        ErrorSample("rate_limit", 302, headers={"location": "/"}),
        ErrorSample("outage", 500, {"error": "search error"}),
        ErrorSample(
            "outage", 200, {"results": [], "unresponsive_engines": [["google", "timeout"]]}
        ),
    ),
)
