"""Through the relay: when a page goes on to the engines, and when it must not."""

import asyncio
import subprocess
import sys

import pytest

from searchrelay import Page
from tests.extraction.formats.pdfs import SCAN, make_pdf
from tests.extraction.workers.test_workers import SLOW_PDF, wait_for_busy_workers
from tests.support.awaiting import await_error
from tests.support.site import CHALLENGE, SHELL, WECHAT_BLOCK_PAGE, MockSite, build_meta_refresh

URL = "http://pages.example.com/tides"


def list_outcomes(result):
    return [(attempt.engine, attempt.outcome) for attempt in result.attempts]


async def test_a_readable_page_reaches_no_vendor(site, vendors, relay):
    result = await relay.fetch(site.add_resource(URL))
    assert (result.engine, result.title, result.url) == ("local", "Tides", URL)
    assert vendors.calls == []


@pytest.mark.parametrize(
    "resource",
    [
        {"body": CHALLENGE},
        {"body": WECHAT_BLOCK_PAGE},
        {"body": SHELL},
        {"body": make_pdf(SCAN), "content_type": "application/pdf"},
        {"status": 403},
        {"status": 429},
        {"status": 503},
    ],
)
async def test_what_is_not_the_page_goes_on_to_the_engines(site, relay, resource):
    result = await relay.fetch(site.add_resource(URL, **resource))
    assert result.content == "As Tavily read it."
    assert list_outcomes(result) == [("local", "unreadable"), ("tavily", "ok")]
    assert result.attempts[0].status == resource.get("status", 200)


async def test_block_page_from_every_fetcher_fails_clearly_and_is_not_cached(site, vendors, relay):
    vendors.set_behavior("tavily", Page(content="当前环境异常，完成验证后即可继续访问。"))
    vendors.set_behavior("firecrawl", "unreadable")
    error = await await_error(relay.fetch(site.add_resource(URL, CHALLENGE)))
    assert list_outcomes(error) == [
        (name, "unreadable") for name in ("local", "tavily", "firecrawl")
    ]
    assert "challenge" in error.message

    result = await relay.fetch(site.add_resource(URL))
    assert (result.title, result.cached) == ("Tides", False)


async def test_a_true_404_is_the_answer(site, vendors, relay):
    result = await relay.fetch(URL)
    assert (result.status, result.engine, vendors.calls) == (404, "local", [])


@pytest.mark.parametrize("sent", ["", "<p>half a page"])
async def test_a_site_that_hangs_leaves_the_engines_time(site, relay, sent):
    result = await relay.fetch(site.add_resource(URL, sent, hang=True), deadline=5)
    assert list_outcomes(result) == [("local", "timeout"), ("tavily", "ok")]


async def test_a_page_too_slow_to_convert_leaves_the_engines_time(site, relay):
    result = await relay.fetch(site.add_resource(URL, SLOW_PDF, 200, "application/pdf"), deadline=6)
    assert list_outcomes(result) == [("local", "timeout"), ("tavily", "ok")]


async def test_a_heavy_page_stalls_no_search(site, relay):
    heavy = asyncio.create_task(
        relay.fetch(site.add_resource(URL, SLOW_PDF, 200, "application/pdf"))
    )
    await wait_for_busy_workers()
    assert (await relay.search("tides")).sources
    assert not heavy.done()
    heavy.cancel()


@pytest.mark.parametrize(
    ("resource", "kind"),
    [
        ({"body": b"\0" * 99, "content_type": "video/mp4"}, "unsupported"),
        ({"body": b" " * 30_000_001}, "too_large"),
    ],
)
async def test_what_no_engine_should_try_ends_here(site, vendors, relay, resource, kind):
    assert (await await_error(relay.fetch(site.add_resource(URL, **resource)))).kind == kind
    assert vendors.calls == []


@pytest.mark.parametrize(
    ("url", "status"),
    [(f"{URL}?token=abcdef0123456789", 403), (f"{URL}?X-Amz-Signature=0123abcd", 403), (URL, 401)],
)
async def test_a_url_that_looks_private_reaches_no_vendor(site, vendors, relay, url, status):
    error = await await_error(relay.fetch(site.add_resource(url, "", status)))
    assert (error.kind, error.status, vendors.calls) == ("unreadable", status, [])
    assert "not sent to an engine" in error.message


@pytest.mark.parametrize("origin", ["typed", "redirect", "refresh"])
@pytest.mark.parametrize("allowed", [False, True])
async def test_a_private_address_reaches_no_vendor(
    site, vendors, write_config, relay, origin, allowed
):
    write_config('allow_private = ["127.0.0.1"]' if allowed else "")
    with MockSite() as internal:
        url = internal.add_resource("/wiki", CHALLENGE)
        if origin == "redirect":
            url = site.add_resource(URL, "", 302, headers={"Location": url})
        elif origin == "refresh":
            url = site.add_resource(URL, build_meta_refresh(url))
        error = await await_error(relay.fetch(url))
        assert (error.kind, internal.targets) == (
            ("unreadable", ["/wiki"]) if allowed else ("blocked", [])
        )
    assert vendors.calls == []


async def test_with_local_off_only_engines_read_and_the_guard_stays(site, write_config, relay):
    write_config("local = false")
    assert (await relay.fetch(site.add_resource(URL))).engine == "tavily"
    assert (await await_error(relay.fetch(site.add_resource("/")))).kind == "blocked"
    assert site.requests == []


async def test_no_key_or_earlier_cookie_reaches_page(site, relay):
    await relay.search("tides")
    site.add_resource(URL, build_meta_refresh("/next"), headers={"Set-Cookie": "visitor=1"})
    site.add_resource("http://pages.example.com/next")
    for _ in range(2):
        await relay.fetch(URL, cache=False)
    assert len(site.requests) == 4
    assert ["visitor" in str(request) for request in site.requests] == [False, True] * 2
    for word in ("secret", "authorization"):
        assert word not in str(site.requests).lower()


def test_a_search_imports_none_of_the_readers_libraries(write_config):
    code = "import sys, searchrelay; assert searchrelay.search('tides').sources;print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    loaded = set(run.stdout.split())
    assert "aiohttp" in loaded
    assert not loaded & {"selectolax", "w3lib", "anydoc", "feedparser", "pypdfium2"}
    assert "searchrelay.fetchers.http" not in loaded


async def test_with_engines_off_a_block_page_reaches_no_vendor(site, vendors, relay, write_config):
    write_config("engines = false")
    error = await await_error(relay.fetch(site.add_resource(URL, CHALLENGE)))
    assert (error.kind, vendors.calls) == ("unreadable", [])
    assert "engines = false" in error.message
