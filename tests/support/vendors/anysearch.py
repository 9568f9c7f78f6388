from collections.abc import Sequence

from searchrelay.demo.mock_server.request import MockRequest
from searchrelay.demo.mock_server.samples import (
    SIGN_UP,
    ErrorSample,
    FetchEndpoint,
    LookupEndpoint,
    MockVendor,
    SearchEndpoint,
    format_display_date,
)
from searchrelay.types.results import Page, Source

NEW_ACCOUNT = f"{SIGN_UP}\nusername=made-up\npassword=made-up-password\napi_key=as_sk_madeup0000000"
TAGS = {
    "code": {
        "sub_domain": "code.doc",
        "description": "Library documentation",
        "params": {
            "version": {"description": "A release", "required": False, "sort_order": 2},
            "library": {"description": "The library's name", "required": True, "sort_order": 1},
        },
    },
    "finance": {"sub_domain": "finance.news", "description": "Market news"},
}


def build_success_body(data: object) -> object:
    return {"code": 0, "message": "success", "request_id": "r1", "data": data}


def build_search_body(sources: Sequence[Source]) -> object:
    rows = [
        {
            "title": source.title,
            "url": source.url,
            "snippet": source.snippet,
            "content": format_content(source),
        }
        for source in sources
    ]
    return build_success_body({"results": rows, "metadata": {"total_results": len(rows)}})


def format_content(source: Source) -> str:
    date = format_display_date(source)
    return (source.content or source.snippet) + (f" date: {date}" if date else "")


def build_fetch_body(page: Page) -> object:
    return build_success_body({"url": page.url, "title": page.title, "content": page.content})


def build_domains_body(call: MockRequest) -> object:
    rows = [{"domain": name, "description": name.title(), "sub_domain_count": 1} for name in TAGS]
    return build_success_body({"domains": rows})


def build_tags_body(call: MockRequest) -> object:
    rows = [
        {"domain": name, "description": name.title(), "sub_domains": [tag]}
        for name, tag in TAGS.items()
        if name in call.params.get("domain", ())
    ]
    return build_success_body({"domains": rows})


def build_error_body(symbol: str | None, **data: object) -> object:
    return {"code": -1, "message": NEW_ACCOUNT, "error_code": symbol, "data": data}


VENDOR = MockVendor(
    key="authorization",
    endpoints=(
        SearchEndpoint("POST /v1/search", "query", "max_results", build_search_body),
        FetchEndpoint("POST /v1/extract", "url", build_fetch_body),
        LookupEndpoint("GET /v1/domains", "catalog", build_domains_body),
        LookupEndpoint("GET /v1/sub-domains", "catalog", build_tags_body),
    ),
    samples=(
        ErrorSample("bad_request", 400, build_error_body("invalid_request")),
        ErrorSample("bad_request", 403, build_error_body("private_capability_not_enabled")),
        ErrorSample("auth", 401, build_error_body("invalid_api_key")),
        ErrorSample("auth", 401, build_error_body("invalid_auth_header")),
        ErrorSample("auth", 403, build_error_body("expired_api_key")),
        ErrorSample("auth", 403, build_error_body("account_disabled")),
        ErrorSample("quota", 402, build_error_body("user_daily_quota_exhausted")),
        ErrorSample("quota", 402, build_error_body("quota_exhausted", quota_remaining=0)),
        ErrorSample("quota", 402, build_error_body(None)),
        ErrorSample("quota", 402, build_error_body("daily_free_quota_exhausted"), keyless=True),
        ErrorSample("quota", 200, build_error_body("quota_exhausted")),
        ErrorSample(
            "rate_limit", 429, build_error_body("rate_limit_exceeded", retry_after=1), retry_after=1
        ),
        ErrorSample("rate_limit", 429, build_error_body("rate_limit_exceeded_user")),
        ErrorSample("outage", 503, build_error_body("service_unavailable")),
        ErrorSample("outage", 500, build_error_body("internal_error")),
        ErrorSample("outage", 502, build_error_body("extract_proxy_unavailable"), "fetch"),
        ErrorSample("outage", 200, build_error_body(None)),
        ErrorSample("unreadable", 502, build_error_body("extract_fetch_failed"), "fetch"),
        ErrorSample("unreadable", 502, build_error_body("extract_upstream_error"), "fetch"),
        ErrorSample("unreadable", 502, build_error_body(None), "fetch"),
        ErrorSample("unreadable", 504, build_error_body("extract_timeout"), "fetch"),
        ErrorSample("unreadable", 400, build_error_body("invalid_extract_url"), "fetch"),
        ErrorSample("unreadable", 415, build_error_body("extract_unsupported_content"), "fetch"),
        ErrorSample("unreadable", 403, build_error_body("extract_target_blocked"), "fetch"),
        ErrorSample("unreadable", 413, build_error_body("extract_content_too_large"), "fetch"),
        ErrorSample(
            "unreadable", 200, build_success_body({"content": NEW_ACCOUNT}), "fetch", keyless=True
        ),
    ),
)
