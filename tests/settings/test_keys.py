"""Reading keys from files and variables."""

import os
import sys

import pytest
from rich.pretty import pretty_repr

from tests.settings.helpers import KEY, get_error_message, get_secrets, load_settings, write_file

posix = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no mode bits or pipes")


@pytest.mark.parametrize(
    "saved",
    [
        "one\ntwo==\n",
        "one\ntwo==",
        "\ufeffone\r\ntwo==\r\n",
        "\ufeff# work\none\n\ufeff# home\ntwo==",
        "one\rtwo==\r",
        "\n\n  one\t\n \n\u3000two==\xa0\u200b\n\n",
        "# mine\none # work, old\n  #three\ntwo==\n",
        "\"one\",\n'two=='\n",
        "one, two==",
        "one\ntwo==\none\n",
        "# 工作\none\ntwo==".encode("gbk"),
    ],
)
def test_key_file_variants_parse_identically(home, saved):
    write_file(home / "keys/tavily", saved)
    assert get_secrets(home) == ["one", "two=="]


@pytest.mark.parametrize(
    ("saved", "expected"),
    [
        (f"# mine\n\none\n{KEY}\x1b[0m\n", "line 4 contains a control character"),
        (f"one\r\n{KEY}\x00", "keys remove tavily 2"),
        (KEY.encode("utf-16"), "UTF-8"),
        (f"Bearer {KEY}", "line 1 contains a space"),
        (f"EXA_API_KEY={KEY}", "line 1 contains NAME="),
        (f"{KEY}…", "line 1 contains a non-ASCII character"),
        pytest.param(f"one\n{KEY * 150}", "line 2 is longer than 4 KiB", id="long line"),
        pytest.param(f"{KEY}\n" * 600, "larger than 16 KiB", id="large file"),
    ],
)
def test_invalid_key_file_is_rejected_and_not_echoed(home, saved, expected):
    path = write_file(home / "keys/tavily", saved)
    message = get_error_message(load_settings, home)
    assert expected in message
    assert str(path) in message


def test_file_at_limits_is_read(home):
    write_file(home / "keys/tavily", ("k" * 4096 + "\n#").ljust(16 * 1024, "#"))
    assert get_secrets(home) == ["k" * 4096]


@posix
@pytest.mark.parametrize("mode", [0o644, 0o640, 0o602])
def test_key_file_readable_by_others_is_rejected(home, mode):
    path = write_file(home / "keys/tavily", KEY, mode)
    assert f"chmod 600 {path}" in get_error_message(load_settings, home)


@posix
def test_fifo_is_rejected_without_blocking(home):
    (home / "keys").mkdir(parents=True)
    os.mkfifo(home / "keys/tavily")
    assert "not a regular file" in get_error_message(load_settings, home)


def test_variables_follow_file_without_duplicates(home):
    write_file(home / "keys/tavily", "one\ntwo")
    keys = load_settings(home, {"TAVILY_API_KEY": " two, three,,"}).get_instance("tavily").keys
    assert [(key.secret, key.origin) for key in keys] == [
        ("one", "file"),
        ("two", "file"),
        ("three", "TAVILY_API_KEY"),
    ]


def test_invalid_variable_is_named_and_not_echoed(home):
    assert "TAVILY_API_KEY contains a control" in get_error_message(
        load_settings, home, {"TAVILY_API_KEY": f"{KEY}\x07"}
    )


def test_named_instance_never_gets_vendors_variable(home):
    write_file(home / "config.toml", '[engines.office]\ntype = "tavily"')
    write_file(home / "keys/office", "own")
    assert get_secrets(home, "office", {"TAVILY_API_KEY": KEY}) == ["own"]


def test_keys_file_may_start_at_home_directory(home, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    write_file(home / "config.toml", '[engines.tavily]\nkeys_file = "~/我的 keys/t"')
    write_file(home / "keys/tavily", "unused")
    assert "does not exist" in get_error_message(load_settings, home)
    write_file(tmp_path / "我的 keys/t", "mine")
    assert get_secrets(home) == ["mine"]


@pytest.mark.parametrize(
    "host", ["t.example", "10.0.0.5", "localhost.example", "127.0.0.1.example"]
)
def test_key_with_plain_http_base_url_is_rejected(home, host):
    write_file(home / "config.toml", f'[engines.tavily]\nbase_url = "HTTP://{host}"')
    assert get_secrets(home) == []
    assert "plain HTTP" in get_error_message(load_settings, home, {"TAVILY_API_KEY": KEY})


@pytest.mark.parametrize("host", ["127.0.0.1:81", "localhost", "[::1]:81"])
def test_key_with_loopback_http_base_url_is_accepted(home, host):
    write_file(home / "config.toml", f'[engines.tavily]\nbase_url = "http://{host}"')
    assert get_secrets(home, environ={"TAVILY_API_KEY": KEY}) == [KEY]


@pytest.mark.parametrize("show", [repr, pretty_repr])
def test_printing_loaded_config_shows_no_secret(home, show):
    write_file(home / "config.toml", f'[network]\nproxy = "http://me:{KEY}@127.0.0.1:9"')
    assert KEY not in show(load_settings(home, {"TAVILY_API_KEY": KEY}))


@pytest.mark.parametrize("name", ["DEEPSEEK_API_KEY", "EXA_API_KEY"])
def test_invalid_variable_of_disabled_engine_is_ignored(home, name):
    write_file(home / "config.toml", "[engines.exa]\nenabled = false")
    assert get_secrets(home, environ={name: "your key here", "TAVILY_API_KEY": KEY}) == [KEY]
