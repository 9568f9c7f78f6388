"""The fetcher that renders a page in a headless browser."""

import asyncio
from functools import cached_property

from msgspec import Struct

from searchrelay.extraction.workers.pool import WorkerPool
from searchrelay.fetchers.base import BROWSER_ENGINE, FetchRequest
from searchrelay.fetchers.loader import open_loader
from searchrelay.types.config import FetchSettings
from searchrelay.types.errors import RelayError
from searchrelay.types.results import Page
lazy from searchrelay.fetchers.browser.arguments import is_root_user
lazy from searchrelay.fetchers.browser.discovery import find_browser
lazy from searchrelay.fetchers.browser.pool import BrowserPool
lazy from searchrelay.fetchers.browser.rendering import PageRenderer


class BrowserInfo(Struct, frozen=True):
    """`version` is the browser's own product string, such as "Chrome/156.0.8078.73"."""

    path: str
    version: str
    is_sandboxed: bool


class BrowserFetcher:
    id = BROWSER_ENGINE
    is_remote = False

    def __init__(self, workers: WorkerPool) -> None:
        self._workers = workers

    @cached_property
    def _browsers(self) -> BrowserPool:
        return BrowserPool()

    async def fetch_page(self, request: FetchRequest) -> Page:
        """Raises `disabled` or `settings` at once if `request.settings` selects no browser."""
        executable = find_browser(request.settings.browser)
        try:
            with open_loader(request, self._workers) as loader:
                async with asyncio.timeout(request.deadline):
                    # A blocked URL starts no browser.
                    await request.client.check_url(request.url, request.settings.allow_private)
                    self._workers.prestart_worker()
                    async with self._browsers.open_tab(executable) as tab:
                        return await PageRenderer(tab, loader).render_page()
        except TimeoutError:
            raise RelayError(
                "timeout",
                f"The browser did not render the page within {request.deadline:.3g} s.",
                hint="Retry, or increase fetch.deadline.",
            ) from None

    async def check_browser(self, settings: FetchSettings, timeout: float = 20) -> BrowserInfo:
        """Start the browser that `settings` selects, without loading a page. Raises RelayError."""
        executable = find_browser(settings.browser)
        try:
            async with (
                asyncio.timeout(timeout),
                self._browsers.open_tab(executable) as tab,
            ):
                version = await tab.connection.run_command("Browser.getVersion")
        except TimeoutError:
            detail = f"The browser {executable} did not start within {timeout:g} s."
            raise RelayError("timeout", detail) from None
        return BrowserInfo(executable, version["product"], is_sandboxed=not is_root_user())

    async def aclose(self) -> None:
        if "_browsers" in vars(self):
            await self._browsers.aclose()
