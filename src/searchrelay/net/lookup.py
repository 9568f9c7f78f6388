"""Cancellable system DNS lookups."""

import asyncio
import socket
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress

from searchrelay.common import hosts

# A blocking function from a name to its addresses; it may raise OSError.
ResolveFunction = Callable[[str], Sequence[str]]


def resolve_with_system_dns(host: str) -> list[str]:
    results = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM, flags=socket.AI_ADDRCONFIG)
    return [str(info[4][0]) for info in results]


class DnsResolver:
    """Runs each lookup in a daemon thread, shared by concurrent callers for the same host.

    `getaddrinfo` cannot be interrupted, and in asyncio's own executor a hung call would block
    other lookups and process exit.
    """

    def __init__(self, resolve: ResolveFunction) -> None:
        self._resolve = resolve
        self._waiters: dict[str, set[asyncio.Future[tuple[str, ...]]]] = {}

    async def __call__(self, host: str) -> tuple[str, ...]:
        """The addresses of a canonical host; none if DNS has no answer."""
        if hosts.parse_address(host) is not None:
            return (host,)
        if hosts.is_localhost(host):
            return ("127.0.0.1", "::1")
        loop = asyncio.get_running_loop()
        if host not in self._waiters:
            threading.Thread(
                target=self._run_lookup, args=(host, loop), name="dns", daemon=True
            ).start()
        waiters = self._waiters.setdefault(host, set())
        future: asyncio.Future[tuple[str, ...]] = loop.create_future()
        waiters.add(future)
        try:
            return await future
        finally:
            waiters.discard(future)

    def _run_lookup(self, host: str, loop: asyncio.AbstractEventLoop) -> None:
        addresses: tuple[str, ...] = ()
        try:
            with suppress(OSError):
                addresses = tuple(dict.fromkeys(self._resolve(host)))
        finally:
            with suppress(RuntimeError):  # the loop has closed meanwhile
                loop.call_soon_threadsafe(self._deliver_addresses, host, addresses)

    def _deliver_addresses(self, host: str, addresses: tuple[str, ...]) -> None:
        for future in self._waiters.pop(host):
            if not future.done():
                future.set_result(addresses)
