"""Loopback servers that implement HTTP, TLS, SOCKS and DNS, with scripted failures.

The proxies resolve every name to 127.0.0.1, so no name in a test is ever looked up.
"""

import asyncio
import base64
import socket
import struct
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

import dns.message
import dns.rrset


@dataclass
class RecordedRequest:
    method: str
    path: str
    headers: dict
    body: bytes
    raw: bytes


def build_response(status=200, body=b"ok", length=None, **headers):
    lines = [f"HTTP/1.1 {status} X", f"Content-Length: {len(body) if length is None else length}"]
    lines += [f"{name.replace('_', '-')}: {value}" for name, value in headers.items()]
    return "\r\n".join([*lines, "", ""]).encode(errors="surrogateescape") + body


def abort_connection(writer):
    sock = writer.get_extra_info("socket")
    sock.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    writer.transport.abort()


async def read_request(reader):
    head = await reader.readuntil(b"\r\n\r\n")
    first, *lines = head.decode().strip().split("\r\n")
    headers = {name.lower(): value for name, _, value in (line.partition(": ") for line in lines)}
    body = await reader.readexactly(int(headers.get("content-length", 0)))
    return RecordedRequest(*first.split()[:2], headers, body, head + body)


def find_unused_port():
    with socket.socket() as sock:
        sock.bind(("127.0.0.1", 0))
        return sock.getsockname()[1]


class TcpServer:
    """Accepts connections and never responds. `open` holds those that the client has not closed."""

    tls = None

    async def start(self):
        self.connections, self.open = 0, set()
        self._server = await asyncio.start_server(
            self._accept_connection, "127.0.0.1", 0, ssl=self.tls, backlog=1024
        )
        self.port = self._server.sockets[0].getsockname()[1]
        return self

    async def _accept_connection(self, reader, writer):
        self.connections += 1
        self.open.add(task := asyncio.current_task())
        try:
            with suppress(OSError, EOFError, asyncio.CancelledError):
                await self.handle_connection(reader, writer)
        finally:
            self.open.discard(task)
            writer.close()

    async def handle_connection(self, reader, writer):
        await reader.read()

    async def aclose(self):
        self._server.close()
        for task in self.open:
            task.cancel()
        await asyncio.gather(*self.open, return_exceptions=True)


class ScriptedServer(TcpServer):
    """Sends `responses` in order, repeating the last. Each is bytes or an async handler."""

    def __init__(self, *responses, tls=None):
        self.handlers, self.tls, self.requests = list(responses or [build_response()]), tls, []

    def get_url(self, host="127.0.0.1", path="/"):
        return f"{'https' if self.tls else 'http'}://{host}:{self.port}{path}"

    async def handle_connection(self, reader, writer):
        while not writer.is_closing():
            self.requests.append(request := await read_request(reader))
            response = self.handlers.pop(0) if len(self.handlers) > 1 else self.handlers[0]
            if callable(response):
                await response(request, reader, writer)
            else:
                writer.write(response)
                await writer.drain()


def send_and_close(data):
    async def send_response(request, reader, writer):
        writer.write(data)
        writer.close()

    return send_response


async def never_respond(request, reader, writer):
    await reader.read()


async def reset_connection(request, reader, writer):
    abort_connection(writer)


async def send_slowly(request, reader, writer):
    writer.write(build_response(body=b"", length=100_000))
    while not reader.at_eof():
        writer.write(b"x")
        await writer.drain()
        await asyncio.sleep(0.02)


async def _relay_streams(reader, writer, upstream):
    async def copy_stream(source, sink):
        with suppress(OSError):
            while data := await source.read(65536):
                sink.write(data)
                await sink.drain()
        sink.close()

    await asyncio.gather(copy_stream(reader, upstream[1]), copy_stream(upstream[0], writer))


