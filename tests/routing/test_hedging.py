"""Hedging, race and merge, on virtual time."""

import asyncio
from statistics import quantiles

import pytest

from searchrelay import RelayError
from searchrelay.common.clock import TICK_SECONDS
from searchrelay.types.quota import Cap, Rate
from tests.routing.helpers import EMPTY, HANGS, OK, make_error, make_mock_vendor, use_virtual_time
from tests.support import simulation, workloads
from tests.support.simulation import Simulation, make_route


def make_three_routes():
    return [make_route("a"), make_route("b"), make_route("c")]


async def warm_up(scenario, searches=20):
    for _ in range(searches):
        await scenario.run_search()
    scenario.sent.clear()


@use_virtual_time
async def test_hung_engine_costs_one_hedge_and_later_regains_its_position():
    scenario = Simulation(make_three_routes(), make_mock_vendor(a=HANGS))
    results = [await scenario.run_search() for _ in range(8)]
    assert results[0].attempts == [("b", 1, "ok"), ("a", 1, "cancelled")]
    assert scenario.count_calls() == {"a": 1, "b": 8}
    assert sum(result.seconds - 0.5 for result in results) < 1.3
    scenario.vendor.responses.clear()
    await asyncio.sleep(300)
    assert [(await scenario.run_search()).engines for _ in range(2)] == [["a"], ["a"]]


@use_virtual_time
async def test_single_stall_demotes_healthy_engine_for_one_call():
    scenario = Simulation(make_three_routes(), make_mock_vendor(a=[*[OK] * 20, HANGS, OK]))
    await warm_up(scenario)
    assert [(await scenario.run_search()).engines[0] for _ in range(4)] == ["b", "b", "a", "a"]


@use_virtual_time
async def test_healthy_engine_that_starts_to_hang_costs_little():
    scenario = Simulation(make_three_routes(), make_mock_vendor(a=[*[OK] * 20, HANGS]))
    await warm_up(scenario)
    assert sum([(await scenario.run_search()).seconds - 0.5 for _ in range(8)]) < 3


@use_virtual_time
async def test_hedge_delay_adapts_to_engine_latency():
    scenario = Simulation(make_three_routes(), make_mock_vendor(a=(2.0, "hits"), b=(2.0, "hits")))
    await warm_up(scenario)
    await scenario.run_search()
    assert scenario.count_calls() == {"a": 1}


@use_virtual_time
async def test_cancelled_hedges_are_not_latency_samples():
    scenario = Simulation(make_three_routes(), make_mock_vendor(a=(1.3, "hits"), b=(3.0, "hits")))
    await warm_up(scenario)
    assert (
        scenario.ledger.update_state("b", lambda state: state.get_health("search").latencies) == []
    )


@pytest.mark.parametrize("costly", [{"reserve": True}, {"free_caps": (Cap(0, "month"),)}])
@pytest.mark.parametrize("strategy", ["hedge", "race", "merge"])
@use_virtual_time
async def test_no_extra_call_costs_money_but_fallback_may(costly, strategy):
    scenario = Simulation(
        [make_route("a"), make_route("b", **costly)],
        make_mock_vendor(a=[(5, "hits"), HANGS]),
        strategy,
    )
    assert (await scenario.run_search()).attempts == [("a", 1, "ok")]
    assert (await scenario.run_search()).attempts == [("a", 1, "timeout"), ("b", 1, "ok")]


@use_virtual_time
async def test_fallback_never_hedges():
    result = await Simulation(
        make_three_routes(), make_mock_vendor(a=HANGS), "fallback"
    ).run_search()
    assert (result.attempts, result.seconds) == ([("a", 1, "timeout"), ("b", 1, "ok")], 10.5)


@use_virtual_time
async def test_race_takes_first_good_answer():
    vendor = make_mock_vendor(a=(0.9, "hits"), b=make_error("outage"), c=(0.2, "hits"))
    result = await Simulation(make_three_routes(), vendor, "race").run_search()
    assert (result.engines, round(result.seconds, 2)) == (["c"], 0.3)


@use_virtual_time
async def test_merge_collects_its_width_but_not_straggler():
    vendor = make_mock_vendor(a=(0.9, "hits"), b=HANGS)
    result = await Simulation(make_three_routes(), vendor, "merge", width=3).run_search()
    assert result.engines == ["c", "a"]
    assert result.seconds < 1.3


def compare_strategies(workload, searches=1500):
    """Gives the gain at each percentile, and the share of extra calls."""
    plain, hedged = (
        simulation.run_virtual(
            simulation.run_series(
                simulation.LognormalVendor(77, **workload), searches, stateful=stateful
            )
        )
        for stateful in (False, True)
    )
    before, after = (quantiles([o.seconds for o in run[0]], n=100) for run in (plain, hedged))
    return [b / a for b, a in zip(before, after, strict=True)], hedged[1] / plain[1] - 1


