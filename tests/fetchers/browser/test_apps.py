"""Real single-page apps, fetched through a Relay that has no vendor."""

import json
import re

import psutil
import pytest

from searchrelay import Relay
from tests.fetchers.browser.apps import APP_PATHS, publish_apps
from tests.fetchers.browser.helpers import PARAGRAPH, build_app, find_test_browser
from tests.support.awaiting import await_error


@pytest.fixture
def open_relay(site, write_config):
    publish_apps(site)

    def open_relay(browser):
        write_config(
            f'engines = false\nallow_private = ["127.0.0.1"]\nbrowser = {json.dumps(browser)}'
        )
        return Relay()

    return open_relay


@pytest.mark.parametrize(
    ("name", "engine", "expected_engine"),
    [
        ("React", None, "browser"),
        ("Vue", None, "browser"),
        ("Swagger UI", None, "browser"),
        ("docsify", None, "local"),
        ("docsify", "browser", "browser"),
    ],
)
async def test_app_is_read(site, open_relay, name, engine, expected_engine):
    async with open_relay(find_test_browser()) as relay:
        result = await relay.fetch(site.url + APP_PATHS[name], engine=engine)
    assert PARAGRAPH.strip() in result.content
    assert "Depth: 14 m" in result.content
    assert (result.engine, result.notices) == (expected_engine, ())


async def test_swagger_ui_lists_every_operation_of_a_large_api(site, open_relay):
    """It renders only the operations that are in the window."""
    paths = {f"/{index}": {"get": {"summary": f"Operation {index}"}} for index in range(160)}
    specification = json.dumps({"openapi": "3.0.3", "info": {"title": "API"}, "paths": paths})
    site.add_resource("/openapi.json", specification, 200, "application/json")
    async with open_relay(find_test_browser()) as relay:
        result = await relay.fetch(site.url + APP_PATHS["Swagger UI"], max_chars=100_000)
    assert re.findall(r"Operation (\d+)", result.content) == list(map(str, range(160)))


async def test_site_map_lists_links_that_scripts_add(site, open_relay):
    menu = """<style>ul {display: none}</style><nav><a href="#/tides">Tides</a>
    <ul><li><a href="winds">Winds</a></ul></nav><p>${PARAGRAPH}</p>"""
    app = build_app(f"root.innerHTML = `{menu}`")
    shell_url = site.add_resource("/shell/", app)
    partial_url = site.add_resource("/partial/", f"{app}<p>{PARAGRAPH}</p><a href=ports>Ports</a>")
    async with open_relay(find_test_browser()) as relay:
        for url, static_paths in ((shell_url, []), (partial_url, ["ports"])):
            site_map = await relay.map_site(url)
            paths = [page.url.removeprefix(url) for page in site_map.pages]
            assert (paths, site_map.notices) == (["#/tides", "winds", *static_paths], ())
    async with open_relay("off") as relay:
        (notice,) = (await relay.map_site(partial_url)).notices
        assert notice.startswith("Links that scripts add are missing")


async def test_without_browser_docsify_is_read_and_other_apps_name_the_fix(
    site, open_relay, monkeypatch
):
    monkeypatch.setattr("searchrelay.fetchers.browser.discovery.list_candidates", lambda *_: [])
    async with open_relay("auto") as relay:
        assert "Depth: 14 m" in (await relay.fetch(site.url + APP_PATHS["docsify"])).content
        for name in ("React", "Vue", "Swagger UI"):
            error = await await_error(relay.fetch(site.url + APP_PATHS[name]))
            assert error.kind == "unreadable"
            assert "No Chrome, Edge or Chromium was found" in error.message


async def test_ordinary_page_does_not_start_the_browser(site, open_relay):
    async with open_relay(find_test_browser()) as relay:
        earlier_processes = set(psutil.Process().children())
        assert (await relay.fetch(site.add_resource("/article"))).engine == "local"
        (worker,) = set(psutil.Process().children()) - earlier_processes
        assert "--headless" not in worker.cmdline()
