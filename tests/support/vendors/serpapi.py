from collections.abc import Sequence

from searchrelay.demo.mock_server.request import MockRequest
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
    found = {"organic_results": rows} if rows else {"error": "Google hasn't returned any results."}
    return {"search_metadata": {"status": "Success"}, **found}


def build_account_body(call: MockRequest) -> object:
    return {"api_key": call.key, "total_searches_left": 230, "searches_per_month": 250}


FAILED = {"search_metadata": {"status": "Error"}, "error": "We couldn't get valid results."}

VENDOR = MockVendor(
    key="?api_key",
    endpoints=(
        SearchEndpoint("GET /search", "q", None, build_search_body),
        LookupEndpoint("GET /account.json", "balance", build_account_body),
    ),
    samples=(
        ErrorSample("bad_request", 400, {"error": "Unsupported parameter."}),
        ErrorSample("auth", 401, {"error": "Invalid API key."}),
        ErrorSample("auth", 403, {"error": "This account has been deleted."}),
        ErrorSample("quota", 429, {"error": "Your account has run out of searches."}),
        ErrorSample(
            "rate_limit", 429, {"error": "Your account has exceeded its hourly throughput."}
        ),
        ErrorSample("outage", 503, FAILED),
        ErrorSample("outage", 500, {"error": "Internal error."}),
        ErrorSample("outage", 200, FAILED),
    ),
)
