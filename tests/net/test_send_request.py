import asyncio
import errno
import gzip
import logging
import random
import subprocess
import sys
import tracemalloc
import zlib
from compression import zstd
from functools import partial

import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchrelay.common.urls import parse_url
from searchrelay.net.connector import MAX_IDLE_CONNECTIONS
from searchrelay.net.errors import translate_error
from searchrelay.net.request_context import RequestContext, RequestStage
from searchrelay.net.retry_after import parse_retry_after
from searchrelay.types import limits
from searchrelay.types.errors import RelayError
from searchrelay.types.http import Request
from searchrelay.types.version import VERSION
from tests.net.helpers import KEY, LONG_TIMEOUT, format_error_chain, send_request
from tests.support.awaiting import await_error, wait_until
from tests.support.servers import (
    ScriptedServer,
    build_response,
    find_unused_port,
    never_respond,
    reset_connection,
    send_and_close,
    send_slowly,
)

CHUNKED = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
COMPRESSORS = [
    ("GZIP", gzip.compress),
    ("gzip", zlib.compress),
    ("deflate", zlib.compress),
    ("deflate", partial(zlib.compress, wbits=-zlib.MAX_WBITS)),
    ("zstd", zstd.compress),
    ("zstd", lambda body: zstd.compress(body[:9]) + zstd.compress(body[9:])),
]
GZIPPED = gzip.compress(bytes(range(256)) * 40)


async def test_request_arrives_as_written(start_server, client):
    site = await start_server(
        ScriptedServer(
            build_response(201, gzip.compress(b"made"), Content_Encoding="gzip", X_Id="7")
        )
    )
    response = await send_request(client, site.get_url(path="/a%2Fb?q=%E4%B8%AD+x&r=%7E"))
    assert (response.status, response.body, response.headers["x-id"]) == (201, b"made", "7")
    [request] = site.requests
    assert (request.path, request.body) == ("/a%2Fb?q=%E4%B8%AD+x&r=%7E", b"{}")
    assert request.headers["user-agent"] == f"searchrelay/{VERSION}"


async def test_key_never_follows_redirect(start_server, client):
    elsewhere = await start_server(ScriptedServer())
    site = await start_server(ScriptedServer(build_response(307, Location=elsewhere.get_url())))
    assert (await send_request(client, site.get_url())).status == 307
    assert not elsewhere.connections


async def test_cookies_and_netrc_are_never_sent(start_server, make_client, tmp_path, monkeypatch):
    (tmp_path / "netrc").write_text("default login me password hunter2\n")
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    site = await start_server(ScriptedServer(build_response(Set_Cookie="id=1")))
    client = make_client()
    for _ in range(2):
        await client.send_request(
            Request(method="GET", url=site.get_url("localhost")), timeout=LONG_TIMEOUT
        )
    assert not {"cookie", "authorization"} & set(site.requests[1].headers)


async def test_connections_are_reused_unless_fresh_is_set(start_server, client):
    site = await start_server(
        ScriptedServer(build_response(), build_response(429), build_response())
    )
    for _ in range(3):
        await send_request(client, site.get_url())
    assert site.connections == 1
    await send_request(client, site.get_url(), fresh=True)
    await send_request(client, site.get_url())
    assert site.connections == 2


@pytest.mark.parametrize("disconnect", [reset_connection, send_and_close(b"")])
async def test_request_is_resent_after_stale_connection(start_server, client, disconnect):
    site = await start_server(
        ScriptedServer(build_response(), disconnect, build_response(body=b"again"))
    )
    await send_request(client, site.get_url())
    assert (await send_request(client, site.get_url())).body == b"again"


async def test_connection_closed_while_idle_is_not_used(start_server, client):
    site = await start_server(ScriptedServer(send_and_close(build_response())))
    for _ in range(20):
        assert (await send_request(client, site.get_url())).status == 200
    assert len(site.requests) == 20


@pytest.mark.parametrize("method", ["GET", "POST"])
async def test_request_without_resend_is_sent_once(start_server, client, method):
    site = await start_server(ScriptedServer(build_response(), reset_connection))
    await send_request(client, site.get_url())
    await await_error(send_request(client, site.get_url(), method=method, resend=False))
    assert len(site.requests) == 2
    await await_error(send_request(client, site.get_url(), method=method))  # on a new connection
    assert len(site.requests) == 3


async def test_burst_does_not_queue(start_server, client):
    barrier = asyncio.Barrier(150)

    async def respond_after_barrier(request, reader, writer):
        await barrier.wait()
        writer.write(build_response())

    site = await start_server(ScriptedServer(respond_after_barrier))
    responses = await asyncio.gather(*(send_request(client, site.get_url()) for _ in range(150)))
    assert {response.status for response in responses} == {200}


