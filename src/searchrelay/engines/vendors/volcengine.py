"""Volcengine web search. From the vendor's own sample client (bytedance/agentkit-samples).

That errors arrive with status 200 is known only from other clients.
"""

from typing import override

from searchrelay.engines.base import Engine, EngineMetadata
from searchrelay.engines.requests import build_bearer_header, build_post
from searchrelay.engines.responses import Classification, FieldMap, Hits, ParsedResponse
from searchrelay.types.attempts import ErrorKind
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Request
from searchrelay.types.query import Query
from searchrelay.types.quota import Cap, Rate

_CODES: dict[ErrorKind, tuple[str, ...]] = {
    "auth": ("10403", "invalid_api_key", "700901", "100013"),
    "quota": ("10406", "10407", "10408", "FunctionUnavailable", "10412"),
    "rate_limit": ("700429",),
    "bad_request": ("10400", "10402", "10409"),
}
_FIELD_MAP = FieldMap(
    url="Url",
    title="Title",
    snippet=("Summary", "Snippet"),
    date=("PublishTime",),
    utc_offset=8,
    has_highlights=True,
)


class Volcengine(Engine):
    metadata = EngineMetadata(
        id="volcengine",
        name="Volcengine",
        hosts=("open.feedcoopapi.com",),
        key_url="https://console.volcengine.com/search-infinity/api-key",
        key_variables=("VOLCENGINE_API_KEY",),
        free_tier="500 searches a month",
        free_tier_zh="每月 500 次搜索",
        confidence="medium",
        operations=("search",),
        utc_offset=8,
        # One of its errors is for arrears, so an account can be billed past the free calls.
        free_caps=(Cap(500, "rolling"),),
        rates={"search": (Rate(5, 1),)},
        filters=("freshness",),
        home_region="cn",
        query_limit=100,
    )

    @override
    def build_search_request(self, query: Query, key: str | None, now: float) -> Request:
        body = {
            "Query": query.text,
            "SearchType": "web",
            "Count": query.count,
            "NeedSummary": True,
            "TimeRange": query.freshness and f"One{query.freshness.title()}",
        }
        return build_post(
            "https://open.feedcoopapi.com/search_api/web_search", build_bearer_header(key), body
        )

    @override
    def parse_hits(self, response: ParsedResponse) -> Hits:
        result = response.data["Result"]
        return response.make_hits(
            result["WebResults"], _FIELD_MAP, allow_missing=isinstance(result.value, dict)
        )

    @override
    def classify_response(self, response: ParsedResponse) -> Classification:
        error = response.data["ResponseMetadata"]["Error"]
        for kind, codes in _CODES.items():
            if error["CodeN"].code in codes or error["Code"].code in codes:
                return kind
        return "outage" if error.fields and response.status < 300 else None

    @override
    def build_error(self, response: ParsedResponse, kind: ErrorKind) -> RelayError:
        return response.make_error(kind, response.data["ResponseMetadata"]["Error"]["Message"].text)
