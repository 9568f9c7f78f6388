"""A memory limit that concurrent downloads share."""

import asyncio
from typing import Self

# Each download may hold this much regardless of the others, so an ordinary page never waits.
EXEMPT_BYTES = 1_000_000
SHARED_BYTES = 60_000_000
# When `SHARED_BYTES` is exhausted, this many downloads continue to their own size limit.
# Otherwise all of them could wait for each other.
OVERFLOW_SLOTS = 2


class DownloadBudget:
    def __init__(self) -> None:
        self.available_bytes = SHARED_BYTES
        self.available_slots = OVERFLOW_SLOTS
        self.released = asyncio.Event()


class Reservation:
    """One holder's part of `budget`. Leaving the `with` block releases it."""

    def __init__(self, budget: DownloadBudget) -> None:
        self._budget = budget
        self._exempt_bytes = EXEMPT_BYTES
        self._shared_bytes = 0
        self._has_slot = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._shared_bytes or self._has_slot:
            self._budget.available_bytes += self._shared_bytes
            self._budget.available_slots += self._has_slot
            self._shared_bytes, self._has_slot = 0, False
            self._budget.released.set()
            self._budget.released.clear()

    def try_reserve(self, byte_count: int) -> bool:
        budget = self._budget
        if self._has_slot:
            return True
        if byte_count <= self._exempt_bytes:
            self._exempt_bytes -= byte_count
        elif byte_count <= budget.available_bytes:
            budget.available_bytes -= byte_count
            self._shared_bytes += byte_count
        elif budget.available_slots:
            budget.available_slots -= 1
            self._has_slot = True
        else:
            return False
        return True

    async def reserve_bytes(self, byte_count: int) -> None:
        while not self.try_reserve(byte_count):
            await self._budget.released.wait()
