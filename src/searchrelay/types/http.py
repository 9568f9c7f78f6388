"""One HTTP exchange as plain data: engines build and parse it, and `net` sends it."""

from collections.abc import Mapping
from typing import Literal

from msgspec import Struct


class Request(Struct, frozen=True, kw_only=True):
    """An HTTP request. The URL is already percent-encoded."""

    method: Literal["GET", "HEAD", "OPTIONS", "POST"]
    url: str
    headers: Mapping[str, str] = {}
    body: bytes | None = None

    def __repr__(self) -> str:
        # Both the headers and the query string may hold a key.
        return f"Request({self.method} {self.url.partition('?')[0]})"

    def __rich_repr__(self) -> list[tuple[str, object]]:
        return [("method", self.method)]


class Response(Struct, frozen=True, kw_only=True):
    """Header names are lower case, and `retry_after` is in seconds.

    Repeated Set-Cookie headers are joined with newlines.
    """

    status: int
    body: bytes = b""
    headers: Mapping[str, str] = {}
    retry_after: float | None = None

    def __repr__(self) -> str:
        # An error body may echo the key, or hold new credentials.
        return f"Response({self.status}, {len(self.body)} bytes)"

    def __rich_repr__(self) -> list[tuple[str, object]]:
        return [("status", self.status)]
