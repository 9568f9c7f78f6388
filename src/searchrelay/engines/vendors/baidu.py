"""Baidu Qianfan search. The request is from its docs; the response is known from other clients.

The response for an exhausted quota is unconfirmed, so only the daily cap keeps calls free.
The free quota is quoted as both 50 and 100 a day, so the cap is the lower one.
"""

from typing import override

from msgspec.structs import replace

from searchrelay.engines.base import Engine, EngineMetadata
from searchrelay.engines.requests import build_bearer_header, build_post
from searchrelay.engines.responses import Classification, FieldMap, Hits, ParsedResponse
from searchrelay.types.attempts import ErrorKind
from searchrelay.types.http import Request
from searchrelay.types.query import Query
from searchrelay.types.quota import Cap

_CODES: dict[str, ErrorKind] = {"216003": "auth", "InvalidArgument": "bad_request"}
_FIELD_MAP = FieldMap(snippet=("content",), date=("date",), utc_offset=8, only_type="web")


class Baidu(Engine):
    metadata = EngineMetadata(
        id="baidu",
        name="Baidu",
        hosts=("qianfan.baidubce.com",),
        key_url="https://ai.baidu.com/ai-doc/AppBuilder/pmaxd1hvy",
        key_variables=("BAIDU_API_KEY", "QIANFAN_API_KEY"),
        free_tier="50 searches a day (some sources say 100)",
        free_tier_zh="每天 50 次搜索（部分资料称 100 次）",
        confidence="medium-low",
        operations=("search",),
        reset="daily",
        utc_offset=8,
        free_caps=(Cap(50, "day"),),
        filters=("freshness", "sites"),
        home_region="cn",
        query_limit=72,
    )

    @override
    def build_search_request(self, query: Query, key: str | None, now: float) -> Request:
        body = {
            "messages": [{"role": "user", "content": query.text}],
            "search_source": "baidu_search_v2",
            "resource_type_filter": [{"type": "web", "top_k": query.count}],
            "search_filter": {"match": {"site": query.sites}} if query.sites else None,
            "search_recency_filter": query.freshness,
        }
        return build_post(
            "https://qianfan.baidubce.com/v2/ai_search/web_search", build_bearer_header(key), body
        )

    @override
    def drop_unsupported_filters(self, query: Query) -> Query:
        return replace(query, freshness="week") if query.freshness == "day" else query

    @override
    def measure_length(self, text: str) -> int:
        """A Chinese character counts as two."""
        return sum(1 if character.isascii() else 2 for character in text)

    @override
    def parse_hits(self, response: ParsedResponse) -> Hits:
        is_api_response = response.data.has_any("request_id", "requestId", "references")
        return response.make_hits(
            response.data["references"], _FIELD_MAP, allow_missing=is_api_response
        )

    @override
    def classify_response(self, response: ParsedResponse) -> Classification:
        code = response.data["code"].code
        failed = response.status < 300 and code not in ("", "0")
        return _CODES.get(code, "outage" if failed else None)
