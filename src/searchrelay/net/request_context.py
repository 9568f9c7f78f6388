"""Connection options and progress of one HTTP request."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Protocol

from searchrelay.common.proxy import Proxy
from searchrelay.common.urls import Target
from searchrelay.net.budget import Reservation

# Called with the URL and headers of a 2xx response before its body; raises RelayError to reject it.
HeaderValidator = Callable[[str, Mapping[str, str]], None]


class ConnectionHook(Protocol):
    """Wraps the opening of a new connection, and may change `context.addresses`."""

    async def wrap_connect[T](
        self, context: RequestContext, open_connection: Callable[[], Awaitable[T]]
    ) -> T: ...


class RequestStage(IntEnum):
    STARTED = 0
    RESOLVING = 1
    CONNECTING = 2
    CONNECTED = 3  # the first hop, which may be the proxy, accepted the connection
    SENT = 4
    HEADERS_RECEIVED = 5


@dataclass(slots=True)
class RequestContext:
    """`addresses`, if given, replace DNS for a direct connection; otherwise DNS sets them.

    `fresh` bypasses the connection pool, and `keep_alive` returns the connection to it. `resend`
    allows one retry when a pooled connection is stale.
    """

    target: Target
    proxy: Proxy | None
    addresses: tuple[str, ...] | None = None
    fresh: bool = True
    keep_alive: bool = False
    resend: bool = False
    validate_headers: HeaderValidator | None = None
    connection_hook: ConnectionHook | None = None
    reservation: Reservation | None = None
    on_send: Callable[[], None] | None = None
    stage: RequestStage = RequestStage.STARTED
    reused: bool = False
