"""`searchrelay keys` and `status`."""

import re

import pytest

from tests.cli.helpers import open_terminal, posix_only, run_cli
from tests.settings.helpers import KEY, get_secrets, write_file


def test_keys_are_added_listed_and_removed_without_echo(vendors, home):
    added = run_cli("keys", "add", "Tavily", stdin=f"\ufeff{KEY}\r\nsecond-key\r\n")
    assert "Added 2 keys" in added.stderr
    listed = run_cli("keys", "list", env={"TAVILY_API_KEY": "third-key"})
    assert [line.split() for line in listed.stdout.splitlines()[1:]] == [
        ["tavily", "1", "file"],
        ["tavily", "2", "file"],
        ["tavily", "3", "TAVILY_API_KEY"],
    ]
    removed = run_cli("keys", "remove", "tavily", "1")
    assert get_secrets(home) == ["second-key"]
    assert KEY not in added.output + listed.output + removed.output


@posix_only
def test_prompt_hides_multiline_paste_and_restores_echo(vendors, home):
    import termios

    with open_terminal("keys", "add", "tavily") as terminal:
        terminal.wait_for("Paste your keys")
        terminal.send_text(f"{KEY}\nsecond-key\n\n")
        terminal.wait_for("Added 2 keys")
        assert termios.tcgetattr(terminal.master_fd)[3] & termios.ECHO
        assert terminal.wait_for_exit() == 0
    assert KEY not in terminal.text
    assert get_secrets(home) == [KEY, "second-key"]


@pytest.mark.parametrize("stdin", [b"", KEY.encode("utf-16"), b"k" * 10**6], ids=len)
def test_unusable_input_is_rejected_with_no_prompt(vendors, home, stdin):
    assert "No key was" in run_cli("keys", "add", "tavily", stdin=stdin, status=2).stderr
    assert get_secrets(home) == []


@pytest.mark.parametrize(
    "args",
    [
        "keys add tavily KEY",
        "keys add tavily short",
        "keys add tavily --key=KEY",
        "keys add KEY",
        "keys KEY",
        "keys test tavily KEY",
        "keys remove tavily KEY",
        "keys list KEY",
        "config set engines.tavily.api_key KEY",
        "search --engine KEY q",
        "KEY",
    ],
)
def test_key_as_argument_is_rejected_without_echo(vendors, home, args):
    result = run_cli(*args.replace("KEY", KEY).split(), stdin="piped-key", status=2)
    assert not re.search("secret1|short", result.output, re.IGNORECASE)
    assert get_secrets(home) == []
    assert KEY not in (home / "config.toml").read_text()


def test_adding_key_for_paid_engine_prints_enable_command(vendors):
    result = run_cli("keys", "add", "deepseek", "--json", stdin=KEY)
    assert result.json == {"engine": "deepseek", "added": 1, "keys": 1}
    assert "config set engines.deepseek.enabled true" in result.stderr


def test_hinted_command_removes_invalid_line(vendors, home):
    write_file(home / "keys/tavily", f"# mine\ngood-key\n{KEY}\x1b\n")
    hint = re.search(r"`searchrelay (.*?)`", run_cli("keys", "list", status=2).stderr)[1]
    run_cli(*hint.split())
    assert get_secrets(home) == ["good-key"]


def test_key_test_warns_and_exits_1_if_any_key_fails(vendors, home):
    assert "keys add" in run_cli("keys", "test", status=2).stderr
    write_file(home / "keys/tavily", f"good-key\n{KEY}")
    assert "uses one search" in run_cli("keys", "test").stderr
    vendors.set_behavior("tavily", "auth", key=KEY)
    result = run_cli("keys", "test", "tavily", status=1)
    rows = [line.split()[:3] for line in result.stdout.splitlines()[1:]]
    assert rows == [["tavily", "1", "ok"], ["tavily", "2", "auth"]]
    assert KEY not in result.output


def test_status_shows_use_bars_resets_latency_and_errors(vendors, home):
    write_file(home / "keys/tavily", f"{KEY}\ngood-key")
    vendors.set_behavior("tavily", "quota", key=KEY)
    run_cli("config", "set", "engines.tavily.monthly_limit", "4")
    run_cli("search", "q")
    out = run_cli("status").stdout
    assert re.search(r"tavily +1 +exhausted .* in \d+ \w+ +in \d+ \w+ +[\d.]+ m?s\n", out)
    assert re.search(r"tavily +2\* +ready +1 this month +######-- 3/4", out)
    assert re.search(r"Last errors\ntavily key 1: .*432.* \(\d+ s ago\)", out)
    assert KEY not in out


def test_status_calls_vendor_only_to_refresh(vendors, home):
    write_file(home / "keys/serpapi", KEY)
    run_cli("status")
    assert not vendors.calls
    engine = run_cli("status", "--refresh", "--json").json["engines"][0]
    assert [call.operation for call in vendors.calls] == ["balance"]
    assert engine["keys"][0]["left"] > 0
