"""Parallel. From `parallel-web` 1.10.0 and its docs.

The keyless tools' arguments are from a recorded `tools/list`; the prices are from other clients.
"""

import os
from typing import override

from searchrelay.engines import hosted_mcp
from searchrelay.engines.base import Engine, EngineMetadata
from searchrelay.engines.filters import get_start_date
from searchrelay.engines.payload import Json
from searchrelay.engines.requests import (
    MAX_PAGE_AGE,
    build_post,
    get_page_timeout,
    omit_unset,
)
from searchrelay.engines.responses import Classification, FieldMap, Hits, ParsedResponse
from searchrelay.types.http import Request
from searchrelay.types.query import Query
from searchrelay.types.quota import Rate
from searchrelay.types.results import Page

_API = "https://api.parallel.ai/v1"
_MCP = "https://mcp.parallel.ai/mcp"
_KEYWORD_LIMIT = 200
_MIN_PAGE_AGE = 600  # seconds; the nearest to "live" that it accepts
# One for the process: a new one for each call would evade the keyless route's limit.
_SESSION = os.urandom(16).hex()
_FIELD_MAP = FieldMap(snippet=("excerpts",), date=("publish_date",))


class Parallel(Engine):
    metadata = EngineMetadata(
        id="parallel",
        name="Parallel",
        hosts=("api.parallel.ai", "mcp.parallel.ai"),
        key_url="https://platform.parallel.ai",
        key_variables=("PARALLEL_API_KEY",),
        free_tier="unconfirmed; reportedly $5 a month with a card, then $1 for 1,000 searches",
        free_tier_zh="未确认；据称绑定银行卡后每月 5 美元，超出后每 1,000 次搜索 1 美元",
        confidence="high; keyless medium",
        operations=("search", "fetch"),
        keyless=("search", "fetch"),
        may_bill=True,
        rates={"search": (Rate(600, 60),), "fetch": (Rate(600, 60),)},
        filters=("region", "freshness", "sites", "exclude_sites"),
        keyless_filters=(),
    )

    @override
    def build_search_request(self, query: Query, key: str | None, now: float) -> Request:
        # The objective carries the whole query, so truncating the keywords loses nothing.
        body = {
            "objective": query.text,
            "search_queries": [self.truncate_text(query.text, _KEYWORD_LIMIT)],
        }
        if key is None:
            return hosted_mcp.build_tool_call(_MCP, "web_search", {**body, "session_id": _SESSION})
        policy = {
            "after_date": get_start_date(query, now),
            "include_domains": query.sites,
            "exclude_domains": query.exclude_sites,
        }
        settings = {
            "max_results": min(query.count, 20),
            "location": query.region,
            "source_policy": omit_unset(policy) or None,
        }
        options = {"mode": "fast", "advanced_settings": omit_unset(settings)}
        return build_post(f"{_API}/search", {"x-api-key": key}, {**body, **options})

    @override
    def parse_hits(self, response: ParsedResponse) -> Hits:
        return response.make_hits(_read_payload(response)["results"], _FIELD_MAP)

    @override
    def build_fetch_request(
        self, url: str, key: str | None, *, live: bool, timeout: float
    ) -> Request:
        if key is None:
            # Without `full_content`, or with an objective, it returns excerpts.
            arguments = {"urls": [url], "full_content": True, "session_id": _SESSION}
            return hosted_mcp.build_tool_call(_MCP, "web_fetch", arguments)
        policy = {
            "max_age_seconds": _MIN_PAGE_AGE if live else MAX_PAGE_AGE,
            "timeout_seconds": get_page_timeout(timeout),
            "disable_cache_fallback": True,
        }
        body = {"urls": [url], "advanced_settings": {"full_content": True, "fetch_policy": policy}}
        return build_post(f"{_API}/extract", {"x-api-key": key}, body)

    @override
    def parse_page(self, response: ParsedResponse) -> Page:
        data = _read_payload(response)
        row = response.get_single_row(
            data["results"], data["errors"], lambda row: row["error_type"]
        )
        whole = row["full_content"].text
        return response.make_page(
            Json(whole or row["excerpts"].join_text("\n\n")),
            url=row["url"].text,
            title=row["title"].text,
            published_at=response.parse_date(row["publish_date"]),
            incomplete=not whole,
        )

    @override
    def classify_response(self, response: ParsedResponse) -> Classification:
        return "bad_request" if response.status == 403 and not response.keyless else None


def _read_payload(response: ParsedResponse) -> Json:
    return hosted_mcp.read_tool_json(response) if response.keyless else response.data
