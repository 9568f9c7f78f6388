"""Validate, filter and sanitize the sources that an engine returns."""

import re

from msgspec import Struct

from searchrelay.common.site_filter import matches_any_site
from searchrelay.common.text import format_single_line, sanitize_text
from searchrelay.engines.base import Hits
from searchrelay.types import limits
from searchrelay.types.query import Query
from searchrelay.types.results import Source

_URL = re.compile(r"https?://(?:[\w.-]+|\[[0-9a-f:.]+\])(?::\d{1,5})?(?:[/?#].*)?", re.IGNORECASE)


class NormalizedSources(Struct, frozen=True):
    """Sanitized sources, with counts of those dropped for their URL or by the site filter."""

    sources: tuple[Source, ...]
    answer: str | None = None
    invalid_url_count: int = 0
    filtered_count: int = 0
    over_limit: bool = False


def normalize_sources(hits: Hits, query: Query) -> NormalizedSources:
    selected: dict[str, Source] = {}
    invalid_url_count, filtered_count, remaining_chars = hits.dropped, 0, limits.PAGE_CHARS
    include_content = query.vertical is not None and query.vertical.include_content
    for source in hits.sources:
        url = source.url.strip().replace(" ", "%20")
        if not match_source_url(url):
            invalid_url_count += 1
        elif not _passes_site_filters(url, query):
            filtered_count += 1
        elif url not in selected:
            if len(selected) == query.count:
                break
            content = (
                sanitize_text((source.content or "")[:remaining_chars]) if include_content else ""
            )
            remaining_chars -= len(content)
            selected[url] = Source(
                url,
                format_single_line(source.title, limits.TITLE),
                format_single_line(source.snippet, limits.SNIPPET),
                source.published_at,
                content or None,
            )
    answer = (
        format_single_line(hits.answer, limits.SEARCH_TEXT) if hits.answer and selected else None
    )
    over_limit = not remaining_chars or len(hits.sources) > len(selected) == limits.SOURCES
    return NormalizedSources(
        tuple(selected.values()), answer or None, invalid_url_count, filtered_count, over_limit
    )


def match_source_url(url: str) -> re.Match[str] | None:
    """Matches an absolute http(s) URL that has no credentials and is not too long."""
    return _URL.fullmatch(url) if len(url) <= limits.URL and url.isprintable() else None


def _passes_site_filters(url: str, query: Query) -> bool:
    included, excluded = query.site_prefixes, query.exclude_site_prefixes
    if not (included or excluded):
        return True
    try:
        is_included = not included or matches_any_site(url, included)
        return is_included and not matches_any_site(url, excluded)
    except ValueError:
        return False
