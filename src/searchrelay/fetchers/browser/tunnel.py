"""A guarded CONNECT proxy for one tab's WebSockets, which DevTools cannot intercept."""

import asyncio
import re
from contextlib import suppress

from searchrelay.common.urls import parse_url
from searchrelay.fetchers.browser.interceptor import RequestInterceptor
from searchrelay.types.errors import RelayError

MAX_CONNECTIONS = 8

_CONNECT_LINE = re.compile(rb"CONNECT ([!-~]+) HTTP/1\.1\r\n")
# The browser's event for a new WebSocket may arrive after its connection.
_ANNOUNCEMENT_TIMEOUT = 1.0

type _Announcement = tuple[str, RequestInterceptor]  # the WebSocket's URL, as http or https


class WebSocketTunnel:
    """Connects only to hosts passed to `announce_url`.

    That keeps out the browser's preconnections and WebRTC, and other programs on this machine.
    """

    def __init__(self) -> None:
        self.tasks: set[asyncio.Task[None]] = set()
        self._announced: dict[tuple[str, int], _Announcement] = {}
        self._changed = asyncio.Event()
        self._slots = asyncio.Semaphore(MAX_CONNECTIONS)
        self._server: asyncio.Server | None = None

    async def start_server(self) -> int:
        """Returns the loopback port."""
        self._server = await asyncio.start_server(self._accept_connection, "127.0.0.1", 0)
        return int(self._server.sockets[0].getsockname()[1])

    def announce_url(self, websocket_url: str, interceptor: RequestInterceptor) -> None:
        with suppress(RelayError):
            target = parse_url(re.sub("^ws", "http", websocket_url), limit=None)
            self._announced[target.host, target.port] = (target.url, interceptor)
            self._changed.set()
            self._changed.clear()

    def stop_server(self) -> None:
        if self._server:
            self._server.close()
            self._server.abort_clients()

    def _accept_connection(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        task = asyncio.create_task(self._serve_connection(reader, writer))
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)

    async def _serve_connection(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        try:
            with suppress(OSError, EOFError, asyncio.LimitOverrunError, RelayError):
                async with asyncio.timeout(_ANNOUNCEMENT_TIMEOUT):
                    announcement = await self._read_connect_request(reader)
                if announcement:
                    async with self._slots:
                        await _connect_upstream(*announcement, reader, writer)
        finally:
            writer.close()

    async def _read_connect_request(self, reader: asyncio.StreamReader) -> _Announcement | None:
        match = _CONNECT_LINE.match(await reader.readuntil(b"\r\n\r\n"))
        if match is None:
            return None
        target = parse_url(f"http://{match[1].decode()}")
        while (target.host, target.port) not in self._announced:
            await self._changed.wait()
        return self._announced[target.host, target.port]


async def _connect_upstream(
    url: str,
    interceptor: RequestInterceptor,
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
) -> None:
    async def copy_stream(source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        with suppress(OSError, RelayError):
            while data := await source.read(65536):
                interceptor.count_usage(0, len(data))
                sink.write(data)
                await sink.drain()
        sink.close()

    upstream_reader, upstream_writer = await interceptor.open_stream(url)
    try:
        writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
        await asyncio.gather(
            copy_stream(reader, upstream_writer), copy_stream(upstream_reader, writer)
        )
    finally:
        upstream_writer.transport.abort()
