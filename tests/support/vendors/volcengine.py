import html
from collections.abc import Sequence

from searchrelay.demo.mock_server.samples import ErrorSample, MockVendor, SearchEndpoint
from searchrelay.types.results import Source


def build_search_body(sources: Sequence[Source]) -> object:
    rows = [
        {
            "Title": f"<em>{html.escape(source.title)}</em>",
            "Url": source.url,
            "Summary": html.escape(source.snippet),
            "PublishTime": source.published_at,
        }
        for source in sources
    ]
    return {
        "ResponseMetadata": {},
        "Result": {"ResultCount": len(rows), "WebResults": rows or None},
    }


def build_error_body(code: int | str) -> object:
    number = {"CodeN": code} if isinstance(code, int) else {}
    return {"ResponseMetadata": {"Error": {**number, "Code": str(code), "Message": "Refused"}}}


VENDOR = MockVendor(
    key="authorization",
    endpoints=(SearchEndpoint("POST /search_api/web_search", "Query", "Count", build_search_body),),
    samples=(
        *(ErrorSample("auth", 200, build_error_body(code)) for code in (10403, 700901, 100013)),
        ErrorSample("auth", 200, build_error_body("invalid_api_key")),
        *(
            ErrorSample("quota", 200, build_error_body(code))
            for code in (10406, 10407, 10408, 10412)
        ),
        ErrorSample("quota", 200, build_error_body("FunctionUnavailable")),
        ErrorSample("rate_limit", 200, build_error_body(700429)),
        ErrorSample("rate_limit", 429),
        *(
            ErrorSample("bad_request", 200, build_error_body(code))
            for code in (10400, 10402, 10409)
        ),
        ErrorSample("outage", 503),
        ErrorSample("outage", 200, build_error_body(10500)),
    ),
)
