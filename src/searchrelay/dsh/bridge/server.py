"""Serves dsh's calls concurrently. Each message is one line of JSON.

    from dsh   {"id", "method", "params"}    a call
               {"id", "method": "cancel"}    cancels the call with that id
    to dsh     {"ready": true}               once, first
               {"id", "result"}
               {"id", "error": {"kind", "message", "code", "data"}}
               {"id", "outdated": true}      not started: send it to a new child

Every call gets exactly one response, even if cancelled. The end of input cancels them all.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

from searchrelay.common.stdio import StdioPipes
from searchrelay.common.tasks import cancel_tasks
from searchrelay.dsh.bridge import log
from searchrelay.dsh.bridge.errors import build_error
from searchrelay.types import version

_VERSION_FILE = Path(version.__file__)


class BridgeRequest(msgspec.Struct):
    id: int
    method: str
    params: Any = None


class Bridge:
    def __init__(
        self, pipes: StdioPipes, dispatch: Callable[[str, Any], Awaitable[object]]
    ) -> None:
        self._pipes = pipes
        self._dispatch = dispatch
        self._running: dict[int, asyncio.Task[bytes]] = {}
        self._installation = _stat_installation()

    async def serve_requests(self) -> None:
        log.logger.info("searchrelay %s started", version.VERSION)
        # The newline ends any partial line that the interpreter's start-up files printed.
        self._pipes.write_line(b"\n" + _encode_message(ready=True))
        await self._pipes.read_lines(self._handle_line)
        await cancel_tasks(self._running.values())

    def _handle_line(self, line: bytes) -> None:
        request = msgspec.json.decode(line, type=BridgeRequest)
        if request.method == "cancel":
            if task := self._running.get(request.id):
                task.cancel()
        elif _stat_installation() != self._installation:
            # Modules imported from now on would come from another version.
            self._pipes.write_line(_encode_message(id=request.id, outdated=True))
        else:
            task = self._running[request.id] = asyncio.create_task(self._run_request(request))
            # A callback, since a task that is cancelled before it starts runs no code of its own.
            task.add_done_callback(partial(self._send_response, request))

    async def _run_request(self, request: BridgeRequest) -> bytes:
        return _encode_message(
            id=request.id, result=await self._dispatch(request.method, request.params)
        )

    def _send_response(self, request: BridgeRequest, task: asyncio.Task[bytes]) -> None:
        del self._running[request.id]
        try:
            response = task.result()
        except (Exception, asyncio.CancelledError) as error:
            response = _encode_message(id=request.id, error=build_error(request.method, error))
        self._pipes.write_line(response)


def _encode_message(**fields: object) -> bytes:
    return msgspec.json.encode(fields)


def _stat_installation() -> tuple[int, int] | None:
    """Changes whenever searchrelay is upgraded, installed again or removed."""
    try:
        status = _VERSION_FILE.stat()
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns
