"""Adding and removing keys."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchrelay.settings import AppPaths, key_edits
from searchrelay.types.errors import RelayError
from tests.settings.helpers import KEY, get_error_message, get_secrets, write_file


def add_keys(text, engine="tavily"):
    return key_edits.add_keys(AppPaths.from_home(), engine, text)


def remove_key(number):
    key_edits.remove_key(AppPaths.from_home(), "tavily", number)


def test_add_preserves_file_content_and_skips_duplicates(home):
    before = "# 工作\r\none # mine".encode("gbk")
    path = write_file(home / "keys/tavily", before)
    assert add_keys("one\n two \n\ntwo,three") == 2
    assert path.read_bytes() == before + b"\r\ntwo\r\nthree\r\n"
    assert add_keys("three") == 0


def test_remove_deletes_duplicates_and_preserves_comments(home):
    path = write_file(home / "keys/tavily", "# mine\none\ntwo # old\nthree, two # pair\ntwo\n")
    remove_key(2)
    assert path.read_text() == "# mine\none\n# old\nthree # pair\n"


@pytest.mark.parametrize(
    ("engine", "text", "expected"),
    [
        ("tavily", f"good\n{KEY}\x1b", "line 2 contains a control character"),
        ("tavily", "good\ntvly-****abcd", "line 2 is a masked key"),
        ("tavily", "sk-••••", "line 1 is a masked key"),
        ("tavily", " \n# nothing", "No key was given"),
        pytest.param("tavily", f"{KEY}\n" * 1000, "16 KiB", id="too many"),
        ("tavly", KEY, 'Did you mean "tavily"?'),
        ("../tavily", KEY, "no engine"),
        (KEY, KEY, "no engine"),
        ("searxng", KEY, "takes no key"),
    ],
)
def test_rejected_input_stores_no_key(home, engine, text, expected):
    assert expected in get_error_message(add_keys, text, engine, kind="invalid")
    assert not (home / "keys").exists()


def test_add_respects_key_file_size_limit(home):
    write_file(home / "keys/tavily", "one\n#".ljust(16 * 1024 - 10, "#"))
    assert "16 KiB" in get_error_message(add_keys, KEY, kind="invalid")
    assert get_secrets(home) == ["one"]


def test_add_rejects_invalid_key_file(home):
    path = write_file(home / "keys/tavily", "export EXA_API_KEY=other")
    assert "line 1 contains NAME=" in get_error_message(add_keys, KEY)
    assert KEY not in path.read_text()


def test_no_key_is_stored_for_plain_http_address(home):
    write_file(home / "config.toml", '[engines.tavily]\nbase_url = "http://t.example"')
    assert "plain HTTP" in get_error_message(add_keys, KEY)


def test_add_uses_keys_file_despite_other_errors(home, tmp_path):
    chosen = tmp_path / "secrets/t"
    write_file(home / "config.toml", f"typo = 1\n[engines.tavily]\nkeys_file = '{chosen}'")
    write_file(home / "keys/exa", "\x00")
    assert add_keys(KEY) == 1
    assert chosen.read_text() == f"{KEY}\n"


@pytest.mark.parametrize(
    ("saved", "mode"),
    [("one\nbad\x07\n", 0o600), ("one\ntwo\n", 0o644), ("one\n" + "k" * 20_000, 0o600)],
    ids=["control character", "open to others", "too large"],
)
def test_removing_fixes_invalid_file(home, saved, mode):
    write_file(home / "keys/tavily", saved, mode)
    remove_key(2)
    assert get_secrets(home) == ["one"]


def test_remove_secret_removes_only_that_key(home):
    write_file(home / "keys/tavily", "one\ntwo\nold...key\n")
    results = [key_edits.remove_secret(AppPaths.from_home(), "tavily", "two") for _ in range(2)]
    assert (results, get_secrets(home)) == ([True, False], ["one", "old...key"])


def test_remove_key_reports_why_it_failed(home, monkeypatch):
    monkeypatch.setenv("TAVILY_API_KEY", f"one,{KEY}")
    write_file(home / "keys/tavily", "one")
    assert "variable TAVILY_API_KEY" in get_error_message(remove_key, 2, kind="invalid")
    for number in (0, -1, 3):
        assert f"no key number {number}" in get_error_message(remove_key, number, kind="invalid")
    assert get_secrets(home) == ["one"]


@given(text=st.text(st.sampled_from("ab1#,\"' \n\r\t\x00=é\ufeff"), max_size=12))
def test_whatever_is_accepted_reads_back_and_can_be_removed(home, text):
    write_file(home / "keys/tavily", "first")
    try:
        added = add_keys(text)
    except RelayError:
        added = 0
    assert len(get_secrets(home)) == 1 + added
    for _ in range(added):
        remove_key(2)
    assert get_secrets(home) == ["first"]
