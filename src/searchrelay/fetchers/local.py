"""The fetchers that run on this machine, and the worker processes that they share."""

from contextlib import AsyncExitStack

from searchrelay.extraction.workers.pool import WorkerPool
from searchrelay.fetchers.browser.fetcher import BrowserFetcher
from searchrelay.fetchers.http import HttpFetcher
from searchrelay.fetchers.sites import SITE_ADAPTERS


class LocalFetchers:
    """No process starts before the first fetch. Use it from one event loop, and close it."""

    def __init__(self) -> None:
        self._pool = WorkerPool()
        self.http = HttpFetcher(self._pool, [adapter() for adapter in SITE_ADAPTERS])
        self.browser = BrowserFetcher(self._pool)

    def prestart_worker(self, count: int = 1) -> None:
        """Start conversion workers in the background, for `count` fetches that will follow."""
        self._pool.prestart_worker(count)

    async def aclose(self) -> None:
        async with AsyncExitStack() as stack:
            stack.push_async_callback(self._pool.aclose)
            stack.push_async_callback(self.browser.aclose)
