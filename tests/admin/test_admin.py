"""The Admin API over a real relay."""

import sys

import msgspec
import pytest

from searchrelay.admin import Admin
from searchrelay.relay import Relay
from tests.settings.helpers import KEY, get_error_message, write_file


@pytest.fixture
async def admin(vendors):
    async with Relay() as relay:
        yield Admin(relay)


async def test_setting_changes_apply_to_next_call(admin, vendors):
    admin.add_keys("tavily", "first-key")
    assert (await admin.relay.search("a")).engine == "tavily"
    admin.add_keys("brave", "second-key")
    admin.update_settings({"order": ["brave"], "search.count": 2})
    result = await admin.relay.search("b")
    assert (result.engine, len(result.sources)) == ("brave", 2)
    admin.remove_key("brave", 1)
    assert (await admin.relay.search("c")).engine == "tavily"


async def test_key_test_sends_one_request_per_key(admin, vendors):
    admin.add_keys("tavily", "good-key\nspent-key\nwrong-key")
    admin.add_keys("exa", "other-key")
    admin.add_keys("deepseek", "paid-key")
    vendors.set_behavior("tavily", "quota", key="spent-key")
    vendors.set_behavior("tavily", "auth", key="wrong-key")

    tests = await admin.test_keys()
    assert [(t.engine, t.number, t.outcome, bool(t.message)) for t in tests] == [
        ("exa", 1, "ok", False),
        ("tavily", 1, "ok", False),
        ("tavily", 2, "quota", True),
        ("tavily", 3, "auth", True),
    ]
    sent = sorted(call.key for call in vendors.calls)
    assert sent == ["good-key", "other-key", "spent-key", "wrong-key"]


async def test_key_test_sends_one_request_for_keyless_engine(admin, vendors):
    admin.update_settings({"engines.searxng.base_url": vendors.get_base_url("searxng")})
    (test,) = await admin.test_keys("searxng")
    assert (test.number, test.outcome) == (None, "ok")


async def test_get_setting_returns_values_tables_and_defaults(admin):
    admin.update_settings({"search.count": 3})
    assert admin.get_setting("Search.Count") == admin.get_setting()["search"]["count"] == 3
    assert admin.get_setting("cache") == {"ttl": 600}
    assert admin.get_setting("engines.searxng.daily_limit") is None
    assert 'Did you mean "search.count"' in get_error_message(admin.get_setting, "search.cont")
    assert 'Did you mean "exa"' in get_error_message(
        admin.get_setting, "engines.exaa.enabled", kind="invalid"
    )


@pytest.mark.parametrize("login", [f"me:{KEY}", f"me:a@b/c#{KEY}", KEY])
@pytest.mark.parametrize("scheme", ["socks5://", ""])
async def test_no_report_contains_secret(admin, monkeypatch, scheme, login):
    admin.add_keys("tavily", KEY)
    monkeypatch.setenv("EXA_API_KEY", f"{KEY}x")
    admin.update_settings({"network.proxy": f"{scheme}{login}@127.0.0.1:9"})
    assert admin.get_setting("network.proxy") == f"{scheme}***@127.0.0.1:9"
    reports = [admin.get_config(), admin.get_setting(), admin.list_engines(), admin.get_paths()]
    reports += [await admin.get_status(), await admin.test_keys(), await admin.run_doctor()]
    assert KEY not in msgspec.json.encode([*reports, admin.clear_everything()]).decode()


async def test_masked_proxy_cannot_be_saved(admin):
    admin.update_settings({"network.proxy": f"http://me:{KEY}@127.0.0.1:9"})
    assert "real credentials" in get_error_message(
        admin.update_settings, {"network.proxy": admin.get_setting("network.proxy")}
    )


async def test_clear_deletes_only_managed_files(admin, home, tmp_path, monkeypatch):
    monkeypatch.setenv("JINA_API_KEY", "variable-key")
    elsewhere = write_file(tmp_path / "secrets/exa", "own-key")
    unknown_files = [
        write_file(home / name, "mine") for name in ("notes.txt", "keys/README", "keys/exa.bak")
    ]
    admin.update_settings({"engines.exa.keys_file": str(elsewhere), "engines.office.type": "brave"})
    admin.add_keys("tavily", "first-key")
    admin.add_keys("office", "second-key")
    write_file(home / "token", "server-token")
    await admin.relay.search("a query to remember")

    cleared = admin.clear_everything()
    managed = {home / "config.toml", home / "token", home / "keys/tavily", home / "keys/office"}
    assert set(cleared.removed) == set(map(str, managed))
    assert not any(path.exists() for path in managed)
    assert all(path.exists() for path in (elsewhere, *unknown_files))
    assert cleared.kept == (*map(str, (elsewhere, *sorted(unknown_files[1:]))), "JINA_API_KEY")
    assert not any(b"to remember" in path.read_bytes() for path in home.glob("*.sqlite3*"))
    write_file(home / "keys/exa", "own-key")
    assert all(
        key.used == 0 for engine in (await admin.get_status()).engines for key in engine.keys
    )


@pytest.mark.skipif(sys.platform == "win32", reason="symlinks need a privilege")
async def test_clear_deletes_symlink_but_not_its_target(admin, home, tmp_path):
    target = write_file(tmp_path / "dotfiles/exa", KEY)
    (home / "keys").mkdir()
    (home / "keys/exa").symlink_to(target)
    assert admin.clear_everything().kept == (str(target.resolve()),)
    assert not (home / "keys/exa").is_symlink()
    assert target.read_text() == KEY


async def test_clear_succeeds_with_unreadable_files(admin, home):
    write_file(home / "config.toml", "[")
    write_file(home / "keys/exa", "\x00")
    write_file(home / "state.sqlite3", "not a database")
    admin.clear_everything()
    assert not any(engine.in_use for engine in (await admin.get_status()).engines)
    assert admin.runtime.ledger.check_file() is None


@pytest.mark.parametrize("config", ["", '[engines.office]\ntype = "brave', "[engines.office]"])
async def test_clear_deletes_orphaned_key_files(admin, home, config):
    admin.update_settings({"engines.office.type": "brave"})
    admin.add_keys("office", KEY)
    write_file(home / "config.toml", config)
    unknown_file = write_file(home / "keys/id_rsa", "-----BEGIN SOMETHING ELSE-----")
    assert admin.clear_everything().kept == (str(unknown_file),)
    assert list((home / "keys").iterdir()) == [unknown_file]
