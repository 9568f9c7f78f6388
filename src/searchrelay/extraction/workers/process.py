"""The parent's handle to one worker process.

A thread serves the pipes, because some event loops cannot run subprocesses (Jupyter's on Windows).
multiprocessing is unsuitable because it would execute the user's main module again.
"""

import asyncio
import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from weakref import WeakSet

import msgspec
from msgspec import DecodeError, msgpack

from searchrelay.extraction.workers import protocol
from searchrelay.extraction.workers.protocol import ConversionJob, WorkerResponse
from searchrelay.types.errors import RelayError

_START_COMMAND = (
    "import sys; sys.path[:] = sys.argv[1:]; "
    "from searchrelay.extraction.workers.worker import serve_jobs; serve_jobs()"
)
# What Python and tesseract need to start. A worker inherits no key or proxy password.
_INHERITED_VARIABLES = (
    "PATH",
    "PATHEXT",
    "SYSTEMROOT",
    "TESSDATA_PREFIX",
    "LD_LIBRARY_PATH",
    "DYLD_LIBRARY_PATH",
    "PYTHONHOME",
    "PYTHONPYCACHEPREFIX",
    "PYTHONDONTWRITEBYTECODE",
)
_EXIT_TIMEOUT = 1

type _Request = tuple[ConversionJob, bytes, Future[WorkerResponse]]

_workers: WeakSet[WorkerProcess] = WeakSet()
# Held across os.fork, so that a child inherits no pipe that `_workers` does not list.
_spawn_lock = threading.RLock()


class WorkerProcess:
    def __init__(self) -> None:
        with _spawn_lock:
            self._process = _spawn_process()
            _workers.add(self)
        self._requests: SimpleQueue[_Request | None] = SimpleQueue()
        self.reaped: Future[None] = Future()
        self.reaped.set_running_or_notify_cancel()
        threading.Thread(
            target=self._serve_requests, name="searchrelay-worker", daemon=True
        ).start()

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    async def send_job(self, job: ConversionJob, body: bytes) -> WorkerResponse:
        response: Future[WorkerResponse] = Future()
        self._requests.put((job, body, response))
        return await asyncio.wrap_future(response)

    def kill(self) -> None:
        if sys.platform != "win32" and self.is_alive:
            with suppress(OSError):  # the process group includes a running tesseract
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.kill()
        self._requests.put(None)

    def detach_from_child(self) -> None:
        """In a forked child, close the inherited pipes and leave the worker to the parent."""
        self._process.returncode = 0  # Popen then neither signals nor waits
        for pipe in (self._process.stdin, self._process.stdout):
            assert pipe is not None
            pipe.close()

    def _serve_requests(self) -> None:
        # Leaving the block closes the pipes and waits for the process.
        with suppress(OSError), self._process:
            while self._process_request(self._requests.get()):
                pass
        self.reaped.set_result(None)

    def _process_request(self, request: _Request | None) -> bool:
        if request is None:
            return False
        job, body, response = request
        if response.set_running_or_notify_cancel():
            requests, responses = self._process.stdin, self._process.stdout
            assert requests is not None
            assert responses is not None
            try:
                protocol.write_frames(requests, msgpack.encode(job), body)
                response.set_result(
                    msgpack.decode(protocol.read_frame(responses), type=WorkerResponse)
                )
            except OSError, EOFError, DecodeError:
                response.set_exception(self._make_exit_error(job))
        return True

    def _make_exit_error(self, job: ConversionJob) -> RelayError:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(_EXIT_TIMEOUT)
        status = self._process.returncode
        if status == protocol.OUT_OF_MEMORY_STATUS:
            limit = job.max_memory_bytes / 10**9
            return RelayError(
                "too_large", f"The conversion exceeded the memory limit of {limit:g} GB."
            )
        return RelayError("unreadable", f"The conversion worker exited with status {status}.")


def _detach_inherited_workers() -> None:
    for worker in _workers:
        worker.detach_from_child()
    _spawn_lock.release()


if sys.platform != "win32":
    os.register_at_fork(
        before=_spawn_lock.acquire,
        after_in_parent=_spawn_lock.release,
        after_in_child=_detach_inherited_workers,
    )


def _spawn_process() -> subprocess.Popen[bytes]:
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW
    try:
        return subprocess.Popen(
            # -S skips `site`, whose sys.path is passed in; -P omits the working directory.
            [sys.executable, "-S", "-P", "-X", "utf8", "-c", _START_COMMAND, *_get_import_path()],
            bufsize=0,  # a forked child must not flush a buffer or wait for its lock
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ},
            cwd=Path(sys.executable).anchor,
            creationflags=flags,
            start_new_session=True,  # only the parent handles Ctrl-C
        )
    except OSError as error:
        detail = f"The conversion worker could not start {sys.executable}: {error.strerror}."
        raise RelayError("unreadable", detail) from error


def _get_import_path() -> list[str]:
    """Return `sys.path` without the script's directory and the working directory."""
    script = getattr(sys.modules.get("__main__"), "__file__", None)
    user_directories = {Path(script).resolve().parent} if script else set()
    with suppress(OSError):  # the working directory may have been deleted
        user_directories.add(Path.cwd())
    # Either may be a library directory: Jupyter's launcher is in site-packages.
    user_directories -= {
        Path(os.__file__).resolve().parent,
        Path(msgspec.__file__).parents[1].resolve(),
    }
    directories = [Path(entry).resolve() for entry in sys.path if Path(entry).is_absolute()]
    # An editable install may have found this package through a .pth hook, which -S skips.
    package_root = Path(__file__).resolve().parents[3]
    return [
        *(str(directory) for directory in directories if directory not in user_directories),
        str(package_root),
    ]
