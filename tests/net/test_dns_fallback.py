import asyncio
import socket
import ssl
import sys

import pytest
import trustme

from searchrelay.common.urls import validate_resolver
from searchrelay.net import fallback
from searchrelay.types.config import NetworkSettings
from tests.net.helpers import LONG_TIMEOUT, download_page, is_test_address_public, send_request
from tests.support.awaiting import await_error, wait_until
from tests.support.servers import HttpsDns, ScriptedServer, UdpDns, build_response, reset_connection

HOST = "api.example"


@pytest.fixture
async def site(start_server, tls):
    return await start_server(ScriptedServer(tls=tls))


@pytest.fixture
async def udp(start_server):
    return await start_server(UdpDns())


@pytest.fixture
def make_fallback_client(make_client):
    def create_client(*servers, **options):
        options = {"is_public": is_test_address_public, **options}
        resolvers = [server.resolver for server in servers]
        return make_client(resolvers=resolvers, engine_hosts=frozenset([HOST]), **options)

    return create_client


@pytest.mark.parametrize("stale", [None, "::1"])
async def test_public_dns_address_is_used_and_cached(
    site, udp, make_fallback_client, mock_dns, stale
):
    mock_dns.table[HOST] = stale
    client = make_fallback_client(udp)
    for _ in range(2):
        assert (await send_request(client, site.get_url(HOST), fresh=True)).status == 200
    assert (mock_dns.queries, udp.queries) == ([HOST, HOST], [HOST])
    assert site.requests[0].headers["host"] == f"{HOST}:{site.port}"


async def test_cached_address_expires(site, udp, make_fallback_client, mock_dns, monkeypatch):
    client = make_fallback_client(udp)
    await send_request(client, site.get_url(HOST), fresh=True)
    mock_dns.table[HOST] = "127.0.0.1"
    later = fallback.time.monotonic() + 301
    monkeypatch.setattr(fallback, "time", type("Clock", (), {"monotonic": lambda: later}))
    await send_request(client, site.get_url(HOST), fresh=True)
    assert mock_dns.queries == [HOST] * 3


async def test_system_dns_is_retried_before_public_dns(site, udp, make_fallback_client, mock_dns):
    mock_dns.table[HOST] = [None, "127.0.0.1"]
    assert (
        await send_request(make_fallback_client(udp), site.get_url(HOST), fresh=True)
    ).status == 200
    assert not udp.queries


@pytest.mark.parametrize("broken", [{"silent": True}, {"address": None}, {"address": "127.0.0.9"}])
async def test_doh_is_queried_when_udp_fails(start_server, site, tls, make_fallback_client, broken):
    udp, doh = await start_server(UdpDns(**broken)), await start_server(HttpsDns(tls))
    malformed_doh = await start_server(ScriptedServer(build_response(body=b"<html>"), tls=tls))
    malformed_doh.resolver = malformed_doh.get_url()
    assert (
        await send_request(
            make_fallback_client(udp, malformed_doh, doh), site.get_url(HOST), fresh=True
        )
    ).status == 200
    assert udp.queries == doh.queries == [HOST]


async def test_first_attempt_fails_fast_and_next_uses_cached_address(
    start_server, site, tls, make_fallback_client
):
    udp, doh = await start_server(UdpDns(silent=True)), await start_server(HttpsDns(tls))
    client = make_fallback_client(udp, doh)
    error = await await_error(send_request(client, site.get_url(HOST)))
    assert (error.kind, error.transient, doh.queries) == ("network", True, [])
    await wait_until(lambda: client._fallback.get_cached_addresses(HOST))
    assert (await send_request(client, site.get_url(HOST))).status == 200


async def test_private_address_from_public_dns_is_rejected(site, udp, make_client):
    client = make_client(resolvers=[udp.resolver], engine_hosts=frozenset([HOST]))
    await await_error(send_request(client, site.get_url(HOST), fresh=True))
    assert (udp.queries, site.connections) == ([HOST], 0)


async def test_address_with_untrusted_certificate_receives_no_request(
    start_server, udp, make_fallback_client
):
    untrusted_tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert(HOST).configure_cert(untrusted_tls)
    server_names = []
    untrusted_tls.sni_callback = lambda connection, name, context: server_names.append(name)
    untrusted_server = await start_server(ScriptedServer(tls=untrusted_tls))
    await await_error(
        send_request(make_fallback_client(udp), untrusted_server.get_url(HOST), fresh=True)
    )
    assert (server_names, untrusted_server.requests) == ([HOST], [])


