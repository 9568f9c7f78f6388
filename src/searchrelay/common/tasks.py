"""Helpers for asyncio tasks."""

import asyncio
from collections.abc import Callable, Coroutine, Hashable, Iterable
from typing import Any, cast


async def cancel_tasks(tasks: Iterable[asyncio.Task[object]]) -> None:
    """Cancel `tasks` and wait until all have ended, discarding their results and errors."""
    pending = list(tasks)
    for task in pending:
        task.cancel()
    await asyncio.gather(*pending, return_exceptions=True)


class _SharedTask:
    # With an eager start and no done callback, a call takes two fewer event loop iterations.
    def __init__(self, start: Callable[[], Coroutine[Any, Any, object]]) -> None:
        self.caller_count = 0
        self.finished = asyncio.Event()
        # Not create_task: a third-party event loop's may not accept eager_start.
        loop = asyncio.get_running_loop()
        self.task = asyncio.Task(self._run_call(start), loop=loop, eager_start=True)

    async def _run_call(self, start: Callable[[], Coroutine[Any, Any, object]]) -> object:
        try:
            return await start()
        finally:
            self.finished.set()


class Coalescer:
    """Runs concurrent calls that have equal keys once, and gives every caller the outcome."""

    def __init__(self) -> None:
        self._running: dict[Hashable, _SharedTask] = {}

    async def run_once[T](self, key: Hashable, start: Callable[[], Coroutine[Any, Any, T]]) -> T:
        """Await `start()`, or the running call for `key`. The last caller to cancel stops it.

        `key` must cover whatever determines the outcome, including the deadline.
        """
        shared = self._running.get(key)
        if shared is None or shared.task.done():
            shared = self._running[key] = _SharedTask(start)
        shared.caller_count += 1
        try:
            # Unlike awaiting the task, this does not pass a cancellation on to it.
            await shared.finished.wait()
            return cast("T", shared.task.result())
        finally:
            shared.caller_count -= 1
            if not shared.caller_count:
                if self._running.get(key) is shared:
                    del self._running[key]
                if not shared.task.done():
                    await cancel_tasks([shared.task])
                elif not shared.task.cancelled():
                    shared.task.exception()  # or asyncio logs an error that no caller awaited
