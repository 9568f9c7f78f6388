"""You.com. From its Python SDK 3.6.0.

The keyless route and the balance call are known only from other clients, and the 402 and 429 are
unconfirmed for search.
"""

from typing import override

from msgspec.structs import replace

from searchrelay.engines import hosted_mcp
from searchrelay.engines.base import Engine, EngineMetadata
from searchrelay.engines.filters import (
    FILTERS,
    MARKET_LANGUAGES,
    MARKETS,
    find_nearest_language,
)
from searchrelay.engines.payload import Json
from searchrelay.engines.requests import MAX_PAGE_AGE, build_get, build_post, get_page_timeout
from searchrelay.engines.responses import FieldMap, Hits, ParsedResponse
from searchrelay.types.attempts import ErrorKind
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Request
from searchrelay.types.query import Query
from searchrelay.types.quota import Balance
from searchrelay.types.results import Page

_API = "https://ydc-index.io/v1"
_LANGUAGES = MARKET_LANGUAGES | {"el"}
_FIELD_MAP = FieldMap(
    snippet=("contents.highlights", "snippets", "description"), date=("page_age",)
)


class YouCom(Engine):
    metadata = EngineMetadata(
        id="youcom",
        name="You.com",
        hosts=("ydc-index.io", "api.you.com"),
        key_url="https://you.com/platform",
        key_variables=("YDC_API_KEY", "YOUCOM_API_KEY"),
        free_tier="unconfirmed",
        free_tier_zh="未确认",
        confidence="medium",
        operations=("search", "fetch"),
        keyless=("search",),
        may_bill=True,
        filters=FILTERS,
        keyless_filters=("freshness", "exclude_sites"),
    )

    @override
    def build_search_request(self, query: Query, key: str | None, now: float) -> Request:
        body = {
            "query": query.text,
            "count": query.count,
            "country": query.region,
            "language": query.language,
            "freshness": query.freshness,
            "include_domains": query.sites,
            "exclude_domains": query.exclude_sites,
        }
        if key is None:
            return hosted_mcp.build_tool_call("https://api.you.com/mcp/free", "you-search", body)
        return build_post(f"{_API}/search", {"X-API-Key": key}, body)

    @override
    def map_region(self, code: str) -> str | None:
        return code.upper() if code in MARKETS else None

    @override
    def map_language(self, tag: str) -> str | None:
        nearest = find_nearest_language(tag, _LANGUAGES)
        return nearest and nearest.upper()

    @override
    def drop_unsupported_filters(self, query: Query) -> Query:
        return replace(query, exclude_sites=()) if query.sites else query

    @override
    def parse_hits(self, response: ParsedResponse) -> Hits:
        data = hosted_mcp.read_tool_json(response) if response.keyless else response.data
        results = data["results"]
        # Every field is optional.
        is_api_response = data.value == {} or data.has_any("results", "metadata")
        return response.make_hits(
            results["web"],
            _FIELD_MAP,
            allow_missing=is_api_response and isinstance(results.value, dict | None),
        )

    @override
    def build_fetch_request(
        self, url: str, key: str | None, *, live: bool, timeout: float
    ) -> Request:
        body = {
            "urls": [url],
            "formats": ["markdown"],
            "crawl_timeout": get_page_timeout(timeout),
            "max_age": 0 if live else MAX_PAGE_AGE,
        }
        return build_post(f"{_API}/contents", {"X-API-Key": key or ""}, body)

    @override
    def parse_page(self, response: ParsedResponse) -> Page:
        row = response.get_single_row(response.data, Json(), lambda row: row)
        return response.make_page(row["markdown"], url=row["url"].text, title=row["title"].text)

    @override
    def build_balance_request(self, key: str) -> Request:
        return build_get("https://api.you.com/v1/billing/account_balance", {"X-API-Key": key})

    @override
    def parse_balance(self, response: ParsedResponse) -> Balance:
        cents = response.require_number(response.data["data"]["attributes"]["balance"])
        return Balance(remaining=cents / 100, unit="USD")

    @override
    def build_error(self, response: ParsedResponse, kind: ErrorKind) -> RelayError:
        if kind != "quota":
            return response.make_error(kind, response.message)
        # Its text is an offer to upgrade.
        reset = response.parse_timestamp(response.data["reset_at"])
        return response.make_error(kind, retry_after=reset and reset - response.now)
