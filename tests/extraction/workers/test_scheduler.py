import asyncio

from hypothesis import given
from hypothesis import strategies as st

from searchrelay.extraction.workers import scheduler
from searchrelay.extraction.workers.scheduler import JobScheduler
from tests.support.awaiting import wait_until


class BlockedJobs:
    """Jobs that run until they are released. `started` lists the size of each attempt."""

    def __init__(self, slot_count):
        self.started = []
        self.released = asyncio.Event()
        self._scheduler = JobScheduler(slot_count)

    def submit_job(self, size):
        async def run_job():
            self.started.append(size)
            await self.released.wait()
            return size

        return asyncio.create_task(self._scheduler.run_job(size, run_job))


async def test_free_slot_starts_job_of_any_size():
    jobs = BlockedJobs(4)
    tasks = [jobs.submit_job(size) for size in (8_000_000, 8_000_000, 8_000_000, 600_000)]
    await asyncio.sleep(0)
    assert len(jobs.started) == 4
    jobs.released.set()
    await asyncio.gather(*tasks)


async def test_only_newest_job_is_preempted_and_smallest_starts_next(monkeypatch):
    monkeypatch.setattr(scheduler, "TIME_SLICE", 0.01)
    jobs = BlockedJobs(2)
    tasks = [jobs.submit_job(size) for size in (9, 8, 7, 1)]
    await wait_until(lambda: len(jobs.started) == 4)
    await asyncio.sleep(0.05)
    assert jobs.started == [9, 8, 1, 7]
    jobs.released.set()
    assert await asyncio.gather(*tasks) == [9, 8, 7, 1]


@given(st.lists(st.booleans(), max_size=12))
def test_cancellation_leaks_no_slot(is_cancelled):
    async def run_jobs():
        jobs = BlockedJobs(2)
        tasks = [jobs.submit_job(size) for size in range(len(is_cancelled))]
        await asyncio.sleep(0)
        remaining = [
            task
            for task, cancel in zip(tasks, is_cancelled, strict=True)
            if not (cancel and task.cancel())
        ]
        jobs.released.set()
        async with asyncio.timeout(20):
            return await asyncio.gather(*remaining, jobs.submit_job(99))

    expected = [size for size, cancel in enumerate(is_cancelled) if not cancel]
    assert asyncio.run(run_jobs()) == [*expected, 99]
