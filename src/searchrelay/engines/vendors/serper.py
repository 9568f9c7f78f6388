"""Serper. It publishes no spec or SDK, so this is based on many clients that agree.

The 429 is unconfirmed.
"""

from typing import override

from searchrelay.engines.base import Engine, EngineMetadata
from searchrelay.engines.filters import (
    FILTERS,
    append_site_operators,
    format_google_language,
    format_google_recency,
)
from searchrelay.engines.requests import build_get, build_post
from searchrelay.engines.responses import Classification, FieldMap, Hits, ParsedResponse
from searchrelay.types.http import Request
from searchrelay.types.query import Query
from searchrelay.types.quota import Balance

_API = "https://google.serper.dev"
_FIELD_MAP = FieldMap(url="link", date=("date",))


class Serper(Engine):
    metadata = EngineMetadata(
        id="serper",
        name="Serper",
        hosts=("google.serper.dev",),
        key_url="https://serper.dev",
        key_variables=("SERPER_API_KEY",),
        free_tier="2,500 searches, once",
        free_tier_zh="一次性 2,500 次搜索",
        confidence="medium",
        operations=("search",),
        reset="never",
        call_costs={"search": 1},
        filters=FILTERS,
    )

    @override
    def build_search_request(self, query: Query, key: str | None, now: float) -> Request:
        body = {
            "q": append_site_operators(query, with_paths=True),
            # A free account cannot request more than 10 together with operators.
            "num": min(query.count, 10),
            "gl": query.region,
            "hl": query.language,
            "tbs": format_google_recency(query),
        }
        return build_post(f"{_API}/search", {"X-API-KEY": key or ""}, body)

    @override
    def map_language(self, tag: str) -> str | None:
        return format_google_language(tag)

    @override
    def parse_hits(self, response: ParsedResponse) -> Hits:
        return response.make_hits(
            response.data["organic"],
            _FIELD_MAP,
            allow_missing=response.data.has_any("searchParameters", "credits"),
        )

    @override
    def build_balance_request(self, key: str) -> Request:
        return build_get(f"{_API}/account", {"X-API-KEY": key})

    @override
    def parse_balance(self, response: ParsedResponse) -> Balance:
        return Balance(remaining=response.require_number(response.data["balance"]))

    @override
    def classify_response(self, response: ParsedResponse) -> Classification:
        return (
            "quota" if response.status == 400 and "Not enough credits" in response.message else None
        )
