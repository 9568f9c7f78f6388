import json
from collections.abc import Sequence

from searchrelay.demo.mock_server.samples import (
    HOSTED_MCP,
    SIGN_UP,
    ErrorSample,
    FetchEndpoint,
    LookupEndpoint,
    MockVendor,
    SearchEndpoint,
    build_tool_result,
)
from searchrelay.types.results import Page, Source


def build_search_body(sources: Sequence[Source]) -> object:
    rows = [
        {
            "url": source.url,
            "title": source.title,
            "snippets": [source.snippet],
            "page_age": source.published_at,
        }
        for source in sources
    ]
    return {"results": {"web": rows} if rows else {}, "metadata": {}}


def build_keyless_search_body(sources: Sequence[Source]) -> object:
    body = build_search_body(sources)
    for row in body["results"].get("web", ()):
        row["contents"] = {"highlights": row.pop("snippets")}
    return build_tool_result("Found results.", structuredContent=body)


def build_fetch_body(page: Page) -> object:
    return [{"url": page.url, "title": page.title, "markdown": page.content}]


BALANCE = {"data": {"attributes": {"balance": 1950}}}

VENDOR = MockVendor(
    key="x-api-key",
    endpoints=(
        SearchEndpoint("POST /v1/search", "query", "count", build_search_body),
        FetchEndpoint("POST /v1/contents", "urls.0", build_fetch_body),
        SearchEndpoint(
            "POST /mcp/free",
            "params.arguments.query",
            "params.arguments.count",
            build_keyless_search_body,
        ),
        LookupEndpoint("GET /v1/billing/account_balance", "balance", lambda call: BALANCE),
    ),
    samples=(
        ErrorSample("auth", 401, {"detail": "Invalid API key"}),
        ErrorSample("auth", 403, {"message": "Forbidden"}),
        ErrorSample("quota", 402, {"error": "payment_required", "message": SIGN_UP}),
        ErrorSample("bad_request", 422, {"error": "Invalid parameters"}),
        ErrorSample("rate_limit", 429, {"message": "Too many requests"}),
        ErrorSample("outage", 503, {"detail": "Unavailable"}),
        ErrorSample(
            "unreadable", 200, [{"url": "https://example.com/", "markdown": None}], "fetch"
        ),
        ErrorSample("empty", 200, {}, "search"),
        ErrorSample(
            "empty",
            200,
            build_tool_result(json.dumps(build_search_body([]))),
            "search",
            keyless=True,
        ),
        *HOSTED_MCP,
    ),
)
