"""A shared browser that starts on demand and exits when idle."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

from searchrelay.common.tasks import cancel_tasks
from searchrelay.fetchers.browser.connection import BrowserConnection
from searchrelay.fetchers.browser.memory import enforce_memory_limit
from searchrelay.fetchers.browser.tab import Tab
from searchrelay.types.errors import RelayError

MAX_TABS = 4
IDLE_TIMEOUT = 60.0


class BrowserPool:
    """Holds one browser per executable, because fetch.browser can change between calls."""

    def __init__(self) -> None:
        self._tab_slots = asyncio.Semaphore(MAX_TABS)
        self._connections: list[BrowserConnection] = []
        self._spare_tab: Tab | None = None
        self._open_tab_count = 0
        self._idle_timer: asyncio.TimerHandle | None = None
        self._closed = False

    @asynccontextmanager
    async def open_tab(self, executable: str) -> AsyncIterator[Tab]:
        """Wait for one of `MAX_TABS` slots, and start the browser if it is not running."""
        async with self._tab_slots:
            tab = self._take_tab(self._get_connection(executable))
            if self._idle_timer:
                self._idle_timer.cancel()
            self._open_tab_count += 1
            watchdog = asyncio.create_task(enforce_memory_limit(tab.connection.supervisor_id))
            try:
                async with aclosing(tab):
                    yield tab
            finally:
                self._open_tab_count -= 1
                if not self._open_tab_count and not self._closed:
                    self._enter_idle_state(tab.connection)
                await cancel_tasks([watchdog])

    async def aclose(self) -> None:
        self._closed = True
        spare_tab = self._spare_tab
        self._stop_browsers()
        if spare_tab:
            await spare_tab.aclose()
        await asyncio.gather(*(asyncio.wrap_future(item.reaped) for item in self._connections))

    def _get_connection(self, executable: str) -> BrowserConnection:
        if self._closed:
            raise RelayError("unreadable", "The browser was closed during the call.")
        self._connections = [item for item in self._connections if not item.reaped.done()]
        for connection in self._connections:
            if connection.is_alive and connection.executable == executable:
                return connection
        self._connections.append(BrowserConnection(executable))
        return self._connections[-1]

    def _take_tab(self, connection: BrowserConnection) -> Tab:
        tab, self._spare_tab = self._spare_tab, None
        if tab and tab.connection is connection and not tab.failure.done():
            return tab
        if tab:
            tab.dispose_context()
        return Tab(connection)

    def _enter_idle_state(self, connection: BrowserConnection) -> None:
        # Creating a tab takes about half of a small page's render time, so one is made in advance.
        if connection.is_alive:
            self._spare_tab = Tab(connection)
        self._idle_timer = asyncio.get_running_loop().call_later(IDLE_TIMEOUT, self._stop_browsers)

    def _stop_browsers(self) -> None:
        if self._idle_timer:
            self._idle_timer.cancel()
        if self._spare_tab:
            self._spare_tab.dispose_context()
            self._spare_tab = None
        for connection in self._connections:
            connection.stop_browser()
