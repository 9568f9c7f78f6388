"""Jina's search and reader. From the service's own source (jina-ai/reader, May 2026).

The balance call is unofficial.
"""

import re
from typing import override

from searchrelay.engines.base import Engine, EngineMetadata
from searchrelay.engines.filters import format_google_language
from searchrelay.engines.requests import (
    MAX_PAGE_AGE,
    build_bearer_header,
    build_get,
    build_post,
)
from searchrelay.engines.responses import (
    Classification,
    FieldMap,
    Hits,
    ParsedResponse,
    classify_status,
)
from searchrelay.types.http import Request
from searchrelay.types.query import Query
from searchrelay.types.quota import Balance, Rate
from searchrelay.types.results import Page

_READER = "https://r.jina.ai/"
# A page is billed by its tokens, and the free ones are given once.
_PAGE_TOKENS = 100_000
_PAGE_FAILED = r"(?i)target url returned error [45]\d\d|captcha"
_FIELD_MAP = FieldMap(snippet=("description",), date=("publishedTime", "date"))


class Jina(Engine):
    metadata = EngineMetadata(
        id="jina",
        name="Jina",
        hosts=("s.jina.ai", "r.jina.ai"),
        key_url="https://jina.ai/api-dashboard/key-manager",
        key_variables=("JINA_API_KEY",),
        free_tier="10 million tokens, once (about 1,000 searches)",
        free_tier_zh="一次性 1,000 万 token（约 1,000 次搜索）",
        confidence="high",
        operations=("search", "fetch"),
        keyless=("fetch",),
        reset="never",
        keyless_rates={"fetch": (Rate(20, 60),)},
        call_costs={"search": 10_000},
        filters=("region", "language", "sites"),
    )

    @override
    def build_search_request(self, query: Query, key: str | None, now: float) -> Request:
        params = {
            "q": query.text,
            "num": min(query.count, 20),
            "gl": query.region,
            "hl": query.language,
            "site": query.sites,
        }
        # Without this header every hit is read in full, and billed.
        return build_get(
            "https://s.jina.ai/",
            {**build_bearer_header(key), "X-Respond-With": "no-content"},
            params,
        )

    @override
    def map_language(self, tag: str) -> str | None:
        return format_google_language(tag)

    @override
    def parse_hits(self, response: ParsedResponse) -> Hits:
        return response.make_hits(response.data["data"], _FIELD_MAP)

    @override
    def build_fetch_request(
        self, url: str, key: str | None, *, live: bool, timeout: float
    ) -> Request:
        headers = {
            **build_bearer_header(key),
            **({"X-No-Cache": "true"} if live else {"X-Cache-Tolerance": str(MAX_PAGE_AGE)}),
            "X-Max-Tokens": str(_PAGE_TOKENS),
            "X-Retain-Images": "none",
        }
        return build_post(_READER, headers, {"url": url})

    @override
    def parse_page(self, response: ParsedResponse) -> Page:
        data = response.require_object(response.data["data"], "content", "warning")
        warning = data["warning"].text
        if re.search(_PAGE_FAILED, warning):
            raise response.make_error("unreadable", warning)
        # Trimming works on whole tokens of text, so it can stop just short of the limit.
        trimmed = (data["usage"]["tokens"].number or 0) >= _PAGE_TOKENS * 0.99
        return response.make_page(
            data["content"],
            url=data["url"].text,
            title=data["title"].text,
            published_at=response.parse_date(data["publishedTime"]),
            incomplete=trimmed or "not yet fully loaded" in warning,
        )

    @override
    def build_balance_request(self, key: str) -> Request:
        return build_get(_READER, build_bearer_header(key))

    @override
    def parse_balance(self, response: ParsedResponse) -> Balance:
        return Balance(
            remaining=response.require_number(response.data["data"]["balanceLeft"]), unit="tokens"
        )

    @override
    def classify_response(self, response: ParsedResponse) -> Classification:
        status = response.data["code"].number if response.status == 200 else response.status
        if not response.fetching:
            if status == 422 and response.message.startswith("No search results available"):
                return "empty"
            if status == 451 or response.data["name"].text == "AbuseAlleviationError":
                return "bad_request"
        elif status in (403, 409, 413, 422, 451) or (
            status == 400 and re.search(r"(?i)\burl\b|domain|protocol", response.message)
        ):
            return "unreadable"
        return classify_status(status)
