"""`searchrelay config`, `engines` and `doctor`."""

import pytest

from searchrelay.engines import ENGINES
from tests.cli.helpers import run_cli
from tests.settings.helpers import KEY, load_settings, write_file


def test_set_get_and_unset_round_trip(home):
    run_cli("config", "set", "order", "tavily", "exa")
    run_cli("config", "set", "routing.strategy", "Race")
    assert run_cli("config", "get", "routing.strategy").stdout == "race\n"
    assert run_cli("config", "get", "order", "--json").json == ["tavily", "exa"]
    run_cli("config", "unset", "routing")
    assert 'routing.strategy = "hedge"\n' in run_cli("config", "get", "routing").stdout


@pytest.mark.parametrize("arguments", ["search.count=5", "search.count = 5", "search.count ５"])
def test_set_accepts_assignment_syntax_and_full_width_digits(home, arguments):
    run_cli("config", "set", *arguments.split())
    assert load_settings(home).config.search.count == 5


def test_get_output_is_valid_config(vendors, home):
    run_cli("config", "set", "search.timeout", "2.5")
    before = load_settings(home).config
    write_file(home / "config.toml", run_cli("config", "get").stdout)
    assert load_settings(home).config == before


def test_proxy_password_is_stored_but_never_shown(home):
    shown = run_cli("config", "set", "network.proxy", f"http://me:{KEY}@127.0.0.1:9").output
    shown += run_cli("config", "get").output + run_cli("config", "get", "--json", "network").output
    assert KEY not in shown
    assert shown.count("http://***@127.0.0.1:9") == 3
    assert KEY in load_settings(home).config.network.proxy


def test_negative_number_is_value_not_option(home):
    assert "at least 0" in run_cli("config", "set", "cache.ttl", "-1", status=2).stderr


def test_invalid_config_exits_with_status_2_until_fixed(vendors, home):
    write_file(home / "config.toml", f"[search]\ncount = 0\ncuont = 1\n{vendors.build_config()}")
    for args in (["search", "q"], ["status"], ["engines"], ["config", "get"]):
        assert run_cli(*args, "--json", status=2).json["error"]["kind"] == "settings"
    assert "search.timeout = 10" in run_cli("config", "get", status=2).stdout
    assert "Remaining error" in run_cli("config", "set", "search.count", "2").stderr
    assert "Remaining error" not in run_cli("config", "unset", "search.cuont").stderr
    assert len(run_cli("search", "--json", "q").json["sources"]) == 2


@pytest.mark.parametrize("name", ["plain", "带 空格"])
def test_paths_are_printed_and_not_created(tmp_path, name):
    env = {"SEARCHRELAY_HOME": str(tmp_path / name)}
    assert run_cli("config", "path", env=env).stdout == f"{tmp_path / name / 'config.toml'}\n"
    assert str(tmp_path / name / "keys") in run_cli("config", "path", "--all", env=env).stdout
    assert not (tmp_path / name).exists()


def test_engines_lists_every_one_with_those_in_use_first(home):
    write_file(home / "keys/brave", KEY)
    listed = run_cli("engines", "--json").json["engines"]
    assert [each["id"] for each in listed if each["in_use"]] == [listed[0]["id"]] == ["brave"]
    out = run_cli("engines").stdout
    assert all(f"\n{name} " in out and it.metadata.free_tier in out for name, it in ENGINES.items())


def test_doctor_fails_only_on_error(vendors, home):
    assert run_cli("doctor", "--json").json["ok"]
    write_file(home / "keys/exa", f"{KEY} x")
    result = run_cli("doctor", status=1)
    assert "FAIL  keys" in result.stdout
    assert "keys remove exa 1" in result.stdout
    assert KEY not in result.output
