"""Each engine as a user meets it: a key in its variable, and the real relay."""

import pytest

from searchrelay import Relay, RelayError
from searchrelay.admin import Admin
from searchrelay.demo.mock_server.samples import encode_response
from searchrelay.engines import ENGINES
from tests.engines.helpers import KEY, list_routes
from tests.support.awaiting import await_error

KEYED = [name for name, engine in ENGINES.items() if engine.metadata.takes_key]


@pytest.fixture
def write_config(home, vendors):
    def write(text):
        vendors.clear()
        home.mkdir()
        (home / "config.toml").write_text(f"[fetch]\nlocal = false\n{text}")

    return write


@pytest.mark.parametrize("name", ENGINES)
async def test_engine_answers_once_it_is_set_up(write_config, vendors, monkeypatch, name):
    metadata = ENGINES[name].metadata
    write_config(f"{vendors.build_config(name)}enabled = true\n")
    for variable in metadata.key_variables[:1]:
        monkeypatch.setenv(variable, KEY)
    async with Relay() as relay:
        result = await relay.search("a query", count=3)
        assert (result.engine, len(result.sources)) == (name, 3)
        if "fetch" in metadata.operations:
            assert (await relay.fetch(result.sources[0].url)).engine == name
    assert {call.key for call in vendors.calls} == {KEY if metadata.takes_key else None}


@pytest.mark.parametrize("name", KEYED)
async def test_echoed_key_is_redacted(write_config, vendors, monkeypatch, name):
    write_config(f"{vendors.build_config(name)}enabled = true\n")
    monkeypatch.setenv(ENGINES[name].metadata.key_variables[0], KEY)
    vendors.set_behavior(name, encode_response({"message": f"{'x' * 200} {KEY}"}, 401))
    async with Relay() as relay:
        with pytest.raises(RelayError) as caught:
            await relay.search("a query")
    assert caught.value.kind == "auth"
    assert KEY[:10] not in caught.value.message


@pytest.mark.parametrize("operation", ["search", "fetch"])
async def test_last_keyless_route_answers_without_keys(write_config, vendors, operation):
    write_config(vendors.build_config())
    *exhausted, last = (
        name for name, key in list_routes(operation) if key is None and name in KEYED
    )
    for name in exhausted:
        vendors.set_behavior(name, "rate_limit")
    async with Relay() as relay:
        result = await getattr(relay, operation)("https://example.com/")
    assert [attempt.engine for attempt in result.attempts] == [*exhausted, last]
    assert result.engine == last


async def test_blocked_page_does_not_put_keenable_key_in_cooldown(
    write_config, vendors, monkeypatch
):
    write_config(vendors.build_config("keenable"))
    monkeypatch.setenv("KEENABLE_API_KEY", KEY)
    blocked = encode_response({"type": "target_error", "code": "target_blocked"}, 403)
    vendors.set_behavior("keenable", blocked)
    async with Relay() as relay:
        assert (await await_error(relay.fetch("https://example.com/"))).kind == "unreadable"
        assert (await Admin(relay).get_status()).engines[0].keys[0].state == "ready"


@pytest.mark.parametrize("name", [name for name in KEYED if ENGINES[name].metadata.may_bill])
@pytest.mark.parametrize("consent", ["stored key", "setting"])
async def test_environment_key_alone_does_not_enable_engine_that_may_bill(
    write_config, vendors, monkeypatch, name, consent
):
    write_config(f"[cache]\nttl = 0\n{vendors.build_config()}")
    monkeypatch.setenv(ENGINES[name].metadata.key_variables[0], KEY)
    async with Relay() as relay:
        assert (await relay.search("q")).engine == "anysearch"
        if ENGINES[name].metadata.keyless:
            assert (await relay.search("q", engine=name)).attempts[0].key_number is None
        else:
            assert "enabled true" in (await await_error(relay.search("q", engine=name))).hint
        assert {call.key for call in vendors.calls} == {None}
        if consent == "setting":
            Admin(relay).update_settings({f"engines.{name}.enabled": True})
        else:
            Admin(relay).add_keys(name, KEY)
        assert ((await relay.search("q")).engine, vendors.calls[-1].key) == (name, KEY)
