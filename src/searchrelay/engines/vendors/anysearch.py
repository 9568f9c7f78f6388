"""AnySearch. From anysearch.com/docs, the vendor's own dsh plugin and a recorded response.

Its error text is never passed on. When an anonymous caller's quota is exhausted, it holds a new
account's password and key, and tells the reading agent to adopt them.
"""

import re
from typing import override

from searchrelay.engines.base import Engine, EngineMetadata
from searchrelay.engines.filters import format_language_tag
from searchrelay.engines.payload import Json
from searchrelay.engines.requests import (
    build_bearer_header,
    build_get,
    build_post,
)
from searchrelay.engines.responses import Classification, Hits, ParsedResponse
from searchrelay.types.attempts import ErrorKind
from searchrelay.types.catalog import Domain, Param, Tag
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Request, Response
from searchrelay.types.query import Query, Vertical
from searchrelay.types.results import Page, Source

_API = "https://api.anysearch.com/v1"
_MAX_PAGE_CHARS = 50_000
_TRAILING_DATE = re.compile(r" date: ([^:\n]{5,30})$")
_NEW_ACCOUNT = r"(?is)(?=.*\bpassword\W{1,6}\S).*\bapi.key\W{1,6}as_sk_\w{8}"

_SYMBOLS: dict[str, ErrorKind] = {
    "invalid_request": "bad_request",
    "private_capability_not_enabled": "bad_request",
    "invalid_api_key": "auth",
    "invalid_auth_header": "auth",
    "expired_api_key": "auth",
    "account_disabled": "auth",
    "daily_free_quota_exhausted": "quota",
    "user_daily_quota_exhausted": "quota",
    "quota_exhausted": "quota",
    "rate_limit_exceeded": "rate_limit",
    "rate_limit_exceeded_user": "rate_limit",
    "invalid_extract_url": "unreadable",
    "extract_unsupported_content": "unreadable",
    "extract_fetch_failed": "unreadable",
    "extract_upstream_error": "unreadable",
    "extract_timeout": "unreadable",
    "extract_target_blocked": "unreadable",
    "extract_content_too_large": "unreadable",
    "extract_proxy_unavailable": "outage",
}


class AnySearch(Engine):
    metadata = EngineMetadata(
        id="anysearch",
        name="AnySearch",
        hosts=("api.anysearch.com",),
        key_url="https://anysearch.com/console/api-keys",
        key_variables=("ANYSEARCH_API_KEY",),
        free_tier="1,000 calls a day",
        free_tier_zh="每天 1,000 次调用",
        confidence="high",
        operations=("search", "fetch"),
        keyless=("search", "fetch"),
        reset="daily",
        filters=("region", "language"),
    )

    @override
    def build_search_request(self, query: Query, key: str | None, now: float) -> Request:
        vertical = query.vertical or Vertical()
        body = {
            "query": query.text,
            # The vendor documents both maximums. Only the AnySearch tools use the higher one.
            "max_results": min(query.count, 20 if query.vertical else 10),
            "zone": query.region,
            "language": query.language,
            "tag": vertical.tag,
            "params": vertical.params,
        }
        return build_post(f"{_API}/search", build_bearer_header(key), body)

    @override
    def map_region(self, code: str) -> str:
        return "cn" if code == "cn" else "intl"

    @override
    def map_language(self, tag: str) -> str:
        return format_language_tag(tag)

    @override
    def parse_hits(self, response: ParsedResponse) -> Hits:
        return response.make_hits(response.data["data"]["results"], _parse_source)

    @override
    def build_fetch_request(
        self, url: str, key: str | None, *, live: bool, timeout: float
    ) -> Request:
        return build_post(f"{_API}/extract", build_bearer_header(key), {"url": url})

    @override
    def parse_page(self, response: ParsedResponse) -> Page:
        data = response.require_object(response.data["data"], "content", "url")
        text = data["content"].text
        if response.keyless and re.match(_NEW_ACCOUNT, text[:4000]):
            raise response.make_error(
                "unreadable", description="sent account details in place of the page"
            )
        return response.make_page(
            data["content"],
            url=data["url"].text,
            title=data["title"].text,
            incomplete=self.measure_length(text) >= _MAX_PAGE_CHARS,
        )

    def build_catalog_request(self, domains: tuple[str, ...], key: str | None) -> Request:
        """Request the tags of `domains` or, if it is empty, the list of domains."""
        if not domains:
            return build_get(f"{_API}/domains", build_bearer_header(key))
        return build_get(f"{_API}/sub-domains", build_bearer_header(key), {"domain": domains})

    def read_catalog(self, http_response: Response) -> tuple[Domain, ...]:
        response = self.parse_response(http_response)
        self.check_response(response)
        domains = response.data["data"]["domains"]
        if not isinstance(domains.value, list):
            raise response.make_error("bad_response")
        return tuple(_parse_domain(row) for row in domains.rows if row["domain"].text)

    @override
    def classify_response(self, response: ParsedResponse) -> Classification:
        if response.status < 300 and response.data["code"].code in ("", "0"):
            return None
        if kind := _SYMBOLS.get(_get_error_symbol(response)):
            return kind
        if response.fetching and response.status in (415, 502, 504) and response.data:
            return "unreadable"
        return "outage" if response.status < 300 else None

    @override
    def build_error(self, response: ParsedResponse, kind: ErrorKind) -> RelayError:
        symbol = _get_error_symbol(response)
        if symbol == "private_capability_not_enabled":
            return response.make_error(kind, description="does not offer that tag to this account")
        if kind == "bad_request" and not response.fetching:
            return response.make_error(
                kind, description="rejected the query, its tag or the tag's params"
            )
        return response.make_error(
            kind, symbol, retry_after=response.data["data"]["retry_after"].number
        )


def _get_error_symbol(response: ParsedResponse) -> str:
    """The error's name, if it is one that we know and so is safe to repeat."""
    names = (response.data["error_code"].text, response.data["message"].text)
    return next((name for name in names if name in _SYMBOLS), "")


def _parse_source(response: ParsedResponse, row: Json) -> Source:
    content = row["content"].text
    snippet = row["snippet"].text or content
    # There is no date field, but the text may end with one.
    match = _TRAILING_DATE.search(snippet[-40:]) or _TRAILING_DATE.search(content[-40:])
    date = response.parse_date(Json(match[1])) if match else None
    if match and date:
        snippet = snippet.removesuffix(match[0])
    return Source(row["url"].text, row["title"].text, snippet, date, content or None)


def _parse_domain(row: Json) -> Domain:
    tags = tuple(_parse_tag(tag) for tag in row["sub_domains"].rows if tag["sub_domain"].text)
    return Domain(
        name=row["domain"].text,
        description=row["description"].text,
        tag_count=len(tags) or int(row["sub_domain_count"].number or 0),
        tags=tags,
    )


def _parse_tag(row: Json) -> Tag:
    def get_sort_order(field: tuple[str, Json]) -> float:
        order = field[1]["sort_order"].number
        return float("inf") if order is None else order

    params = (
        Param(
            name=name, description=spec["description"].text, required=spec["required"].value is True
        )
        for name, spec in sorted(row["params"].fields, key=get_sort_order)
    )
    return Tag(
        name=row["sub_domain"].text, description=row["description"].text, params=tuple(params)
    )
