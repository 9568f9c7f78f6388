"""One browser process, controlled through the DevTools protocol over pipes.

There is no debugging port for other programs to connect to. Threads serve the pipes, because not
every event loop can run subprocesses.
"""

import asyncio
import itertools
import json
import os
import re
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from searchrelay.common.text import format_single_line
from searchrelay.fetchers.browser import supervisor
from searchrelay.fetchers.browser.arguments import (
    build_arguments,
    create_tunnel_host,
    filter_environment,
    is_root_user,
)
from searchrelay.types import limits
from searchrelay.types.errors import RelayError

type Message = dict[str, Any]
type EventHandler = Callable[[str, str, Message], None]  # session id, method, parameters

_READ_BYTES = 1024 * 1024
# Chrome's log lines start with "[process:thread:time:LEVEL:file] ".
_FATAL_LOG_LINE = re.compile(r"^\[[^\]\n]*:FATAL:[^\]\n]*\] *(.+)", re.MULTILINE)


class CommandError(RelayError):
    """The browser rejected a command, usually because its target has navigated or closed."""


class BrowserConnection:
    """`handlers` maps a session id to the receiver of its events."""

    def __init__(self, executable: str) -> None:
        self.executable = executable
        self.tunnel_host = create_tunnel_host()
        self.handlers: dict[str, EventHandler] = {}
        self._loop = asyncio.get_running_loop()
        self._command_ids = itertools.count(1)
        self._pending: dict[int, asyncio.Future[Message | None]] = {}
        self._exit_detail: str | None = None
        self._outgoing: SimpleQueue[bytes | None] = SimpleQueue()
        self.reaped: Future[None] = Future()
        self.reaped.set_running_or_notify_cancel()
        arguments = build_arguments(self.tunnel_host, is_root=is_root_user())
        self._process, self._stop_descriptor = _start_supervisor([executable, *arguments])
        for target in (self._read_messages, self._write_messages):
            threading.Thread(target=target, name="searchrelay-browser", daemon=True).start()

    @property
    def is_alive(self) -> bool:
        return self._exit_detail is None

    @property
    def supervisor_id(self) -> int:
        return self._process.pid

    def post_command(self, method: str, session_id: str | None = None, /, **params: Any) -> int:
        """Send a command without waiting for its result. Commands run in the order sent."""
        command = {
            "id": (command_id := next(self._command_ids)),
            "method": method,
            "params": params,
        }
        if session_id:
            command["sessionId"] = session_id
        self._outgoing.put(json.dumps(command).encode() + b"\0")
        return command_id

    async def run_command(
        self, method: str, session_id: str | None = None, /, **params: Any
    ) -> Message:
        """Raises CommandError, or `unreadable` if the browser has exited."""
        response = None
        if self.is_alive:
            command_id = self.post_command(method, session_id, **params)
            future = self._pending[command_id] = self._loop.create_future()
            try:
                response = await future
            finally:
                del self._pending[command_id]
        if response is None:
            raise RelayError(
                "unreadable",
                f"The browser {self.executable} {self._exit_detail}",
                hint='The user can set fetch.browser to another browser\'s path, or to "off".',
            )
        if "error" in response:
            reason = format_single_line(response["error"]["message"], limits.DIAGNOSTIC)
            raise CommandError("unreadable", f"The browser rejected {method}: {reason}.")
        result: Message = response["result"]
        return result

    def stop_browser(self, detail: str = "was stopped.") -> None:
        """Fail all pending commands. `reaped` completes when the profile has been removed."""
        if not self.is_alive:
            return
        self._exit_detail = detail
        for future in self._pending.values():
            if not future.done():
                future.set_result(None)
        self._outgoing.put(None)
        with suppress(OSError):
            os.write(self._stop_descriptor, b"\0")
        os.close(self._stop_descriptor)

    def _dispatch_message(self, message: Message) -> None:
        if "id" in message:
            if (future := self._pending.get(message["id"])) and not future.done():
                future.set_result(message)
        elif message["method"] == supervisor.EXIT_EVENT:
            self.stop_browser(_describe_exit(**message["params"]))
        elif handler := self.handlers.get(session_id := message.get("sessionId", "")):
            handler(session_id, message["method"], message.get("params", {}))

    def _read_messages(self) -> None:
        assert self._process.stdout is not None
        buffer = bytearray()
        # RuntimeError: the event loop has closed.
        with self._process.stdout as pipe, suppress(OSError, RuntimeError):
            while data := os.read(pipe.fileno(), _READ_BYTES):
                *final_parts, remainder = data.split(b"\0")
                for part in final_parts:
                    buffer += part
                    # A message is truncated if the browser was killed while writing it.
                    with suppress(ValueError):
                        message = json.loads(buffer)
                        self._loop.call_soon_threadsafe(self._dispatch_message, message)
                    buffer.clear()
                buffer += remainder
        try:
            self._loop.call_soon_threadsafe(self.stop_browser, "exited.")
        except RuntimeError:
            with suppress(RuntimeError):
                self.stop_browser()
        self._process.wait()
        self.reaped.set_result(None)

    def _write_messages(self) -> None:
        assert self._process.stdin is not None
        with suppress(OSError), self._process.stdin as pipe:
            while (data := self._outgoing.get()) is not None:
                pipe.write(data)
                pipe.flush()


def _start_supervisor(command: list[str]) -> tuple[subprocess.Popen[bytes], int]:
    """Returns the process, and the descriptor that stops it when it is written or closed."""
    creation_flags = 0
    if sys.platform == "win32":
        creation_flags = subprocess.CREATE_NO_WINDOW
    read_descriptor, write_descriptor = os.pipe()
    try:
        process = subprocess.Popen(
            [sys.executable, "-I", "-S", supervisor.__file__, *command],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=read_descriptor,
            env=filter_environment(os.environ),
            cwd=Path(sys.executable).anchor,
            creationflags=creation_flags,
            start_new_session=True,  # it must survive a signal to the parent's process group
        )
    except OSError as error:
        os.close(write_descriptor)
        raise RelayError("unreadable", f"The browser could not start: {error.strerror}.") from None
    finally:
        os.close(read_descriptor)
    return process, write_descriptor


def _describe_exit(status: int | None, log: str) -> str:
    fatal_line = _FATAL_LOG_LINE.search(log)
    reason = fatal_line[1] if fatal_line else log.strip().rpartition("\n")[2]
    reason = format_single_line(reason, limits.DIAGNOSTIC).removesuffix(".")
    outcome = "could not start" if status is None else f"exited with status {status}"
    return f"{outcome}: {reason}." if reason else f"{outcome}."
