"""Standard input and output as lines, for the MCP server and the dsh child."""

import asyncio
import os
import stat
import sys
import threading
from collections.abc import Callable
from contextlib import suppress

_EXIT_SECONDS = 1.5
_CHUNK_BYTES = 65_536


class StdioPipes:
    """Detaches stdin and stdout, so that no print call or subprocess can use them."""

    def __init__(self) -> None:
        self._input_descriptor = os.dup(0)
        self._output = os.fdopen(os.dup(1), "wb")
        null_descriptor = os.open(os.devnull, os.O_RDWR)
        os.dup2(null_descriptor, 0)
        os.dup2(null_descriptor, 1)
        os.close(null_descriptor)

    def write_line(self, line: bytes) -> None:
        with suppress(OSError):  # the reader is gone, and the end of input is on its way
            self._output.write(line + b"\n")
            self._output.flush()

    async def read_lines(self, receive: Callable[[bytes], None]) -> None:
        """Pass each non-blank line to `receive`, on the event loop, until the input ends."""
        loop, ended, pending = asyncio.get_running_loop(), asyncio.Event(), bytearray()

        def handle_chunk(chunk: bytes) -> None:
            pending.extend(chunk)
            if b"\n" in chunk or not chunk:
                lines = bytes(pending).split(b"\n")
                pending[:] = lines.pop() if chunk else b""
                for line in filter(bytes.strip, lines):
                    # Separate callbacks, so that an error in one line does not lose the next.
                    loop.call_soon(receive, line)
            if not chunk:
                ended.set()

        def read_ready_chunk() -> None:
            if not (chunk := self._read_chunk()):
                loop.remove_reader(self._input_descriptor)
            handle_chunk(chunk)

        def forward_chunks() -> None:
            while chunk := self._read_chunk():
                loop.call_soon_threadsafe(handle_chunk, chunk)
            loop.call_soon_threadsafe(handle_chunk, b"")

        # A thread costs a tenth of a search's CPU time, so it reads only what the loop cannot.
        if _is_pollable(self._input_descriptor):
            loop.add_reader(self._input_descriptor, read_ready_chunk)
        else:
            threading.Thread(target=forward_chunks, daemon=True).start()
        await ended.wait()

    def _read_chunk(self) -> bytes:
        """At the end of input, return b"" and start the timer that forces the process to exit."""
        with suppress(OSError):
            if chunk := os.read(self._input_descriptor, _CHUNK_BYTES):
                return chunk
        # Leave no orphan, even if a name lookup or an error blocks the normal exit.
        exit_timer = threading.Timer(_EXIT_SECONDS, os._exit, [0])
        exit_timer.daemon = True
        exit_timer.start()
        return b""


def _is_pollable(descriptor: int) -> bool:
    """asyncio cannot watch a file or, on Windows, an inherited pipe."""
    mode = os.fstat(descriptor).st_mode
    return sys.platform != "win32" and (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode))
