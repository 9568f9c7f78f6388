"""The listening socket and the server process."""

import asyncio
import errno
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress

import uvicorn
from starlette.types import ASGIApp

from searchrelay.relay import Relay
from searchrelay.server.app import open_app
from searchrelay.server.connection import HttpConnection
from searchrelay.types.errors import RelayError

if sys.platform != "win32":
    import resource

MAX_CONNECTIONS = 1024
DRAIN_TIMEOUT = 60

# Longer than the idle timeouts of common clients and proxies, which should close first.
_KEEP_ALIVE_TIMEOUT = 75
_MIN_OPEN_FILES = 4 * MAX_CONNECTIONS


def open_listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=MAX_CONNECTIONS)
    except OSError as error:
        # create_server appends the address to the system's message.
        reason = str(error.strerror).partition(" (while")[0]
        hint = (
            "Stop the program that uses it, or choose another --port."
            if error.errno == errno.EADDRINUSE
            else "--host takes an address of this machine, and --port the port."
        )
        detail = f"Cannot listen on {host} port {port}: {reason}."
        raise RelayError("network", detail, hint=hint) from None
    # Inherited by accepted sockets. asyncio sets it only on sockets that it created.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def create_http_server(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        interface="asgi3",
        http=HttpConnection,
        lifespan="off",
        ws="none",
        # A path can contain the token.
        access_log=False,
        log_config=None,
        # At the warning level, an h2c upgrade offer logs a hint to install a WebSocket library.
        log_level="error",
        proxy_headers=False,
        server_header=False,
        limit_concurrency=MAX_CONNECTIONS,
        timeout_keep_alive=_KEEP_ALIVE_TIMEOUT,
        timeout_graceful_shutdown=DRAIN_TIMEOUT,
    )
    return uvicorn.Server(config)


def run_server(
    listener: socket.socket, get_token: Callable[[], str], on_ready: Callable[[], None]
) -> None:
    """Serve until SIGINT or SIGTERM, then wait up to `DRAIN_TIMEOUT` s for active requests."""
    _raise_open_file_limit()
    asyncio.run(_serve_requests(listener, get_token, on_ready))


async def _serve_requests(
    listener: socket.socket, get_token: Callable[[], str], on_ready: Callable[[], None]
) -> None:
    async with Relay() as relay, open_app(relay, get_token) as app:
        server = create_http_server(app)
        # After draining, uvicorn raises the signal again. The default handlers would then end the
        # process before the relay is closed.
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(signal_number, lambda *_: setattr(server, "should_exit", True))
        on_ready()
        await server.serve([listener])


def _raise_open_file_limit() -> None:
    """The default on macOS, 256, is too low for the clients' and the vendors' connections."""
    if sys.platform != "win32":
        soft_limit, hard_limit = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= soft_limit < _MIN_OPEN_FILES:
            new_limit = min(_MIN_OPEN_FILES, hard_limit) if hard_limit >= 0 else _MIN_OPEN_FILES
            with suppress(ValueError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (new_limit, hard_limit))
