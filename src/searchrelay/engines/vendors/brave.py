"""Brave Search. From its API reference, its MCP server 2.1.4 and recorded responses.

The 429 codes and the rate headers are known only from other clients.
"""

import re
from typing import override

from msgspec.structs import replace

from searchrelay.engines.base import Engine, EngineMetadata
from searchrelay.engines.filters import (
    FILTERS,
    MARKET_LANGUAGES,
    MARKETS,
    append_site_operators,
    find_nearest_language,
)
from searchrelay.engines.payload import Json
from searchrelay.engines.requests import build_get
from searchrelay.engines.responses import Classification, FieldMap, Hits, ParsedResponse
from searchrelay.types.attempts import ErrorKind
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Request, Response
from searchrelay.types.query import Query
from searchrelay.types.quota import Cap, Rate

_CODES: dict[str, ErrorKind] = {
    "SUBSCRIPTION_TOKEN_INVALID": "auth",
    "USAGE_LIMIT_EXCEEDED": "quota",
    "QUOTA_LIMITED": "quota",
    "RATE_LIMITED": "rate_limit",
}
_FIELD_MAP = FieldMap(snippet=("description",), date=("page_age", "age"), has_highlights=True)


class Brave(Engine):
    metadata = EngineMetadata(
        id="brave",
        name="Brave",
        hosts=("api.search.brave.com",),
        key_url="https://api-dashboard.search.brave.com/register",
        key_variables=("BRAVE_API_KEY", "BRAVE_SEARCH_API_KEY"),
        free_tier="$5 a month (about 1,000 searches); needs a card",
        free_tier_zh="每月 5 美元（约 1,000 次搜索）；需绑定银行卡",
        confidence="high",
        operations=("search",),
        free_caps=(Cap(1_000, "rolling"),),
        # The slowest plan's rate, until a response's headers state the key's own.
        rates={"search": (Rate(1, 1),)},
        filters=FILTERS,
        query_limit=400,
        word_limit=50,
    )

    @override
    def build_search_request(self, query: Query, key: str | None, now: float) -> Request:
        params = {
            "q": append_site_operators(query),
            "count": min(query.count, 20),
            "country": query.region,
            "search_lang": query.language,
            "freshness": query.freshness and f"p{query.freshness[0]}",
            "result_filter": "web",
            "text_decorations": "false",
        }
        url = "https://api.search.brave.com/res/v1/web/search"
        return build_get(url, {"X-Subscription-Token": key or ""}, params)

    @override
    def map_region(self, code: str) -> str | None:
        if code == "intl":
            return "ALL"
        return code.upper() if code in MARKETS else None

    @override
    def map_language(self, tag: str) -> str | None:
        nearest = find_nearest_language(tag, MARKET_LANGUAGES)
        return "jp" if nearest == "ja" else nearest

    @override
    def drop_unsupported_filters(self, query: Query) -> Query:
        """Site operators count towards the query's limits, and are dropped before its text is."""
        if not self.is_within_limits(append_site_operators(query)):
            query = replace(query, exclude_sites=())
        return (
            query
            if self.is_within_limits(append_site_operators(query))
            else replace(query, sites=())
        )

    @override
    def parse_hits(self, response: ParsedResponse) -> Hits:
        return response.make_hits(
            response.data["web"]["results"],
            _FIELD_MAP,
            allow_missing=response.data.has_any("type", "query") and not response.data["web"],
        )

    @override
    def classify_response(self, response: ParsedResponse) -> Classification:
        return _CODES.get(response.data["error"]["code"].text)

    @override
    def build_error(self, response: ParsedResponse, kind: ErrorKind) -> RelayError:
        # Seconds until each window ends: the second's, then the month's.
        resets = response.http_response.headers.get("x-ratelimit-reset", "").split(",")
        retry_after = None
        if kind == "rate_limit":
            retry_after = Json(resets[0]).number
        elif kind == "quota" and response.status == 429 and len(resets) > 1:
            retry_after = Json(resets[-1]).number
        return response.make_error(
            kind, response.message, retry_after=response.http_response.retry_after or retry_after
        )

    @override
    def read_advertised_rate(self, http_response: Response) -> Rate | None:
        stated = http_response.headers.get("x-ratelimit-policy") or http_response.headers.get(
            "x-ratelimit-limit"
        )
        match = re.match(r"\s*([1-9]\d{0,5})(?:;w=([1-9]\d?))?\s*(?:,|$)", stated or "")
        return Rate(int(match[1]), int(match[2] or 1)) if match else None
