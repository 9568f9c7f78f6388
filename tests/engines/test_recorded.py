"""Real responses that others recorded. Not ours to ship, they live outside the project."""

import json
from pathlib import Path

import pytest

from searchrelay.types.errors import RelayError

RECORDED = Path(__file__).parents[3] / "shared" / "engines" / "recorded"
pytestmark = pytest.mark.skipif(not RECORDED.is_dir(), reason="the recorded responses are absent")

# File: where its rows are, their URL and title fields, the first snippet's start, the first date.
SEARCHES = {
    "anysearch-search": ("data.results", "url", "title", "The latest Go release", "2025-03-15"),
    "bocha-search": ("data.webPages.value", "url", "name", "Redis", "2026-09-08T14:00:57+08:00"),
    "brave-search": (
        "web.results",
        "url",
        "title",
        'A "Hello, World!" program is usually',
        "2024-12-27T15:49:55",
    ),
    "brave-search-2024": (
        "web.results",
        "url",
        "title",
        "Blu Tack is a reusable",
        "2023-11-23T09:26:19",
    ),
    "exa-search": ("results", "url", "title", "Ruby Programming", "2024-01-18T00:00:00Z"),
    "exa-search-no-contents": ("results", "url", "title", "", "2024-01-18T00:00:00Z"),
    "firecrawl-search": ("data.web", "url", "title", "The web crawling", None),
    "serpapi-search": ("organic_results", "link", "title", "Initial release", "2022-11-11"),
    "tavily-search": ("results", "url", "title", "## AI Agent Insider", None),
    "tavily-search-domains": ("results", "url", "title", "by [name]", None),
    "tinyfish-search": ("results", "url", "title", "$20/mo.", "2026-09-14"),
}
# File: where its text is, its URL, and the start of its title.
PAGES = {
    "exa-contents": ("results.0.text", "https://arxiv.org/abs/2307.06435", "A Comprehensive"),
    "firecrawl-scrape": ("data.markdown", "https://www.firecrawl.dev/", "Firecrawl - The"),
    "tinyfish-fetch": ("results.0.text", "https://vercel.com/pricing", "Vercel Pricing"),
}
FAILURES = {"bocha-quota-403": "quota"}


def serve_recording(client, file, path=""):
    """Serve the recording; return its engine and the part of its body at `path`."""
    recording = json.loads((RECORDED / f"{file}.json").read_bytes())
    engine, part = file.partition("-")[0], recording["body"]
    client.serve_body(engine, part, recording["status"])
    for step in filter(None, path.split(".")):
        part = part[int(step) if step.isdigit() else step]
    return engine, part


def test_every_recording_is_covered():
    assert {path.stem for path in RECORDED.glob("*.json")} == {*SEARCHES, *PAGES, *FAILURES}


@pytest.mark.parametrize("file", SEARCHES)
async def test_recorded_search(client, file):
    path, url, title, snippet, date = SEARCHES[file]
    engine, rows = serve_recording(client, file, path)
    sources = (await client.search(engine)).sources
    assert [(it.url, it.title) for it in sources] == [(row[url], row[title] or "") for row in rows]
    assert sources[0].snippet.startswith(snippet)
    assert next((it.published_at for it in sources if it.published_at), None) == date
    for leftover in ("<strong>", "&#x27;", "&quot;", " date: "):
        assert not any(leftover in it.snippet for it in sources)


@pytest.mark.parametrize("file", PAGES)
async def test_recorded_page(client, file):
    path, url, title = PAGES[file]
    engine, text = serve_recording(client, file, path)
    page = await client.fetch(engine)
    assert (page.content, page.url, page.title[: len(title)]) == (text, url, title)


@pytest.mark.parametrize("file", FAILURES)
async def test_recorded_failure(client, file):
    with pytest.raises(RelayError) as caught:
        await client.search(serve_recording(client, file)[0])
    assert caught.value.kind == FAILURES[file]
