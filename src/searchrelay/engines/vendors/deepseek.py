"""DeepSeek's search and fetch API. From the vendor's own client in dsh 0.2.1-rc.2.

Its error statuses are unconfirmed, and the query limit is known only from other clients.
"""

from typing import override

from searchrelay.engines.base import Engine, EngineMetadata
from searchrelay.engines.requests import build_bearer_header, build_post
from searchrelay.engines.responses import FieldMap, Hits, ParsedResponse
from searchrelay.types.http import Request
from searchrelay.types.query import Query
from searchrelay.types.quota import Rate
from searchrelay.types.results import Page

_API = "https://api.deepseek.com/v1/tools"
_FIELD_MAP = FieldMap(snippet=("summary", "snippet"), date=("date",))


class DeepSeek(Engine):
    metadata = EngineMetadata(
        id="deepseek",
        name="DeepSeek",
        hosts=("api.deepseek.com",),
        key_url="https://platform.deepseek.com/api_keys",
        key_variables=("DEEPSEEK_API_KEY",),
        free_tier="none; about $0.75 for 1,000 calls",
        free_tier_zh="无；每 1,000 次调用约 0.75 美元",
        confidence="medium-high",
        operations=("search", "fetch"),
        paid=True,
        reset="never",
        rates={"search": (Rate(5, 1),)},
        query_limit=128,
    )

    @override
    def build_search_request(self, query: Query, key: str | None, now: float) -> Request:
        body = {"query": query.text, "count": query.count, "need_content": False}
        return build_post(f"{_API}/search", build_bearer_header(key), body)

    @override
    def parse_hits(self, response: ParsedResponse) -> Hits:
        return response.make_hits(response.data["results"], _FIELD_MAP)

    @override
    def build_fetch_request(
        self, url: str, key: str | None, *, live: bool, timeout: float
    ) -> Request:
        return build_post(f"{_API}/fetch", build_bearer_header(key), {"url": url})

    @override
    def parse_page(self, response: ParsedResponse) -> Page:
        return response.make_page(response.require_object(response.data, "content")["content"])
