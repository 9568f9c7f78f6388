"""Changes apply on the next call, and nothing is read again without one."""

import time

import pytest

from searchrelay.settings import AppPaths, ConfigLoader, loader
from tests.settings.helpers import get_error_message, write_file


@pytest.fixture
def environ():
    return {}


@pytest.fixture
def get_current(home, environ):
    return ConfigLoader(AppPaths.from_home(home), environ).get_current


def get_tavily_keys(loaded):
    return [key.secret for key in loaded.get_instance("tavily").keys]


def reload_after_tick(get_current):
    time.sleep(0.06)
    get_current()
    return get_current()


@pytest.mark.parametrize(
    "reload", [reload_after_tick, lambda get_current: get_current()], ids=["later", "at once"]
)
def test_loader_detects_file_and_variable_changes(home, tmp_path, environ, get_current, reload):
    assert get_tavily_keys(reload(get_current)) == []
    path = write_file(home / "keys/tavily", "one")
    assert get_tavily_keys(reload(get_current)) == ["one"]
    path.write_text("two")
    assert get_tavily_keys(reload(get_current)) == ["two"]
    environ["TAVILY_API_KEY"] = "three"
    assert get_tavily_keys(reload(get_current)) == ["two", "three"]
    path.unlink()
    assert get_tavily_keys(reload(get_current)) == ["three"]
    write_file(path, "back")
    assert get_tavily_keys(reload(get_current)) == ["back", "three"]

    elsewhere = write_file(tmp_path / "elsewhere", "four")
    write_file(home / "config.toml", f"[engines.tavily]\nkeys_file = '{elsewhere}'")
    assert get_tavily_keys(reload(get_current)) == ["four", "three"]
    elsewhere.write_text("five")
    assert get_tavily_keys(reload(get_current)) == ["five", "three"]


def test_error_fails_every_call_until_fixed(home, get_current):
    reload_after_tick(get_current)
    write_file(home / "config.toml", "[search]\ncount = 0")
    assert get_error_message(reload_after_tick, get_current) == get_error_message(get_current)
    write_file(home / "config.toml", "[search]\ncount = 1")
    assert get_current().config.search.count == 1


def test_loader_returns_same_object_for_equal_config(home, get_current):
    write_file(home / "keys/tavily", "one")
    first = get_current()
    write_file(home / "keys/tavily", "one # a comment")
    assert reload_after_tick(get_current) is first


def test_unchanged_files_are_not_read_again(home, get_current, monkeypatch):
    write_file(home / "keys/tavily", "one")
    read_time = time.time_ns() + 3 * 10**9  # after the coarsest file system's tick
    monkeypatch.setattr(time, "time_ns", lambda: read_time)
    get_current()
    first = get_current()
    monkeypatch.delattr(loader, "load_config")
    assert get_current() is first