async def test_public_dns_is_used_only_for_direct_engine_connections(
    start_server, site, tls, udp, make_fallback_client, mock_dns, monkeypatch
):
    await await_error(
        send_request(make_fallback_client(udp), site.get_url("site.example"), fresh=True)
    )
    await await_error(download_page(make_fallback_client(udp), site.get_url(HOST)))
    await await_error(
        send_request(make_fallback_client(udp, dns_fallback=False), site.get_url(HOST), fresh=True)
    )
    monkeypatch.setenv("NO_PROXY", HOST)
    await await_error(
        send_request(make_fallback_client(udp, proxy="127.0.0.1:1"), site.get_url(HOST), fresh=True)
    )
    mock_dns.table[HOST] = "127.0.0.1"
    await await_error(
        send_request(
            make_fallback_client(udp),
            (await start_server(ScriptedServer(reset_connection, tls=tls))).get_url(HOST),
            fresh=True,
        )
    )
    assert not udp.queries


async def test_concurrent_failures_share_one_negatively_cached_search(
    start_server, site, make_fallback_client
):
    udp = await start_server(UdpDns(address=None))
    client = make_fallback_client(udp)
    for _ in range(2):
        await asyncio.gather(
            *(await_error(send_request(client, site.get_url(HOST), fresh=True)) for _ in range(5))
        )
    assert udp.queries == [HOST]


async def test_cancelling_stops_search(start_server, site, tls, make_fallback_client):
    udp, doh = await start_server(UdpDns(silent=True)), await start_server(HttpsDns(tls))
    before = asyncio.all_tasks()
    call = asyncio.create_task(
        send_request(make_fallback_client(udp, doh), site.get_url(HOST), fresh=True)
    )
    await wait_until(lambda: udp.queries)
    call.cancel()
    await wait_until(lambda: asyncio.all_tasks() <= before)
    assert not doh.queries


async def test_address_search_respects_timeout(start_server, site, tls, make_fallback_client):
    udp, doh = await start_server(UdpDns(silent=True)), await start_server(HttpsDns(tls))
    error = await await_error(
        send_request(make_fallback_client(udp, doh), site.get_url(HOST), fresh=True, timeout=0.3)
    )
    assert (error.kind, doh.queries) == ("network", [])


def test_resolvers_are_addresses_or_https_urls():
    for good in (*NetworkSettings().dns_resolvers, "[::1]:5353"):
        validate_resolver(good)
    for bad in ("", "dns.example", "http://dns.example/dns-query", "1.1.1.1:0"):
        with pytest.raises(ValueError, match="https URL"):
            validate_resolver(bad)


@pytest.fixture
async def stalled_address(site, mock_dns):
    """System DNS returns an address that accepts connections and never responds."""
    is_macos = sys.platform == "darwin"  # which has no other IPv4 loopback address
    address, family = ("::1", socket.AF_INET6) if is_macos else ("127.0.0.2", socket.AF_INET)
    with socket.create_server((address, site.port), family=family):
        mock_dns.table[HOST] = address
        yield


async def cancel_when(call, condition):
    task = asyncio.create_task(call)
    await wait_until(condition)
    task.cancel()
    await asyncio.wait([task])


async def test_stalled_connection_switches_to_verified_address(
    site, stalled_address, udp, make_fallback_client
):
    assert (
        await send_request(make_fallback_client(udp), site.get_url(HOST), resend=False)
    ).status == 200
    assert (udp.queries, len(site.requests)) == ([HOST], 1)


async def test_repeated_cancellation_starts_address_search(
    site, stalled_address, udp, make_fallback_client, mock_dns, monkeypatch
):
    monkeypatch.setattr(fallback, "_STALL_SECONDS", LONG_TIMEOUT)
    client, before = make_fallback_client(udp), asyncio.all_tasks()
    await cancel_when(send_request(client, site.get_url(HOST)), lambda: mock_dns.queries)
    await wait_until(lambda: asyncio.all_tasks() <= before)
    assert not udp.queries  # one cancelled call leaves nothing running
    await cancel_when(send_request(client, site.get_url(HOST)), lambda: len(mock_dns.queries) == 2)
    await wait_until(lambda: client._fallback.get_cached_addresses(HOST))
    assert (await send_request(client, site.get_url(HOST))).status == 200


async def test_cancelling_stalled_attempt_stops_its_search(
    start_server, site, stalled_address, tls, make_fallback_client
):
    udp, doh = await start_server(UdpDns(silent=True)), await start_server(HttpsDns(tls))
    before = asyncio.all_tasks()
    await cancel_when(
        send_request(make_fallback_client(udp, doh), site.get_url(HOST)), lambda: udp.queries
    )
    await wait_until(lambda: asyncio.all_tasks() <= before)
    assert not doh.queries


async def test_slow_response_starts_no_address_search(
    start_server, tls, udp, make_fallback_client, mock_dns
):
    async def respond_slowly(request, reader, writer):
        await asyncio.sleep(fallback._STALL_SECONDS + 0.3)
        writer.write(build_response())

    mock_dns.table[HOST] = "127.0.0.1"
    site = await start_server(ScriptedServer(respond_slowly, tls=tls))
    assert (await send_request(make_fallback_client(udp), site.get_url(HOST))).status == 200
    assert (udp.queries, site.connections) == ([], 1)
