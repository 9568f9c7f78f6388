import socket
from contextlib import AsyncExitStack

import pytest
import pytest_asyncio

from searchrelay import Page, Relay
from searchrelay.fetchers.base import FetchRequest
from searchrelay.fetchers.local import LocalFetchers
from searchrelay.net import HttpClient
from searchrelay.types.config import FetchSettings, NetworkSettings
from tests.support.site import MockSite
from tests.support.vendors import make_mock_server


def make_start_server_fixture(loop_scope):
    """A fixture that starts servers of tests.support.servers, and closes them after the test."""

    @pytest_asyncio.fixture(loop_scope=loop_scope)
    async def start_server():
        async with AsyncExitStack() as stack:

            async def start_and_register(server):
                stack.push_async_callback((await server.start()).aclose)
                return server

            yield start_and_register

    return start_server


start_server = make_start_server_fixture("function")


@pytest.fixture
def site(monkeypatch):
    """No name resolves while it runs, so a public-looking URL can reach only this proxy."""
    resolve = socket.getaddrinfo

    def resolve_loopback_only(host, *args, **kwargs):
        if host != "127.0.0.1":
            raise socket.gaierror(socket.EAI_NONAME, "unknown name")
        return resolve(host, *args, **kwargs)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_loopback_only)
    with MockSite() as site:
        yield site


@pytest.fixture
async def http_fetcher():
    fetchers = LocalFetchers()
    yield fetchers
    await fetchers.aclose()


@pytest.fixture
async def fetch_page(http_fetcher, site):
    """Fetch loopback URLs directly, and all others through `site` as a proxy."""
    client = HttpClient(NetworkSettings(proxy=site.url, dns_fallback=False))

    def fetch_page(url, *, allow_private=("127.0.0.1",), settings=None, **options):
        options = {"timeout": 60, "deadline": 120} | options
        settings = settings or FetchSettings(allow_private=allow_private)
        request = FetchRequest(url=url, client=client, settings=settings, **options)
        return http_fetcher.http.fetch_page(request)

    yield fetch_page
    await client.aclose()


@pytest.fixture
def vendors():
    with make_mock_server() as vendors:
        vendors.set_behavior("tavily", Page(content="As Tavily read it."), operation="fetch")
        vendors.set_behavior("firecrawl", Page(content="As Firecrawl read it."), operation="fetch")
        yield vendors


@pytest.fixture
def write_config(home, site, vendors, monkeypatch):
    """Write settings with two mock engines, the site as the proxy, and these fetch lines."""
    monkeypatch.setenv("TAVILY_API_KEY", "tvly-secret-0123456789")
    monkeypatch.setenv("FIRECRAWL_API_KEY", "fc-secret-0123456789")
    home.mkdir()

    def write_config(fetch=""):
        if "browser" not in fetch:
            fetch = f'browser = "off"\n{fetch}'
        (home / "config.toml").write_text(
            f'[fetch]\n{fetch}\n[routing]\nkeyless = "never"\nstrategy = "fallback"\n'
            f'[network]\nproxy = "{site.url}"\ndns_fallback = false\n'
            + vendors.build_config("tavily", "firecrawl")
        )

    write_config()
    return write_config


@pytest.fixture
async def relay(write_config):
    async with Relay() as relay:
        yield relay
