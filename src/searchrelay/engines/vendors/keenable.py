"""Keenable. From its Go and Python SDKs and their error contract (keenableai/keenable-sdk).

The keyless fetch uses the deprecated GET form, since the body of its POST form is unconfirmed.
"""

from datetime import UTC, datetime
from typing import override

from msgspec.structs import replace

from searchrelay.engines.base import Engine, EngineMetadata
from searchrelay.engines.filters import get_start_date
from searchrelay.engines.payload import Json
from searchrelay.engines.requests import MAX_PAGE_AGE, Headers, build_get, build_post
from searchrelay.engines.responses import Classification, FieldMap, Hits, ParsedResponse
from searchrelay.types import limits
from searchrelay.types.http import Request
from searchrelay.types.query import Query
from searchrelay.types.quota import Rate
from searchrelay.types.results import Page

_MAX_PAGE_CHARS = limits.PAGE_CHARS
_MAX_UNIX_TIME = 2**32
_RATES = (Rate(10, 1),)
_KEYLESS_RATES = (*_RATES, Rate(1_000, 3600))
_FIELD_MAP = FieldMap(snippet=("snippet", "description"), date=("published_at",))


class Keenable(Engine):
    metadata = EngineMetadata(
        id="keenable",
        name="Keenable",
        hosts=("api.keenable.ai",),
        key_url="https://keenable.ai/console",
        key_variables=("KEENABLE_API_KEY",),
        free_tier="100,000 calls a month",
        free_tier_zh="每月 100,000 次调用",
        confidence="medium-high",
        operations=("search", "fetch"),
        keyless=("search", "fetch"),
        rates={"search": _RATES, "fetch": _RATES},
        keyless_rates={"search": _KEYLESS_RATES, "fetch": _KEYLESS_RATES},
        filters=("freshness", "sites", "exclude_sites"),
    )

    @override
    def build_search_request(self, query: Query, key: str | None, now: float) -> Request:
        body = {
            "query": query.text,
            "mode": "pro",
            "max_results": query.count,
            "snippet_max_length": limits.SNIPPET,
            "disable_cards": True,  # their URLs expire after a day
            "published_after": get_start_date(query, now),
            "site": query.sites[0] if query.sites else None,
            "exclude_domains": query.exclude_sites,
        }
        return build_post(*_get_endpoint("search", key), body)

    @override
    def drop_unsupported_filters(self, query: Query) -> Query:
        return replace(query, sites=()) if len(query.sites) > 1 else query

    @override
    def parse_hits(self, response: ParsedResponse) -> Hits:
        return response.make_hits(response.data["results"], _FIELD_MAP)

    @override
    def build_fetch_request(
        self, url: str, key: str | None, *, live: bool, timeout: float
    ) -> Request:
        if key is None:
            # Always live: the only other choice is an indexed copy of any age.
            params = {"url": url, "live": "true", "max_chars": _MAX_PAGE_CHARS}
            return build_get(*_get_endpoint("fetch", key), params)
        body = {
            "urls": [url],
            "content": {"max_chars": _MAX_PAGE_CHARS},
            "retrieval": {"max_age_hours": 0 if live else MAX_PAGE_AGE // 3600},
        }
        return build_post(*_get_endpoint("fetch", key), body)

    @override
    def parse_page(self, response: ParsedResponse) -> Page:
        row = response.data["results"].first or response.data
        if response.data["results"] and row["error"]:
            raise response.make_error("unreadable", row["error"]["message"].text)
        response.require_object(row, "content", "url")
        at_limit = self.measure_length(row["content"].text) >= _MAX_PAGE_CHARS
        published_at = row["published_at"]
        if 0 < (seconds := published_at.number or 0) < _MAX_UNIX_TIME:
            published_at = Json(datetime.fromtimestamp(seconds, UTC).isoformat())
        return response.make_page(
            row["content"],
            url=row["url"].text,
            title=row["title"].text,
            published_at=response.parse_date(published_at),
            incomplete=row["truncated"].value is True if row["truncated"] else at_limit,
        )

    @override
    def classify_response(self, response: ParsedResponse) -> Classification:
        # These concern the requested page, even with a 403 or 429. Older servers send no `type`.
        is_page_error = (
            response.data["type"].text == "target_error"
            or response.data["code"].text.startswith("target_")
            or (response.status in (404, 422) and bool(response.data))
        )
        return "unreadable" if response.fetching and is_page_error else None


def _get_endpoint(operation: str, key: str | None) -> tuple[str, Headers]:
    url = f"https://api.keenable.ai/v1/{operation}"
    if key is None:
        return f"{url}/public", {"X-Keenable-Title": "searchrelay"}
    return url, {"X-API-Key": key}
