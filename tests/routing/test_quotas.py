"""Cooldowns, caps and rate limits."""

import asyncio
from datetime import UTC, datetime
from itertools import pairwise

import pytest

from searchrelay.types.quota import Cap, Rate
from tests.routing.helpers import HANGS, OK, make_error, make_mock_vendor, use_virtual_time
from tests.support import simulation, workloads
from tests.support.simulation import Simulation, make_route

DAY = 86400
_, UNSENT = make_error("settings")


async def sleep_until(month, day, hour=0):
    await asyncio.sleep(
        datetime(2027, month, day, hour, tzinfo=UTC).timestamp() - simulation.get_virtual_time()
    )


async def is_first_attempt_a(scenario):
    return (await scenario.run_search()).attempts[0][0] == "a"


@pytest.mark.parametrize(
    ("options", "retry_after", "before_reset", "after_reset"),
    [
        ({"reset": "daily"}, None, (3, 30, 23), (3, 31, 0)),
        ({"reset": "daily", "utc_offset": 8}, None, (3, 30, 15), (3, 30, 16)),
        ({"reset": "monthly"}, None, (3, 31, 23), (4, 1, 0)),
        ({"reset": "monthly"}, 7200, (3, 30, 13), (3, 30, 15)),
    ],
)
@use_virtual_time
async def test_exhausted_key_is_in_cooldown_until_reset(
    options, retry_after, before_reset, after_reset
):
    vendor = make_mock_vendor(a=[make_error("quota", retry_after=retry_after), OK])
    scenario = Simulation([make_route("a", **options), make_route("b")], vendor)
    await sleep_until(3, 30, 12)
    await scenario.run_search()
    await sleep_until(*before_reset)
    assert not await is_first_attempt_a(scenario)
    await sleep_until(*after_reset)
    assert await is_first_attempt_a(scenario)


@use_virtual_time
async def test_key_without_reset_is_probed_rarely_and_added_credit_is_detected():
    scenario = Simulation(
        [make_route("a", reset="never"), make_route("b")], make_mock_vendor(a=make_error("quota"))
    )
    for _ in range(60 * 4):
        await asyncio.gather(scenario.run_search(), scenario.run_search())
        await asyncio.sleep(DAY / 4)
    assert 4 <= scenario.count_calls()["a"] <= 9
    scenario.vendor.responses.clear()
    await asyncio.sleep(10 * DAY)
    assert [await is_first_attempt_a(scenario), await is_first_attempt_a(scenario)] == [True, True]


def test_month_answers_everything_and_wastes_under_one_percent(tmp_path):
    refused, wasted, calls = simulation.run_virtual(
        workloads.simulate_month(seed=99, directory=tmp_path)
    )
    assert refused == 0
    assert wasted <= calls / 100


@pytest.mark.parametrize(
    ("window", "before_reset", "after_reset"),
    [("day", (3, 20, 23), (3, 21)), ("month", (3, 31, 23), (4, 1)), ("rolling", (4, 20), (4, 21))],
)
@use_virtual_time
async def test_cap_holds_exactly_for_its_window(window, before_reset, after_reset):
    scenario = Simulation([make_route("a", 2, caps=(Cap(3, window),))], make_mock_vendor())
    await sleep_until(3, 20)
    results = await asyncio.gather(*(scenario.run_search() for _ in range(10)))
    assert (len(scenario.sent), sum(not result.error for result in results)) == (6, 6)
    await sleep_until(*before_reset)
    error = (await scenario.run_search()).error
    assert error.kind == "capped"
    assert "config set engines.a." in error.message
    await sleep_until(*after_reset)
    assert (await scenario.run_search()).engines == ["a"]


@pytest.mark.parametrize(
    ("response", "counted"),
    [(HANGS, True), (make_error("network"), False), (make_error("settings"), False)],
)
@use_virtual_time
async def test_call_counts_if_it_was_sent(response, counted):
    scenario = Simulation(
        [make_route("a", caps=(Cap(1, "day"),)), make_route("b")],
        make_mock_vendor(a=[response, OK]),
    )
    await scenario.run_search()
    await asyncio.sleep(3600)
    assert (await scenario.run_search()).engines == ["b" if counted else "a"]


@pytest.mark.parametrize("retry_after", [1, None])
@use_virtual_time
async def test_burst_on_key_of_unknown_rate_is_all_answered(retry_after):
    scenario = Simulation([make_route("a")], simulation.RateLimitedVendor(retry_after=retry_after))
    results = await asyncio.gather(*(scenario.run_search() for _ in range(5)))
    assert not any(result.error for result in results)
    assert len(scenario.sent) <= 10


@use_virtual_time
async def test_known_rate_limit_is_never_exceeded():
    scenario = Simulation([make_route("a", contract_rates=(Rate(1, 1),))], make_mock_vendor())
    await asyncio.gather(*(scenario.run_search() for _ in range(5)))
    assert len(scenario.sent) == 5
    assert all(1 <= later[2] - earlier[2] < 1.2 for earlier, later in pairwise(scenario.sent))


@pytest.mark.parametrize(
    ("rotate_on", "at_once"),
    [(("quota", "rate_limit"), {"a1", "a2", "b1"}), (("quota",), {"a1", "b1"})],
)
@use_virtual_time
async def test_burst_spreads_over_engines_and_unless_strict_over_keys(rotate_on, at_once):
    options = {"contract_rates": (Rate(1, 1),), "rotate_on": rotate_on}
    scenario = Simulation(
        [make_route("a", 2, **options), make_route("b", **options)], make_mock_vendor()
    )
    await asyncio.gather(*(scenario.run_search() for _ in range(4)))
    assert {f"{e}{n}" for e, n, at in scenario.sent if at == simulation.START} == at_once
    await asyncio.sleep(5)
    assert (await scenario.run_search()).attempts == [("a", 1, "ok")]


@use_virtual_time
async def test_burst_waits_for_free_key_rather_than_pay():
    routes = [make_route("a", contract_rates=(Rate(1, 1),)), make_route("paid", reserve=True)]
    scenario = Simulation(routes, make_mock_vendor())
    await asyncio.gather(*(scenario.run_search() for _ in range(4)))
    assert scenario.count_calls() == {"a": 4}


@use_virtual_time
async def test_distant_slot_fails_immediately_without_request():
    scenario = Simulation([make_route("a", user_rate=Rate(1, 60))], make_mock_vendor())
    await scenario.run_search()
    result = await scenario.run_search()
    assert (result.error.kind, result.seconds, len(scenario.sent)) == ("rate_limit", 0, 1)


@use_virtual_time
async def test_paid_key_is_used_when_free_slot_is_distant():
    options = {"user_rate": Rate(1, 60), "free_caps": (Cap(2, "day"),)}
    scenario = Simulation([make_route("a", 2, **options)], make_mock_vendor())
    today = int(simulation.get_virtual_time() // DAY)
    scenario.ledger.update_state(
        "a", lambda state: state.get_key_state("a2").usage.update({today: {"search": 2}})
    )
    assert [(await scenario.run_search()).attempts for _ in range(2)] == [
        [("a", n, "ok")] for n in (1, 2)
    ]


@use_virtual_time
async def test_attempt_cancelled_before_sending_is_refunded():
    routes = [make_route("a", caps=(Cap(1, "day"),)), make_route("b")]
    scenario = Simulation(routes, make_mock_vendor(a=[(simulation.HANG, UNSENT), OK]))
    assert (await scenario.run_search()).attempts == [("b", 1, "ok"), ("a", 1, "cancelled")]
    await asyncio.sleep(3600)
    assert (await scenario.run_search()).engines == ["a"]
