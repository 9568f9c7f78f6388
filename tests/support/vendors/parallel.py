import json
from collections.abc import Sequence

from searchrelay.demo.mock_server.samples import (
    HOSTED_MCP,
    ErrorSample,
    FetchEndpoint,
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
            "publish_date": source.published_at,
            "excerpts": [source.snippet],
        }
        for source in sources
    ]
    return {"search_id": "search_1", "session_id": "s1", "results": rows}


def build_fetch_body(page: Page) -> object:
    row = {"url": page.url, "title": page.title, "excerpts": [], "full_content": page.content}
    return {"extract_id": "extract_1", "session_id": "s1", "results": [row], "errors": []}


def build_keyless_search_body(sources: Sequence[Source]) -> object:
    return build_tool_result(json.dumps(build_search_body(sources)))


def build_keyless_fetch_body(page: Page) -> object:
    return build_tool_result(json.dumps(build_fetch_body(page)))


def build_error_body(message: str) -> object:
    return {"type": "error", "error": {"ref_id": "r1", "message": message, "detail": {}}}


FAILED = {"results": [], "errors": [{"error_type": "fetch_error", "http_status_code": 403}]}

VENDOR = MockVendor(
    key="x-api-key",
    endpoints=(
        SearchEndpoint(
            "POST /v1/search",
            "search_queries.0",
            "advanced_settings.max_results",
            build_search_body,
        ),
        FetchEndpoint("POST /v1/extract", "urls.0", build_fetch_body),
        SearchEndpoint(
            "POST /mcp", "params.arguments.search_queries.0", None, build_keyless_search_body
        ),
        FetchEndpoint("POST /mcp", "params.arguments.urls.0", build_keyless_fetch_body),
    ),
    samples=(
        ErrorSample("auth", 401, build_error_body("Invalid API key")),
        ErrorSample("quota", 402, build_error_body("Insufficient credit")),
        ErrorSample("bad_request", 422, build_error_body("Request validation error")),
        ErrorSample("bad_request", 403, build_error_body("This option is not available")),
        ErrorSample("rate_limit", 429, build_error_body("Too many requests")),
        ErrorSample("outage", 503, build_error_body("Unavailable")),
        ErrorSample("outage", 408, build_error_body("Timed out")),
        ErrorSample("unreadable", 200, FAILED, "fetch"),
        ErrorSample(
            "unreadable", 200, build_tool_result(json.dumps(FAILED)), "fetch", keyless=True
        ),
        *HOSTED_MCP,
    ),
)
