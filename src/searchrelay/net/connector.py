"""An aiohttp connector that follows the current `RequestContext`.

All use of aiohttp's internals is here: `ResponseHandler` with its `_payload`, and the connector's
`_factory`, `_create_connection`, `_release` and `_conns`. It has no public hook for opening a
connection and no limit on idle ones, so pyproject.toml pins the tested minor release.
"""

import asyncio
import socket
from contextvars import ContextVar
from functools import partial
from ssl import SSLContext
from typing import override

from aiohttp import ClientRequest, ClientTimeout, TCPConnector
from aiohttp.abc import AbstractResolver, ResolveResult
from aiohttp.client_proto import ResponseHandler
from aiohttp.client_reqrep import ConnectionKey
from aiohttp.connector import Connection
from aiohttp.http import HttpProcessingError
from aiohttp.tracing import Trace

from searchrelay.net.lookup import DnsResolver
from searchrelay.net.request_context import RequestContext, RequestStage
lazy from searchrelay.net.sockets import open_tunnel

# aiohttp cannot pass per-request data to its resolver and connector.
REQUEST_CONTEXT: ContextVar[RequestContext] = ContextVar("request_context")

# Long enough to span an agent's turn, and below the usual 60 s idle timeout of load balancers.
_KEEP_ALIVE_SECONDS = 50
# macOS allows a process 256 file descriptors by default.
MAX_IDLE_CONNECTIONS = 32


class _Resolver(AbstractResolver):
    def __init__(self, resolver: DnsResolver) -> None:
        self._dns_resolver = resolver

    async def get_addresses(self, host: str) -> tuple[str, ...]:
        context = REQUEST_CONTEXT.get()
        context.stage = RequestStage.RESOLVING
        addresses = None if context.proxy else context.addresses
        if addresses is None:
            addresses = await self._dns_resolver(host)
        if not addresses:
            raise socket.gaierror(socket.EAI_NONAME, "no address")
        context.addresses, context.stage = addresses, RequestStage.CONNECTING
        return addresses

    @override
    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        return [
            ResolveResult(hostname=host, host=address, port=port, family=family, proto=0, flags=0)
            for address in await self.get_addresses(host)
        ]

    @override
    async def close(self) -> None:
        """There is nothing to release."""


class _Handler(ResponseHandler):
    @override
    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        super().connection_made(transport)
        if context := REQUEST_CONTEXT.get(None):
            context.stage = max(context.stage, RequestStage.CONNECTED)

    @override
    def set_exception(self, exc: BaseException, *cause: BaseException) -> None:
        # After a malformed chunk aiohttp would leave the reader of the body blocked forever.
        body = self._payload
        if isinstance(exc, HttpProcessingError) and body is not None and not body.is_eof():
            body.set_exception(exc)
        super().set_exception(exc, *cause)

    @override
    def close(self) -> None:
        # A graceful TLS shutdown holds the socket for 30 s if the peer is unresponsive.
        self.abort()


class Connector(TCPConnector):
    def __init__(self, resolver: DnsResolver) -> None:
        self._guarded_resolver = _Resolver(resolver)
        super().__init__(
            resolver=self._guarded_resolver,
            use_dns_cache=False,
            limit=0,
            keepalive_timeout=_KEEP_ALIVE_SECONDS,
        )
        handler: type[ResponseHandler] = _Handler
        self._factory = partial(handler, loop=asyncio.get_running_loop())

    @override
    async def connect(
        self, req: ClientRequest, traces: list[Trace], timeout: ClientTimeout
    ) -> Connection:
        context = REQUEST_CONTEXT.get()
        while True:
            context.reused = True
            connection = await super().connect(req, traces, timeout)
            if not (context.reused and context.fresh):
                break
            connection.close()  # if one pooled connection is stale, the others probably are too
        if connection.protocol is not None and not context.keep_alive:
            connection.protocol.force_close()
        context.stage = RequestStage.SENT
        if context.on_send:
            context.on_send()
        return connection

    @override
    def _release(
        self, key: ConnectionKey, protocol: ResponseHandler, *, should_close: bool = False
    ) -> None:
        super()._release(key, protocol, should_close=should_close)
        if sum(map(len, self._conns.values())) > MAX_IDLE_CONNECTIONS:
            # Each pool holds (connection, release time) pairs, oldest first.
            oldest_pool = min(filter(None, self._conns.values()), key=lambda pool: pool[0][1])
            oldest_pool.popleft()[0].close()

    @override
    async def _create_connection(
        self, req: ClientRequest, traces: list[Trace], timeout: ClientTimeout
    ) -> ResponseHandler:
        context = REQUEST_CONTEXT.get()
        context.reused = False
        if context.proxy is None or not context.proxy.scheme.startswith("socks"):
            open_connection = partial(super()._create_connection, req, traces, timeout)
            return await (
                context.connection_hook.wrap_connect(context, open_connection)
                if context.connection_hook
                else open_connection()
            )

        tunnel = await open_tunnel(
            context, context.proxy, await self._guarded_resolver.get_addresses(context.proxy.host)
        )
        tls = req.ssl if isinstance(req.ssl, SSLContext) else None
        _, handler = await asyncio.get_running_loop().create_connection(
            self._factory,
            sock=tunnel,
            ssl=tls,
            server_hostname=context.target.host if tls else None,
        )
        return handler
