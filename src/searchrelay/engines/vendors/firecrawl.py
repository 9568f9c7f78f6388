"""Firecrawl v2. From its OpenAPI spec, docs, server source and recorded responses."""

import re
from typing import override

from msgspec.structs import replace

from searchrelay.engines.base import Engine, EngineMetadata
from searchrelay.engines.filters import format_google_recency
from searchrelay.engines.requests import (
    MAX_PAGE_AGE,
    build_bearer_header,
    build_get,
    build_post,
    get_page_timeout,
)
from searchrelay.engines.responses import Classification, FieldMap, Hits, ParsedResponse
from searchrelay.types.attempts import ErrorKind
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Request
from searchrelay.types.query import Query
from searchrelay.types.quota import Balance, Rate
from searchrelay.types.results import Page

_API = "https://api.firecrawl.dev/v2"
# Each page of a PDF costs a credit.
_PDF_PAGES = 20
_PAGE_ERROR_CODES = r"SCRAPE_|UNSUPPORTED_SITE|unsafe_domain_blocked"
_SITE_REFUSED = r"(?i)not support this site|website is (?:not|no longer)|unsafe_domain_blocked"
_FIELD_MAP = FieldMap(snippet=("description",))


class Firecrawl(Engine):
    metadata = EngineMetadata(
        id="firecrawl",
        name="Firecrawl",
        hosts=("api.firecrawl.dev",),
        key_url="https://www.firecrawl.dev/app/api-keys",
        key_variables=("FIRECRAWL_API_KEY",),
        free_tier="1,000 credits a month (2 a search, 1 a page)",
        free_tier_zh="每月 1,000 积分（每次搜索 2 积分，每个网页 1 积分）",
        confidence="high; keyless medium",
        operations=("search", "fetch"),
        keyless=("search", "fetch"),
        dates=False,
        rates={"search": (Rate(10, 60),), "fetch": (Rate(10, 60),)},
        call_costs={"search": 2, "fetch": 1},
        filters=("region", "freshness", "sites", "exclude_sites"),
        query_limit=500,
    )

    @override
    def build_search_request(self, query: Query, key: str | None, now: float) -> Request:
        body = {
            "query": query.text,
            "limit": query.count,
            "highlights": False,
            "country": query.region and query.region.upper(),
            "tbs": format_google_recency(query),
            "includeDomains": query.sites,
            "excludeDomains": query.exclude_sites,
        }
        return build_post(f"{_API}/search", build_bearer_header(key), body)

    @override
    def drop_unsupported_filters(self, query: Query) -> Query:
        return replace(query, exclude_sites=()) if query.sites else query

    @override
    def parse_hits(self, response: ParsedResponse) -> Hits:
        data = response.data["data"]
        return response.make_hits(
            data["web"], _FIELD_MAP, allow_missing=isinstance(data.value, dict)
        )

    @override
    def build_fetch_request(
        self, url: str, key: str | None, *, live: bool, timeout: float
    ) -> Request:
        body = {
            "url": url,
            "formats": ["markdown"],
            "onlyMainContent": True,
            "maxAge": 0 if live else MAX_PAGE_AGE * 1000,
            "timeout": get_page_timeout(timeout, 300) * 1000,
            "parsers": [{"type": "pdf", "maxPages": _PDF_PAGES}],
        }
        return build_post(f"{_API}/scrape", build_bearer_header(key), body)

    @override
    def parse_page(self, response: ParsedResponse) -> Page:
        data = response.require_object(response.data["data"], "markdown", "metadata")
        page_metadata = data["metadata"]
        if (status := page_metadata["statusCode"].number or 200) >= 400:
            raise response.make_error(
                "unreadable", description=f"received status {status:.0f} from the site"
            )
        pages_read = page_metadata["numPages"].number or 0
        pages = page_metadata["totalPages"].number
        return response.make_page(
            data["markdown"],
            url=page_metadata["url"].text or page_metadata["sourceURL"].text,
            title=page_metadata["title"].text or page_metadata["title"].first.text,
            published_at=response.parse_date(
                page_metadata["publishedTime"], page_metadata["article:published_time"]
            ),
            incomplete=pages_read >= _PDF_PAGES and (pages is None or pages > pages_read),
        )

    @override
    def build_balance_request(self, key: str) -> Request:
        return build_get(f"{_API}/team/credit-usage", build_bearer_header(key))

    @override
    def parse_balance(self, response: ParsedResponse) -> Balance:
        data = response.data["data"]
        return Balance(
            remaining=response.require_number(data["remainingCredits"]),
            total=data["planCredits"].number,
            resets_at=response.parse_timestamp(data["billingPeriodEnd"]),
        )

    @override
    def classify_response(self, response: ParsedResponse) -> Classification:
        if response.status == 429:
            return "quota" if response.data["reason"].text in ("credits", "requests") else None
        if response.fetching and _is_page_error(response):
            return "unreadable"
        return (
            "outage" if response.status < 300 and response.data["success"].value is False else None
        )

    @override
    def build_error(self, response: ParsedResponse, kind: ErrorKind) -> RelayError:
        retry_after = response.data["retry_after_seconds"].number
        if retry_after is None and (
            stated := re.search(r"retry after (\d{1,6})s", response.message)
        ):
            retry_after = float(stated[1])
        return response.make_error(kind, response.message, retry_after=retry_after)


def _is_page_error(response: ParsedResponse) -> bool:
    if response.status == 400:
        return bool(
            re.search(
                r"(?i)\burl\b", response.message + response.data["details"].first["message"].text
            )
        )
    return bool(
        response.status == 408
        or re.match(_PAGE_ERROR_CODES, response.data["code"].text)
        or (response.status == 403 and re.search(_SITE_REFUSED, response.message))
    )
