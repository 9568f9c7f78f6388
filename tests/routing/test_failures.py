"""What each kind of failure does to this call and to the next ones."""

import asyncio

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchrelay.types import limits
from searchrelay.types.quota import Cap
from tests.routing.helpers import EMPTY, HANGS, OK, make_error, make_mock_vendor, use_virtual_time
from tests.support import simulation
from tests.support.simulation import Simulation, make_route

STRICT = ("quota",)


@pytest.mark.parametrize("kind", ["quota", "auth", "rate_limit"])
@use_virtual_time
async def test_key_error_rotates_to_next_key_which_stays_current(kind):
    scenario = Simulation(
        [make_route("a", 2), make_route("b")], make_mock_vendor(a1=make_error(kind))
    )
    assert (await scenario.run_search()).attempts == [("a", 1, kind), ("a", 2, "ok")]
    await asyncio.sleep(7200)
    assert (await scenario.run_search()).attempts == [("a", 2, "ok")]


@pytest.mark.parametrize(
    "kind", ["outage", "timeout", "bad_response", "bad_request", "network", "unreadable"]
)
@use_virtual_time
async def test_engine_error_does_not_try_other_keys(kind):
    scenario = Simulation(
        [make_route("a", 2), make_route("b")], make_mock_vendor(a=make_error(kind, transient=True))
    )
    assert (await scenario.run_search()).attempts == [("a", 1, kind), ("b", 1, "ok")]


@pytest.mark.parametrize("kind", ["blocked", "too_large", "unsupported", "settings"])
@use_virtual_time
async def test_fatal_error_ends_call(kind):
    result = await Simulation(
        [make_route("a"), make_route("b")], make_mock_vendor(a=make_error(kind))
    ).run_search()
    assert (result.error.kind, result.attempts) == (kind, [("a", 1, kind)])


@pytest.mark.parametrize("kind", ["auth", "rate_limit"])
@use_virtual_time
async def test_strict_mode_does_not_rotate_keys_on_other_errors(kind):
    scenario = Simulation(
        [make_route("a", 3, rotate_on=STRICT)],
        make_mock_vendor(a1=make_error("quota"), a2=make_error(kind)),
    )
    assert (await scenario.run_search()).attempts == [("a", 1, "quota"), ("a", 2, kind)]
    for _ in range(3):
        assert (await scenario.run_search()).attempts == [("a", 2, kind)]


@pytest.mark.parametrize(
    ("kind", "cools_down"),
    [("outage", True), ("bad_response", True), ("bad_request", False), ("network", False)],
)
@use_virtual_time
async def test_only_repeated_vendor_errors_start_engine_cooldown(kind, cools_down):
    scenario = Simulation([make_route("a"), make_route("b")], make_mock_vendor(a=make_error(kind)))
    for _ in range(6):
        await scenario.run_search()
    assert scenario.count_calls()["a"] == (3 if cools_down else 6)
    scenario.vendor.responses.clear()
    await asyncio.sleep(20)
    assert (await scenario.run_search()).engines == ["a"]


@use_virtual_time
async def test_last_engine_retries_transient_error_with_same_key():
    outage = make_error("outage", transient=True)
    result = await Simulation(
        [make_route("a", 2)], make_mock_vendor(a=[outage, outage, OK])
    ).run_search()
    assert result.attempts == [("a", 1, "outage"), ("a", 1, "outage"), ("a", 1, "ok")]


@pytest.mark.parametrize(
    "response", [make_error("bad_response"), make_error("rate_limit", retry_after=600)]
)
@use_virtual_time
async def test_non_transient_error_is_not_retried(response):
    assert (
        len(
            (
                await Simulation([make_route("a")], make_mock_vendor(a=response)).run_search()
            ).attempts
        )
        == 1
    )


@use_virtual_time
async def test_short_retry_after_is_awaited():
    scenario = Simulation(
        [make_route("a")], make_mock_vendor(a=[make_error("rate_limit", retry_after=4), OK])
    )
    assert (await scenario.run_search()).engines == ["a"]
    assert scenario.sent[1][2] - scenario.sent[0][2] == pytest.approx(4.1, abs=0.01)


@use_virtual_time
async def test_keys_in_cooldown_are_probed_in_turn_and_rejected_keys_last():
    scenario = Simulation(
        [make_route("a", 3)], make_mock_vendor(a1=make_error("auth"), a=make_error("quota"))
    )
    await scenario.run_search()
    assert [(await scenario.run_search()).attempts[0][1] for _ in range(4)] == [2, 3, 2, 3]
    scenario.vendor.responses["a2"] = OK
    assert (await scenario.run_search()).attempts == [("a", 2, "ok")]


@use_virtual_time
async def test_engine_in_cooldown_is_tried_as_last_resort():
    scenario = Simulation(
        [make_route("a"), make_route("b")], make_mock_vendor(a=make_error("outage"))
    )
    for _ in range(3):
        await scenario.run_search()
    scenario.vendor.responses = {"b": make_error("quota")}
    assert (await scenario.run_search()).attempts == [("b", 1, "quota"), ("a", 1, "ok")]


