"""Searches while another connection holds the ledger's write lock."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from searchrelay import Relay
from searchrelay.admin import Admin
from tests.relay.helpers import list_attempts
from tests.support.homes import make_secret


@pytest.fixture
async def lock(relay, vendors, write_settings, home):
    """Holds the lock. Exa has a cap; Linkup has none, and its first key is in cooldown."""
    write_settings({"exa": 1, "linkup": 2}, "cache.ttl = 0", exa="daily_limit = 5")
    vendors.set_behavior("linkup", "quota", key=make_secret("linkup", 1))
    await relay.search("q", engine="linkup")
    with closing(sqlite3.connect(home / "state.sqlite3")) as connection:
        connection.execute("BEGIN IMMEDIATE")
        yield connection


async def test_event_loop_runs_while_search_waits_for_lock(relay, lock):
    # Only a running event loop can release the lock before the search stops waiting for it.
    asyncio.get_running_loop().call_later(0.7, lock.rollback)
    result = await relay.search("q")
    assert (list_attempts(result), result.notices) == ([("exa", 1, "ok")], ())


async def test_capped_engine_is_used_again_as_soon_as_lock_is_released(relay, lock):
    result = await relay.search("q", deadline=4)
    assert list_attempts(result) == [("exa", 1, "capped"), ("linkup", 2, "ok")]
    assert "locked" in result.notices[0]
    lock.rollback()
    result = await relay.search("q")
    assert (result.engine, result.notices) == ("exa", ())


async def test_calls_made_during_lock_are_counted_afterwards(relay, lock):
    await asyncio.gather(*(relay.search(query, engine="linkup") for query in "abc"))
    lock.rollback()
    await relay.aclose()
    async with Relay() as other:
        linkup = (await Admin(other).get_status()).engines[1]
    assert [key.used for key in linkup.keys] == [1, 4]
