"""MCP over Streamable HTTP, through the official client."""

import pytest
from mcp import Client

from searchrelay.mcp.tools import TOOLS
from tests.server.helpers import build_tool_call


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_official_client_lists_and_calls_tools(server, site, mode):
    async with Client(f"{server.url}/t/{server.token}/mcp", mode=mode) as client:
        assert [tool.name for tool in (await client.list_tools()).tools] == list(TOOLS)
        search = await client.call_tool("web_search", {"query": "tides", "read": 0})
        page = await client.call_tool("web_fetch", {"url": site.add_resource("/page")})
        error = await client.call_tool("web_search", {"query": "tides", "count": 99})
    assert "https://" in search.content[0].text
    assert "The moon pulls" in page.content[0].text
    assert (search.is_error, page.is_error, error.is_error) == (False, False, True)


async def test_only_loopback_origin_is_allowed(server):
    call = build_tool_call("web_search", query="tides", read=0)
    for headers, status in [
        ({"Origin": "https://site.example"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://localhost:6274"}, 200),
        ({"Host": "host.docker.internal:8377"}, 200),
    ]:
        result = await server.send_request("POST", "/mcp", json=call, headers=headers)
        assert (result.status, result.json["jsonrpc"]) == (status, "2.0")


async def test_get_and_delete_are_not_allowed(server):
    for method in ("GET", "DELETE"):
        result = await server.send_request(method, "/mcp")
        assert (result.status, result.headers["Allow"]) == (405, "POST")
