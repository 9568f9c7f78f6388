"""The browser's processes and profile: limits, failures and cleanup."""

import asyncio
import json
import re
import subprocess
import sys

import psutil
import pytest

from searchrelay import Relay
from searchrelay.fetchers.browser import memory, pool
from searchrelay.relay import get_runtime
from tests.fetchers.browser.helpers import build_app, find_test_browser
from tests.support.awaiting import await_error, wait_until

ENDLESS_SCRIPT = """const request = new XMLHttpRequest();
request.open("GET", "/started", false); request.send(); for (;;);"""
ENDLESS_REQUESTS = 'for (;;) await (await fetch("/started")).text()'
FETCH_SCRIPT = """
import asyncio, sys
from searchrelay import Relay
asyncio.run(Relay().fetch(sys.argv[1], engine="browser"))
"""


@pytest.fixture
def configure_browser(write_config):
    def configure_browser(browser):
        write_config(f'allow_private = ["127.0.0.1"]\nbrowser = {json.dumps(str(browser))}')

    configure_browser(find_test_browser())
    return configure_browser


@pytest.fixture
def temporary_directory(tmp_path, monkeypatch):
    (directory := tmp_path / "temporary files").mkdir()
    for name in ("TMPDIR", "TEMP", "TMP"):
        monkeypatch.setenv(name, str(directory))
    return directory


@pytest.fixture
async def browser_relay(configure_browser, temporary_directory):
    async with Relay() as relay:
        yield relay


def list_browser_processes(directory, marker=""):
    """Also finds orphans, by the profile path in their arguments."""
    return [
        process
        for process in psutil.process_iter(["cmdline"])
        if str(directory) in (arguments := " ".join(process.info["cmdline"] or ()))
        and marker in arguments
    ]


def is_cleaned_up(directory):
    return not list_browser_processes(directory) and not any(directory.iterdir())


async def read_small_app(relay, site):
    url = site.add_resource("/small", build_app('show("Result 42")'))
    assert "Result 42" in (await relay.fetch(url, engine="browser")).content


@pytest.mark.parametrize("script", [ENDLESS_SCRIPT, ENDLESS_REQUESTS], ids=["script", "requests"])
async def test_endless_page_ends_by_the_deadline_and_its_process_exits(
    site, browser_relay, temporary_directory, script
):
    await read_small_app(browser_relay, site)
    site.add_resource("/started", delay=0.05)
    url = site.add_resource("/", build_app(script))
    call = asyncio.create_task(browser_relay.fetch(url, engine="browser", deadline=8))
    await wait_until(lambda: "/started" in site.targets)
    renderers = list_browser_processes(temporary_directory, "--type=renderer")
    assert (await await_error(call)).kind == "timeout"
    assert renderers
    await wait_until(lambda: not any(process.is_running() for process in renderers))
    await read_small_app(browser_relay, site)
    await browser_relay.aclose()
    assert not any(temporary_directory.iterdir())
    await wait_until(lambda: is_cleaned_up(temporary_directory))


async def test_killed_parent_leaves_no_process_or_profile(
    site, configure_browser, temporary_directory
):
    url = site.add_resource("/", build_app(ENDLESS_SCRIPT))
    with subprocess.Popen([sys.executable, "-c", FETCH_SCRIPT, url]) as parent:
        try:
            await wait_until(lambda: "/started" in site.targets, timeout=60)
            processes = list_browser_processes(temporary_directory)
            assert processes
            assert "tvly-secret" not in str([process.environ() for process in processes[:1]])
        finally:
            parent.kill()
    await wait_until(lambda: is_cleaned_up(temporary_directory))


async def test_browser_is_reused_exits_when_idle_and_restarts(
    site, browser_relay, temporary_directory, monkeypatch
):
    await read_small_app(browser_relay, site)
    profiles = list(temporary_directory.iterdir())
    await read_small_app(browser_relay, site)
    assert profiles == list(temporary_directory.iterdir()) != []
    monkeypatch.setattr(pool, "IDLE_TIMEOUT", 0.1)
    await read_small_app(browser_relay, site)
    await wait_until(lambda: is_cleaned_up(temporary_directory))
    await read_small_app(browser_relay, site)


async def test_page_that_exceeds_the_memory_limit_is_stopped(site, browser_relay, monkeypatch):
    monkeypatch.setattr(memory, "MAX_PROCESS_BYTES", 500_000_000)
    script = "window.data = new Uint8Array(600e6).fill(1); for (;;);"
    url = site.add_resource("/", build_app(script))
    assert "memory limit" in (await await_error(browser_relay.fetch(url, engine="browser"))).detail
    await read_small_app(browser_relay, site)


async def test_program_that_is_not_a_browser_is_reported(
    site, browser_relay, configure_browser, temporary_directory
):
    configure_browser(sys.executable)
    error = await await_error(browser_relay.fetch(site.add_resource("/"), engine="browser"))
    assert "exited with status 2" in error.detail
    assert "fetch.browser" in error.message
    await wait_until(lambda: is_cleaned_up(temporary_directory))


async def test_check_browser_reports_path_and_version(browser_relay):
    runtime = get_runtime(browser_relay)
    info = await runtime.get_fetchers().browser.check_browser(runtime.config.fetch, timeout=60)
    assert info.path == find_test_browser()
    assert re.fullmatch(r"\w+/[\d.]+", info.version)
