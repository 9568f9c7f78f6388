import asyncio
import gzip
import tracemalloc

import pytest

from searchrelay.net import budget
from searchrelay.net.budget import Reservation
from searchrelay.types import limits
from tests.net.helpers import download_page
from tests.support.awaiting import await_error, wait_until
from tests.support.servers import ScriptedServer, build_response, send_and_close

LOOPBACK = ["127.0.0.1"]


@pytest.fixture(autouse=True)
def small_limits(monkeypatch):
    """A tenth of the real sizes, to keep the tests quick."""
    monkeypatch.setattr(limits, "PAGE_BYTES", limits.PAGE_BYTES // 10)
    monkeypatch.setattr(budget, "SHARED_BYTES", budget.SHARED_BYTES // 10)
    monkeypatch.setattr(budget, "EXEMPT_BYTES", budget.EXEMPT_BYTES // 10)


def exhaust_budget(client):
    reservations = [Reservation(client.download_budget) for _ in range(budget.OVERFLOW_SLOTS + 1)]
    assert all(reservation.try_reserve(budget.SHARED_BYTES) for reservation in reservations)
    return reservations


async def test_concurrent_bombs_share_one_memory_limit(start_server, client):
    bomb = build_response(body=gzip.compress(bytes(4_000_000)), Content_Encoding="gzip")
    site = await start_server(ScriptedServer(build_response(), bomb))
    await download_page(client, site.get_url(), LOOPBACK)
    tracemalloc.start()
    try:
        errors = await asyncio.gather(
            *(await_error(download_page(client, site.get_url(), LOOPBACK)) for _ in range(50))
        )
        assert tracemalloc.get_traced_memory()[1] < 50 * limits.PAGE_BYTES / 3
    finally:
        tracemalloc.stop()
    assert {error.kind for error in errors} == {"too_large"}
    assert client.download_budget.available_bytes == budget.SHARED_BYTES


@pytest.mark.parametrize("is_https", [False, True])
async def test_large_body_waits_for_budget_and_small_body_does_not(
    start_server, client, tls, is_https
):
    body = bytes(range(256)) * 8000
    responses = (send_and_close(b"HTTP/1.0 200 OK\r\n\r\n" + body), build_response())
    site = await start_server(ScriptedServer(*responses, tls=tls if is_https else None))
    reservations = exhaust_budget(client)
    large_download = asyncio.create_task(download_page(client, site.get_url(), LOOPBACK))
    await wait_until(lambda: site.requests)
    assert (await download_page(client, site.get_url(), LOOPBACK)).body == b"ok"
    await asyncio.sleep(0.2)
    assert not large_download.done()
    with reservations[0]:
        pass
    assert (await large_download).body == body
