"""Tavily's API, through the unmodified Python and JavaScript SDKs."""

import asyncio
import json
from datetime import UTC, datetime, timedelta

import pytest
from tavily import AsyncTavilyClient, TavilyClient, errors

from searchrelay import Source
from searchrelay.types.http import Response
from tests.dsh import tools
from tests.server.helpers import write_settings
from tests.support.site import MockSite

LONG_PAGE = "".join(
    f"## Part {index}\n\n{'Barnacles cling to rocks. ' if index == 40 else ''}"
    f"{'The moon pulls on the sea. ' * 10}\n\n"
    for index in range(60)
)
NODE_SCRIPT = """
const [packageDirectory, apiBaseURL, pageUrl] = process.argv.slice(1);
const { tavily } = require(packageDirectory);
const client = tavily({ apiKey: process.env.RELAY_TOKEN, apiBaseURL });
Promise.all([
  client.search("tides", { maxResults: 2 }),
  client.extract([pageUrl, `${pageUrl}-missing`]),
  client.search("tides", { maxResults: 99 }).catch((error) => error.message),
]).then((results) => console.log(JSON.stringify(results)));
"""


@pytest.fixture
async def client(server):
    async with AsyncTavilyClient(server.token, api_base_url=f"{server.url}/tavily") as client:
        yield client


def format_date(days_ago):
    return (datetime.now(UTC).date() - timedelta(days_ago)).isoformat()


async def test_sync_client_gets_ranked_results(server):
    client = TavilyClient(server.token, api_base_url=f"{server.url}/tavily/")
    response = await asyncio.to_thread(client.search, "tides", max_results=3)
    assert (response["query"], response["images"], response["notices"]) == ("tides", [], [])
    assert [result["score"] for result in response["results"]] == [1, 0.99, 0.98]
    assert all(result["title"] and result["content"] for result in response["results"])


async def test_filters_reach_vendor(client, vendors):
    await client.search(
        "tides",
        time_range="w",
        country="Germany",
        include_domains=["sea.example"],
        exclude_domains=["spam.example"],
    )
    sent = vendors.calls[0].json
    assert (sent["time_range"], sent["country"]) == ("week", "germany")
    assert (sent["include_domains"], sent["exclude_domains"]) == (["sea.example"], ["spam.example"])


@pytest.mark.parametrize(
    ("options", "time_range", "expected_titles"),
    [
        ({"days": 3}, "week", ["1", "undated"]),
        ({"start_date": format_date(20), "end_date": format_date(5)}, "month", ["5", "undated"]),
        ({"end_date": format_date(6)}, None, ["500", "undated"]),
    ],
)
async def test_date_range_is_enforced(client, vendors, options, time_range, expected_titles):
    sources = [Source(f"https://a.example/{n}", str(n), "x", format_date(n)) for n in (1, 5, 500)]
    vendors.set_behavior("tavily", [*sources, Source("https://b.example/", "undated", "x")])
    response = await client.search("tides", **options)
    assert vendors.calls[0].json.get("time_range") == time_range
    assert [result["title"] for result in response["results"]] == expected_titles
    assert "no date" in response["notices"][-1]
    assert response["results"][0]["content"].endswith(f"{response['notices'][-1]}]")


@pytest.mark.parametrize(
    ("options", "reported"),
    [
        ({"topic": "news", "exact_match": True, "include_images": False}, "topic, exact_match."),
        ({"topic": "general", "days": 3}, ": days."),
        ({"include_domains": ["a.example"], "include_domains_mode": "prefer"}, "include_domains"),
        ({"include_raw_content": "none"}, "not applied: include_raw_content."),
        ({"future_filter": "x"}, "future_filter"),
    ],
)
async def test_unapplied_parameters_are_reported(client, vendors, options, reported):
    vendors.set_behavior("tavily", [Source("https://b.example/", "Tides", "x")])
    response = await client.search("tides", **options)
    assert response["results"]
    assert reported in " ".join(response["notices"])


async def test_answer_is_returned_on_request_or_reported_missing(client, vendors):
    assert (await client.search("tides"))["answer"] is None
    assert (await client.search("tides", include_answer="false"))["answer"] is None
    assert (await client.search("tides", include_answer="basic"))["answer"]
    vendors.set_behavior("tavily", Response(status=200, body=b'{"results": []}'))
    assert "no answer" in (await client.search("other", include_answer=True))["notices"][-1]


