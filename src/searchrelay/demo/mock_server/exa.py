from collections.abc import Sequence

from searchrelay.demo.mock_server.samples import (
    HOSTED_MCP,
    SIGN_UP,
    ErrorSample,
    FetchEndpoint,
    MockVendor,
    SearchEndpoint,
    build_rpc_error,
    build_tool_result,
)
from searchrelay.types.results import Page, Source


def build_search_body(sources: Sequence[Source]) -> object:
    rows = [
        {
            "id": source.url,
            "url": source.url,
            "title": source.title,
            "publishedDate": source.published_at,
            "highlights": [source.snippet],
        }
        for source in sources
    ]
    return {"requestId": "r1", "results": rows}


def build_fetch_body(page: Page) -> object:
    row = {"id": page.url, "url": page.url, "title": page.title, "text": page.content}
    statuses = [{"id": page.url, "status": "success", "source": "crawled"}]
    return {"results": [{**row, "publishedDate": page.published_at}], "statuses": statuses}


def build_keyless_search_body(sources: Sequence[Source]) -> object:
    blocks = [
        f"Title: {source.title or 'N/A'}\nURL: {source.url}\n"
        f"Published: {source.published_at or 'N/A'}\nAuthor: N/A\nHighlights:\n{source.snippet}"
        for source in sources
    ]
    return build_tool_result(
        "\n\n---\n\n".join(blocks) or "No search results found. Try another query."
    )


def build_keyless_fetch_body(page: Page) -> object:
    published = f"\nPublished: {page.published_at}" if page.published_at else ""
    return build_tool_result(f"# {page.title}\nURL: {page.url}{published}\n\n{page.content}")


def build_error_body(tag: str | None, message: str = "Refused") -> object:
    return {"requestId": "r1", "error": message, "tag": tag}


ROBOTS = build_error_body(None, "Blocked by robots.txt")
NOT_FOUND = {"results": [], "statuses": [{"status": "error", "error": {"tag": "CRAWL_NOT_FOUND"}}]}
NOT_FETCHED = build_tool_result(
    "Error fetching URL(s): https://example.com/rate-limit", isError=True
)
NO_CONTENT = build_tool_result("No content found for the provided URL(s).")
DAILY_QUOTA_ERROR = build_rpc_error(-32000, SIGN_UP)

VENDOR = MockVendor(
    key="x-api-key",
    endpoints=(
        SearchEndpoint("POST /search", "query", "numResults", build_search_body),
        FetchEndpoint("POST /contents", "urls.0", build_fetch_body),
        SearchEndpoint(
            "POST /mcp",
            "params.arguments.query",
            "params.arguments.numResults",
            build_keyless_search_body,
        ),
        FetchEndpoint("POST /mcp", "params.arguments.urls.0", build_keyless_fetch_body),
    ),
    samples=(
        ErrorSample("bad_request", 400, build_error_body("INVALID_REQUEST_BODY")),
        ErrorSample("bad_request", 403, ROBOTS, "search"),
        ErrorSample("auth", 401, build_error_body("INVALID_API_KEY")),
        ErrorSample("auth", 402, build_error_body("X402_PAYMENT_REQUIRED", SIGN_UP)),
        ErrorSample("auth", 403, build_error_body(None, "This feature is not on your plan")),
        ErrorSample("quota", 402, build_error_body("NO_MORE_CREDITS")),
        ErrorSample("quota", 402, build_error_body("API_KEY_BUDGET_EXCEEDED")),
        ErrorSample("quota", 402, build_error_body("TEAM_BUDGET_EXCEEDED")),
        ErrorSample(
            "quota",
            429,
            DAILY_QUOTA_ERROR,
            keyless=True,
            headers={"retry-after": "7200"},
            retry_after=7200,
        ),
        ErrorSample("rate_limit", 429, build_error_body(None, "Too many requests a second")),
        ErrorSample("outage", 503, build_error_body(None)),
        ErrorSample("unreadable", 200, NOT_FOUND, "fetch"),
        ErrorSample("unreadable", 400, build_error_body("INVALID_URLS"), "fetch"),
        ErrorSample("unreadable", 400, build_error_body("NO_CONTENT_FOUND"), "fetch"),
        ErrorSample("unreadable", 403, ROBOTS, "fetch"),
        ErrorSample("unreadable", 422, build_error_body(None), "fetch"),
        ErrorSample("unreadable", 200, NOT_FETCHED, "fetch", keyless=True),
        ErrorSample("unreadable", 200, NO_CONTENT, "fetch", keyless=True),
        *HOSTED_MCP,
    ),
)
