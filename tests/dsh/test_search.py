"""Searches in dsh: default reading, and the size of a result with many queries."""

import pytest

from searchrelay import Relay, Source
from searchrelay.dsh.bridge.limits import RESULT_BYTES
from searchrelay.dsh.bridge.search import run_search
from searchrelay.types import limits
from tests.dsh.helpers import LOOPBACK_ALLOWED, make_fetch_call, make_search_call

FACT = "The Skerry lighthouse was automated in 1987, when its last keeper retired."


def build_article(fact=""):
    paragraphs = [
        f"<p>Report {number} of the coast recorded the tides, the winds and the nesting birds.</p>"
        for number in range(900)
    ]
    paragraphs.insert(800, f"<p>{fact}</p>")
    return f"<title>Coast</title><article><h1>Coast</h1>{''.join(paragraphs)}</article>"


def format_lines(result):
    return [
        f"- [{source['title']}]({source['url']}) — {source.get('snippet', '')}\n"
        for source in result["sources"]
    ]


@pytest.fixture
async def relay(settings):
    settings.write_config(LOOPBACK_ALLOWED)
    settings.store_keys("tavily")
    async with Relay() as opened:
        yield opened


@pytest.fixture
def long_timeout(monkeypatch):
    monkeypatch.setattr("searchrelay.relay.search.read._BEST_EFFORT_TIMEOUT", 60)


def test_one_search_returns_fact_from_second_page(host, settings, vendors, site):
    settings.write_config(LOOPBACK_ALLOWED)
    settings.store_keys("tavily")
    urls = [
        site.add_resource("/first", "", 403),
        site.add_resource("/second", build_article(FACT)),
        site.add_resource("/hung", b"", hang=True),
    ]
    vendors.set_behavior("tavily", [Source(url, "Coast", "About the coast.") for url in urls])
    host.install_plugin()

    # On a loaded machine a worker's start can exceed the reading timeout, so a fetch starts one.
    warm_up = make_fetch_call(site.add_resource("/warm-up"))
    model = host.run_turn(warm_up, make_search_call("when was the lighthouse automated"))

    reply = model.results[-1]
    assert FACT in reply
    assert f"- [Coast]({urls[2]}) — About the coast." in reply
    assert "not read" not in reply
    assert len(reply.encode()) < 3000


@pytest.mark.usefixtures("long_timeout")
@pytest.mark.parametrize("word", ["tide ", "潮汐", "🌊 tide "])
@pytest.mark.parametrize("is_readable", [True, False])
async def test_ten_queries_fit_host_limit(relay, vendors, site, word, is_readable):
    sources = []
    for number in range(10):
        text = "".join(f"## {row}\n\n{word * 9}{number} {row}.\n\n" for row in range(200))
        status = 200 if is_readable else 404
        url = site.add_resource(f"/{number}", text, status, "text/markdown; charset=utf-8")
        sources.append(Source(url, word * 500, word * 1000))
    vendors.set_behavior("tavily", sources)

    result = await run_search(relay, word * 5, 10)

    content, lines = f"### {word * 5}\n\n{result['content']}\n\n", format_lines(result)
    assert len(lines) == 8
    assert ("\n  > " in content) == is_readable
    assert 10 * (len(content.encode()) + max(len(line.encode()) for line in lines)) < RESULT_BYTES
    assert len(content + "".join(lines)) < limits.SEARCH_TEXT


async def test_read_setting_of_zero_requests_no_page_and_keeps_snippets(
    relay, settings, vendors, site
):
    settings.write_config(f"[search]\nread = 0\n{LOOPBACK_ALLOWED}")
    snippet = "潮汐" * 600
    urls = [site.add_resource(f"/{number}") for number in range(8)]
    vendors.set_behavior("tavily", [Source(url, "潮汐", snippet) for url in urls])
    result = await run_search(relay, "潮汐", 8)
    assert [source["snippet"] for source in result["sources"]] == [snippet] * 8
    assert site.requests == []