async def test_raw_content_and_advanced_depth_read_pages(client, vendors, site):
    url = site.add_resource("http://sea.example/long", LONG_PAGE, 200, "text/markdown")
    vendors.set_behavior("tavily", [Source(url, "Sea", "x"), Source(f"{url}-missing", "No", "x")])
    response = await client.search("barnacles", include_raw_content=True, search_depth="advanced")
    found, missing = response["results"]
    assert found["raw_content"].strip() == LONG_PAGE.strip()
    assert "Barnacles cling" in found["content"]
    assert missing["raw_content"] is None
    assert f"{url}-missing: The site responded with HTTP 404." in response["notices"]


async def test_extract_keeps_requested_url_and_lists_failures(server, client, site):
    site.add_resource("/page")
    moved_url = site.add_resource("/moved", "", 302, headers={"Location": "/page"})
    slow_url = site.add_resource("/slow", "", hang=True)
    [result] = (await client.extract(moved_url))["results"]
    assert (result["url"], result["title"]) == (moved_url, "Tides")
    assert "The moon pulls" in result["raw_content"]

    response = await server.post_json(
        "/tavily/extract", {"urls": [slow_url, "not a URL"], "timeout": 0.2}
    )
    assert [failure["url"] for failure in response["failed_results"]] == [slow_url, "not a URL"]


async def test_extract_query_selects_passages(client, site):
    url = site.add_resource("/long", LONG_PAGE, 200, "text/markdown")
    [result] = (await client.extract(url, query="barnacles", chunks_per_source=2))["results"]
    assert "Barnacles cling" in result["raw_content"]
    assert len(result["raw_content"]) <= 1000


async def test_truncation_is_stated_in_raw_content(client, site):
    url = site.add_resource("/long", LONG_PAGE * 13, 200, "text/plain")
    [result] = (await client.extract(url))["results"]
    assert result["raw_content"].splitlines()[-1].startswith("[searchrelay: Truncated at character")


async def test_unsupported_parameter_is_logged_once(client, caplog):
    for _ in range(2):
        await client.search("tides", logged_filter="x")
    assert caplog.messages == ["Unsupported parameters were not applied: logged_filter."]


async def test_extract_applies_address_guard(client):
    with MockSite() as private_site:
        response = await client.extract(private_site.add_resource("/page"))
        assert (response["results"], private_site.requests) == ([], [])
    assert "allow_private" in response["failed_results"][0]["error"]


async def test_errors_become_sdks_exceptions(server, client, home, vendors, site):
    with pytest.raises(errors.BadRequestError, match=r"max_results .* 50"):
        await client.search("tides", max_results=99)
    with pytest.raises(errors.BadRequestError, match="not a valid country"):
        await client.search("tides", country="narnia")
    with pytest.raises(errors.InvalidAPIKeyError, match="token show"):
        await asyncio.to_thread(TavilyClient("x", api_base_url=f"{server.url}/tavily").search, "q")
    write_settings(home, vendors, site, tavily="daily_limit = 1")
    await client.search("first")
    with pytest.raises(errors.UsageLimitExceededError, match="tavily"):
        await client.search("second")


async def test_vendors_401_is_gateway_error(server, vendors):
    vendors.set_behavior("tavily", "auth")
    content = await server.post_json("/tavily/search", {"query": "tides"}, status=502)
    assert "tavily" in content["detail"]["error"].lower()


async def test_javascript_sdk_searches_and_extracts(server, site, monkeypatch):
    monkeypatch.setenv("RELAY_TOKEN", server.token)
    modules = tools.install_npm_package("@tavily/core@0.7.13").parent
    arguments = [modules / "@tavily/core", f"{server.url}/tavily", site.add_resource("/page")]
    process = await asyncio.create_subprocess_exec(
        tools.NODE, "-e", NODE_SCRIPT, *arguments, stdout=asyncio.subprocess.PIPE
    )
    search, extract, error_message = json.loads((await process.communicate())[0])
    assert len(search["results"]) == 2
    assert "The moon pulls" in extract["results"][0]["rawContent"]
    assert "404" in extract["failedResults"][0]["error"]
    assert "max_results" in error_message
