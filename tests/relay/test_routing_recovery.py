"""Routing over real sockets during bursts, refused connections, suspension and clock changes."""

import asyncio
import json
import signal
import socket
import subprocess
import sys
import time
from collections import Counter

import pytest

from searchrelay.admin import Admin
from searchrelay.settings.files import write_private
from tests.support.awaiting import await_error, wait_until

HEDGE = "routing.strategy = 'hedge'\ncache.ttl = 0"
HOUR, YEAR = 3600, 365 * 86400


async def get_first_engine_status(relay):
    return (await Admin(relay).get_status()).engines[0]


async def test_burst_on_hung_engine_is_hedged_instead_of_timing_out(relay, vendors, write_settings):
    write_settings({"exa": 1, "linkup": 1}, f"{HEDGE}\nsearch.timeout = 20")
    vendors.set_behavior("exa", "hang")
    results = await asyncio.gather(*(relay.search(f"q{number}") for number in range(50)))
    outcomes = Counter((a.engine, a.outcome) for result in results for a in result.attempts)
    assert outcomes == {("exa", "cancelled"): 50, ("linkup", "ok"): 50}


async def test_key_rotation_does_not_restart_hedge_timer(relay, vendors, write_settings):
    write_settings({"exa": 40, "linkup": 1}, HEDGE)
    vendors.set_behavior("exa", "quota", delay=0.25)
    result = await relay.search("q")
    assert result.engine == "linkup"
    assert len(result.attempts) < 15


async def test_refused_connection_uses_neither_cap_nor_rate_limit(
    relay, vendors, write_settings, home
):
    write_settings({"exa": 1}, exa="daily_limit = 1\nper_minute = 1")
    config = (home / "config.toml").read_text()
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{unused.getsockname()[1]}"
        write_private(home / "config.toml", config.replace(vendors.url, url))
        error = await await_error(relay.search("q"))
    assert {attempt.outcome for attempt in error.attempts} <= {"outage", "timeout"}
    write_private(home / "config.toml", config)
    assert (await relay.search("q")).engine == "exa"
    assert (await await_error(relay.search("another"))).kind == "capped"


async def test_reset_after_sending_counts_against_cap(relay, vendors, write_settings):
    write_settings({"exa": 1}, exa="daily_limit = 1")
    vendors.set_behavior("exa", "reset")
    assert (await await_error(relay.search("q"))).kind == "capped"
    assert len(vendors.calls) == 1


SEARCH_THREE = """
import asyncio, json, searchrelay
async def main():
    async with searchrelay.Relay() as relay:
        results = await asyncio.gather(*map(relay.search, "abc"))
    print(json.dumps([[attempt.outcome for attempt in result.attempts] for result in results]))
asyncio.run(main())
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no SIGSTOP")
async def test_response_delivered_during_suspension_is_used(relay, vendors, write_settings):
    write_settings({"exa": 1, "linkup": 1}, "search.timeout = 3\nsearch.deadline = 3")

    async def respond_while_suspended(_):
        await wait_until(lambda: len(vendors.calls) >= 3)
        child.send_signal(signal.SIGSTOP)
        suspended.append(True)
        await asyncio.sleep(0.2)
        return "ok"

    suspended = []
    vendors.set_behavior("exa", respond_while_suspended, times=3)
    with subprocess.Popen([sys.executable, "-c", SEARCH_THREE], stdout=subprocess.PIPE) as child:
        try:
            await wait_until(lambda: len(suspended) == 3)
            await asyncio.sleep(3.3)
        finally:
            child.send_signal(signal.SIGCONT)
        assert json.load(child.stdout) == [["ok"]] * 3
    status = await get_first_engine_status(relay)
    assert (status.state, status.median_ms < 3000) == ("ready", True)


@pytest.fixture
def shift_clock(monkeypatch):
    """Returns a function that moves `time.time()` by some seconds. It starts on the 15th."""
    now = [1_800_014_400.0]
    monkeypatch.setattr(time, "time", lambda: now[0])
    return lambda seconds: now.append(now.pop() + seconds)


@pytest.mark.parametrize(("behavior", "seconds"), [("outage", 15), ("auth", 600)])
async def test_clock_set_back_does_not_extend_cooldown(
    relay, vendors, write_settings, shift_clock, behavior, seconds
):
    write_settings({"exa": 1, "linkup": 1}, "cache.ttl = 0")
    vendors.set_behavior("exa", behavior)
    for _ in range(3):
        await relay.search("q")
    vendors.clear()
    shift_clock(-8 * HOUR)
    status = await get_first_engine_status(relay)
    assert (status.cooldown_until or status.keys[0].cooldown_until) == time.time() + seconds
    assert (await relay.search("q")).engine == "linkup"
    shift_clock(seconds + 1)
    assert (await relay.search("q")).engine == "exa"


@pytest.mark.parametrize(("offset", "used"), [(YEAR, 4), (-YEAR, 3)])
async def test_call_under_wrong_clock_does_not_erase_usage(
    relay, write_settings, shift_clock, offset, used
):
    write_settings({"exa": 1}, "cache.ttl = 0", exa="monthly_limit = 5")
    for shift in (0, 0, 0, offset):
        shift_clock(shift)
        await relay.search("q")
    shift_clock(-offset)
    assert (await get_first_engine_status(relay)).keys[0].used == used
    await relay.search("q")
    shift_clock(31 * 24 * HOUR)
    assert (await get_first_engine_status(relay)).keys[0].used == 0
