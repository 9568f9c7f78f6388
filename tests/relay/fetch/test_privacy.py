"""Share links stay away from vendors, and sensitive pages stay out of the cache file."""

import asyncio

import pytest

from searchrelay import Relay, Source
from searchrelay.admin import Admin
from tests.support.awaiting import await_error

HOST = "http://pages.example.com"
SHARE_URL = f"{HOST}/s/9fK2x7Qm"


def read_cache_files(home):
    return b"".join(path.read_bytes() for path in home.glob("cache.sqlite3*"))


def list_fetched_urls(vendors):
    return [call.json["urls"][0] for call in vendors.calls if call.operation == "fetch"]


@pytest.fixture(params=["path", "query", "subdomain", "hash route", "login redirect"])
def private_url(request, site):
    site.add_resource(f"{HOST}/login?next=report", "", 403)
    site.add_resource(f"{HOST}/report", "", 302, headers={"Location": "/login?next=report"})
    return {
        "path": site.add_resource(SHARE_URL, "", 403),
        "query": site.add_resource(f"{HOST}/view?id=1BxiMVs0XRA5nFMdKvBdBZjgm", "", 403),
        "subdomain": site.add_resource("http://k3x9q2vw7.example.com/", "", 403),
        "hash route": site.add_resource(f"{HOST}/app", "", 403) + "#/notes/7",
        "login redirect": f"{HOST}/report",
    }[request.param]


async def test_private_url_reaches_no_vendor(vendors, relay, private_url):
    error = await await_error(relay.fetch(private_url))
    assert (error.kind, error.status, vendors.calls) == ("unreadable", 403, [])
    assert "not sent to an engine" in error.detail
    assert "--engine" in error.hint


async def test_named_engine_receives_private_url(vendors, relay, private_url):
    assert (await relay.fetch(private_url, engine="Tavily")).engine == "tavily"
    assert list_fetched_urls(vendors) == [private_url]


async def test_search_result_falls_back_in_another_process(vendors, relay, private_url):
    vendors.set_behavior("tavily", [Source(private_url)], operation="search")
    await relay.search("report")
    async with Relay() as other:
        assert (await other.fetch(private_url)).engine == "tavily"


async def test_search_result_falls_back_with_cache_disabled(site, vendors, relay):
    Admin(relay).update_settings({"cache.ttl": 0})
    vendors.set_behavior(
        "tavily", [Source(site.add_resource(SHARE_URL, "", 403))], operation="search"
    )
    await relay.search("report")
    assert (await relay.fetch(SHARE_URL)).engine == "tavily"


async def test_query_or_page_that_mentions_share_link_does_not_make_it_public(site, vendors, relay):
    await relay.search(site.add_resource(SHARE_URL, "", 403))
    await relay.fetch(site.add_resource(f"{HOST}/a", SHARE_URL, content_type="text/plain"))
    await await_error(relay.fetch(SHARE_URL))
    assert list_fetched_urls(vendors) == []


async def test_named_engine_never_receives_private_host(site, vendors, relay, write_config):
    write_config('allow_private = ["127.0.0.1"]')
    error = await await_error(relay.fetch(site.add_resource("/wiki"), engine="tavily"))
    assert (error.kind, vendors.calls) == ("blocked", [])


async def test_anchor_is_not_sent(site, vendors, relay):
    url = site.add_resource(f"{HOST}/notes", "", 403)
    await relay.fetch(f"{url}#key=abc")
    assert list_fetched_urls(vendors) == [url]


@pytest.mark.parametrize(
    "marker", ["no-store", "token", "redirect to token", "redirect from token"]
)
async def test_sensitive_page_is_paged_from_memory(site, relay, home, marker):
    query = "?access_token=hunter2"
    url = f"{HOST}/a{query if marker in ('token', 'redirect to token') else ''}"
    headers = {"Cache-Control": "private, No-Store"} if marker == "no-store" else {}
    site.add_resource(url, "The xylophone account.\n\n" * 99, 200, "text/plain", headers)
    if marker.startswith("redirect"):
        start_url = f"{HOST}/start{query if marker == 'redirect from token' else ''}"
        url = site.add_resource(start_url, "", 302, headers={"Location": url})
    first = await relay.fetch(url, max_chars=500)
    second = await relay.fetch(url, offset=first.next_offset)
    assert (second.cached, second.notices) == (True, ())
    assert b"xylophone" not in read_cache_files(home)
    assert b"hunter2" not in read_cache_files(home)
    Admin(relay).clear_cache()
    assert not (await relay.fetch(url, offset=first.next_offset)).cached


@pytest.mark.parametrize(
    ("cache_control", "is_reused"),
    [
        ("", True),
        ("public, max-age=3600", True),
        ('no-cache="Set-Cookie", s-maxage=0', True),
        ("no-cache", False),
        ("no-store", False),
        ("max-age=0, must-revalidate", False),
        ("max-age=1", False),
    ],
)
async def test_first_read_honors_cache_control(site, relay, cache_control, is_reused):
    url = site.add_resource(f"{HOST}/a", headers={"Cache-Control": cache_control})
    await relay.fetch(url)
    await asyncio.sleep(1.05 if cache_control == "max-age=1" else 0)
    result = await relay.fetch(url)
    assert (result.cached, result.age is not None) == (is_reused, is_reused)
    assert (await relay.fetch(url, offset=10)).cached
