"""`web_fetch` under the official client, with the server in this process."""

import pytest
from markdown_it import MarkdownIt
from mcp import Client

from searchrelay import Relay
from searchrelay.mcp.server import create_server
from tests.support.homes import write_home
from tests.support.site import ARTICLE, MockSite
from tests.support.vendors import make_mock_server

MARKUP = "![i](/pixel.png)"


@pytest.fixture
def site(home):
    with make_mock_server() as vendors, MockSite() as site:
        write_home(home, vendors, {}, "fetch.allow_private = ['127.0.0.1']")
        yield site


async def call_fetch(is_error=False, **arguments):
    async with Relay() as relay, Client(create_server(relay)) as client:
        result = await client.call_tool("web_fetch", arguments)
    assert bool(result.is_error) == is_error, result.content[0].text
    return result.content[0].text


def assert_no_active_markup(text):
    assert "pixel.png" in text
    html = MarkdownIt().render(text)
    assert "<img" not in html
    assert "<a " not in html


async def test_redirect_target_stays_text(site):
    target = site.add_resource(f"/page?{MARKUP}", ARTICLE * 50)
    url = site.add_resource("/start", "", 302, headers={"Location": target})
    assert_no_active_markup(await call_fetch(url=url))
    assert_no_active_markup(await call_fetch(url=target + "#tides", max_chars=200))


async def test_error_body_and_failed_url_stay_text(site):
    body = f'{{"error": "{MARKUP} <img src=/pixel.png>"}}'
    url = site.add_resource(f"/api?{MARKUP}", body, 400, "application/json")
    assert_no_active_markup(await call_fetch(is_error=True, url=url))
    assert_no_active_markup(await call_fetch(url=site.add_resource("/a"), urls=[url]))


async def test_urls_share_one_reply_budget(site):
    urls = [
        site.add_resource(f"/{n}", f"潮水 {n}。\n\n" * 9999, 200, "text/plain") for n in range(10)
    ]
    text = await call_fetch(url=urls[0], urls=urls)
    assert [text.count(f"URL: {url} ") for url in urls] == [1] * 10
    assert 25_000 < len(text.encode()) < 45_000
    assert len(await call_fetch(urls=urls[:2], max_chars=1000)) < 1700
    assert "one URL" in await call_fetch(is_error=True, urls=urls, offset=5)
    assert "Every URL failed" in await call_fetch(is_error=True, urls=["ftp://a/", "ftp://b/"])


async def test_fresh_bypasses_cache(site):
    url = site.add_resource("/a")
    await call_fetch(url=url)
    assert "Cached: " in await call_fetch(url=url, offset=5)
    assert "Cached: " not in await call_fetch(url=url, offset=5, fresh=True)


async def test_map_output_is_bounded(site):
    links = "".join(f"<p><a href=/p{n}>Page {n}</a>" for n in range(2000))
    text = await call_fetch(url=site.add_resource("/", links), map=True, focus="1999")
    assert len(text) < 8200
    assert "of 2,000 pages" in text
    assert text.partition("\n- ")[2].startswith("[Page 1999]")
