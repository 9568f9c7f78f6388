"""One HTTP exchange over aiohttp, with a timeout and a size limit."""

import asyncio
import time
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from ssl import SSLContext, SSLError

import aiohttp
from aiohttp.http import HttpProcessingError
from yarl import URL

from searchrelay.common.clock import limit_active_time
from searchrelay.net import tls
from searchrelay.net.body import ACCEPT_ENCODING, read_body
from searchrelay.net.connector import REQUEST_CONTEXT, Connector
from searchrelay.net.errors import ProxyRefusedError, translate_error
from searchrelay.net.lookup import DnsResolver
from searchrelay.net.request_context import RequestContext, RequestStage
from searchrelay.net.retry_after import parse_retry_after
from searchrelay.types import limits
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Request, Response
from searchrelay.types.version import VERSION

_TRANSPORT_ERRORS = (aiohttp.ClientError, HttpProcessingError, OSError, ProxyRefusedError)

# An error's status matters more than its body, so the body has a short timeout.
_ERROR_BODY_TIMEOUT = 2.0

# A stale connection fails within a round trip. After a later failure the vendor has the request.
_RESEND_SECONDS = 2.0

# Real sites send security policies far larger than aiohttp's 8 KiB for a header.
_HEADER_BYTES = 64 * 1024

# Separators for repeated headers. For any other header, the last value is used.
_HEADER_SEPARATORS = {"cache-control": ", ", "link": ", ", "set-cookie": "\n", "vary": ", "}


class _ConnectionLostError(aiohttp.ClientError):
    """Wraps a connection error so that aiohttp does not retry it."""


async def _disable_retry(
    request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType
) -> aiohttp.ClientResponse:
    """aiohttp would repeat a GET even on a new connection, which could use an uncounted credit."""
    try:
        return await send(request)
    except (aiohttp.ServerDisconnectedError, OSError) as error:
        raise _ConnectionLostError from error


class Transport:
    def __init__(self, resolver: DnsResolver, ca_file: str | None) -> None:
        self._ca_file = ca_file
        self._session = aiohttp.ClientSession(
            connector=Connector(resolver),
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"User-Agent": f"searchrelay/{VERSION}", "Accept-Encoding": ACCEPT_ENCODING},
            auto_decompress=False,
            # A parser paused by a full buffer loses what it holds if the peer then closes.
            read_bufsize=limits.PAGE_BYTES,
            timeout=aiohttp.ClientTimeout(),
            max_line_size=_HEADER_BYTES,
            max_field_size=_HEADER_BYTES,
            max_headers=256,
            middlewares=(_disable_retry,),
        )

    @cached_property
    def tls_context(self) -> SSLContext:
        return tls.make_context(self._ca_file)

    async def send_request(
        self, context: RequestContext, request: Request, *, limit: int, timeout: float
    ) -> Response:
        """Send `request` to `context.target`. `limit` counts decoded bytes."""
        status = None
        token = REQUEST_CONTEXT.set(context)
        deadline = asyncio.get_running_loop().time() + timeout
        try:
            async with limit_active_time(timeout) as disable_timeout:
                response = await self._start_request(context, request)
                context.stage, status = RequestStage.HEADERS_RECEIVED, response.status
                try:
                    if status == 407 and context.proxy and context.target.scheme == "http":
                        raise ProxyRefusedError(status)
                    if status < 300:
                        if context.validate_headers:
                            context.validate_headers(context.target.url, _get_headers(response))
                        body = await read_body(response, limit, context.reservation)
                        return _make_response(response, body)
                    disable_timeout()
                    return _make_response(
                        response, await _read_error_body(response, limit, context, deadline)
                    )
                finally:
                    response.close()  # a body read to its end has already freed the connection
        except _TRANSPORT_ERRORS as error:
            failure = translate_error(_unwrap_error(error), context, timeout)
        except ValueError:
            failure = RelayError(
                "bad_request",
                f"The request to {context.target.host} has a character that is invalid in HTTP.",
                hint="Check the key and the proxy's credentials.",
            )
        finally:
            REQUEST_CONTEXT.reset(token)
        if failure.kind != "network":
            failure.status = status
        raise failure  # outside `except`, because __context__ would hold the request's headers

    async def _start_request(
        self, context: RequestContext, request: Request
    ) -> aiohttp.ClientResponse:
        started_at = time.monotonic()
        try:
            return await self._write_request(context, request)
        except _ConnectionLostError as error:
            partly_answered = not isinstance(getattr(error.__cause__, "message", ""), str)
            failed_quickly = time.monotonic() - started_at < _RESEND_SECONDS
            stale = context.reused and failed_quickly and not partly_answered
            if not (stale and context.resend) or self._session.closed:
                raise
        context.fresh, context.stage = True, RequestStage.STARTED
        return await self._write_request(context, request)

    async def _write_request(
        self, context: RequestContext, request: Request
    ) -> aiohttp.ClientResponse:
        proxy, is_https = context.proxy, context.target.scheme == "https"
        headers, authorization = request.headers, None
        if proxy and proxy.user and proxy.scheme.startswith("http"):
            authorization = {"Proxy-Authorization": f"Basic {proxy.basic_token}"}
            if not is_https:
                headers = {**headers, **authorization}
        http_proxy = proxy.url if proxy and proxy.scheme.startswith("http") else None
        return await self._session.request(
            request.method,
            URL(context.target.url, encoded=True),
            headers=headers,
            data=request.body,
            allow_redirects=False,
            proxy=http_proxy,
            proxy_headers=authorization,
            ssl=self.tls_context if is_https or (proxy and proxy.scheme == "https") else True,
        )

    async def aclose(self) -> None:
        await self._session.close()


async def _read_error_body(
    response: aiohttp.ClientResponse, limit: int, context: RequestContext, deadline: float
) -> bytes:
    remaining = deadline - asyncio.get_running_loop().time()
    with suppress(RelayError, *_TRANSPORT_ERRORS):
        async with limit_active_time(min(remaining, _ERROR_BODY_TIMEOUT)):
            return await read_body(response, limit, context.reservation)
    return b""


def _get_headers(response: aiohttp.ClientResponse) -> Mapping[str, str]:
    headers = {name.lower(): value for name, value in response.headers.items()}
    for name in _HEADER_SEPARATORS.keys() & headers:
        headers[name] = _HEADER_SEPARATORS[name].join(response.headers.getall(name))
    return headers


def _make_response(response: aiohttp.ClientResponse, body: bytes) -> Response:
    headers = _get_headers(response)
    retry_after = parse_retry_after(headers, time.time())
    return Response(status=response.status, body=body, headers=headers, retry_after=retry_after)


def _unwrap_error(error: BaseException) -> BaseException:
    """The cause of an aiohttp wrapper exception."""
    if isinstance(error, _ConnectionLostError):
        error = error.__cause__ or error
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return ProxyRefusedError(error.status)
    if isinstance(error.__cause__, SSLError):
        return error.__cause__
    return error.os_error if isinstance(error, aiohttp.ClientConnectorError) else error
