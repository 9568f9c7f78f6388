"""Several URLs, concurrent calls, page versions and misses."""

import asyncio

import pytest

from searchrelay import Page, RelayError
from tests.support.awaiting import await_error, wait_until
from tests.support.site import ARTICLE

HOST = "http://pages.example.com"
FOOTER_PAGE = (
    ARTICLE
    + '<footer id="legal"><nav><a href="/a">Imprint</a></nav>Registered number 4711.</footer>'
)


def add_text(site, name, text, **options):
    return site.add_resource(f"{HOST}/{name}", text, 200, "text/plain; charset=utf-8", **options)


async def test_url_without_scheme_uses_https(vendors, relay):
    result = await relay.fetch(" docs.example.com/x ", engine="tavily")
    assert vendors.calls[0].json["urls"] == ["https://docs.example.com/x"]
    assert result.content == "As Tavily read it."


@pytest.mark.parametrize("budget", [{"max_chars": 3000}, {"max_bytes": 3000}])
async def test_urls_share_one_budget_and_fail_separately(site, relay, budget):
    long_text = "潮水 and tide.\n\n" * 999
    urls = [
        add_text(site, "short", "Brief."),
        "ftp://a/",
        *(add_text(site, n, long_text) for n in "ab"),
    ]
    short, error, *long_pages = await relay.fetch_many(urls, **budget)
    assert (short.content, short.next_offset) == ("Brief.", None)
    assert isinstance(error, RelayError)
    text = "".join(page.content for page in (short, *long_pages))
    assert 2900 < len(text if "max_chars" in budget else text.encode()) <= 3000
    assert all(page.next_offset == len(page.content) for page in long_pages)


@pytest.mark.parametrize("urls", [[], [HOST] * 11, HOST, [None]])
async def test_invalid_url_list_is_rejected_before_any_request(site, relay, urls):
    assert (await await_error(relay.fetch_many(urls))).kind == "invalid"
    assert site.requests == []


async def test_identical_concurrent_fetches_make_one_request(site, relay):
    url = site.add_resource(f"{HOST}/a")
    results = await asyncio.gather(*(relay.fetch(url) for _ in range(50)))
    assert ({result.title for result in results}, site.targets) == ({"Tides"}, [url])


async def test_cancelling_first_caller_does_not_cancel_others(vendors, relay):
    release = []

    async def respond(_):
        await wait_until(lambda: release)
        return Page(content="Late.")

    vendors.set_behavior("tavily", respond)
    first, second = (asyncio.create_task(relay.fetch(HOST, engine="tavily")) for _ in range(2))
    await wait_until(lambda: vendors.calls)
    first.cancel()
    await asyncio.wait([first])
    release.append(True)
    assert ((await second).content, len(vendors.calls)) == ("Late.", 1)


@pytest.mark.parametrize("has_changed", [True, False])
async def test_continuation_reports_replaced_version(site, relay, has_changed):
    headers = {"Cache-Control": "no-cache"}
    url = add_text(site, "a", "Version 1 of the tide table.\n\n" * 99, headers=headers)
    first = await relay.fetch(url, max_chars=500)
    add_text(site, "a", f"Version {1 + has_changed} of the tide table.\n\n" * 99, headers=headers)
    await relay.fetch(url, focus="tide", max_chars=100)
    second = await relay.fetch(url, offset=first.next_offset)
    assert ("has changed" in " ".join(second.notices)) == has_changed
    restarted = await relay.fetch(url, max_chars=500)
    assert (await relay.fetch(url, offset=restarted.next_offset)).notices == ()


@pytest.mark.parametrize(("anchor", "focus"), [("", "registered number"), ("#legal", None)])
async def test_miss_is_retried_on_full_page(site, relay, anchor, focus):
    url = site.add_resource(f"{HOST}/a", FOOTER_PAGE)
    assert "4711" not in (await relay.fetch(url)).content
    result = await relay.fetch(url + anchor, focus=focus)
    assert "4711" in result.content
    assert result.full


async def test_miss_on_full_page_keeps_main_content_offsets(site, relay):
    result = await relay.fetch(site.add_resource(f"{HOST}/a", FOOTER_PAGE), focus="xylophone")
    assert (result.full, len(site.requests)) == (False, 2)


async def test_vendor_copy_names_site_error(site, relay):
    url = site.add_resource(f"{HOST}/a", "", 503)
    for result in [await relay.fetch(url), await relay.fetch(url)]:
        assert "tavily supplied" in result.notices[0]
        assert "503" in result.notices[0]


@pytest.mark.parametrize("settings", ["", "engines = false"])
async def test_api_error_body_and_retry_after_reach_caller(
    site, vendors, relay, write_config, settings
):
    write_config(settings)
    for engine in ("tavily", "firecrawl"):
        vendors.set_behavior(engine, "unreadable")
    body = '{"message": "API rate limit exceeded"}'
    url = site.add_resource(f"{HOST}/api", body, 429, "application/json", {"Retry-After": "120"})
    error = await await_error(relay.fetch(url))
    assert "API rate limit exceeded" in error.message
    assert "Retry-After: 120 s" in error.message


async def test_local_engine_never_falls_back(site, vendors, relay):
    error = await await_error(relay.fetch(site.add_resource(HOST + "/", "", 403), engine="local"))
    assert (error.status, vendors.calls) == (403, [])
