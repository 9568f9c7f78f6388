"""The arguments that a model passes to dsh's fetch in the URL's fragment."""

import pytest

from searchrelay import Relay
from searchrelay.dsh.bridge.fetch import Directives, parse_directives, run_fetch
from tests.support.homes import write_home
from tests.support.site import ARTICLE

URL = "https://example.com/a"


@pytest.fixture
async def fetch_text(home, vendors):
    write_home(home, vendors, {}, "fetch.allow_private = ['127.0.0.1']")
    async with Relay() as relay:

        async def fetch_text(url):
            return (await run_fetch(relay, url))["body"]["content"]

        yield fetch_text


@pytest.mark.parametrize(
    ("fragment", "expected"),
    [
        ("#relay-full#relay-offset=7", Directives(URL, 7, flags=frozenset({"full"}))),
        ("#a&Relay-Fresh=1", Directives(f"{URL}#a", flags=frozenset({"fresh"}))),
        ("#relay-focus=a b&relay-map", Directives(URL, 0, "a b", frozenset({"map"}))),
        ("#/x#relay-render#relay-full=false", Directives(f"{URL}#/x", flags=frozenset({"render"}))),
        ("#relay-mapping", Directives(f"{URL}#relay-mapping")),
    ],
)
def test_flags_combine_with_other_directives(fragment, expected):
    assert parse_directives(URL + fragment) == expected


async def test_full_is_kept_in_continuation_and_fresh_bypasses_cache(site, fetch_text):
    url = site.add_resource("/a", "<nav><a href=/imprint>Imprint</a></nav>" + ARTICLE * 80)
    text = await fetch_text(f"{url}#relay-full")
    assert "Imprint" in text
    next_url = text.partition("To read on, fetch ")[2].split()[0]
    assert "Cached: " in await fetch_text(next_url)
    assert "Cached: " not in await fetch_text(f"{next_url}#relay-fresh")
    assert len(site.requests) == 2


async def test_focus_reply_is_short(site, fetch_text):
    text = "".join(f"Tide {n} rises {n * 7919} mm at pier {n * 31}.\n\n" for n in range(3000))
    url = site.add_resource("/a", text, content_type="text/plain")
    assert 1000 < len(await fetch_text(f"{url}#relay-focus=tide")) < 6500


async def test_map_lists_pages(site, fetch_text):
    url = site.add_resource("/", ARTICLE + "<a href=/a>Pumps</a> <a href=/b>Moon phases</a>")
    text = await fetch_text(f"{url}#relay-map#relay-focus=moon")
    assert text == (
        "2 of 2 pages.\nNote: The focus matches only the first 1.\n\n"
        f"- [Moon phases]({url}b)\n- [Pumps]({url}a)"
    )
