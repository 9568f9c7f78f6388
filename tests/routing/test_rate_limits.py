"""The sliding window at rates for which older calls are counted in batches."""

import random
from bisect import bisect_right

import msgspec
import pytest

from searchrelay.routing import rate_limits
from searchrelay.types.ledger import KeyState
from searchrelay.types.quota import Rate
from tests.support.simulation import START, make_route


def send_in_bursts(key, route, call_count, seed):
    """Send each call at its earliest slot, with rare pauses. Return the send times."""
    generator, now, send_times = random.Random(seed), START, []
    for _ in range(call_count):
        now += generator.uniform(0, 20) if generator.random() < 0.002 else 0.001
        now = rate_limits.get_next_slot(key, route, now)
        rate_limits.record_send(key, route, now)
        send_times.append(now)
    return send_times


@pytest.mark.parametrize("per_minute", [1, 64, 65, 300, 1500])
def test_rate_is_reached_but_never_exceeded(per_minute):
    route = make_route("a", user_rate=Rate(per_minute, 60))
    times = send_in_bursts(KeyState(), route, 4 * per_minute, seed=per_minute)
    counts = [bisect_right(times, time + 60) - index for index, time in enumerate(times)]
    assert max(counts) == per_minute


def test_slot_opens_at_most_one_batch_late():
    key, route = KeyState(), make_route("a", user_rate=Rate(1000, 60))
    for index in range(1000):
        rate_limits.record_send(key, route, START + index / 100)
    assert START + 60 < rate_limits.get_next_slot(key, route, START + 10) < START + 61.2


def test_stored_size_does_not_grow_with_rate():
    key, route = KeyState(), make_route("a", user_rate=Rate(1_000_000, 60))
    for index in range(10_000):
        rate_limits.record_send(key, route, START + index / 100)
    assert len(msgspec.json.encode(key)) < 3000


def test_unbatched_send_times_of_older_ledger_still_count():
    key = KeyState(send_times={"all": [START + index / 100 for index in range(499)]})
    route = make_route("a", user_rate=Rate(500, 60))
    rate_limits.record_send(key, route, START + 5)
    assert rate_limits.get_next_slot(key, route, START + 5) > START + 60


def test_batches_expire_within_one_window_after_clock_is_set_back():
    key, route = KeyState(), make_route("a", user_rate=Rate(200, 60))
    for _ in range(200):
        rate_limits.record_send(key, route, START + 8 * 3600)
    rate_limits.clamp_send_times(key, START)
    assert rate_limits.get_next_slot(key, route, START) == pytest.approx(START + 60.1, abs=0.01)