def test_hangs_are_hidden_for_few_extra_calls():
    gain, extra = compare_strategies({"hangs": 0.02}, 3000)
    assert gain[98] > 3.8
    assert extra < 0.06


@pytest.mark.parametrize("name", workloads.WORKLOADS)
def test_hedging_never_multiplies_load(name):
    assert compare_strategies(workloads.WORKLOADS[name], 600)[1] < 0.25


@use_virtual_time
async def test_merge_adapts_to_slower_engine():
    scenario = Simulation(
        [make_route("a"), make_route("b")], make_mock_vendor(b=(1.5, "hits")), "merge"
    )
    await warm_up(scenario, 2)
    assert (await scenario.run_search()).engines == ["a", "b"]


@pytest.mark.parametrize(("timeout", "deadline", "within"), [(600, 55, 3), (10, 1.2, 1.2)])
@use_virtual_time
async def test_neither_long_timeout_nor_short_deadline_ends_hedging(timeout, deadline, within):
    result = await Simulation(
        make_three_routes(), make_mock_vendor(a=HANGS), timeout=timeout, deadline=deadline
    ).run_search()
    assert result.engines == ["b"]
    assert result.seconds < within


@pytest.mark.parametrize("third", [EMPTY, make_error("quota")])
@use_virtual_time
async def test_empty_hedge_does_not_cancel_engine_with_results(third):
    result = await Simulation(
        make_three_routes(), make_mock_vendor(a=(3, "hits"), b=EMPTY, c=third)
    ).run_search()
    assert (result.engines, result.empty) == (["a"], False)


@use_virtual_time
async def test_demotion_does_not_route_to_paid_key():
    routes = [make_route("a"), make_route("b", free_caps=(Cap(0, "day"),)), make_route("c")]
    scenario = Simulation(routes, make_mock_vendor(a=HANGS))
    assert [(await scenario.run_search()).engines for _ in range(2)] == [["c"], ["c"]]
    scenario.vendor.responses["c"] = make_error("quota")
    assert (await scenario.run_search()).engines == ["b"]


@use_virtual_time
async def test_received_answer_is_returned_despite_fatal_error():
    vendor = make_mock_vendor(b=(0.7, RelayError("invalid", "refused")))
    assert (await Simulation(make_three_routes(), vendor, "merge").run_search()).engines == [
        "a",
        "c",
    ]


@use_virtual_time
async def test_race_does_not_poll_unused_paid_engine(monkeypatch):
    routes = [make_route("paid", reserve=True, contract_rates=(Rate(1, 1),)), make_route("b")]
    scenario = Simulation(routes, make_mock_vendor(b=(8, "hits")), "race")
    await scenario.run_search()
    loop, timers = asyncio.get_running_loop(), []
    call_at = loop.call_at
    monkeypatch.setattr(loop, "call_at", lambda *a, **k: timers.append(a) or call_at(*a, **k))
    assert (await scenario.run_search()).engines == ["b"]
    assert len(timers) < 8 / TICK_SECONDS + 10


@use_virtual_time
async def test_single_stall_does_not_divert_whole_burst():
    scenario = Simulation(make_three_routes(), make_mock_vendor(a=[*[OK] * 20, HANGS, OK]))
    await warm_up(scenario, 21)
    await asyncio.gather(*(scenario.run_search() for _ in range(8)))
    assert scenario.count_calls()["a"] == 7


@pytest.mark.parametrize("warm", [False, True])
@use_virtual_time
async def test_burst_on_hung_engine_is_answered_within_three_seconds(warm):
    scenario = Simulation(make_three_routes(), make_mock_vendor())
    await warm_up(scenario, 20 * warm)
    scenario.vendor.responses["a"] = HANGS

    async def search_after(delay):
        await asyncio.sleep(delay)
        return await scenario.run_search()

    # New calls keep arriving while the burst waits, and probe the hung engine.
    delays = [0] * 50 + [number / 50 for number in range(150)]
    results = await asyncio.gather(*map(search_after, delays))
    assert max(result.seconds for result in results) < 3


@use_virtual_time
async def test_burst_on_slow_engines_stays_within_hedge_budget():
    scenario = Simulation(make_three_routes(), lambda *_: (4, "hits"))
    await asyncio.gather(*(scenario.run_search() for _ in range(50)))
    assert scenario.count_calls()["b"] == 10


@use_virtual_time
async def test_hundreds_of_exhausted_keys_never_delay_next_engine():
    vendor = make_mock_vendor(a=(0.25, RelayError("quota", "exhausted")))
    scenario = Simulation([make_route("a", 300), make_route("b")], vendor)
    assert max([(await scenario.run_search()).seconds for _ in range(80)]) < 2
