"""Search and read in one call."""

import asyncio
import time

import psutil
import pytest

from searchrelay import Source, render
from searchrelay.extraction.workers.pool import WorkerPool
from searchrelay.relay.search import read
from searchrelay.types import limits
from tests.relay.pages import serve_long_pages
from tests.support.awaiting import await_error
from tests.support.site import MockSite

ALLOW_LOOPBACK = "fetch.allow_private = ['127.0.0.1']\n"


@pytest.fixture
async def make_sources():
    async with serve_long_pages() as make_sources:
        yield make_sources


@pytest.fixture
def site():
    with MockSite() as site:
        yield site


@pytest.fixture
def long_timeout(monkeypatch):
    monkeypatch.setattr(read, "_BEST_EFFORT_TIMEOUT", 60)


async def test_top_pages_give_passages_and_others_keep_snippets(
    relay, vendors, write_settings, make_sources
):
    write_settings({"brave": 1}, ALLOW_LOOPBACK)
    vendors.set_behavior("brave", make_sources("one", "slow", "two", "gone", "unread"))
    result = await relay.search("quokka", read=4)
    one, slow, two, gone, unread = result.sources
    assert "quokka of one" in one.content
    assert "quokka of two" in two.content
    assert [(s.snippet, s.content) for s in (slow, gone, unread)] == [("snip", None)] * 3
    assert result.notices[0].startswith("Result 2, 4:")
    text = render.render_search(result)
    assert "quokka of two" in text
    assert len(text) <= limits.SEARCH_TEXT


@pytest.mark.parametrize("settings", ["", "fetch.enabled = false"])
async def test_reading_obeys_address_guard_and_fetch_enabled(
    relay, vendors, write_settings, make_sources, settings
):
    write_settings({"brave": 1}, settings)
    vendors.set_behavior("brave", make_sources("one"))
    result = await relay.search("quokka", read=1)
    assert (result.sources[0].content, len(result.notices)) == (None, 1)


async def test_page_without_match_keeps_its_snippet(relay, vendors, write_settings, make_sources):
    write_settings({"brave": 1}, ALLOW_LOOPBACK)
    vendors.set_behavior("brave", make_sources("one"))
    result = await relay.search("zebra", read=1)
    assert [(s.snippet, s.content) for s in result.sources] == [("snip", None)]
    assert result.notices == ()


@pytest.mark.parametrize("budget", [{"max_chars": 120}, {"max_bytes": 120}])
async def test_budget_bounds_sum_of_contents(relay, vendors, write_settings, make_sources, budget):
    write_settings({"brave": 1}, ALLOW_LOOPBACK)
    vendors.set_behavior("brave", make_sources("one", "two"))
    result = await relay.search("quokka of two", read=2, **budget)
    assert "quokka of two" in result.sources[1].content
    assert sum(len(source.content or "") for source in result.sources) <= 120


@pytest.mark.usefixtures("long_timeout")
async def test_default_reading_takes_top_three_and_reports_no_failure(
    relay, vendors, write_settings, make_sources
):
    write_settings({"brave": 1}, ALLOW_LOOPBACK)
    vendors.set_behavior("brave", make_sources("one", "gone", "two", "unread"))
    result = await relay.search("quokka", read=None)
    assert [bool(source.content) for source in result.sources] == [True, False, True, False]
    assert result.notices == ()


@pytest.mark.usefixtures("long_timeout")
async def test_only_explicit_reading_falls_back_to_vendor(relay, vendors, write_settings, site):
    write_settings({"tavily": 1}, f"network.proxy = '{site.url}'\nnetwork.dns_fallback = false")
    url = site.add_resource("http://news.example.com/a", "Forbidden", 403)
    vendors.set_behavior("tavily", [Source(url, "Title", "snip")], operation="search")
    await relay.search("quokka", read=None)
    assert url in site.targets
    assert [call.operation for call in vendors.calls] == ["search"]
    await relay.search("quokka", read=1)
    assert [call.operation for call in vendors.calls] == ["search", "fetch"]


@pytest.mark.parametrize(
    ("settings", "arguments"),
    [
        ("", {}),
        ("search.read = 0", {"read": None}),
        ("fetch.enabled = false", {"read": None}),
        ("fetch.local = false", {"read": None}),
    ],
)
async def test_disabled_reading_requests_no_page(
    relay, vendors, write_settings, site, settings, arguments
):
    write_settings({"tavily": 1}, ALLOW_LOOPBACK + settings)
    vendors.set_behavior("tavily", [Source(site.add_resource("/a"), "Title", "snip")])
    result = await relay.search("moon", **arguments)
    assert (site.requests, len(vendors.calls), result.notices) == ([], 1, ())


async def test_default_reading_abandons_hung_page(relay, vendors, write_settings, site):
    write_settings({"brave": 1}, ALLOW_LOOPBACK)
    vendors.set_behavior("brave", [Source(site.add_resource("/a", b"", hang=True), "T", "snip")])
    # Explicit reading would wait longer than this.
    async with asyncio.timeout(read._TIMEOUT - 1):
        result = await relay.search("quokka", read=None)
    assert ([source.snippet for source in result.sources], result.notices) == (["snip"], ())


async def test_worker_starts_before_vendor_responds(relay, vendors, write_settings):
    write_settings({"brave": 1})
    vendors.set_behavior("brave", "bad_request")
    existing = set(psutil.Process().children())
    await await_error(relay.search("q"))
    assert set(psutil.Process().children()) <= existing
    await await_error(relay.search("q", read=1))
    assert set(psutil.Process().children()) - existing


async def test_request_is_sent_before_worker_start_blocks_event_loop(
    relay, vendors, write_settings, monkeypatch
):
    write_settings({"brave": 1})
    vendors.set_behavior("brave", "bad_request")
    call_counts = []

    def block_until_request_arrives(_pool, _count):
        deadline = time.monotonic() + 5
        while not vendors.calls and time.monotonic() < deadline:
            time.sleep(0.01)
        call_counts.append(len(vendors.calls))

    monkeypatch.setattr(WorkerPool, "prestart_worker", block_until_request_arrives)
    await await_error(relay.search("q", read=1))
    assert call_counts == [1]