@pytest.mark.parametrize(
    "response",
    [
        reset_connection,
        send_and_close(b""),
        send_and_close(b"SSH-2.0-OpenSSH\r\n\r\n"),
        send_and_close(build_response(length=100)),
        send_and_close(CHUNKED + b"5\r\nab"),
        send_and_close(CHUNKED + b"zz\r\n"),
        build_response(body=b"not gzip", Content_Encoding="gzip"),
        build_response(body=GZIPPED[:-20], Content_Encoding="gzip"),
        build_response(Content_Encoding="br"),
        build_response(body=b"not zstd", Content_Encoding="zstd"),
        build_response(body=zstd.compress(GZIPPED)[:-20], Content_Encoding="zstd"),
    ],
)
async def test_malformed_response_is_transient_outage(start_server, client, response):
    error = await await_error(
        send_request(client, (await start_server(ScriptedServer(response))).get_url())
    )
    assert (error.kind, error.transient) == ("outage", True)


@pytest.mark.parametrize("encode", [bytes, gzip.compress])
@pytest.mark.parametrize("secure", [False, True])
async def test_large_body_is_complete_when_peer_closes(start_server, client, tls, encode, secure):
    body = random.Random(0).randbytes(1000) * 4000
    head = b"HTTP/1.0 200 OK\r\n" + (b"" if encode is bytes else b"Content-Encoding: gzip\r\n")
    sized = head + b"Content-Length: %d\r\n" % len(encode(body))
    payload = encode(body)
    parts = [payload[start : start + 500] for start in range(0, len(payload), 500)]
    chunked = head.replace(b"1.0", b"1.1") + b"Transfer-Encoding: chunked\r\n\r\n"
    responses = (
        head + b"\r\n" + payload,
        sized + b"\r\n" + payload,
        chunked + b"".join(b"%x\r\n%s\r\n" % (len(part), part) for part in [*parts, b""]),
    )
    site = await start_server(
        ScriptedServer(*map(send_and_close, responses), tls=tls if secure else None)
    )
    for _ in responses:
        assert (await send_request(client, site.get_url())).body == body


@given(st.integers(0, 3), st.integers(-3, 3), st.sampled_from(COMPRESSORS))
async def test_compressed_body_is_complete_at_any_length(
    start_server, client, step_count, offset, compressor
):
    encoding, compress = compressor
    body = bytes(max(0, step_count * 256 * 1024 + offset))
    site = await start_server(
        ScriptedServer(build_response(body=compress(body), Content_Encoding=encoding))
    )
    assert (await send_request(client, site.get_url())).body == body


@pytest.mark.parametrize("size", [5, 600_000])
@pytest.mark.parametrize("padding", [b"", b"\0\r\n"])
async def test_concatenated_gzip_members_form_one_body(start_server, client, size, padding):
    payload = gzip.compress(bytes(size)) + gzip.compress(b"second") + padding
    site = await start_server(ScriptedServer(build_response(body=payload, Content_Encoding="gzip")))
    assert (await send_request(client, site.get_url())).body == bytes(size) + b"second"


async def test_delayed_malformed_chunk_is_outage(start_server, client):
    async def send_malformed_chunk(request, reader, writer):
        writer.write(CHUNKED + b"2\r\nab\r\n")
        await asyncio.sleep(0.1)
        writer.write(b"zz\r\n")

    error = await await_error(
        send_request(
            client, (await start_server(ScriptedServer(send_malformed_chunk))).get_url(), timeout=10
        )
    )
    assert error.kind == "outage"


@pytest.mark.parametrize(
    "response",
    [
        send_and_close(build_response(429, length=100, Retry_After=7)),
        build_response(429, length=100, Retry_After=7),
        build_response(429, length=10**9, Retry_After=7),
        build_response(429, b"not gzip", Content_Encoding="gzip", Retry_After=7),
    ],
)
async def test_error_with_broken_body_keeps_its_status(start_server, client, response):
    response = await send_request(client, (await start_server(ScriptedServer(response))).get_url())
    assert (response.status, response.retry_after, response.body) == (429, 7, b"")


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after": " 1.5 "}, 1.5),
        ({"retry-after": "Thu, 01 Jan 1970 00:03:00 GMT"}, 80),
        ({"retry-after": "Thu Jan  1 00:03:00 1970"}, 80),
        ({"retry-after": "Thu, 01 Jan 1970 00:00:01 GMT"}, 0),
        ({"retry-after": "1 Jan 2030 00:00:30 GMT", "date": "1 Jan 2030 00:00:00 GMT"}, 30),
        *(
            ({"retry-after": invalid}, None)
            for invalid in ("", "-1", "nan", "inf", "soon", "9" * 400)
        ),
    ],
)
def test_retry_after_is_seconds_or_date(headers, seconds):
    assert parse_retry_after(headers, now=100) == seconds


