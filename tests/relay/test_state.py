"""The ledger as a user meets it: restarts, status, key tests, and an unusable file."""

import asyncio
import sqlite3
from contextlib import closing

import pytest

from searchrelay import Relay
from searchrelay.admin import Admin
from searchrelay.engines import ENGINES
from searchrelay.relay import get_runtime
from searchrelay.relay.keys import check_key
from searchrelay.relay.plan import Plan
from searchrelay.routing.usage import get_day_number
from searchrelay.settings.files import write_private
from tests.relay.helpers import list_attempts
from tests.support.awaiting import await_error
from tests.support.homes import make_secret
from tests.support.simulation import START, Simulation, run_virtual


async def test_current_key_survives_restart_and_edit(relay, vendors, write_settings, home):
    write_settings({"exa": 3}, "cache.ttl = 0")
    vendors.set_behavior("exa", "auth", key=make_secret("exa", 1))
    await relay.search("q")
    write_private(home / "keys/exa", "\n".join(make_secret("exa", n) for n in (9, 1, 2, 3)))
    async with Relay() as restarted:
        assert list_attempts(await restarted.search("q")) == [("exa", 3, "ok")]


def write_garbage(path):
    path.write_bytes(b"not a database" * 100)


def make_sql_writer(script):
    def write(path):
        with closing(sqlite3.connect(path)) as connection:
            connection.executescript(script)

    return write


def create_read_only(path):
    path.touch(0o400)


@pytest.mark.parametrize(
    ("damage", "expected_text"),
    [
        (write_garbage, "damaged"),
        (make_sql_writer("CREATE TABLE other (x)"), "damaged"),
        (make_sql_writer("CREATE TABLE future (x); PRAGMA user_version = 2"), "newer"),
        (create_read_only, "read-only"),
    ],
)
async def test_unusable_ledger_is_reported_and_not_modified(
    relay, vendors, write_settings, home, damage, expected_text
):
    write_settings({"tinyfish": 1, "exa": 2}, "cache.ttl = 0")
    vendors.set_behavior("exa", "quota", key=make_secret("exa", 1))
    path = home / "state.sqlite3"
    damage(path)
    before = path.read_bytes()
    result = await relay.search("q")
    assert list_attempts(result) == [
        ("tinyfish", 1, "capped"),
        ("exa", 1, "quota"),
        ("exa", 2, "ok"),
    ]
    assert str(path) in result.notices[0]
    assert expected_text in result.notices[0]
    assert list_attempts(await relay.search("q"))[1:] == [("exa", 2, "ok")]
    assert str(path) in (await await_error(relay.search("q", engine="tinyfish"))).message
    assert path.read_bytes() == before

    path.rename(home / "moved-away")
    result = await relay.search("q")
    assert (result.engine, result.notices) == ("tinyfish", ())


async def test_status_shows_state_use_and_reset(relay, vendors, write_settings):
    write_settings({"tavily": 3})
    vendors.set_behavior("tavily", "quota", key=make_secret("tavily", 1))
    vendors.set_behavior("tavily", "auth", key=make_secret("tavily", 2))
    await relay.search("q")
    tavily, *others = (await Admin(relay).get_status()).engines
    assert [(key.state, key.current, key.used, key.remaining) for key in tavily.keys] == [
        ("spent", False, 1, 0),
        ("rejected", False, 1, 999),
        ("ready", True, 1, 999),
    ]
    assert tavily.keys[0].resets_at
    assert (tavily.state, tavily.monthly_limit) == ("ready", 1000)
    assert (tavily.last_error, tavily.median_ms is None) == ("auth (HTTP 401)", False)
    assert {engine.state for engine in others} == {"off"}


async def test_refreshed_balance_ends_quota_cooldown(relay, vendors, write_settings):
    write_settings({"firecrawl": 1, "exa": 1}, "order = ['firecrawl']")
    vendors.set_behavior("firecrawl", "quota", times=1)
    await relay.search("q")
    key = (await Admin(relay).get_status(refresh=True)).engines[0].keys[0]
    assert (key.state, key.unit, key.remaining > 0) == ("ready", "credits", True)
    assert [call.operation for call in vendors.calls] == ["search", "search", "balance"]
    vendors.set_behavior("firecrawl", "outage")
    assert "could not be read" in (await Admin(relay).get_status(refresh=True)).notices[0]


async def test_key_test_ignores_cooldown_but_not_cap(relay, vendors, write_settings):
    write_settings({"exa": 2}, exa="daily_limit = 2")
    vendors.set_behavior("exa", "auth", times=1)
    assert list_attempts(
        await await_error(check_key(get_runtime(relay).get_context(), "exa", 2))
    ) == [("exa", 2, "auth")]
    assert (await check_key(get_runtime(relay).get_context(), "exa", 2)).outcome == "ok"
    error = await await_error(check_key(get_runtime(relay).get_context(), "exa", 2))
    assert error.kind == "capped"
    assert error.message.startswith("exa key 2: capped at daily_limit = 2. Raise the cap")
    assert [call.key for call in vendors.calls] == [make_secret("exa", 2)] * 2


@pytest.mark.parametrize(("limit", "fetches"), [(5000, 1000), (300, 300), (20000, 20000)])
async def test_lowering_limit_never_lifts_free_cap_on_fetches(
    relay, write_settings, limit, fetches
):
    write_settings({"tinyfish": 1}, tinyfish=f"daily_limit = {limit}")
    scenario = Simulation(
        Plan(get_runtime(relay).loader.get_current()).routes["fetch"], lambda *_: (0, "page")
    )
    [route] = scenario.routes
    usage = {get_day_number(route, START): {"fetch": fetches - 1}}
    scenario.ledger.update_state(
        "tinyfish", lambda state: state.get_key_state(route.keys[0]).usage.update(usage)
    )
    last, refused = [await asyncio.to_thread(run_virtual, scenario.run_search()) for _ in range(2)]
    assert (last.error, refused.error.kind) == (None, "capped")
    assert ("above 12000" in refused.error.message) == (limit == 5000)
    assert (await Admin(relay).get_status()).engines[0].daily_limit == limit


async def test_keyless_hint_requires_unused_keyless_route(relay, vendors, write_settings):
    others = [id_ for id_, engine in ENGINES.items() if engine.metadata.keyless and id_ != "exa"]
    write_settings({"exa": 1}, **dict.fromkeys(others, "enabled = false"))
    vendors.set_behavior("exa", "bad_request")
    assert "keyless" not in (await await_error(relay.search("q"))).message
