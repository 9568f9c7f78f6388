"""The tests of a module share one browser and one event loop."""

import pytest_asyncio

from searchrelay.fetchers.base import FetchRequest
from searchrelay.fetchers.local import LocalFetchers
from searchrelay.net import HttpClient
from searchrelay.types.config import FetchSettings, NetworkSettings
from tests.fetchers.browser.helpers import find_test_browser


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def fetchers():
    fetchers = LocalFetchers()
    yield fetchers
    await fetchers.aclose()


@pytest_asyncio.fixture(loop_scope="module")
async def render_page(fetchers, site):
    """Render loopback URLs directly, and all others through `site` as a proxy."""
    clients = []

    def render_page(url, *, allow_private=("127.0.0.1",), network=None, **options):
        clients.append(HttpClient(network or NetworkSettings(proxy=site.url)))
        settings = FetchSettings(allow_private=allow_private, browser=find_test_browser())
        options = {"timeout": 60, "deadline": 120} | options
        request = FetchRequest(url=url, client=clients[-1], settings=settings, **options)
        return fetchers.browser.fetch_page(request)

    yield render_page
    for client in clients:
        await client.aclose()
