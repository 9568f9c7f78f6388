"""Open a socket directly, or through a proxy that resolves the target's name itself."""

import socket
from collections.abc import Sequence
from typing import Any, cast

from aiohappyeyeballs import start_connection
from python_socks import ProxyError, ProxyType
from python_socks.async_.asyncio import Proxy as TunnelProxy

from searchrelay.common.proxy import Proxy
from searchrelay.net.errors import ProxyRefusedError
from searchrelay.net.request_context import RequestContext, RequestStage

# SOCKS5 replies for an unreachable target (RFC 1928, section 6), and the SOCKS4 equivalent.
_UNREACHABLE = {1, 3, 4, 5, 6, 0x5B}


class _ConnectedSocket:
    """Gives python-socks an open socket; its own connect would use uncancellable DNS."""

    def __init__(self, sock: socket.socket) -> None:
        self._sock = sock

    async def connect(self, **_: object) -> socket.socket:
        return self._sock


async def open_socket(addresses: Sequence[str], port: int) -> socket.socket:
    if not addresses:
        raise socket.gaierror(socket.EAI_NONAME, "no address")
    candidates = [
        (
            socket.AF_INET6 if ":" in host else socket.AF_INET,
            socket.SOCK_STREAM,
            0,
            "",
            (host, port),
        )
        for host in addresses
    ]
    return await start_connection(candidates, happy_eyeballs_delay=0.25)


async def open_tunnel(
    context: RequestContext, proxy: Proxy, addresses: Sequence[str]
) -> socket.socket:
    """Connect through `proxy`, which is at `addresses` and speaks SOCKS or plain HTTP."""
    sock = await open_socket(addresses, proxy.port)
    context.stage = RequestStage.CONNECTED
    tunnel = TunnelProxy(
        ProxyType[proxy.scheme.upper()],
        proxy.host,
        proxy.port,
        username=proxy.user or None,
        password=proxy.password or None,
        rdns=True,
        forward=cast(Any, _ConnectedSocket(sock)),
    )
    try:
        return await tunnel.connect(context.target.host, context.target.port)
    except ProxyError as error:
        if error.error_code in _UNREACHABLE:
            raise ProxyRefusedError(502) from None
        raise ProxyRefusedError(407 if "authentication" in str(error).lower() else None) from None
