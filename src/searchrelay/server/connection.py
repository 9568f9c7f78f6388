"""One client connection. uvicorn has no timeout for a request's headers."""

import asyncio
from typing import override

from uvicorn.protocols.http.h11_impl import H11Protocol

HEADER_TIMEOUT = 10


class HttpConnection(H11Protocol):
    """Closes when headers take over `HEADER_TIMEOUT` s from the connect or their first byte."""

    _header_timer: asyncio.TimerHandle | None = None

    @override
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._update_header_timer()

    @override
    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        self._update_header_timer()

    @override
    def connection_lost(self, exc: Exception | None) -> None:
        self._cancel_header_timer()
        super().connection_lost(exc)

    @override
    def send_400_response(self, msg: str) -> None:
        # curl sends a query such as ?q=天气 as raw bytes.
        super().send_400_response(f"{msg} Use plain HTTP, and percent-encode non-ASCII URLs.\n")

    def _update_header_timer(self) -> None:
        """The timer also limits the unread body of a request that was already rejected."""
        if self.cycle and not self.cycle.response_complete:
            self._cancel_header_timer()
        elif self._header_timer is None:
            self._header_timer = self.loop.call_later(HEADER_TIMEOUT, self.transport.close)

    def _cancel_header_timer(self) -> None:
        if self._header_timer:
            self._header_timer.cancel()
            self._header_timer = None
