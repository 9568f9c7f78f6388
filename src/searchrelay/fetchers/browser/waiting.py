"""Poll a page until it settles, and trigger what it loads on scroll or by long timers."""

import asyncio
import time
from collections.abc import Callable

from msgspec.structs import replace

from searchrelay.fetchers.browser import settling
from searchrelay.fetchers.browser.settling import PageState
from searchrelay.fetchers.browser.tab import Tab

MAX_WINDOW_HEIGHT = 50_000

_POLL_INTERVAL = 0.025
_MAX_POLL_INTERVAL = 0.25


class PageWaiter:
    """`state` is the last one polled. Waiting ends after `timeout` seconds, or if `is_aborted`."""

    def __init__(self, tab: Tab, timeout: float, is_aborted: Callable[[], bool]) -> None:
        self.state: PageState | None = None
        self.is_settled = self.is_expired = False
        self._tab, self._is_aborted = tab, is_aborted
        self._expires_at = time.monotonic() + timeout
        self._remaining_timers = settling.MAX_EARLY_TIMERS
        self._scrolled_state: PageState | None = None
        self._scroll_count = self._growth_count = 0
        self._has_missing_rows = False

    @property
    def has_unscrolled_content(self) -> bool:
        return self._has_missing_rows or self._is_at_scroll_limit

    @property
    def _is_at_scroll_limit(self) -> bool:
        return self._growth_count >= settling.MAX_SCROLL_LOADS

    async def wait_until_settled(self) -> None:
        """A second call does not wait for background work again, unless the text changes."""
        settled_hash = self.state and self.state.text_hash
        content_at = changed_at = triggered_at = time.monotonic()
        self.is_settled = False
        while not self._is_aborted() and (polled_at := time.monotonic()) < self._expires_at:
            previous = self.state
            state = self.state = await self._tab.call_page_script("getState()", PageState)
            now = time.monotonic()
            if not state or not previous or state.text_hash != previous.text_hash:
                changed_at = now
            if not state:
                await asyncio.sleep(_POLL_INTERVAL)
                continue
            if not previous or not previous.has_content:
                content_at = now
            if state.text_hash == settled_hash:
                state = replace(state, has_background_work=False)
            # A slow poll means that a script was running, which is not quiet time.
            quiet_seconds = polled_at - max(changed_at, self._tab.network_active_at)
            triggered_seconds = polled_at - triggered_at
            if await self._trigger_content(state, quiet_seconds, triggered_seconds):
                triggered_at = time.monotonic()
            elif settling.is_settled(state, min(quiet_seconds, triggered_seconds)):
                self.is_settled = not state.has_pending_channel and not state.has_long_timer
                return
            if settling.is_endless(state, now - content_at, polled_at - changed_at):
                return
            # Polling a large DOM must leave the page most of its thread.
            await asyncio.sleep(min(_POLL_INTERVAL + state.poll_seconds, _MAX_POLL_INTERVAL))
            # The page cannot settle while a request is pending, so it is polled less often.
            await self._tab.wait_for_requests(_MAX_POLL_INTERVAL)
        self.is_expired = not self._is_aborted()

    async def _trigger_content(
        self, state: PageState, quiet_seconds: float, triggered_seconds: float
    ) -> bool:
        """Scroll the page or run a timer, if either is due. Returns whether it did."""
        if self._should_scroll(state, min(quiet_seconds, triggered_seconds)):
            previous, self._scrolled_state = self._scrolled_state, state
            self._scroll_count += 1
            self._growth_count += bool(previous and settling.has_grown(state, previous))
            if not self._is_at_scroll_limit:
                await self._scroll_page()
            return True
        if self._remaining_timers and settling.should_run_timer(
            state, quiet_seconds, triggered_seconds
        ):
            self._remaining_timers -= 1
            await self._tab.call_page_script("runNextLongTimer()", bool)
            return True
        return False

    def _should_scroll(self, state: PageState, quiet_seconds: float) -> bool:
        if self._is_at_scroll_limit or self._tab.has_pending_requests:
            return False
        return settling.should_scroll(
            state, self._scrolled_state, self._scroll_count, quiet_seconds
        )

    async def _scroll_page(self) -> None:
        required_height = await self._tab.call_page_script(f"scrollPage({MAX_WINDOW_HEIGHT})", int)
        if required_height and not self._has_missing_rows:
            await self._tab.set_window_height(min(required_height, MAX_WINDOW_HEIGHT))
            self._scrolled_state = None
        self._has_missing_rows = bool(required_height)