@pytest.mark.parametrize("response", [never_respond, send_slowly])
async def test_stalled_response_times_out_and_closes_socket(start_server, client, response):
    site = await start_server(ScriptedServer(response))
    error = await await_error(send_request(client, site.get_url(), timeout=0.5))
    assert (error.kind, error.transient) == ("timeout", True)
    await wait_until(lambda: not site.open)


async def test_cancelling_frees_socket_even_if_peer_ignores_tls(start_server, client, tls):
    async def stop_reading(request, reader, writer):
        writer.transport.pause_reading()
        await asyncio.Event().wait()

    def list_connections():
        return [c for c in psutil.Process().net_connections() if c.raddr[1:] == (site.port,)]

    site = await start_server(ScriptedServer(stop_reading, tls=tls))
    call = asyncio.create_task(send_request(client, site.get_url()))
    await wait_until(lambda: site.requests)
    assert list_connections()
    call.cancel()
    await wait_until(lambda: not list_connections())
    assert call.cancelled()


async def test_hung_dns_times_out_with_one_lookup(client, mock_dns):
    mock_dns.table["api.example"] = mock_dns.HANG
    calls = [await_error(send_request(client, "https://api.example/", timeout=1)) for _ in range(5)]
    assert {error.kind for error in await asyncio.gather(*calls)} == {"network"}
    assert mock_dns.queries == ["api.example"]


def test_hung_dns_blocks_neither_cancellation_nor_exit():
    code = """
import asyncio, threading
from searchrelay.types.config import NetworkSettings
from searchrelay.types.http import Request
from searchrelay.net import HttpClient

async def main():
    started = threading.Event()
    resolve = lambda _: started.set() or threading.Event().wait()
    client = HttpClient(NetworkSettings(), resolve=resolve)
    request = Request(method="GET", url="http://api.example/")
    call = asyncio.create_task(client.send_request(request, timeout=600))
    await asyncio.to_thread(started.wait)
    call.cancel()
    await asyncio.wait([call])
    await client.aclose()
    print(call.cancelled())

asyncio.run(main())
"""
    child = subprocess.run([sys.executable, "-c", code], capture_output=True, timeout=120)
    assert (child.stdout.strip(), child.stderr) == (b"True", b"")


async def test_refused_connection_is_outage_and_dns_failure_is_network(client):
    assert (
        await await_error(send_request(client, f"http://127.0.0.1:{find_unused_port()}/"))
    ).kind == "outage"
    error = await await_error(send_request(client, "https://api.example/"))
    assert (error.kind, error.transient) == ("network", True)
    assert "DNS gave no address for api.example" in error.message


def test_unreachable_network_is_network_error():
    context = RequestContext(
        parse_url("https://api.example/"), proxy=None, stage=RequestStage.CONNECTING
    )
    error = translate_error(OSError(errno.ENETUNREACH, "unreachable"), context, LONG_TIMEOUT)
    assert (error.kind, error.transient) == ("network", True)


@pytest.mark.parametrize(
    ("winerrors", "kind"),
    [([1231], "network"), ([1232], "network"), ([1231, 1232], "network"), ([1231, 1225], "outage")],
)
def test_windows_unreachable_errors_are_network_errors(winerrors, kind):
    context = RequestContext(parse_url("https://api.example/"), None, stage=RequestStage.CONNECTING)
    error = OSError(errno.EINVAL, ", ".join(f"[WinError {code}] failed" for code in winerrors))
    if len(winerrors) == 1:
        error = OSError(errno.EINVAL, "failed")
        error.winerror = winerrors[0]
    assert translate_error(error, context, LONG_TIMEOUT).kind == kind


async def test_on_send_is_called_only_if_request_is_written(start_server, client, make_client, tls):
    sent = []
    site = await start_server(ScriptedServer(reset_connection, tls=tls))
    for name, sender, url in [
        ("refused", client, f"http://127.0.0.1:{find_unused_port()}/"),
        ("unresolved", client, "https://api.example/"),
        ("untrusted", make_client(ca_file=None), site.get_url()),
        ("reset", client, site.get_url()),
    ]:
        await await_error(send_request(sender, url, on_send=partial(sent.append, name)))
    assert sent == ["reset"]


