"""A bounded set of worker processes, started on demand and stopped when idle."""

import asyncio
import os
import time
from contextlib import suppress

from msgspec.structs import replace

from searchrelay.extraction.workers import protocol
from searchrelay.extraction.workers.process import WorkerProcess
from searchrelay.extraction.workers.protocol import ConversionFailure, ConversionJob
from searchrelay.extraction.workers.scheduler import JobScheduler
from searchrelay.types.documents import Document
from searchrelay.types.errors import RelayError

MAX_WORKERS = 4


class WorkerPool:
    """Use it from one event loop, and close it. In a forked child it starts its own workers."""

    def __init__(self) -> None:
        self._closed = False
        self._idle: dict[WorkerProcess, asyncio.TimerHandle]
        self._reset_state()

    def prestart_worker(self, count: int = 1) -> None:
        """Start workers until `count` are idle, so that their startup overlaps the download."""
        self._reset_after_fork()
        with suppress(RelayError):  # `run_job` reports it if a worker is needed
            while len(self._idle) < min(count, MAX_WORKERS - len(self._busy)):
                worker = self._start_worker()
                # It is acquired last, because the others have finished more of their startup.
                self._idle = {worker: self._start_idle_timer(worker)} | self._idle

    async def run_job(self, job: ConversionJob, body: bytes) -> Document:
        """Convert `body` in a worker. Cancelling the call kills that worker."""
        self._reset_after_fork()
        deadline = time.monotonic() + job.timeout
        return await self._scheduler.run_job(
            len(body),
            lambda: self._dispatch_job(replace(job, timeout=deadline - time.monotonic()), body),
        )

    async def aclose(self) -> None:
        self._reset_after_fork()
        self._closed = True
        for worker in [*self._idle, *self._busy]:
            self._stop_worker(worker)
        await asyncio.gather(*(asyncio.wrap_future(worker.reaped) for worker in self._stopping))

    def _reset_state(self) -> None:
        self._owner_pid = os.getpid()
        self._scheduler = JobScheduler(MAX_WORKERS)
        self._idle = {}
        self._busy: set[WorkerProcess] = set()
        self._stopping: set[WorkerProcess] = set()

    def _reset_after_fork(self) -> None:
        if self._owner_pid != os.getpid():
            self._reset_state()

    async def _dispatch_job(self, job: ConversionJob, body: bytes) -> Document:
        worker = self._acquire_worker()
        self._busy.add(worker)
        reusable = False
        try:
            response = await worker.send_job(job, body)
            reusable = not response.needs_restart
        finally:
            self._busy.discard(worker)
            if reusable and not self._closed:
                self._idle[worker] = self._start_idle_timer(worker)
            else:
                self._stop_worker(worker)
        if isinstance(response.result, ConversionFailure):
            raise RelayError(
                response.result.kind, response.result.detail, hint=response.result.hint
            )
        return response.result

    def _start_worker(self) -> WorkerProcess:
        if self._closed:
            raise RelayError("unreadable", "The worker pool was closed during the conversion.")
        return WorkerProcess()

    def _acquire_worker(self) -> WorkerProcess:
        # The most recently used worker is reused, so that the others reach IDLE_TIMEOUT.
        while self._idle:
            worker, timer = self._idle.popitem()
            timer.cancel()
            if worker.is_alive:
                return worker
            self._stop_worker(worker)
        return self._start_worker()

    def _start_idle_timer(self, worker: WorkerProcess) -> asyncio.TimerHandle:
        loop = asyncio.get_running_loop()
        return loop.call_later(protocol.IDLE_TIMEOUT, self._stop_worker, worker)

    def _stop_worker(self, worker: WorkerProcess) -> None:
        if timer := self._idle.pop(worker, None):
            timer.cancel()
        worker.kill()
        self._stopping = {other for other in self._stopping if not other.reaped.done()} | {worker}
