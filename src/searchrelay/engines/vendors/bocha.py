"""Bocha. From `bocha-search-mcp` 0.0.1 and recorded responses.

The site filters and most error statuses are known only from other clients.
"""

from typing import override

from searchrelay.engines.base import Engine, EngineMetadata
from searchrelay.engines.requests import build_bearer_header, build_post
from searchrelay.engines.responses import (
    Classification,
    FieldMap,
    Hits,
    ParsedResponse,
    classify_status,
)
from searchrelay.types.http import Request
from searchrelay.types.query import Query

# Not `dateLastCrawled`, which is Beijing time marked as UTC.
_FIELD_MAP = FieldMap(
    title="name", snippet=("summary", "snippet"), date=("datePublished",), utc_offset=8
)


class Bocha(Engine):
    metadata = EngineMetadata(
        id="bocha",
        name="Bocha",
        hosts=("api.bochaai.com",),
        key_url="https://open.bochaai.com",
        key_variables=("BOCHA_API_KEY",),
        free_tier="unconfirmed; billed from a prepaid balance or package",
        free_tier_zh="未确认；从预付余额或资源包中扣费",
        confidence="medium-high",
        operations=("search",),
        may_bill=True,
        utc_offset=8,
        filters=("freshness", "sites", "exclude_sites"),
        home_region="cn",
    )

    @override
    def build_search_request(self, query: Query, key: str | None, now: float) -> Request:
        body = {
            "query": query.text,
            "count": query.count,
            "summary": True,
            "freshness": query.freshness and f"one{query.freshness.title()}",
            "include": "|".join(query.sites) or None,
            "exclude": "|".join(query.exclude_sites) or None,
        }
        return build_post("https://api.bochaai.com/v1/web-search", build_bearer_header(key), body)

    @override
    def parse_hits(self, response: ParsedResponse) -> Hits:
        data = response.data["data"]
        return response.make_hits(
            data["webPages"]["value"], _FIELD_MAP, allow_missing=isinstance(data.value, dict)
        )

    @override
    def classify_response(self, response: ParsedResponse) -> Classification:
        status = response.data["code"].number if response.status == 200 else response.status
        if status == 403 and "enough money" in response.message:
            return "quota"
        return classify_status(status)
