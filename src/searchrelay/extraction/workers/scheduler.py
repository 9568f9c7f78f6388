"""Assigns jobs to a fixed number of slots, so that slow jobs cannot delay a fast one for long."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress

# How long a job runs before it can be preempted, in seconds.
TIME_SLICE = 2.0


class _Attempt:
    def __init__(self, size: int, is_retry: bool, timeout: asyncio.Timeout) -> None:
        self.size = size
        self.is_retry = is_retry
        self.timeout = timeout
        self.started = asyncio.Event()


class JobScheduler:
    """Starts the smallest waiting job whenever a slot is free.

    A job's duration cannot be predicted from its size. So while a job waits for its first attempt,
    the most recently started job is cancelled after `TIME_SLICE` and moves to the end of the queue.
    The other running jobs are never preempted, which guarantees progress.
    """

    def __init__(self, slot_count: int) -> None:
        self._slot_count = slot_count
        self._waiting: list[_Attempt] = []
        self._start_times: dict[_Attempt, float] = {}

    async def run_job[T](self, size: int, job: Callable[[], Awaitable[T]]) -> T:
        """Await `job()` in a slot, and call it again after each preemption."""
        is_retry = False
        while True:
            with suppress(TimeoutError):
                async with asyncio.timeout(None) as timeout:
                    return await self._run_attempt(_Attempt(size, is_retry, timeout), job)
            is_retry = True

    async def _run_attempt[T](self, attempt: _Attempt, job: Callable[[], Awaitable[T]]) -> T:
        self._waiting.append(attempt)
        try:
            self._assign_slots()
            await attempt.started.wait()
            return await job()
        finally:
            if self._start_times.pop(attempt, None) is None:
                self._waiting.remove(attempt)
            self._assign_slots()

    def _assign_slots(self) -> None:
        while self._waiting and len(self._start_times) < self._slot_count:
            attempt = min(self._waiting, key=lambda other: (other.is_retry, other.size))
            self._waiting.remove(attempt)
            self._start_times[attempt] = asyncio.get_running_loop().time()
            attempt.started.set()
        is_contended = not all(attempt.is_retry for attempt in self._waiting)
        for position, (attempt, start_time) in enumerate(self._start_times.items(), 1):
            if not attempt.timeout.expired():
                is_preemptible = is_contended and position == self._slot_count
                attempt.timeout.reschedule(start_time + TIME_SLICE if is_preemptible else None)
