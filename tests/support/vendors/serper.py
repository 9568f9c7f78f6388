from collections.abc import Sequence

from searchrelay.demo.mock_server.samples import (
    ErrorSample,
    LookupEndpoint,
    MockVendor,
    SearchEndpoint,
    format_display_date,
)
from searchrelay.types.results import Source


def build_search_body(sources: Sequence[Source]) -> object:
    rows = [
        {
            "title": source.title,
            "link": source.url,
            "snippet": source.snippet,
            "date": format_display_date(source),
        }
        for source in sources
    ]
    return {"searchParameters": {}, "credits": 1, "organic": rows}


VENDOR = MockVendor(
    key="x-api-key",
    endpoints=(
        SearchEndpoint("POST /search", "q", "num", build_search_body),
        LookupEndpoint("GET /account", "balance", lambda call: {"balance": 2400}),
    ),
    samples=(
        ErrorSample("auth", 403, {"message": "Unauthorized.", "statusCode": 403}),
        ErrorSample("quota", 400, {"message": "Not enough credits", "statusCode": 400}),
        ErrorSample(
            "bad_request", 400, {"message": "Query pattern not allowed for free accounts."}
        ),
        ErrorSample("rate_limit", 429, {"message": "Too many requests", "statusCode": 429}),
        ErrorSample("outage", 503, {"message": "Unavailable", "statusCode": 503}),
        ErrorSample("empty", 200, {"searchParameters": {}, "credits": 1}),
    ),
)
