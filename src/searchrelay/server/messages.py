"""Requests, responses and errors, as the protocol modules see them."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from http import HTTPStatus

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import ASGIApp

from searchrelay.types.attempts import ErrorKind
from searchrelay.types.errors import RelayError

MAX_BODY_BYTES = 256 * 1024
BODY_TIMEOUT = 10

# Any other kind is a vendor's failure: 502. A vendor's 401 must not look like an invalid token.
_STATUS_BY_KIND: dict[ErrorKind, HTTPStatus] = {
    "invalid": HTTPStatus.BAD_REQUEST,
    "bad_request": HTTPStatus.BAD_REQUEST,
    "blocked": HTTPStatus.FORBIDDEN,
    "disabled": HTTPStatus.FORBIDDEN,
    "quota": HTTPStatus.TOO_MANY_REQUESTS,
    "capped": HTTPStatus.TOO_MANY_REQUESTS,
    "rate_limit": HTTPStatus.TOO_MANY_REQUESTS,
    "settings": HTTPStatus.SERVICE_UNAVAILABLE,
    "timeout": HTTPStatus.GATEWAY_TIMEOUT,
}


class HttpError(Exception):
    """An error response. The route's protocol decides the format of its body."""

    def __init__(
        self, status: HTTPStatus, message: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(message)
        self.status = status
        self.message = message
        self.headers = headers


@dataclass(frozen=True, slots=True)
class Route:
    """`handle_request` receives the request and its body, and returns the ASGI app that responds.

    With `accepts_body_token`, the token may be the `api_key` field of a JSON body.
    """

    methods: tuple[str, ...]
    handle_request: Callable[[Request, bytes], Awaitable[ASGIApp]]
    format_error: Callable[[str], object]
    accepts_body_token: bool = False


def convert_relay_error(error: RelayError) -> HttpError:
    status = _STATUS_BY_KIND.get(error.kind, HTTPStatus.BAD_GATEWAY)
    headers = {"Retry-After": str(max(round(error.retry_after), 1))} if error.retry_after else None
    return HttpError(status, error.message, headers)


def make_json_response(
    content: object, status: int = HTTPStatus.OK, headers: Mapping[str, str] | None = None
) -> Response:
    # A GET's URL can contain the token, and its response must not be reused without one.
    headers = {"Cache-Control": "no-store", **(headers or {})}
    return Response(msgspec.json.encode(content), status, headers, "application/json")


async def read_body(request: Request) -> bytes:
    """Read at most `MAX_BODY_BYTES` within `BODY_TIMEOUT` seconds."""
    _check_body_size(int(request.headers.get("content-length", 0)))
    body = bytearray()
    try:
        async with asyncio.timeout(BODY_TIMEOUT):
            async for chunk in request.stream():
                body += chunk
                _check_body_size(len(body))
    except TimeoutError:
        message = f"The request body did not arrive within {BODY_TIMEOUT} s."
        raise HttpError(HTTPStatus.REQUEST_TIMEOUT, message, {"Connection": "close"}) from None
    return bytes(body)


def parse_json_object(body: bytes) -> dict[str, object]:
    try:
        return msgspec.json.decode(body.decode("utf-8-sig"), type=dict[str, object])
    except (ValueError, RecursionError) as error:
        raise RelayError("invalid", f"The request body is not a JSON object: {error}.") from None


def append_notices(content: object, notices: Sequence[str]) -> str:
    """Most clients discard the field `notices`, and pass only a result's content to the model."""
    return f"{content}\n\n[searchrelay: {' '.join(notices)}]".lstrip() if notices else str(content)


def _check_body_size(byte_count: int) -> None:
    if byte_count > MAX_BODY_BYTES:
        message = f"The request body exceeds the limit of {MAX_BODY_BYTES // 1024} KiB."
        raise HttpError(HTTPStatus.CONTENT_TOO_LARGE, message)
