"""`searchrelay mcp` as a real process, under the official client."""

import asyncio
import json
import os
import re
import signal
import subprocess
import sys
from contextlib import asynccontextmanager

import pytest
from mcp import Client, StdioServerParameters

from searchrelay.render import UNTRUSTED
from tests.relay.pages import serve_long_pages
from tests.support.awaiting import wait_until
from tests.support.homes import write_home
from tests.support.vendors import make_mock_server

COMMAND = [sys.executable, "-m", "searchrelay", "mcp"]
# Less than an attempt's timeout, which would close the vendor's connection without a cancellation.
WAIT_TIMEOUT = 8


@pytest.fixture
def vendors(home):
    with make_mock_server() as running:
        write_home(home, running, {"exa": 1}, "fetch.allow_private = ['127.0.0.1']")
        yield running


@pytest.fixture
async def site():
    async with serve_long_pages() as sources:
        yield sources


@asynccontextmanager
async def connect_client(mode="auto"):
    server = StdioServerParameters(command=COMMAND[0], args=COMMAND[1:], env=dict(os.environ))
    async with Client(server, mode=mode) as client:
        yield client


def list_keywords(schema):
    nested = [*schema.get("properties", {}).values(), *filter(None, [schema.get("items")])]
    assert isinstance(schema["type"], str)
    return set(schema).union(*map(list_keywords, nested))


@pytest.mark.parametrize("mode", ["auto", "legacy"])
async def test_both_tools_have_basic_schemas_and_return_results(vendors, site, mode):
    vendors.set_behavior("exa", site("one", "two"))
    async with connect_client(mode) as client:
        tools = (await client.list_tools()).tools
        assert [tool.name for tool in tools] == ["web_search", "web_fetch"]
        plain = {"type", "properties", "required", "description", "items", "enum"}
        for tool in tools:
            assert tool.annotations.read_only_hint
            assert list_keywords(tool.input_schema) <= plain | {"minimum", "maximum"}

        arguments = {"query": "quokka 中文", "count": "2", "freshness": "week", "read": 1.0}
        found = await client.call_tool("web_search", arguments | {"sites": None, "region": ""})
        assert found.content[0].text.startswith(UNTRUSTED)
        assert "quokka of one" in found.content[0].text
        assert vendors.calls[0].json["query"] == "quokka 中文"
        assert "startPublishedDate" in vendors.calls[0].json

        url = site("two")[0].url
        first = (await client.call_tool("web_fetch", {"url": url})).content[0].text
        offset = int(re.search(r"offset=(\d+)", first)[1])
        remainder = (
            (await client.call_tool("web_fetch", {"url": url, "offset": offset})).content[0].text
        )
        assert first.startswith(UNTRUSTED)
        assert (first + remainder).count("Nothing of note") == 600
        focused = await client.call_tool("web_fetch", {"url": url, "focus": "quokka"})
        assert "quokka of two" in focused.content[0].text


async def test_failures_are_tool_errors_with_hints(vendors):
    vendors.set_behavior("exa", "quota")
    async with connect_client() as client:
        for tool, arguments, words in [
            ("web_search", {"query": "q"}, "keys add"),
            ("web_search", {}, "needs a query"),
            ("web_search", {"query": "q", "count": "many"}, "count"),
            ("web_search", {"query": "q", "engine": "exa"}, "Use one of"),
            ("web_fetch", {"url": "ftp://example.com/"}, "http"),
            ("web_crawl", {}, "web_fetch"),
        ]:
            result = await client.call_tool(tool, arguments)
            assert result.is_error
            assert words in result.content[0].text


async def test_cancellation_closes_vendor_socket_and_server_continues(vendors):
    vendors.set_behavior("exa", "hang", times=1)
    async with connect_client() as client:
        call = asyncio.create_task(client.call_tool("web_search", {"query": "q"}))
        await wait_until(lambda: vendors.calls, WAIT_TIMEOUT)
        call.cancel()
        await wait_until(lambda: vendors.calls[0].disconnected, WAIT_TIMEOUT)
        assert not (await client.call_tool("web_search", {"query": "q"})).is_error


