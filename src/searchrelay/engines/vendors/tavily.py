"""Tavily. From `tavily-python` 0.8.5, its OpenAPI pages and recorded responses."""

from typing import override

from searchrelay.common.countries import COUNTRY_NAMES
from searchrelay.engines.base import Engine, EngineMetadata
from searchrelay.engines.filters import FILTERS, get_primary_language
from searchrelay.engines.requests import (
    Headers,
    build_bearer_header,
    build_get,
    build_post,
    get_page_timeout,
)
from searchrelay.engines.responses import Classification, FieldMap, Hits, ParsedResponse
from searchrelay.types.attempts import ErrorKind
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Request
from searchrelay.types.query import Query
from searchrelay.types.quota import Balance, Cap
from searchrelay.types.results import Page

_API = "https://api.tavily.com"
_VENDOR_STATUSES: dict[int, ErrorKind] = {432: "quota", 433: "quota", 434: "outage"}
_FIELD_MAP = FieldMap(snippet=("content",), date=("published_date",))


class Tavily(Engine):
    metadata = EngineMetadata(
        id="tavily",
        name="Tavily",
        hosts=("api.tavily.com",),
        key_url="https://app.tavily.com/",
        key_variables=("TAVILY_API_KEY",),
        free_tier="1,000 credits a month (1 a search)",
        free_tier_zh="每月 1,000 积分（每次搜索 1 积分）",
        confidence="high",
        operations=("search", "fetch"),
        keyless=("search", "fetch"),
        reset="monthly",
        free_caps=(Cap(1_000, "month"),),
        call_costs={"search": 1, "fetch": 0.2},
        filters=FILTERS,
        query_limit=400,
    )

    @override
    def build_search_request(self, query: Query, key: str | None, now: float) -> Request:
        body = {
            "query": query.text,
            "max_results": min(query.count, 20),
            "search_depth": "basic",
            "include_answer": True,
            "include_published_date": True,
            "country": query.region,
            "language": query.language,
            "time_range": query.freshness,
            "include_domains": query.sites,
            "exclude_domains": query.exclude_sites,
        }
        return build_post(f"{_API}/search", _build_auth_headers(key), body)

    @override
    def map_region(self, code: str) -> str | None:
        return COUNTRY_NAMES.get(code)

    @override
    def map_language(self, tag: str) -> str:
        return get_primary_language(tag)

    @override
    def parse_hits(self, response: ParsedResponse) -> Hits:
        return response.make_hits(
            response.data["results"], _FIELD_MAP, answer=response.data["answer"].text
        )

    @override
    def build_fetch_request(
        self, url: str, key: str | None, *, live: bool, timeout: float
    ) -> Request:
        body = {
            "urls": [url],
            "format": "markdown",
            "extract_depth": "basic",
            "timeout": get_page_timeout(timeout),
        }
        return build_post(f"{_API}/extract", _build_auth_headers(key), body)

    @override
    def parse_page(self, response: ParsedResponse) -> Page:
        failures = response.data["failed_results"]
        row = response.get_single_row(response.data["results"], failures, lambda row: row["error"])
        return response.make_page(row["raw_content"], url=row["url"].text, title=row["title"].text)

    @override
    def build_balance_request(self, key: str) -> Request:
        return build_get(f"{_API}/usage", build_bearer_header(key))

    @override
    def parse_balance(self, response: ParsedResponse) -> Balance:
        key, account = response.data["key"], response.data["account"]
        balances = [
            Balance(
                remaining=max(limit.number - response.require_number(used), 0), total=limit.number
            )
            for limit, used in (
                (key["limit"], key["usage"]),
                (account["plan_limit"], account["plan_usage"]),
            )
            if limit.number is not None
        ]
        if not balances:
            raise response.make_error("bad_response", description="states no limit for this key")
        return min(balances, key=lambda candidate: candidate.remaining)

    @override
    def classify_response(self, response: ParsedResponse) -> Classification:
        cap = response.data["error"]
        if (
            response.keyless
            and response.status >= 400
            and cap.has_any("retry_after_seconds", "window")
        ):
            return "quota"
        return _VENDOR_STATUSES.get(response.status)

    @override
    def build_error(self, response: ParsedResponse, kind: ErrorKind) -> RelayError:
        # The `error` envelope invites the agent to sign up or pay, so only `detail` is quoted.
        envelope = response.data["error"]
        vendor_text = "" if envelope else response.message
        return response.make_error(
            kind, vendor_text, retry_after=envelope["retry_after_seconds"].number
        )


def _build_auth_headers(key: str | None) -> Headers:
    return build_bearer_header(key) or {"X-Tavily-Access-Mode": "keyless"}
