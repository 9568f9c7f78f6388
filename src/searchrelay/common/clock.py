"""Timeouts that exclude the time during which the process was suspended.

After SIGSTOP or system sleep, timers are overdue while responses wait unread in their sockets. An
ordinary timeout would discard those responses and blame the server.
"""

import asyncio
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager
from types import TracebackType

TICK_SECONDS = 0.2
_MAX_STEP_SECONDS = 2 * TICK_SECONDS


class ActiveClock:
    """A monotonic clock in seconds. Its owner must read it at least every `TICK_SECONDS`.

    A much longer interval between two readings means that the event loop was not running, so the
    excess is not counted.
    """

    def __init__(self) -> None:
        self._loop = asyncio.get_running_loop()
        self._read_at = self._loop.time()
        self._suspended_seconds = 0.0

    def get_time(self) -> float:
        now = self._loop.time()
        self._suspended_seconds += max(now - self._read_at - _MAX_STEP_SECONDS, 0)
        self._read_at = now
        return now - self._suspended_seconds


class _ActiveTimeout:
    # Not closures: a self-rescheduling one is a reference cycle, which would retain each response.
    def __init__(self, seconds: float) -> None:
        self._loop, self._clock = asyncio.get_running_loop(), ActiveClock()
        self._expires_at = self._clock.get_time() + seconds
        self._timeout = asyncio.timeout(None)

    async def __aenter__(self) -> Callable[[], None]:
        await self._timeout.__aenter__()
        self._check_expiry()
        return self._disable_timeout

    async def __aexit__(
        self,
        error_type: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._timer.cancel()
        await self._timeout.__aexit__(error_type, error, traceback)

    def _check_expiry(self) -> None:
        remaining = self._expires_at - self._clock.get_time()
        self._timer = self._loop.call_later(
            min(remaining, TICK_SECONDS), self._check_expiry if remaining > 0 else self._expire_now
        )

    def _expire_now(self) -> None:
        self._timeout.reschedule(self._loop.time())

    def _disable_timeout(self) -> None:
        self._timer.cancel()
        if not self._timeout.expired():
            self._timeout.reschedule(None)


def limit_active_time(seconds: float) -> AbstractAsyncContextManager[Callable[[], None], None]:
    """Like `asyncio.timeout(seconds)` on an `ActiveClock`. Yields a function that disables it."""
    return _ActiveTimeout(seconds)