@pytest.mark.parametrize(
    ("second", "engines", "empty"),
    [
        (OK, ["b"], False),
        (EMPTY, ["a", "b"], True),
        (make_error("outage", transient=True), ["a"], True),
    ],
)
@use_virtual_time
async def test_zero_results_try_exactly_one_more_engine(second, engines, empty):
    scenario = Simulation(
        [make_route("a"), make_route("b"), make_route("c")], make_mock_vendor(a=EMPTY, b=second)
    )
    result = await scenario.run_search()
    assert (result.engines, result.empty, scenario.count_calls()) == (
        engines,
        empty,
        {"a": 1, "b": 1},
    )


@use_virtual_time
async def test_slow_second_engine_is_awaited_after_zero_results():
    vendor = make_mock_vendor(a=EMPTY, b=(4, "hits"), c=make_error("outage"))
    result = await Simulation(
        [make_route("a"), make_route("b"), make_route("c")], vendor
    ).run_search()
    assert result.attempts == [("a", 1, "empty"), ("b", 1, "ok")]


@use_virtual_time
async def test_error_lists_every_attempt_and_has_last_kind():
    vendor = make_mock_vendor(a=make_error("quota", status=402), b=make_error("auth", status=401))
    error = (await Simulation([make_route("a", 2), make_route("b")], vendor).run_search()).error
    assert error.kind == "auth"
    for expected_text in (
        "a key 1: quota: the vendor says",
        "a key 2: quota",
        "b key 1: auth",
        "keys add",
    ):
        assert expected_text in error.message


@use_virtual_time
async def test_hint_survives_hundreds_of_attempts():
    error = (
        await Simulation(
            [make_route("a", 300)], make_mock_vendor(a=make_error("quota"))
        ).run_search()
    ).error
    assert len(error.attempts) == 300
    assert len(error.message) <= limits.MESSAGE
    assert "keys add" in error.message


@use_virtual_time
async def test_deadline_ends_call_as_timeout():
    result = await Simulation(
        [make_route("a"), make_route("b")], lambda *_: HANGS, deadline=4
    ).run_search()
    assert (result.error.kind, round(result.seconds, 1)) == ("timeout", 4)


@use_virtual_time
async def test_cancelling_stops_every_attempt():
    scenario = Simulation([make_route("a"), make_route("b")], lambda *_: HANGS)
    task = asyncio.create_task(scenario.run_search())
    await asyncio.sleep(3)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert len(scenario.sent) == 2
    assert len(asyncio.all_tasks()) == 1


RESPONSES = st.sampled_from(
    [OK, EMPTY, HANGS, (4.0, "hits"), make_error("rate_limit", retry_after=2)]
    + [make_error(kind) for kind in ("quota", "auth", "rate_limit", "bad_request")]
    + [make_error("outage", transient=True)]
)


@given(
    responses=st.lists(RESPONSES, min_size=1, max_size=40),
    keys=st.lists(st.integers(1, 3), min_size=1, max_size=4),
    strategy=st.sampled_from(["hedge", "fallback", "race", "merge"]),
    strict=st.booleans(),
    cap=st.integers(0, 6),
)
def test_any_responses_respect_deadline_and_caps(responses, keys, strategy, strict, cap):
    options = {"caps": (Cap(cap, "day"),)} | ({"rotate_on": STRICT} if strict else {})
    routes = [
        make_route(engine, count, **options) for engine, count in zip("abcd", keys, strict=False)
    ]
    scenario = Simulation(
        routes, lambda *_: responses[len(scenario.sent) % len(responses)], strategy, deadline=20
    )

    async def run_bursts():
        results = []
        for _ in range(3):
            results += await asyncio.gather(*(scenario.run_search() for _ in range(4)))
        assert len(asyncio.all_tasks()) == 1
        return results

    for result in simulation.run_virtual(run_bursts()):
        kinds = [kind for _, _, kind in result.attempts]
        assert result.seconds <= 20.01
        assert bool(result.error) == ("ok" not in kinds and "empty" not in kinds)
        assert result.empty == ("empty" in kinds and "ok" not in kinds)
    sent = [(engine, number) for engine, number, _ in scenario.sent]
    assert all(sent.count(key) <= cap for key in sent)


@pytest.mark.parametrize(("deadline", "engines"), [(55, ["b"]), (0.2, [])])
@use_virtual_time
async def test_hang_until_deadline_starts_cooldown_unless_deadline_is_short(deadline, engines):
    routes = [make_route("a"), make_route("b")]
    scenario = Simulation(
        routes, make_mock_vendor(a=HANGS, b=(0.1, "hits")), "fallback", timeout=60
    )
    scenario.deadline = deadline
    for _ in range(3):
        assert (await scenario.run_search()).error.kind == "timeout"
    assert (await scenario.run_search()).engines == engines


@use_virtual_time
async def test_error_lists_repeated_failure_once():
    error = (
        await Simulation(
            [make_route("a")], make_mock_vendor(a=make_error("outage", transient=True))
        ).run_search()
    ).error
    assert (len(error.attempts), error.message.count("a key 1")) == (3, 1)
    assert "(3 times) a key 1: outage" in error.message
