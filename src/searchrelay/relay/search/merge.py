"""Fuse several engines' rankings into one."""

import re
from collections import defaultdict
from collections.abc import Sequence
from urllib.parse import unquote

from searchrelay.relay.search.sources import NormalizedSources
from searchrelay.types.results import Source

# Reciprocal rank fusion's standard constant: agreement between engines outweighs a few ranks.
_RANK_OFFSET = 60
_PARTS = re.compile(r"https?://(?:www\.)?([^/?#]*)([^?#]*)\??([^#]*)(#[!/].*)?", re.IGNORECASE)
_TRACKING = re.compile(
    r"(utm_\w+|gclid|gbraid|wbraid|fbclid|msclkid|yclid|srsltid|mc_[ce]id|igshid|spm|ref_src)="
)


def merge_rankings(rankings: Sequence[NormalizedSources], count: int) -> NormalizedSources:
    """`rankings` are in the configured engine order, which breaks ties."""
    if len(rankings) == 1:
        return rankings[0]
    scores: defaultdict[str, float] = defaultdict(float)
    duplicates: defaultdict[str, list[Source]] = defaultdict(list)
    for ranking in rankings:
        seen_pages = set()
        for rank, source in enumerate(ranking.sources, 1):
            page = get_page_identity(source.url)
            duplicates[page].append(source)
            if page not in seen_pages:
                seen_pages.add(page)
                scores[page] += 1 / (_RANK_OFFSET + rank)
    best = sorted(scores, key=lambda page: -scores[page])[:count]
    return NormalizedSources(
        tuple(_merge_duplicates(duplicates[page]) for page in best),
        next((ranking.answer for ranking in rankings if ranking.answer), None),
        sum(ranking.invalid_url_count for ranking in rankings),
        sum(ranking.filtered_count for ranking in rankings),
    )


def get_page_identity(url: str) -> str:
    """Equal for URLs that differ only in ways that do not change the page."""
    parts = _PARTS.match(url)
    assert parts, "sources have been normalized"
    host, path, query, route = parts.groups("")
    parameters = sorted(pair for pair in query.split("&") if pair and not _TRACKING.match(pair))
    return f"{host.lower()}{unquote(path).rstrip('/')}?{'&'.join(parameters)}{route}"


def _merge_duplicates(duplicates: list[Source]) -> Source:
    return Source(
        min((duplicate.url for duplicate in duplicates), key=lambda url: (url[4] == ":", len(url))),
        next((duplicate.title for duplicate in duplicates if duplicate.title), ""),
        max((duplicate.snippet for duplicate in duplicates), key=len),
        next((duplicate.published_at for duplicate in duplicates if duplicate.published_at), None),
    )
