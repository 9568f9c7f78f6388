"""Filters, counts and query limits, as each vendor receives them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchrelay.engines import ENGINES, apply_base_url
from searchrelay.types.query import Query
from tests.engines.helpers import KEY, NOW, list_routes

FILTERS = {
    "region": "de",
    "language": "fr",
    "freshness": "week",
    "sites": ("a.example",),
    "exclude_sites": ("b.example",),
}
OPERATORS = "a query site:a.example -site:b.example"
WEEK_AGO = "2026-03-08"


def get_ignored(name, key=KEY, text="q", **fields):
    return ENGINES[name].get_ignored_filters(Query(text=text, **fields), keyless=key is None)


@pytest.mark.parametrize(("name", "key"), list(list_routes("search")))
def test_each_filter_is_either_sent_or_named_as_ignored(name, key):
    def build_request(**fields):
        return ENGINES[name].prepare_search_request(Query(text="q", **fields), key, NOW)

    assert get_ignored(name, key) == ()
    for field, value in {**FILTERS, "region": "cn"}.items():
        sent = build_request(**{field: value}) != build_request()
        is_default = value == ENGINES[name].metadata.home_region
        assert get_ignored(name, key, **{field: value}) == (() if sent or is_default else (field,))


SENT = {
    "tinyfish": {
        "location": "DE",
        "language": "fr",
        "recency_minutes": "10080",
        "include_domains": "a.example",
        "exclude_domains": "b.example",
    },
    "anysearch": {"zone": "intl", "language": "fr", "max_results": 10},
    "exa": {
        "userLocation": "DE",
        "startPublishedDate": f"{WEEK_AGO}T12:00:00.000Z",
        "includeDomains": ["a.example"],
        "excludeDomains": ["b.example"],
        "numResults": 50,
    },
    "tavily": {
        "country": "germany",
        "language": "fr",
        "time_range": "week",
        "include_domains": ["a.example"],
        "exclude_domains": ["b.example"],
        "max_results": 20,
        "search_depth": "basic",
        "include_answer": True,
    },
    "firecrawl": {
        "country": "DE",
        "tbs": "qdr:w",
        "includeDomains": ["a.example"],
        "excludeDomains": None,
        "scrapeOptions": None,
        "limit": 50,
    },
    "brave": {
        "q": OPERATORS,
        "country": "DE",
        "search_lang": "fr",
        "freshness": "pw",
        "count": "20",
    },
    "serpapi": {"q": OPERATORS, "gl": "de", "hl": "fr", "tbs": "qdr:w", "num": None},
    "jina": {"gl": "de", "hl": "fr", "site": "a.example", "num": "20"},
    "searxng": {"q": OPERATORS, "language": "fr-DE", "time_range": "week", "format": "json"},
    "keenable": {
        "published_after": WEEK_AGO,
        "site": "a.example",
        "disable_cards": True,
        "exclude_domains": ["b.example"],
    },
    "parallel": {
        "advanced_settings.location": "de",
        "advanced_settings.max_results": 20,
        "advanced_settings.source_policy": {
            "after_date": WEEK_AGO,
            "include_domains": ["a.example"],
            "exclude_domains": ["b.example"],
        },
    },
    "linkup": {
        "fromDate": WEEK_AGO,
        "includeDomains": ["a.example"],
        "excludeDomains": ["b.example"],
        "depth": "standard",
    },
    "youcom": {
        "country": "DE",
        "language": "FR",
        "freshness": "week",
        "include_domains": ["a.example"],
        "exclude_domains": None,
    },
    "serper": {"q": OPERATORS, "gl": "de", "hl": "fr", "tbs": "qdr:w", "num": 10},
    "bocha": {"freshness": "oneWeek", "include": "a.example", "exclude": "b.example"},
    "baidu": {"search_recency_filter": "week", "search_filter.match.site": ["a.example"]},
    "volcengine": {"TimeRange": "OneWeek", "Count": 50},
    "deepseek": {"count": 50, "need_content": False, "ori_question": None},
}


@pytest.mark.parametrize("name", SENT)
async def test_filters_and_count_use_vendor_fields(client, name):
    await client.search(name, count=50, **FILTERS)
    assert {field: client.last_request.get_argument(field) for field in SENT[name]} == SENT[name]


@pytest.mark.parametrize(
    ("name", "field", "values"),
    [
        (
            "brave",
            "search_lang",
            {
                "zh": "zh-hans",
                "zh-tw": "zh-hant",
                "zh-hans-hk": "zh-hans",
                "ja": "jp",
                "pt": "pt-br",
                "pt-pt": "pt-pt",
                "no": "nb",
                "en-us": "en",
                "el": None,
            },
        ),
        ("youcom", "language", {"zh-cn": "ZH-HANS", "ja": "JA", "en-gb": "EN-GB", "sw": None}),
        ("serpapi", "hl", {"zh": "zh-cn", "zh-hk": "zh-tw", "he": "iw", "en-gb": "en", "xx": None}),
        ("anysearch", "language", {"zh": "zh-CN", "zh-hant": "zh-TW", "en-us": "en-US"}),
        ("tinyfish", "language", {"zh-cn": "zh"}),
    ],
)
async def test_language_maps_to_nearest_supported_language(client, name, field, values):
    for tag, value in values.items():
        await client.search(name, language=tag)
        assert (tag, client.last_request.get_argument(field)) == (tag, value)
        assert get_ignored(name, language=tag) == (() if value else ("language",))


@pytest.mark.parametrize(
    ("name", "region", "field", "value", "supported"),
    [
        ("brave", "sg", "country", None, False),
        ("brave", "intl", "country", "ALL", True),
        ("tavily", "gb", "country", "united kingdom", True),
        ("tavily", "hk", "country", None, False),
        ("tavily", "intl", "country", None, True),
        ("exa", "intl", "userLocation", None, True),
        ("anysearch", "cn", "zone", "cn", True),
        ("anysearch", "intl", "zone", "intl", True),
        ("anysearch", "de", "zone", "intl", False),
        ("bocha", "intl", "region", None, False),
    ],
)
async def test_unsupported_region_is_not_sent(client, name, region, field, value, supported):
    await client.search(name, region=region)
    assert client.last_request.get_argument(field) == value
    assert get_ignored(name, region=region) == (() if supported else ("region",))


def test_partly_supported_filters_are_reported():
    assert get_ignored("baidu", freshness="day") == ("freshness",)
    assert get_ignored("keenable", sites=("a.example", "b.example")) == ("sites",)
    assert get_ignored("firecrawl", sites=("a.example",), exclude_sites=("b.example",)) == (
        "exclude_sites",
    )


async def test_several_sites_are_alternatives(client):
    await client.search("serpapi", text="q", sites=("a.example", "b.example"))
    assert client.last_request.subject == "q site:a.example OR site:b.example"


async def test_brave_drops_site_operators_before_text(client):
    text = " ".join(["w"] * 49)
    filters = {"sites": ("a.example",), "exclude_sites": ("b.example",)}
    await client.search("brave", text=text, **filters)
    assert client.last_request.subject == f"{text} site:a.example"
    assert get_ignored("brave", text=text, **filters) == ("exclude_sites",)
    assert get_ignored("brave", text=f"{text} w", **filters) == ("sites", "exclude_sites")


@pytest.mark.parametrize(
    ("name", "max_text", "over"),
    [
        ("tavily", "x" * 400, "x"),
        ("firecrawl", "😀" * 250, "😀"),
        ("brave", "x" * 400, "x"),
        ("brave", " ".join(["w"] * 50), " w"),
        ("baidu", "x" * 72, "x"),
        ("baidu", "中" * 36, "中"),
        ("volcengine", "中" * 100, "中"),
        ("tavily", "word " * 78 + "end", " overflowing"),
    ],
)
def test_query_is_truncated_only_above_vendor_limit(name, max_text, over):
    query = Query(text=max_text)
    assert ENGINES[name].truncate_query(query) is query
    assert ENGINES[name].truncate_query(Query(text=max_text + over)) == query


@given(st.lists(st.text("ab中😀", min_size=1, max_size=90), min_size=1, max_size=60))
def test_truncated_query_is_prefix_within_limit(words):
    query = Query(text=" ".join(words))
    for engine in ENGINES.values():
        fitted = engine.truncate_query(query)
        assert fitted.text
        assert query.text.startswith(fitted.text)
        assert engine.truncate_query(fitted) is fitted


@pytest.mark.parametrize("base", ["http://host:1/a/b", "http://host:1/a/b/"])
def test_base_url_replaces_only_scheme_and_host(base):
    request = ENGINES["keenable"].build_fetch_request(
        "https://example.com/", None, live=True, timeout=9
    )
    assert apply_base_url(request, base).url.startswith(
        "http://host:1/a/b/v1/fetch/public?url=https%3A%2F%2F"
    )
    assert apply_base_url(request, None) is request


@pytest.mark.parametrize(
    ("name", "field", "expected"),
    [
        ("exa", "includeDomains", ["a.example/docs"]),
        ("serper", "q", "q site:a.example/docs"),
        ("brave", "q", "q site:a.example"),
    ],
)
async def test_site_path_is_sent_only_where_supported(client, name, field, expected):
    await client.search(name, text="q", sites=("a.example",), site_prefixes=("a.example/docs",))
    assert client.last_request.get_argument(field) == expected
