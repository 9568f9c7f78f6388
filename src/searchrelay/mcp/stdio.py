"""The MCP stdio transport."""

import asyncio
from collections.abc import AsyncIterator
from typing import Self, cast

from anyio import AsyncFile
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from searchrelay.common.stdio import StdioPipes
from searchrelay.mcp.server import create_server
from searchrelay.relay import Relay


def serve_stdio() -> None:
    """Serve until stdin is closed."""
    asyncio.run(_run_stdio_server())


async def _run_stdio_server() -> None:
    pipes = StdioPipes()
    lines = cast(AsyncFile[str], _StdioLines(pipes))
    async with Relay() as relay, stdio_server(lines, lines) as (incoming, outgoing), outgoing:
        server = create_server(relay)
        await server.run(incoming, _MessageWriter(pipes), server.create_initialization_options())


class _MessageWriter:
    """The SDK's `WriteStream`, without the task and queue that its own one needs per message."""

    def __init__(self, pipes: StdioPipes) -> None:
        self._pipes = pipes

    async def send(self, item: SessionMessage, /) -> None:
        line = item.message.model_dump_json(by_alias=True, exclude_unset=True)
        self._pipes.write_line(line.encode())

    async def aclose(self) -> None:
        """The pipe stays open until the process exits."""

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()


class _StdioLines:
    """The subset of `AsyncFile` that `stdio_server` uses for stdin and stdout.

    The default files use a worker thread three times per call, and delay Ctrl-C.
    """

    def __init__(self, pipes: StdioPipes) -> None:
        self._pipes = pipes

    async def __aiter__(self) -> AsyncIterator[str]:
        lines: asyncio.Queue[bytes] = asyncio.Queue()
        reader_task = asyncio.create_task(self._pipes.read_lines(lines.put_nowait))
        reader_task.add_done_callback(lambda _: lines.put_nowait(b""))
        while line := await lines.get():
            yield line.decode(errors="replace")

    async def write(self, line: str) -> None:
        self._pipes.write_line(line.removesuffix("\n").encode())

    async def flush(self) -> None:
        """Each line is flushed as it is written."""
