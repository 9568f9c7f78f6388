"""URL matching, cooldowns and unexpected responses, for all adapters."""

import asyncio
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchrelay.fetchers.sites import SITE_ADAPTERS
from searchrelay.fetchers.sites.api import ApiClient
from tests.fetchers.sites import test_forums, test_github, test_stack_exchange

JSON_VALUES = st.sampled_from(
    [None, True, -1, 10**30, 1e300, "", "\x1b[2J<b>", "0001-01-01T00:00:00", [], [None], {}]
)
# A page URL, its API URL, an item, and a function that wraps the item in a response.
CONTRACTS = {
    "github": (
        f"{test_github.WEB}/issues/7",
        f"{test_github.API}/issues/7",
        test_github.make_issue(labels=[], reactions={}),
        dict,
    ),
    "stack-exchange": (
        test_stack_exchange.URL,
        test_stack_exchange.get_api_url("questions/11"),
        test_stack_exchange.QUESTION | {"answer_count": 0},
        lambda item: {"items": [item]},
    ),
    "hacker-news": (
        test_forums.ITEM_URL,
        test_forums.ITEM_API,
        test_forums.make_item(1, "A"),
        dict,
    ),
    "discourse": (
        test_forums.TOPIC_URL,
        f"{test_forums.TOPIC_API}.json",
        test_forums.make_topic(1, 1, 1)["post_stream"]["posts"][0],
        lambda item: {"title": "Neap", "post_stream": {"posts": [item]}},
    ),
}


@pytest.mark.parametrize(
    "url",
    [
        "https://github.com/sea",
        "https://github.com/topics/tides",
        "https://github.com/sea/tides/issues?q=ebb",
        "https://github.com/sea/tides/releases/download/v2/tides.zip",
        "https://github.com/sea/tides/pull/7.diff",
        "https://github.com.site.example/sea/tides",
        "https://stackoverflow.com/questions/tagged/python",
        "https://notstackoverflow.com/questions/11",
        "https://news.ycombinator.com/news",
        "https://arxiv.org/pdf/2104.12255",
        "https://export.arxiv.org/abs/2104.12255",
        "https://forum.example/t/123/4",
        "https://forum.example/t/neap/5.json",
        "https://forum.example/t/neap/5?token=abc",
    ],
)
def test_other_urls_match_no_adapter(url):
    assert not [adapter for adapter in SITE_ADAPTERS if adapter().matches_url(url)]


@pytest.mark.parametrize("name", CONTRACTS)
async def test_an_unexpected_field_gives_a_page_or_falls_back(site, add_json, fetch_page, name):
    url, api_url, item, wrap_item = CONTRACTS[name]
    loop, used_fallback = asyncio.get_running_loop(), set()
    site.add_resource(url)

    @given(st.dictionaries(st.sampled_from(list(item)), JSON_VALUES, max_size=2))
    def check_response(overrides):
        add_json(api_url, wrap_item(item | overrides))
        page = asyncio.run_coroutine_threadsafe(fetch_page(url), loop).result()
        assert page.content.startswith("#")
        assert "\x1b" not in page.content + page.title
        used_fallback.add(page.title == "Tides")

    await asyncio.to_thread(check_response)
    assert used_fallback == {False, True}


def test_a_cooldown_is_never_shortened_and_expires(monkeypatch):
    client, started_at = ApiClient(), time.monotonic()
    client.start_cooldown("host", 600)
    client.start_cooldown("host", 1)
    for elapsed, expected in ((500, True), (700, False)):
        monkeypatch.setattr(time, "monotonic", lambda now=started_at + elapsed: now)
        assert client.is_in_cooldown("host") is expected
        assert not client.is_in_cooldown("other")
