"""Size and concurrency limits, cancellation and shutdown."""

import asyncio
import re
import signal
import socket
import subprocess

import aiohttp
import pytest

from searchrelay.server import app, connection, messages
from searchrelay.settings import AppPaths, tokens
from tests.cli.helpers import COMMAND, posix_only, run_cli
from tests.server.helpers import ServerClient, build_tool_call
from tests.support.awaiting import wait_until

MODERN_MCP_CALL = build_tool_call("web_search", query="tides")
MODERN_MCP_CALL["params"]["_meta"] = {
    "io.modelcontextprotocol/protocolVersion": "2026-07-28",
    "io.modelcontextprotocol/clientCapabilities": {},
}
MODERN_MCP_HEADERS = {
    "MCP-Protocol-Version": "2026-07-28",
    "Mcp-Method": "tools/call",
    "Mcp-Name": "web_search",
}


async def test_oversized_requests_give_413(server, site):
    async def iter_chunks():
        for _ in range(5):
            yield b" " * (messages.MAX_BODY_BYTES // 4)

    for path in ("/mcp", "/tavily/search", "/searxng"):
        for body in (b" " * (messages.MAX_BODY_BYTES + 1), iter_chunks()):
            assert (await server.send_request("POST", path, data=body)).status == 413
    urls = [f"{site.url}/{index}" for index in range(21)]
    content = await server.post_json("/tavily/extract", {"urls": urls}, status=413)
    assert (content["detail"]["error"], site.requests) == (
        "urls has 21 items; the limit is 20.",
        [],
    )


async def test_incomplete_body_gives_408(server, monkeypatch):
    monkeypatch.setattr(messages, "BODY_TIMEOUT", 0.05)
    reader, writer = await asyncio.open_connection("127.0.0.1", server.url.rpartition(":")[2])
    writer.write(b"POST /tavily/search HTTP/1.1\r\nHost: a\r\nContent-Length: 9\r\n\r\n{")
    assert (await reader.read()).startswith(b"HTTP/1.1 408")
    writer.close()


@pytest.mark.parametrize(
    "chunks",
    [[], [b"GET /healthz HT"], [b"GET /healthz HTTP/1.1\r\nHost: a\r\n\r\n", b"GET /"]],
    ids=["nothing", "partial", "partial after a response"],
)
async def test_incomplete_headers_close_connection(server, monkeypatch, chunks):
    monkeypatch.setattr(connection, "HEADER_TIMEOUT", 0.2)
    reader, writer = await asyncio.open_connection("127.0.0.1", server.url.rpartition(":")[2])
    async with asyncio.timeout(30):
        for chunk in chunks:
            writer.write(chunk)
            if chunk.endswith(b"\n"):
                await reader.readuntil(b"}")
        assert await reader.read() == b""
    writer.close()


async def test_header_timeout_does_not_limit_response_time(server, vendors, monkeypatch):
    monkeypatch.setattr(connection, "HEADER_TIMEOUT", 0.5)
    vendors.set_behavior("tavily", "ok", delay=0.7)
    assert (await server.get_json("/searxng?q=tides"))["results"]


async def test_unencoded_url_gets_hint(server):
    reader, writer = await asyncio.open_connection("127.0.0.1", server.url.rpartition(":")[2])
    writer.write("GET /searxng?q=潮汐 HTTP/1.1\r\nHost: a\r\n\r\n".encode())
    assert b"percent-encode" in await reader.read()
    writer.close()


async def test_excess_requests_give_429_until_slot_is_free(server, vendors, monkeypatch):
    monkeypatch.setattr(app, "MAX_ACTIVE_REQUESTS", 1)
    vendors.set_behavior("tavily", "hang", times=1)
    active_request = asyncio.create_task(server.get_json("/searxng?q=first"))
    await wait_until(lambda: vendors.calls)
    result = await server.send_request("GET", "/searxng?q=second")
    assert (result.status, result.headers["Retry-After"]) == (429, "1")
    await server.get_json("/healthz")
    active_request.cancel()
    await wait_until(lambda: vendors.calls[0].disconnected)
    await asyncio.sleep(0.1)
    await server.get_json("/searxng?q=third")


@pytest.mark.parametrize(
    ("path", "options"),
    [
        ("/tavily/search", {"json": {"query": "tides"}}),
        ("/mcp", {"json": build_tool_call("web_search", query="tides")}),
        ("/mcp", {"json": MODERN_MCP_CALL, "headers": MODERN_MCP_HEADERS}),
    ],
    ids=["tavily", "mcp-2025", "mcp-2026"],
)
async def test_disconnect_cancels_vendor_call(server, vendors, path, options):
    vendors.set_behavior("tavily", "hang")
    request = asyncio.create_task(server.send_request("POST", path, **options))
    await wait_until(lambda: vendors.calls)
    request.cancel()
    # Less than search.timeout, which would also close the connection.
    await wait_until(lambda: vendors.calls[0].disconnected, timeout=8)


@posix_only
async def test_sigterm_drains_and_no_output_has_token(vendors):
    vendors.set_behavior("tavily", "ok", delay=1)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([*COMMAND, "serve", "--port", "0"], **pipes) as process:
        try:
            url = re.search(r"(http://127\.0\.0\.1:\d+)/mcp", process.stdout.readline())[1]
            async with aiohttp.ClientSession() as session:
                server = ServerClient(url, tokens.load_token(AppPaths.from_home()), session)
                upgrade = {"Connection": "Upgrade", "Upgrade": "h2c"}
                assert (await server.send_request("GET", "/healthz", headers=upgrade)).status == 200
                request = asyncio.create_task(server.get_json(f"/t/{server.token}/searxng?q=a"))
                await wait_until(lambda: vendors.calls)
                process.send_signal(signal.SIGTERM)
                assert (await request)["results"]
            output = process.stdout.read()
            assert process.wait() == 0
        finally:
            process.kill()
    assert all(url + path in output for path in ("/tavily", "/searxng", "/t/TOKEN/searxng"))
    assert server.token not in output
    assert "Traceback" not in output
    assert "uvicorn" not in output


def test_unusable_address_is_reported():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = str(listener.getsockname()[1])
        assert "another --port" in run_cli("serve", "--port", port, status=1).stderr
    assert "--host is empty" in run_cli("serve", "--host", "", status=2).stderr
