"""SearXNG's JSON API, with the parameters that each known client sends."""

import pytest

from tests.server.helpers import write_settings
from tests.settings.helpers import write_file

CLIENT_REQUESTS = {
    "LangChain": "/searxng?language=en",
    "LiteLLM": "/searxng/search?language=jp",
    "Open WebUI": "/searxng/?pageno=1&safesearch=1&language=all&time_range=&categories="
    "&theme=simple&image_proxy=0",
    "Cherry Studio": "/searxng/search?language=auto&engines=searchrelay",
    "Dify": "/searxng?categories=general&time_range=all",
    "LibreChat": "/searxng/search?pageno=1&categories=news&language=all&safesearch=0"
    "&engines=google,bing,duckduckgo",
}
EXPECTED_NOTICES = {
    "LiteLLM": "language is not",
    "Open WebUI": "not applied: safesearch.",
    "LibreChat": "not applied: categories, engines.",
}


@pytest.mark.parametrize("client", CLIENT_REQUESTS)
async def test_response_has_fields_that_clients_need(server, client):
    path = f"{CLIENT_REQUESTS[client]}&q=%E6%BD%AE%E6%B1%90&format=json"
    content = (await server.send_request("GET", path, headers={"Accept": "text/html"})).json
    results = content["results"]
    assert (content["query"], content["number_of_results"], content["answers"]) == ("潮汐", 8, [])
    assert results == sorted(results, key=lambda result: -result["score"])
    assert all(result["url"] and result["title"] and result["content"] for result in results)
    assert (results[0]["engines"], results[0]["category"]) == (["tavily"], "general")
    notices = " ".join(content["notices"])
    assert EXPECTED_NOTICES[client] in notices if client in EXPECTED_NOTICES else not notices


async def test_form_post_applies_time_range(server, vendors):
    form = {"q": "tides", "time_range": "Month"}
    assert (await server.send_request("POST", "/searxng/search", data=form)).json["results"]
    assert vendors.calls[0].json["time_range"] == "month"


async def test_pages_do_not_overlap(server):
    pages = [await server.get_json(f"/searxng?q=tides&pageno={number}") for number in (1, 2)]
    urls = [result["url"] for page in pages for result in page["results"]]
    assert len(set(urls)) == len(urls) > 8


@pytest.mark.parametrize(
    ("query", "expected"),
    [("q=+", "q is missing"), ("q=a&pageno=0", "pageno"), ("q=a&pageno=8", "limit of 50")],
)
async def test_invalid_parameters_give_400(server, query, expected):
    assert expected in (await server.get_json(f"/searxng/search?{query}", status=400))["error"]


async def test_failure_is_not_empty_success(server, vendors):
    vendors.set_behavior("tavily", "bad_response")
    assert "results" not in await server.get_json("/searxng?q=tides", status=502)


async def test_config_lists_one_engine_and_no_settings(server):
    assert (await server.get_json("/searxng/config"))["engines"] == [
        {"name": "searchrelay", "enabled": True, "categories": ["general", "web"]}
    ]


async def test_json_post_states_ignored_filter_in_first_result(server, home, vendors, site):
    write_settings(home, vendors, site, 'order = ["jina"]', tavily="enabled = false")
    write_file(home / "keys/jina", "made-up-jina-key")
    response = await server.post_json("/searxng/search", {"q": "潮汐", "time_range": "day"})
    [notice] = response["notices"]
    assert "freshness" in notice
    assert response["results"][0]["content"].endswith(f"\n\n[searchrelay: {notice}]")
