"""Takes the card's screenshots: `python -m tests.card.screenshots`. Needs a Chinese font."""

import asyncio
import os
import tempfile
from pathlib import Path

from searchrelay.admin import Admin
from searchrelay.relay import Relay, get_runtime
from tests.card.browser import CardPage, launch_chromium, make_installed_host
from tests.support.homes import make_secret, write_home
from tests.support.vendors import make_mock_server

IMAGES = Path(__file__).parents[2] / "docs" / "images"
SCREENSHOTS = {"en": "card.png", "zh": "card.zh.png"}
KEY_COUNTS = {"tavily": 2, "exa": 1, "anysearch": 3, "brave": 1}


async def generate_usage(vendors):
    for index, engine in enumerate(KEY_COUNTS):
        vendors.set_behavior(engine, "ok", delay=0.6 + index / 8)
    vendors.set_behavior("tavily", "quota", key=make_secret("tavily", 1), operation="search")
    async with Relay() as relay:
        write_home(
            get_runtime(relay).paths.home_directory,
            vendors,
            KEY_COUNTS,
            f"order = {list(KEY_COUNTS)}",
        )
        await Admin(relay).get_status(refresh=True)
        for n in range(6):
            await asyncio.gather(*(relay.search(f"query {n}", engine=name) for name in KEY_COUNTS))


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SEARCHRELAY_HOME"] = str(Path(scratch, "settings"))
        with make_mock_server() as vendors:
            asyncio.run(generate_usage(vendors))
        for language, name in SCREENSHOTS.items():
            host = make_installed_host(Path(scratch, language))
            window = {"width": 1180, "height": 1190}
            with (
                launch_chromium() as browser,
                host.serve_web() as web,
                CardPage(browser, web, language, viewport=window) as ui,
            ):
                ui.find_card_link().click()
                ui.open_row("Tavily")
                ui.page.mouse.move(0, 0)
                ui.page.screenshot(path=IMAGES / name, animations="disabled")


if __name__ == "__main__":
    main()
