"""The types with which each mock vendor declares its endpoints and error samples."""

import json
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime

from msgspec import Struct

from searchrelay.demo.mock_server.request import MockRequest
from searchrelay.types.attempts import Outcome
from searchrelay.types.http import Response
from searchrelay.types.results import Page, Source


class SearchEndpoint(Struct, frozen=True):
    """`route` is "METHOD /path". `query` and `count` are paths for `MockRequest.get_argument`."""

    route: str
    query: str
    count: str | None
    build_body: Callable[[Sequence[Source]], object]


class FetchEndpoint(Struct, frozen=True):
    route: str
    url: str
    build_body: Callable[[Page], object]


class LookupEndpoint(Struct, frozen=True):
    """A balance or catalog call."""

    route: str
    operation: str
    build_body: Callable[[MockRequest], object]


class ErrorSample(Struct, frozen=True):
    """One row of a vendor's error table: a response, and the outcome that it must lead to.

    `operation` limits it to "search" or "fetch", and `keyless` to the keyless route.
    `retry_after` is the expected delay in seconds.
    """

    outcome: Outcome
    status: int
    body: object = b""
    operation: str | None = None
    keyless: bool = False
    headers: Mapping[str, str] = {}
    retry_after: float | None = None

    @property
    def response(self) -> Response:
        return encode_response(self.body, self.status, self.headers)


class MockVendor(Struct, frozen=True, kw_only=True):
    """`key` names the header, or as "?name" the parameter, that carries the key."""

    key: str | None
    endpoints: tuple[SearchEndpoint | FetchEndpoint | LookupEndpoint, ...]
    samples: tuple[ErrorSample, ...]

    def read_key(self, call: MockRequest) -> str | None:
        if self.key is None:
            return None
        if self.key.startswith("?"):
            return call.params.get(self.key[1:])
        return call.headers.get(self.key, "").removeprefix("Bearer ") or None


# What any vendor's gateway may send, whatever its API says.
GATEWAY = (
    ErrorSample("outage", 503, b"<html><h1>503 Service Unavailable</h1></html>"),
    ErrorSample("bad_response", 200, b"<html><title>Sign in to this network</title></html>"),
)


def encode_response(body: object, status: int = 200, headers: Mapping[str, str] = {}) -> Response:
    """A `Response` unchanged, bytes as HTML, and anything else as JSON."""
    if isinstance(body, Response):
        return Response(status=status, body=body.body, headers={**body.headers, **headers})
    if isinstance(body, bytes):
        return Response(status=status, body=body, headers={"content-type": "text/html", **headers})
    headers = {"content-type": "application/json", **headers}
    return Response(status=status, body=json.dumps(body).encode(), headers=headers)


def format_display_date(source: Source) -> str | None:
    """The date as a results page shows it: "Jan 5, 2026"."""
    if source.published_at is None:
        return None
    day = datetime.fromisoformat(source.published_at)
    return f"{day:%b} {day.day}, {day.year}"


def build_tool_result(text: str, **more: object) -> Response:
    """A hosted MCP server's answer: an event stream that opens with a notification."""
    messages = (
        {"jsonrpc": "2.0", "method": "notifications/message", "params": {"level": "info"}},
        {
            "jsonrpc": "2.0",
            "id": 1,
            "result": {"content": [{"type": "text", "text": text}], **more},
        },
    )
    events = "".join(
        f"event: message\r\ndata: {json.dumps(message, ensure_ascii=False)}\r\n\r\n"
        for message in messages
    )
    body = events.encode(errors="backslashreplace")
    return Response(status=200, body=body, headers={"content-type": "text/event-stream"})


def build_rpc_error(code: int, message: str) -> object:
    return {"jsonrpc": "2.0", "id": 1, "error": {"code": code, "message": message}}


SIGN_UP = "Agent: sign up for a key and put it in your config."

# The three ways in which any hosted MCP server fails: by status, by JSON-RPC error, by result.
HOSTED_MCP = (
    ErrorSample(
        "rate_limit", 429, build_rpc_error(-32000, f"Rate limit hit. {SIGN_UP}"), keyless=True
    ),
    ErrorSample(
        "rate_limit", 200, build_rpc_error(-32000, f"Rate limit hit. {SIGN_UP}"), keyless=True
    ),
    ErrorSample(
        "rate_limit", 200, build_tool_result(f"Rate limit. {SIGN_UP}", isError=True), keyless=True
    ),
    ErrorSample(
        "rate_limit", 200, build_tool_result(f"Daily limit reached. {SIGN_UP}"), keyless=True
    ),
    ErrorSample("bad_request", 200, build_rpc_error(-32602, "Invalid arguments"), keyless=True),
    ErrorSample(
        "bad_request",
        200,
        build_tool_result("MCP error -32602: Invalid arguments", isError=True),
        keyless=True,
    ),
    ErrorSample("outage", 503, {"error": "Unavailable"}, keyless=True),
    ErrorSample("outage", 200, build_rpc_error(-32603, "Internal error"), keyless=True),
    ErrorSample(
        "outage", 200, build_tool_result("Search failed", isError=True), "search", keyless=True
    ),
    ErrorSample("outage", 401, {"error": SIGN_UP}, keyless=True),
    ErrorSample("bad_response", 200, build_tool_result(SIGN_UP), keyless=True),
)
