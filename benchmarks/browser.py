"""A warm render, beside Playwright's `goto` with `networkidle` in the same browser build.

python -m benchmarks.browser

Ours is a whole `Relay.fetch`: the HTTP attempt, the render and the conversion to Markdown.
Playwright's is `goto` alone, in a page that is already open. Neither has a warm cache.
"""

import asyncio
import json
import statistics
import tempfile
import time
from pathlib import Path

from playwright.async_api import async_playwright

from searchrelay import Relay
from tests.fetchers.browser.apps import APP_PATHS, publish_apps
from tests.fetchers.browser.helpers import find_test_browser
from tests.support.site import MockSite

ROUNDS = 7
APPS = ("React", "Vue", "Swagger UI")
# Lets either browser finish opening or closing a tab before the next measurement.
PAUSE_SECONDS = 1
CONFIG = '[fetch]\nallow_private = ["127.0.0.1"]\nengines = false\nbrowser = {}\n'
OFFLINE_ARGUMENTS = ["--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]


async def measure_relay(relay, url):
    await asyncio.sleep(PAUSE_SECONDS)
    started_at = time.perf_counter()
    result = await relay.fetch(url)
    seconds = time.perf_counter() - started_at
    assert "Depth: 14 m" in result.content
    assert (result.engine, result.cached) == ("browser", False)
    return seconds


async def measure_playwright(browser, url):
    async with await browser.new_page() as page:
        await asyncio.sleep(PAUSE_SECONDS)
        started_at = time.perf_counter()
        await page.goto(url, wait_until="networkidle")
        return time.perf_counter() - started_at


async def compare_renders(site, home):
    async with Relay(home) as relay, async_playwright() as playwright:
        cold_seconds = await measure_relay(relay, site.url + APP_PATHS["React"])
        print(f"First render, which starts the browser: {cold_seconds * 1000:.0f} ms\n")
        browser = await playwright.chromium.launch(
            executable_path=find_test_browser(), args=OFFLINE_ARGUMENTS
        )
        await measure_playwright(browser, site.url + APP_PATHS["React"])
        print("| App | searchrelay, ms | Playwright, ms | Ratio |\n|---|--:|--:|--:|")
        for name in APPS:
            url = site.url + APP_PATHS[name]
            rounds = [
                (await measure_relay(relay, url), await measure_playwright(browser, url))
                for _ in range(ROUNDS)
            ]
            relay_ms, peer_ms = (1000 * statistics.median(row) for row in zip(*rounds, strict=True))
            print(f"| {name} | {relay_ms:.0f} | {peer_ms:.0f} | {relay_ms / peer_ms:.2f} |")
        await browser.close()


def main():
    with MockSite() as site, tempfile.TemporaryDirectory() as home:
        publish_apps(site)
        Path(home, "config.toml").write_text(CONFIG.format(json.dumps(find_test_browser())))
        asyncio.run(compare_renders(site, home))


if __name__ == "__main__":
    main()