class HttpProxy(TcpServer):
    def __init__(self, login=None, tls=None):
        self.login, self.tls, self.queries = login, tls, []
        self.scheme = "https" if tls else "http"

    async def handle_connection(self, reader, writer):
        request = await read_request(reader)
        token = request.headers.get("proxy-authorization", "").removeprefix("Basic ")
        if self.login and base64.b64decode(token).decode() != self.login:
            writer.write(build_response(407, b""))
            return
        tunnel = request.method == "CONNECT"
        target = urlsplit(f"//{request.path}" if tunnel else request.path)
        self.queries.append(target.hostname)
        try:
            upstream = await asyncio.open_connection("127.0.0.1", target.port)
        except OSError:
            writer.write(build_response(502, b""))
            return
        if tunnel:
            writer.write(b"HTTP/1.1 200 Connection established\r\n\r\n")
        else:
            login = f"Proxy-Authorization: Basic {token}\r\n".encode()
            upstream[1].write(request.raw.replace(login, b""))
        await _relay_streams(reader, writer, upstream)


class SocksProxy(TcpServer):
    """SOCKS5 (RFC 1928) with authentication (RFC 1929). It accepts names only, never addresses."""

    scheme = "socks5"

    def __init__(self, login=None):
        self.login, self.queries = login, []

    async def handle_connection(self, reader, writer):
        async def read_field():
            return await reader.readexactly((await reader.readexactly(1))[0])

        await reader.readexactly(1)
        method = 2 if self.login else 0
        if method not in await read_field():
            writer.write(b"\x05\xff")
            return
        writer.write(bytes([5, method]))
        if self.login:
            await reader.readexactly(1)
            accepted = (await read_field() + b":" + await read_field()).decode() == self.login
            writer.write(b"\x01\x00" if accepted else b"\x01\x01")
            if not accepted:
                return
        assert await reader.readexactly(4) == b"\x05\x01\x00\x03"
        self.queries.append((await read_field()).decode())
        port = int.from_bytes(await reader.readexactly(2))
        try:
            upstream = await asyncio.open_connection("127.0.0.1", port)
        except OSError:
            writer.write(b"\x05\x05\x00\x01" + bytes(6))
            return
        writer.write(b"\x05\x00\x00\x01" + bytes(6))
        await _relay_streams(reader, writer, upstream)


def build_dns_response(payload, address, queries):
    query = dns.message.from_wire(payload)
    name = query.question[0].name
    queries.append(name.to_text(omit_final_dot=True))
    response = dns.message.make_response(query)
    response.answer.append(dns.rrset.from_text(name, 60, "IN", "CNAME", "edge.example."))
    if address:
        response.answer.append(dns.rrset.from_text("edge.example.", 60, "IN", "A", address))
    return response.to_wire()


class UdpDns(asyncio.DatagramProtocol):
    """Answers every name with `address`, by way of a CNAME; while `silent`, it only listens."""

    def __init__(self, address="127.0.0.1", silent=False):
        self.address, self.silent, self.queries = address, silent, []

    async def start(self):
        self._transport, _ = await asyncio.get_running_loop().create_datagram_endpoint(
            lambda: self, local_addr=("127.0.0.1", 0)
        )
        self.resolver = f"127.0.0.1:{self._transport.get_extra_info('sockname')[1]}"
        return self

    def datagram_received(self, data, sender):
        response = build_dns_response(data, self.address, self.queries)
        if not self.silent:
            self._transport.sendto(response, sender)

    async def aclose(self):
        self._transport.close()


class HttpsDns(ScriptedServer):
    def __init__(self, tls):
        super().__init__(self._answer_query, tls=tls)
        self.queries = []

    @property
    def resolver(self):
        return self.get_url(path="/dns-query")

    async def _answer_query(self, request, reader, writer):
        assert request.headers["content-type"] == "application/dns-message"
        writer.write(
            build_response(body=build_dns_response(request.body, "127.0.0.1", self.queries))
        )