async def test_idle_connections_are_limited_and_newest_is_retained(start_server, client):
    barrier = asyncio.Barrier(100)

    async def respond_after_barrier(request, reader, writer):
        await barrier.wait()
        writer.write(build_response())

    busy_site = await start_server(ScriptedServer(respond_after_barrier))
    await asyncio.gather(*(send_request(client, busy_site.get_url()) for _ in range(100)))
    await wait_until(lambda: len(busy_site.open) == MAX_IDLE_CONNECTIONS)
    other_site = await start_server(ScriptedServer())
    for _ in range(2):
        await send_request(client, other_site.get_url())
    assert other_site.connections == 1


async def test_size_limit_is_exact(start_server, client):
    largest_body = bytes(limits.ENGINE_RESPONSE_BYTES)
    over = build_response(body=gzip.compress(largest_body + b"x"), Content_Encoding="gzip")
    site = await start_server(
        ScriptedServer(
            build_response(body=largest_body), over, build_response(length=len(largest_body) + 1)
        )
    )
    assert (await send_request(client, site.get_url())).body == largest_body
    for _ in range(2):
        assert (await await_error(send_request(client, site.get_url()))).kind == "too_large"


async def test_compression_bomb_uses_bounded_memory(start_server, client):
    bomb = build_response(body=gzip.compress(bytes(100_000_000), 1), Content_Encoding="gzip")
    site = await start_server(ScriptedServer(build_response(), bomb))
    await send_request(client, site.get_url())
    tracemalloc.start()
    try:
        assert (await await_error(send_request(client, site.get_url()))).kind == "too_large"
        assert tracemalloc.get_traced_memory()[1] < 3 * limits.ENGINE_RESPONSE_BYTES
    finally:
        tracemalloc.stop()


async def test_key_cannot_add_header(start_server, client):
    site = await start_server(ScriptedServer())
    request = Request(method="GET", url=site.get_url(), headers={"X-Key": f"{KEY}\r\nX-Evil: 1"})
    error = await await_error(client.send_request(request, timeout=LONG_TIMEOUT))
    assert error.kind == "bad_request"
    assert KEY not in format_error_chain(error)
    assert not site.requests


async def test_closing_client_fails_requests_with_relay_error(start_server, client):
    site = await start_server(ScriptedServer(build_response(), never_respond))
    await send_request(client, site.get_url())
    call = asyncio.create_task(send_request(client, site.get_url()))
    await wait_until(lambda: len(site.requests) == 2)
    await client.aclose()
    assert (await await_error(call)).transient
    assert (await await_error(send_request(client, site.get_url()))).kind == "network"


RESPONSE_FRAGMENTS = st.sampled_from(
    [
        *(b"Content-Length: 5\r\n", b"Content-Length: -1\r\n", b"Transfer-Encoding: chunked\r\n"),
        *(b"Content-Encoding: gzip\r\n", b"Content-Encoding: br\r\n", b"Retry-After: \xff\r\n"),
        *(b"Upgrade: websocket\r\nConnection: upgrade\r\n", b"Set-Cookie: " + KEY.encode()),
        *(b"\r\n", b"\r\n", b"5\r\nhello\r\n", b"0\r\n\r\n", GZIPPED, KEY.encode()),
    ]
)


@given(
    status=st.sampled_from([100, 101, 200, 200, 204, 304, 407, 429, 503, 999, 0]),
    fragments=st.lists(RESPONSE_FRAGMENTS | st.binary(max_size=8), max_size=6),
)
async def test_arbitrary_bytes_give_response_or_relay_error_without_key(
    start_server, client, caplog, status, fragments
):
    caplog.set_level(logging.DEBUG)
    site = await start_server(
        ScriptedServer(send_and_close(b"HTTP/1.1 %d X\r\n" % status + b"".join(fragments)))
    )
    try:
        output = repr(await send_request(client, site.get_url(path=f"/?api_key={KEY}")))
    except RelayError as error:
        output = f"{error.kind} {format_error_chain(error)}"
        assert output.startswith("outage")
    assert KEY[:12] not in output + caplog.text


def test_creating_client_imports_no_network_library():
    code = """
import sys
from searchrelay.types.config import NetworkSettings
from searchrelay.net import HttpClient
HttpClient(NetworkSettings()).get_proxy_url("https://api.example/")
print(*{"aiohttp", "dns", "python_socks", "truststore"} & set(sys.modules))
"""
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
