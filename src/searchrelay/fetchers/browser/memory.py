"""Bound the memory of the browser's processes. V8's heap limit omits buffers and the DOM."""

import asyncio
from contextlib import suppress

import psutil

MAX_PROCESS_BYTES = 1_000_000_000

_POLL_INTERVAL = 0.3


async def enforce_memory_limit(supervisor_id: int) -> None:
    """Until cancelled, kill any descendant of `supervisor_id` that exceeds `MAX_PROCESS_BYTES`."""
    while True:
        await asyncio.sleep(_POLL_INTERVAL)
        await asyncio.to_thread(_kill_oversized_processes, supervisor_id)


def _kill_oversized_processes(supervisor_id: int) -> None:
    with suppress(psutil.Error):
        for process in psutil.Process(supervisor_id).children(recursive=True):
            with suppress(psutil.Error):
                if process.memory_info().rss > MAX_PROCESS_BYTES:
                    process.kill()
