import asyncio
import os

import pytest

from searchrelay import Relay
from searchrelay.admin import Admin
from tests.support.awaiting import await_error


def read_database_files(home):
    return b"".join(path.read_bytes() for path in home.glob("*.sqlite3*"))


async def test_repeated_search_is_cached_across_restart(relay, vendors, write_settings, home):
    write_settings({"exa": 1})
    first = await relay.search("q")
    async with Relay() as restarted:
        again = await restarted.search(" q ")
    assert (first.cached, again.cached, again.attempts) == (False, True, ())
    assert (again.sources, len(vendors.calls)) == (first.sources, 1)
    if os.name == "posix":
        assert {path.stat().st_mode & 0o777 for path in home.glob("*.sqlite3*")} == {0o600}


@pytest.mark.parametrize(
    "change",
    [
        {"count": 2},
        {"region": "cn"},
        {"language": "de"},
        {"freshness": "day"},
        {"exclude_sites": ["spam.example"]},
        {"engine": "exa"},
        {"strategy": "merge"},
        {"cache": False},
    ],
    ids=lambda change: next(iter(change)),
)
async def test_different_arguments_miss_cache(relay, write_settings, change):
    write_settings({"exa": 1, "tavily": 1})
    await relay.search("q")
    assert not (await relay.search("q", **change)).cached


async def test_new_order_applies_on_next_call(relay, write_settings):
    write_settings({"exa": 1, "tavily": 1})
    await relay.search("q")
    write_settings({}, "order = ['tavily']")
    assert (await relay.search("q")).engine == "tavily"


async def test_failures_empty_results_and_old_entries_are_not_served(
    relay, vendors, write_settings
):
    write_settings({"exa": 1}, "cache.ttl = 0.05")
    vendors.set_behavior("exa", "empty", times=1)
    vendors.set_behavior("exa", "bad_request", times=1)
    await await_error(relay.search("q"))
    assert not (await relay.search("q")).sources
    assert (await relay.search("q")).sources
    await asyncio.sleep(0.06)
    assert not (await relay.search("q")).cached


@pytest.mark.parametrize("how", ["clear", "ttl"])
async def test_cleared_or_disabled_cache_stores_no_query(relay, write_settings, home, how):
    write_settings({"exa": 1})
    await relay.search("xylophone")
    assert b"xylophone" in read_database_files(home)
    if how == "clear":
        Admin(relay).clear_cache()
    else:
        write_settings({}, "cache.ttl = 0")
        await relay.search("xylophone again")
    assert b"xylophone" not in read_database_files(home)


@pytest.mark.parametrize("damage", [lambda p: p.write_bytes(b"junk" * 999), lambda p: p.mkdir()])
async def test_unusable_cache_fails_no_call(relay, write_settings, home, damage):
    write_settings({"exa": 1})
    damage(home / "cache.sqlite3")
    assert (await relay.search("q")).sources
    assert (await relay.search("q")).cached == (home / "cache.sqlite3").is_file()
