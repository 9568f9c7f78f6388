"""SearXNG, on the user's own server. From its search API's docs; run against searx 1.1.0."""

import re
from typing import override

from msgspec.structs import replace

from searchrelay.engines.base import Engine, EngineMetadata
from searchrelay.engines.filters import (
    FILTERS,
    append_site_operators,
    format_language_tag,
    get_primary_language,
)
from searchrelay.engines.payload import Json
from searchrelay.engines.requests import build_get
from searchrelay.engines.responses import Classification, FieldMap, Hits, ParsedResponse
from searchrelay.types.attempts import ErrorKind
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Request
from searchrelay.types.query import Query
from searchrelay.types.results import Source

# To the server such words choose engines, a language or a timeout; "!!" even redirects the call.
_SERVER_SYNTAX = re.compile(r"(?<!\S)(?:[!:?]\S+|<\d+(?!\S))")
# By HTTP status: the description and the hint.
_STATUS_MESSAGES: dict[int, tuple[str, str | None]] = {
    401: ("requires a login, which is not supported", None),
    403: ("has JSON output disabled", "In its settings.yml, add json to search.formats."),
    429: ("has its limiter enabled", "In its limiter.toml, add this machine to pass_ip."),
    302: ("redirected the request", "Check its base_url, and pass_ip in its limiter.toml."),
}
_FIELD_MAP = FieldMap(snippet=("content",), date=("publishedDate",))


class SearXNG(Engine):
    metadata = EngineMetadata(
        id="searxng",
        name="SearXNG",
        hosts=(),
        key_url=None,
        key_variables=(),
        free_tier="your own server",
        free_tier_zh="自建服务器",
        confidence="high; run against a real server",
        operations=("search",),
        takes_key=False,
        filters=FILTERS,
    )

    @override
    def build_search_request(self, query: Query, key: str | None, now: float) -> Request:
        language = query.language
        if language and query.region:
            language = f"{get_primary_language(language)}-{query.region.upper()}"
        params = {
            "q": _SERVER_SYNTAX.sub(r'"\g<0>"', append_site_operators(query)),
            "format": "json",
            "language": language,
            "time_range": query.freshness,
        }
        return build_get("http://searxng.invalid/search", {}, params)

    @override
    def map_language(self, tag: str) -> str:
        return format_language_tag(tag)

    @override
    def drop_unsupported_filters(self, query: Query) -> Query:
        """A region can be stated only as part of a language."""
        return query if query.language else replace(query, region=None)

    @override
    def parse_hits(self, response: ParsedResponse) -> Hits:
        infoboxes = tuple(filter(None, map(_parse_infobox, response.data["infoboxes"].rows)))
        unresponsive = response.data["unresponsive_engines"].rows
        if unresponsive and not (response.data["results"].rows or infoboxes):
            reasons = "; ".join(engine.join_text(": ") for engine in unresponsive)
            raise response.make_error(
                "outage", reasons, description="received no results from its upstream engines"
            )
        hits = response.make_hits(response.data["results"], _FIELD_MAP)
        return replace(hits, sources=infoboxes + hits.sources)

    @override
    def classify_response(self, response: ParsedResponse) -> Classification:
        return "rate_limit" if response.status == 302 else None

    @override
    def build_error(self, response: ParsedResponse, kind: ErrorKind) -> RelayError:
        description, hint = _STATUS_MESSAGES.get(response.status, ("", None))
        return response.make_error(kind, response.message, description=description, hint=hint)


def _parse_infobox(row: Json) -> Source | None:
    """Upstream engines such as Wikipedia report their best match only as an infobox."""
    urls = (row["id"].text, *(link["url"].text for link in row["urls"].rows))
    url = next((url for url in urls if url.startswith(("http://", "https://"))), None)
    return Source(url, row["infobox"].text, row["content"].text) if url else None
