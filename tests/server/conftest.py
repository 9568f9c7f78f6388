import asyncio
from functools import partial

import aiohttp
import pytest

from searchrelay import Relay
from searchrelay.server import runner
from searchrelay.server.app import open_app
from searchrelay.settings import AppPaths, tokens
from tests.server.helpers import ServerClient, write_settings
from tests.support.site import MockSite
from tests.support.vendors import make_mock_server


@pytest.fixture
def site():
    with MockSite() as site:
        yield site


@pytest.fixture
def vendors(home, site, monkeypatch):
    monkeypatch.delenv("SEARCHRELAY_TOKEN", raising=False)
    with make_mock_server() as vendors:
        write_settings(home, vendors, site)
        yield vendors


@pytest.fixture
async def server(vendors):
    """The real HTTP server on a loopback port, in the test's event loop."""
    get_token = partial(tokens.load_token, AppPaths.from_home())
    listener = runner.open_listener("127.0.0.1", 0)
    url = f"http://127.0.0.1:{listener.getsockname()[1]}"
    started = asyncio.Future()

    # One task, because the MCP SDK's task group must be exited in the task that entered it.
    async def serve_requests():
        async with Relay() as relay, open_app(relay, get_token) as app:
            started.set_result(runner.create_http_server(app))
            await started.result().serve([listener])

    serve_task = asyncio.create_task(serve_requests())
    http_server = await started
    async with aiohttp.ClientSession() as session:
        yield ServerClient(url, get_token(), session)
    http_server.should_exit = True
    await serve_task
