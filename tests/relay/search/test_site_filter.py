"""Site filters: arguments, `site:` operators and path prefixes."""

import pytest

from searchrelay import RelayError, Source
from searchrelay.common.site_filter import matches_any_site, validate_sites
from searchrelay.relay.search.query import build_query
from searchrelay.types.config import SearchSettings


@pytest.mark.parametrize(
    ("text", "remaining", "included", "excluded"),
    [
        ("asyncio site:docs.python.org/3/", "asyncio", ["docs.python.org/3"], []),
        ("SITE:A.example x -site:a.example/Blog", "x", ["a.example"], ["a.example/Blog"]),
        ("(site:a.example OR site:b.example) x OR y", "x OR y", ["a.example", "b.example"], []),
        ('site:"https://a.example/docs/*" x', "x", ["a.example/docs"], []),
        ("预算site:.gov.cn", "预算", ["gov.cn"], []),
        ("site:a.example", "a.example", ["a.example"], []),
        ('"the site:a.example operator"', '"the site:a.example operator"', [], []),
        ("website:a.example site: x site:!!", "website:a.example site: x site:!!", [], []),
    ],
)
def test_operators_become_filters(text, remaining, included, excluded):
    query = build_query(SearchSettings(), text)
    assert query.text == remaining
    assert (list(query.site_prefixes), list(query.exclude_site_prefixes)) == (included, excluded)


def test_operator_replaces_default_sites_and_adds_to_default_exclusions():
    defaults = SearchSettings(sites=("a.example",), exclude_sites=("b.example", "c.example"))
    query = build_query(defaults, "x site:b.example/docs -site:d.example")
    assert (query.sites, query.exclude_sites) == (("b.example",), ("d.example", "c.example"))


def test_query_of_only_exclusion_is_rejected():
    with pytest.raises(RelayError, match="query is empty"):
        build_query(SearchSettings(), "-site:a.example")


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://github.com/python", True),
        ("https://www.GitHub.com:443/Python/cpython?tab=1", True),
        ("https://github.com/python-poetry", False),
        ("https://github.com/x/python", False),
        ("https://notgithub.com/python", False),
        ("https://wiki.example/%E6%BD%AE%E6%B1%90/a", True),
    ],
)
def test_path_prefix_matches_whole_segments(url, expected):
    assert matches_any_site(url, validate_sites("github.com/python, wiki.example/潮汐")) == expected


async def test_vendor_receives_hosts_and_paths_are_enforced_locally(relay, vendors, write_settings):
    write_settings({"tavily": 1})
    urls = [f"https://a.example/{path}" for path in ("docs/new", "docs/old/1", "blog")]
    vendors.set_behavior("tavily", [Source(url, "Title") for url in [*urls, "https://b.example/"]])
    result = await relay.search("tides site:a.example/docs -site:a.example/docs/old")
    request = vendors.calls[0].json
    assert (request["query"], request["include_domains"]) == ("tides docs", ["a.example"])
    assert not request.get("exclude_domains")
    assert [source.url for source in result.sources] == urls[:1]