@pytest.mark.parametrize("ending", ["input closes", "Ctrl-C"])
async def test_server_exits_mid_search(vendors, ending):
    vendors.set_behavior("exa", "hang")
    hello = {"protocolVersion": "2025-11-25", "capabilities": {}}
    messages = [
        {
            "id": 1,
            "method": "initialize",
            "params": hello | {"clientInfo": {"name": "t", "version": "1"}},
        },
        {"method": "notifications/initialized"},
        {
            "id": 2,
            "method": "tools/call",
            "params": {"name": "web_search", "arguments": {"query": "q"}},
        },
    ]
    # A background job inherits SIGINT as ignored; a handler is reset to the default on exec.
    previous_handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    server = subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    signal.signal(signal.SIGINT, previous_handler)
    with server:
        for message in messages:
            server.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
            server.stdin.flush()
        server.stdout.readline()
        await wait_until(lambda: vendors.calls, WAIT_TIMEOUT)
        if ending == "Ctrl-C":
            server.send_signal(signal.SIGINT)
        else:
            server.stdin.close()
        # Well before the attempt's own timeout of 10 s; the benchmark has the real figure.
        server.wait(timeout=6)
    assert len(vendors.calls) == 1


async def test_arguments_are_coerced_and_blank_values_use_defaults(vendors, home):
    write_home(home, vendors, {"exa": 1}, "search.exclude_sites = ['spam.example']")
    async with connect_client() as client:
        for number, blank in enumerate([None, " ", [], [""], "[]"], 404):
            arguments = {"query": number, "sites": '["example.com"]', "exclude_sites": blank}
            assert not (await client.call_tool("web_search", arguments)).is_error
            sent = vendors.calls[-1].json
            assert sent["query"] == str(number)
            assert sent["includeDomains"] == ["example.com"]
            assert sent["excludeDomains"] == ["spam.example"]
        broken = await client.call_tool("web_search", {"query": "q", "sites": "[example.com"})
        assert broken.is_error
        assert broken.content[0].text.startswith("sites: ")


async def test_continuation_hint_lists_required_arguments(vendors, site):
    async with connect_client() as client:
        for more, suffix in [
            ({"full": True}, " and full=true"),
            ({"focus": "quokka"}, ", no focus"),
        ]:
            part = await client.call_tool("web_fetch", {"url": site("one")[0].url} | more)
            assert re.search(rf"offset=\d+{suffix}\n", part.content[0].text)


@pytest.mark.parametrize(("name", "anchor"), [("moved", ""), ("one", "#one")])
async def test_continuation_hint_leads_to_stored_copy(vendors, site, name, anchor):
    url = site(name)[0].url
    async with connect_client() as client:
        first = (await client.call_tool("web_fetch", {"url": url + anchor})).content[0].text
        named, offset = re.search(r"fetch (\S+) again with offset=(\d+)", first).groups()
        remainder = await client.call_tool("web_fetch", {"url": named, "offset": offset})
    assert named == url
    assert not remainder.is_error
    assert "downloaded again" not in remainder.content[0].text


def test_malformed_request_gets_error_and_server_continues(vendors):
    with subprocess.Popen(COMMAND, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        responses = []
        for message in ({"id": 1, "method": 5}, {"id": 2, "method": "ping"}):
            server.stdin.write(json.dumps({"jsonrpc": "2.0"} | message).encode() + b"\n")
            server.stdin.flush()
            responses.append(json.loads(server.stdout.readline()))
    assert (responses[0]["id"], responses[0]["error"]["code"]) == (1, -32600)
    assert responses[1] == {"jsonrpc": "2.0", "id": 2, "result": {}}
    assert server.returncode == 0
