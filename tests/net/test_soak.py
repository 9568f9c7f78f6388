from tests.support.soak import find_leaks, run_soak


async def test_short_soak_leaks_no_sockets_or_tasks():
    record = await run_soak(300, rounds=3)
    assert not find_leaks(record)
    assert {"answered", "cancelled"} < set(record.outcomes)
