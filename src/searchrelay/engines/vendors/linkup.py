"""Linkup. From `linkup-sdk` 0.24.0. The balance call is known only from other clients."""

from typing import override

from searchrelay.engines.base import Engine, EngineMetadata
from searchrelay.engines.filters import get_start_date
from searchrelay.engines.requests import build_bearer_header, build_get, build_post
from searchrelay.engines.responses import Classification, FieldMap, Hits, ParsedResponse
from searchrelay.types.attempts import ErrorKind
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Request
from searchrelay.types.query import Query
from searchrelay.types.quota import Balance
from searchrelay.types.results import Page

_API = "https://api.linkup.so/v1"
_FIELD_MAP = FieldMap(title="name", snippet=("content",), only_type="text")


class Linkup(Engine):
    metadata = EngineMetadata(
        id="linkup",
        name="Linkup",
        hosts=("api.linkup.so",),
        key_url="https://app.linkup.so",
        key_variables=("LINKUP_API_KEY",),
        free_tier="$20 a month (about 4,000 searches) with a work e-mail address",
        free_tier_zh="使用工作邮箱注册，每月 20 美元（约 4,000 次搜索）",
        confidence="high",
        operations=("search", "fetch"),
        dates=False,
        call_costs={"search": 0.005, "fetch": 0.001},
        filters=("freshness", "sites", "exclude_sites"),
    )

    @override
    def build_search_request(self, query: Query, key: str | None, now: float) -> Request:
        body = {
            "q": query.text,
            "depth": "standard",
            "outputType": "searchResults",
            "maxResults": query.count,
            "fromDate": get_start_date(query, now),
            "includeDomains": query.sites,
            "excludeDomains": query.exclude_sites,
        }
        return build_post(f"{_API}/search", build_bearer_header(key), body)

    @override
    def parse_hits(self, response: ParsedResponse) -> Hits:
        return response.make_hits(response.data["results"], _FIELD_MAP)

    @override
    def build_fetch_request(
        self, url: str, key: str | None, *, live: bool, timeout: float
    ) -> Request:
        return build_post(
            f"{_API}/fetch", build_bearer_header(key), {"url": url, "renderJs": False}
        )

    @override
    def parse_page(self, response: ParsedResponse) -> Page:
        return response.make_page(response.require_object(response.data, "markdown")["markdown"])

    @override
    def build_balance_request(self, key: str) -> Request:
        return build_get(f"{_API}/credits/balance", build_bearer_header(key))

    @override
    def parse_balance(self, response: ParsedResponse) -> Balance:
        return Balance(remaining=response.require_number(response.data["balance"]), unit="USD")

    @override
    def classify_response(self, response: ParsedResponse) -> Classification:
        code = response.data["error"]["code"].text
        if code == "SEARCH_QUERY_NO_RESULT":
            return "empty"
        if code in ("INSUFFICIENT_FUNDS_CREDITS", "EXCEED_BUDGET_LIMIT"):
            return "quota"
        if response.fetching and code.startswith("FETCH_"):
            return "unreadable"
        return "auth" if response.status == 402 else None

    @override
    def build_error(self, response: ParsedResponse, kind: ErrorKind) -> RelayError:
        # A 402 is a pay-per-call challenge, addressed to the agent.
        return response.make_error(kind, "" if response.status == 402 else response.message)
