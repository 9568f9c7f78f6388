"""The worker process: converts one body at a time, and exits when idle or orphaned."""

import faulthandler
import gc
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from queue import Empty, SimpleQueue
from typing import IO

from msgspec import msgpack

from searchrelay.extraction.formats.source import DocumentSource
from searchrelay.extraction.workers import memory, protocol
from searchrelay.extraction.workers.protocol import ConversionFailure, ConversionJob, WorkerResponse
from searchrelay.types.documents import Document
from searchrelay.types.errors import RelayError
lazy from searchrelay.extraction.document import convert_document

_RESTART_THRESHOLD_BYTES = 200_000_000
_MEMORY_CHECK_SECONDS = 0.05
_GRACE_SECONDS = 2
# Nearly all objects live until the conversion ends, so frequent collections free nothing.
_ALLOCATIONS_PER_COLLECTION = 100_000
_WARMUP_PAGE = b"<title>Title</title><h1>Heading</h1><p>A paragraph, to load the parser.</p>"


def serve_jobs() -> None:
    gc.set_threshold(_ALLOCATIONS_PER_COLLECTION)
    requests, responses = _detach_pipes()
    jobs: SimpleQueue[tuple[ConversionJob, bytes]] = SimpleQueue()
    threading.Thread(target=_receive_jobs, args=(requests, jobs), daemon=True).start()
    _convert_source(DocumentSource(_WARMUP_PAGE, None, "text/html"))
    gc.freeze()
    # The pool stops an idle worker sooner, unless its event loop has stopped.
    with suppress(Empty, OSError):
        while True:
            _run_job(responses, *jobs.get(timeout=2 * protocol.IDLE_TIMEOUT))
    os._exit(0)


def _detach_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes off stdin and stdout, where a library could print to them or block on them."""
    pipes = os.fdopen(os.dup(0), "rb", buffering=0), os.fdopen(os.dup(1), "wb", buffering=0)
    null_descriptor = os.open(os.devnull, os.O_RDWR)
    os.dup2(null_descriptor, 0)
    os.dup2(null_descriptor, 1)
    os.close(null_descriptor)
    return pipes


def _receive_jobs(requests: IO[bytes], jobs: SimpleQueue[tuple[ConversionJob, bytes]]) -> None:
    """Queue each job. Exit at EOF, which also occurs when the parent is killed."""
    try:
        while True:
            job = msgpack.decode(protocol.read_frame(requests), type=ConversionJob)
            jobs.put((job, protocol.read_frame(requests)))
    finally:
        os._exit(0)


def _run_job(responses: IO[bytes], job: ConversionJob, body: bytes) -> None:
    deadline = time.monotonic() + job.timeout
    with _enforce_limits(job):
        result = _convert_source(
            DocumentSource(body, job.url, job.content_type, full=job.full, deadline=deadline)
        )
    response = WorkerResponse(
        result, needs_restart=memory.get_peak_memory() > _RESTART_THRESHOLD_BYTES
    )
    protocol.write_frames(responses, msgpack.encode(response))


@contextmanager
def _enforce_limits(job: ConversionJob) -> Iterator[None]:
    done = threading.Event()

    def watch_memory() -> None:
        while not done.wait(_MEMORY_CHECK_SECONDS):
            if memory.get_peak_memory() > job.max_memory_bytes:
                os._exit(protocol.OUT_OF_MEMORY_STATUS)

    threading.Thread(target=watch_memory, daemon=True).start()
    # These two limits apply even while C code holds the GIL and blocks that thread.
    memory.set_memory_limit(2 * job.max_memory_bytes)
    faulthandler.dump_traceback_later(max(job.timeout, 0) + _GRACE_SECONDS, exit=True)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()
        done.set()


def _convert_source(source: DocumentSource) -> Document | ConversionFailure:
    try:
        return convert_document(source)
    except RelayError as error:
        return ConversionFailure(error.kind, error.detail, error.hint)
    except MemoryError:
        os._exit(protocol.OUT_OF_MEMORY_STATUS)
    except ImportError as error:
        return ConversionFailure(
            "unreadable", f"The module {error.name} cannot be imported.", "Reinstall searchrelay."
        )
    except Exception as error:
        # The exception's message may quote the document, so only its type is reported.
        return ConversionFailure(
            "unreadable", f"The page could not be parsed ({type(error).__name__})."
        )
