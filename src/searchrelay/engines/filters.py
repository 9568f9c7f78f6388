"""Filter encodings that several vendors share."""

from collections.abc import Container
from datetime import UTC, datetime, timedelta
from typing import get_args

from searchrelay.types.query import Filter, Query

FILTERS: tuple[Filter, ...] = get_args(Filter)
DAYS = {"day": 1, "week": 7, "month": 31, "year": 366}

# Brave and You.com publish the same closed lists, with one exception each.
_COUNTRIES = (
    "ar at au be br ca ch cl cn de dk es fi fr gb hk id in it jp kr mx my nl no nz ph pl pt ru sa "
    "se tr tw us za"
)
_LANGUAGES = (
    "ar bg bn ca cs da de en en-gb es et eu fi fr gl gu he hi hr hu is it ja kn ko lt lv ml mr ms "
    "nb nl pa pl pt-br pt-pt ro ru sk sl sr sv ta te th tr uk vi zh-hans zh-hant"
)
MARKETS = frozenset(_COUNTRIES.split())
MARKET_LANGUAGES = frozenset(_LANGUAGES.split())
_GOOGLE_LANGUAGES = MARKET_LANGUAGES - {"en-gb"} | {"af", "el", "fa", "id", "sw", "ur"}
_GOOGLE_SPELLING = {"zh-hans": "zh-cn", "zh-hant": "zh-tw", "he": "iw", "nb": "no"}
_DEFAULT_VARIANT = {"pt": "pt-br", "no": "nb", "nn": "nb"}


def get_start_time(query: Query, now: float) -> datetime | None:
    """The earliest publication time that the query's `freshness` allows."""
    if not query.freshness:
        return None
    return datetime.fromtimestamp(int(now), UTC) - timedelta(days=DAYS[query.freshness])


def get_start_date(query: Query, now: float) -> str | None:
    start = get_start_time(query, now)
    return start.date().isoformat() if start else None


def format_google_recency(query: Query) -> str | None:
    """Google's `tbs` value."""
    return f"qdr:{query.freshness[0]}" if query.freshness else None


def append_site_operators(query: Query, *, with_paths: bool = False) -> str:
    """The query's text, followed by `site:` operators for its site filters."""
    sites = query.site_prefixes if with_paths and query.sites else ()
    included = " OR ".join(f"site:{site}" for site in sites or query.sites)
    excluded = (f"-site:{site}" for site in query.exclude_sites)
    return " ".join(filter(None, (query.text, included, *excluded)))


def get_primary_language(tag: str) -> str:
    return tag.partition("-")[0]


def find_nearest_language(tag: str, supported: Container[str]) -> str | None:
    """The entry of a closed, lower-case list that is nearest to `tag`. Chinese goes by script."""
    primary, *subtags = tag.split("-")
    if primary == "zh":
        traditional = "hans" not in subtags and {"hant", "tw", "hk", "mo"} & set(subtags)
        tag = "zh-hant" if traditional else "zh-hans"
    nearest = (tag, primary, _DEFAULT_VARIANT.get(primary, primary))
    return next((candidate for candidate in nearest if candidate in supported), None)


def format_google_language(tag: str) -> str | None:
    """Google's `hl` value."""
    nearest = find_nearest_language(tag, _GOOGLE_LANGUAGES)
    return nearest and _GOOGLE_SPELLING.get(nearest, nearest)


def format_language_tag(tag: str) -> str:
    """The tag as `en` or `zh-CN`: a language and at most a region."""
    primary, *subtags = tag.split("-")
    if primary == "zh":
        return "zh-TW" if format_google_language(tag) == "zh-tw" else "zh-CN"
    return "-".join([primary, *[part.upper() for part in subtags if len(part) == 2][:1]])
