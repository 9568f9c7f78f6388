"""SerpApi. From its Python SDK 1.2.0, its list of Google parameters and a recorded response.

The key travels in the URL, so no request's URL may be shown.
"""

from typing import override

from searchrelay.engines.base import Engine, EngineMetadata
from searchrelay.engines.filters import (
    FILTERS,
    append_site_operators,
    format_google_language,
    format_google_recency,
)
from searchrelay.engines.requests import build_get
from searchrelay.engines.responses import Classification, FieldMap, Hits, ParsedResponse
from searchrelay.types.http import Request
from searchrelay.types.query import Query
from searchrelay.types.quota import Balance

_FIELD_MAP = FieldMap(url="link", date=("date",))


class SerpApi(Engine):
    metadata = EngineMetadata(
        id="serpapi",
        name="SerpApi",
        hosts=("serpapi.com",),
        key_url="https://serpapi.com/manage-api-key",
        key_variables=("SERPAPI_API_KEY", "SERPAPI_KEY"),
        free_tier="250 searches a month",
        free_tier_zh="每月 250 次搜索",
        confidence="high",
        operations=("search",),
        call_costs={"search": 1},
        filters=FILTERS,
    )

    @override
    def build_search_request(self, query: Query, key: str | None, now: float) -> Request:
        params = {
            "engine": "google",
            "q": append_site_operators(query, with_paths=True),
            "gl": query.region,
            "hl": query.language,
            "tbs": format_google_recency(query),
            "api_key": key,
        }
        return build_get("https://serpapi.com/search", {}, params)

    @override
    def map_language(self, tag: str) -> str | None:
        return format_google_language(tag)

    @override
    def parse_hits(self, response: ParsedResponse) -> Hits:
        rows = response.data["organic_results"]
        if not rows and response.data["search_metadata"]["status"].text == "Success":
            return Hits()
        return response.make_hits(rows, _FIELD_MAP)

    @override
    def build_balance_request(self, key: str) -> Request:
        return build_get("https://serpapi.com/account.json", {}, {"api_key": key})

    @override
    def parse_balance(self, response: ParsedResponse) -> Balance:
        return Balance(
            remaining=response.require_number(response.data["total_searches_left"]),
            total=response.data["searches_per_month"].number,
            unit="searches",
            resets_at=response.parse_timestamp(response.data["plan_renewal_date"]),
        )

    @override
    def classify_response(self, response: ParsedResponse) -> Classification:
        if response.status == 429 and "run out of searches" in response.message:
            return "quota"
        failed = response.data["search_metadata"]["status"].text == "Error"
        return "outage" if response.status < 300 and failed else None
