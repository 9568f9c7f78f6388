"""Exa. From its OpenAPI spec, `exa-py` 2.31.0, its MCP server's source and recorded responses."""

import re
from typing import override

from searchrelay.engines import hosted_mcp
from searchrelay.engines.base import Engine, EngineMetadata
from searchrelay.engines.filters import get_start_time
from searchrelay.engines.payload import Json
from searchrelay.engines.requests import (
    MAX_PAGE_AGE,
    build_post,
    get_page_timeout,
)
from searchrelay.engines.responses import (
    Classification,
    FieldMap,
    Hits,
    ParsedResponse,
    collect_hits,
)
from searchrelay.types import limits
from searchrelay.types.attempts import ErrorKind
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Request
from searchrelay.types.query import Query
from searchrelay.types.quota import Rate
from searchrelay.types.results import Page, Source

_API = "https://api.exa.ai"
_MCP = "https://mcp.exa.ai/mcp"
# The MCP tool truncates a page at 3,000 characters by default.
_MCP_MAX_PAGE_CHARS = limits.PAGE_CHARS
# Seconds. Only Retry-After distinguishes the keyless daily limit from the per-second one.
_MIN_QUOTA_RETRY_AFTER = 300

# Page text is not escaped and can hold any one of these lines, so only all four start a hit.
_MCP_HIT = (
    r"(?:\A|\n\n---\n\n)Title: (.*(?:\n.+){0,2}?)\nURL: (.*)\nPublished: (.*)\nAuthor: .*"
    r"(?:\nHighlights:|\nText: )?"
)
_MCP_PAGE = r"# (.*(?:\n.+){0,2}?)\nURL: (.*)(?:\nPublished: (.*))?(?:\nAuthor: .*)?(?:\n\n|\n?\Z)"
_PAGE_REFUSED = r"(?i)robots|moderat|content_filter|prohibited|source_not_available"
_FIELD_MAP = FieldMap(snippet=("highlights", "text"), date=("publishedDate",))


class Exa(Engine):
    metadata = EngineMetadata(
        id="exa",
        name="Exa",
        hosts=("api.exa.ai", "mcp.exa.ai"),
        key_url="https://dashboard.exa.ai/api-keys",
        key_variables=("EXA_API_KEY",),
        free_tier="$10 a month (about 1,400 searches)",
        free_tier_zh="每月 10 美元（约 1,400 次搜索）",
        confidence="high",
        operations=("search", "fetch"),
        keyless=("search", "fetch"),
        reset="monthly",
        keyless_rates={"search": (Rate(2, 1),), "fetch": (Rate(2, 1),)},
        filters=("region", "freshness", "sites", "exclude_sites"),
        keyless_filters=(),
    )

    @override
    def build_search_request(self, query: Query, key: str | None, now: float) -> Request:
        body = {"query": query.text, "numResults": query.count}
        if key is None:
            return hosted_mcp.build_tool_call(
                _MCP, "web_search_exa", {**body, "objective": query.text}
            )
        start = get_start_time(query, now)
        options = {
            "contents": {"highlights": {"maxCharacters": limits.SNIPPET}},
            "userLocation": query.region and query.region.upper(),
            "startPublishedDate": start and f"{start:%Y-%m-%dT%H:%M:%S}.000Z",
            "includeDomains": query.sites and (query.site_prefixes or query.sites),
            "excludeDomains": query.exclude_sites,
        }
        return build_post(f"{_API}/search", {"x-api-key": key}, {**body, **options})

    @override
    def parse_hits(self, response: ParsedResponse) -> Hits:
        if response.keyless:
            return _parse_keyless_hits(response)
        return response.make_hits(response.data["results"], _FIELD_MAP)

    @override
    def build_fetch_request(
        self, url: str, key: str | None, *, live: bool, timeout: float
    ) -> Request:
        if key is None:
            arguments = {"urls": [url], "maxCharacters": _MCP_MAX_PAGE_CHARS}
            return hosted_mcp.build_tool_call(_MCP, "web_fetch_exa", arguments)
        body = {
            "urls": [url],
            "text": True,
            "maxAgeHours": 0 if live else MAX_PAGE_AGE // 3600,
            "livecrawlTimeout": get_page_timeout(timeout) * 1000,
        }
        return build_post(f"{_API}/contents", {"x-api-key": key}, body)

    @override
    def parse_page(self, response: ParsedResponse) -> Page:
        if response.keyless:
            return self._parse_keyless_page(response)
        statuses = response.data["statuses"]
        if statuses.first["status"].text == "error":
            raise response.make_error("unreadable", statuses.first["error"]["tag"].text)
        row = response.get_single_row(
            response.data["results"], statuses, lambda row: row["error"]["tag"]
        )
        return response.make_page(
            row["text"],
            url=row["url"].text,
            title=row["title"].text,
            published_at=response.parse_date(row["publishedDate"]),
        )

    @override
    def classify_response(self, response: ParsedResponse) -> Classification:
        tag = response.data["tag"].text
        if tag == "X402_PAYMENT_REQUIRED":
            return "auth"
        if response.status == 403 and re.search(_PAGE_REFUSED, f"{tag} {response.message}"):
            return "unreadable" if response.fetching else "bad_request"
        if response.fetching and (
            response.status == 422 or tag in ("INVALID_URLS", "NO_CONTENT_FOUND")
        ):
            return "unreadable"
        if (
            response.keyless
            and response.status == 429
            and (response.http_response.retry_after or 0) > _MIN_QUOTA_RETRY_AFTER
        ):
            return "quota"
        return None

    @override
    def build_error(self, response: ParsedResponse, kind: ErrorKind) -> RelayError:
        # A pay-per-call challenge is addressed to the agent.
        return response.make_error(
            kind, "" if (response.status, kind) == (402, "auth") else response.message
        )

    def _parse_keyless_page(self, response: ParsedResponse) -> Page:
        text = hosted_mcp.read_tool_text(response)
        if text.startswith("No content found"):
            raise response.make_error("unreadable")
        if not (head := re.match(_MCP_PAGE, text)):
            raise hosted_mcp.make_result_error(response, text)
        content = text[head.end() :]
        return response.make_page(
            Json(content),
            url=head[2],
            title="" if head[1] == "(no title)" else head[1],
            published_at=response.parse_date(Json(head[3])),
            incomplete=self.measure_length(content) >= _MCP_MAX_PAGE_CHARS,
        )


def _parse_keyless_hits(response: ParsedResponse) -> Hits:
    text = hosted_mcp.read_tool_text(response)
    if text.startswith("No search results found"):
        return Hits()
    parts = re.split(_MCP_HIT, text)[1:]
    if not parts:
        raise hosted_mcp.make_result_error(response, text)
    values = ["" if part == "N/A" else part.strip() for part in parts]
    return collect_hits(
        Source(url, title, snippet, response.parse_date(Json(published)))
        for title, url, published, snippet in zip(*[iter(values)] * 4, strict=True)
    )
