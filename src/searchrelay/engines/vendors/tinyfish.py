"""TinyFish. From its Python SDK 0.11.0, docs.tinyfish.ai and recorded responses.

The size of the daily quota and the 429 that reports it are known only from other clients.
"""

from typing import override

from searchrelay.engines.base import Engine, EngineMetadata
from searchrelay.engines.filters import (
    DAYS,
    FILTERS,
    get_primary_language,
)
from searchrelay.engines.requests import MAX_PAGE_AGE, build_get, build_post, get_page_timeout
from searchrelay.engines.responses import Classification, FieldMap, Hits, ParsedResponse
from searchrelay.types.http import Request
from searchrelay.types.query import Query
from searchrelay.types.quota import Cap, Rate
from searchrelay.types.results import Page

_FIELD_MAP = FieldMap(date=("date",))


class TinyFish(Engine):
    metadata = EngineMetadata(
        id="tinyfish",
        name="TinyFish",
        hosts=("api.search.tinyfish.ai", "api.fetch.tinyfish.ai"),
        key_url="https://agent.tinyfish.ai/api-keys",
        key_variables=("TINYFISH_API_KEY",),
        free_tier="about 12,000 searches and 1,000 pages a day",
        free_tier_zh="每天约 12,000 次搜索和 1,000 个网页",
        confidence="high; quota medium",
        operations=("search", "fetch"),
        reset="daily",
        free_caps=(Cap(12_000, "day", "search"), Cap(1_000, "day", "fetch")),
        rates={"search": (Rate(30, 60),), "fetch": (Rate(150, 60),)},
        filters=FILTERS,
    )

    @override
    def build_search_request(self, query: Query, key: str | None, now: float) -> Request:
        params = {
            "query": query.text,
            "location": query.region and query.region.upper(),
            "language": query.language,
            "recency_minutes": query.freshness and DAYS[query.freshness] * 24 * 60,
            "include_domains": ",".join(query.sites) or None,
            "exclude_domains": ",".join(query.exclude_sites) or None,
        }
        return build_get("https://api.search.tinyfish.ai/", {"X-API-Key": key or ""}, params)

    @override
    def map_language(self, tag: str) -> str:
        return get_primary_language(tag)

    @override
    def parse_hits(self, response: ParsedResponse) -> Hits:
        return response.make_hits(response.data["results"], _FIELD_MAP)

    @override
    def build_fetch_request(
        self, url: str, key: str | None, *, live: bool, timeout: float
    ) -> Request:
        body = {
            "urls": [url],
            "format": "markdown",
            "ttl": 0 if live else MAX_PAGE_AGE,
            "per_url_timeout_ms": get_page_timeout(timeout, 110) * 1000,
        }
        return build_post("https://api.fetch.tinyfish.ai/", {"X-API-Key": key or ""}, body)

    @override
    def parse_page(self, response: ParsedResponse) -> Page:
        row = response.get_single_row(
            response.data["results"], response.data["errors"], lambda row: row["error"]
        )
        return response.make_page(
            row["text"],
            url=row["final_url"].text or row["url"].text,
            title=row["title"].text,
            published_at=response.parse_date(row["published_date"]),
        )

    @override
    def classify_response(self, response: ParsedResponse) -> Classification:
        reason = response.data["error"]["details"]["reason"].text
        if response.status == 429 and reason == "free_allowance_exhausted":
            return "quota"
        return "outage" if response.status == 404 else None
