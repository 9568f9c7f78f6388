"""A minimal HTTP/1.1 server in its own thread that can also reset, truncate or hang."""

import asyncio
import socket
import struct
import sys
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress

from msgspec import Struct

from searchrelay.types.http import Response

_MAX_HEADER_BYTES = 2**20
_LINGER_ZERO = struct.pack("hh" if sys.platform == "win32" else "ii", 1, 0)


class Exchange(Struct):
    """One request and its connection."""

    method: str
    target: str
    headers: dict[str, str]
    body: bytes
    reader: asyncio.StreamReader
    writer: asyncio.StreamWriter

    def send_response(self, response: Response, *, truncate: bool = False) -> None:
        """With `truncate`, the connection closes midway through the body."""
        headers = {"content-length": str(len(response.body)), **response.headers}
        if response.retry_after is not None:
            headers["retry-after"] = f"{response.retry_after:.0f}"
        lines = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
        body = response.body[: len(response.body) // 2] if truncate else response.body
        self.writer.write(f"HTTP/1.1 {response.status} Mock\r\n{lines}\r\n".encode() + body)
        if truncate:
            self.writer.close()

    def reset_connection(self) -> None:
        connection = self.writer.get_extra_info("socket")
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, _LINGER_ZERO)
        self.writer.transport.abort()

    async def wait_for_disconnect(self) -> None:
        """Send nothing until the client disconnects."""
        with suppress(OSError):
            await self.reader.read()


class LoopbackServer:
    """Listens on a free loopback port as soon as it is constructed."""

    def __init__(self, handler: Callable[[Exchange], Awaitable[None]]) -> None:
        self._handler = handler
        self._socket = socket.create_server(("127.0.0.1", 0), backlog=1024)
        self.port: int = self._socket.getsockname()[1]
        self._loop = asyncio.new_event_loop()
        self._stopped = self._loop.create_future()
        self._thread = threading.Thread(target=self._run_loop, name="mock-server", daemon=True)
        self._thread.start()

    def stop_serving(self) -> None:
        self._loop.call_soon_threadsafe(self._stopped.set_result, None)
        self._thread.join()

    def _run_loop(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._serve_until_stopped())

    async def _serve_until_stopped(self) -> None:
        server = await asyncio.start_server(
            self._handle_connection, sock=self._socket, limit=_MAX_HEADER_BYTES, backlog=1024
        )
        await self._stopped
        server.close()

    async def _handle_connection(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        try:
            # asyncio does this only for a socket that was made with an explicit protocol.
            writer.get_extra_info("socket").setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while not writer.is_closing():
                await self._handler(await _read_request(reader, writer))
        except asyncio.IncompleteReadError, asyncio.CancelledError, OSError:
            pass  # The client disconnected, or the server is stopping.
        finally:
            writer.close()


async def _read_request(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> Exchange:
    first, *lines = (await reader.readuntil(b"\r\n\r\n"))[:-4].decode("latin-1").split("\r\n")
    method, target, _ = first.split(" ")
    pairs = (line.partition(":") for line in lines)
    headers = {name.lower(): value.strip() for name, _, value in pairs}
    body = await reader.readexactly(int(headers.get("content-length", 0)))
    return Exchange(method, target, headers, body, reader, writer)
