"""The per-key data that `status` and the card show."""

import time

import msgspec
import pytest

from searchrelay.admin import Admin
from searchrelay.settings.files import write_private
from searchrelay.settings.keys import Key
from tests.support.homes import make_secret


async def get_engine(relay, *, refresh=False):
    return (await Admin(relay).get_status(refresh)).engines[0]


async def test_key_id_follows_key_and_reveals_nothing(relay, write_settings, home):
    write_settings({"exa": 2})
    before = await get_engine(relay)
    write_private(home / "keys/exa", f"{make_secret('exa', 2)}\n{make_secret('exa', 3)}\n")
    after = await get_engine(relay)
    assert after.keys[0].id == before.keys[1].id
    assert len({key.id for key in before.keys + after.keys}) == 3
    digest = Key.from_secret(make_secret("exa", 1), "file").digest
    assert digest[:8] not in msgspec.json.encode(before).decode()


@pytest.mark.parametrize(
    ("name", "limit", "expected"),
    [
        ("tavily", 5, (2, 5, "calls")),
        ("tavily", 5000, (977, 1000, "credits")),
        ("firecrawl", 400, (397, 400, "calls")),
        ("firecrawl", 600, (984, 1000, "credits")),
        ("linkup", 10_000, (19.485, None, "USD")),
    ],
)
async def test_remaining_is_smaller_of_cap_and_balance_and_decreases(
    relay, write_settings, name, limit, expected
):
    write_settings({name: 1}, **{name: f"monthly_limit = {limit}"})
    await get_engine(relay, refresh=True)
    for query in "abc":
        await relay.search(query)
    [key] = (await get_engine(relay)).keys
    assert (key.remaining, key.total, key.unit) == expected


async def test_rejected_key_is_unusable_with_dated_error_until_replaced(
    relay, vendors, write_settings, home
):
    write_settings({"tavily": 2})
    vendors.set_behavior("tavily", "auth", key=make_secret("tavily", 1))
    started = time.time()
    await relay.search("q")
    engine = await get_engine(relay)
    rejected, valid = engine.keys
    assert (rejected.usable, valid.usable, valid.cooldown_until) == (False, True, None)
    assert (rejected.last_error_kind, rejected.last_error_status) == ("auth", 401)
    assert started <= rejected.last_error_at == engine.last_error_at <= time.time()
    assert rejected.cooldown_until == rejected.last_error_at + 600
    write_private(home / "keys/tavily", make_secret("tavily", 3))
    assert (await get_engine(relay)).last_error is None


@pytest.mark.parametrize("kind", ["auth", "bad_response"])
async def test_success_clears_last_error(relay, vendors, write_settings, kind):
    write_settings({"exa": 1, "linkup": 1})
    vendors.set_behavior("exa", kind, times=1)
    await relay.search("q")
    assert (await get_engine(relay)).last_error_kind == kind
    await relay.search("q", engine="exa")
    engine = await get_engine(relay)
    assert (engine.last_error, engine.last_error_at, engine.keys[0].last_error) == (None,) * 3
