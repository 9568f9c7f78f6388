"""How soon the settings card shows its engines, in Chromium inside the newest dsh.

Timed in the page, from the click on the plugin's name to the frame after the rows appear.
"""

import os
import statistics
import tempfile
from pathlib import Path

import psutil

from tests.card.browser import CardPage, launch_chromium, make_installed_host
from tests.card.build import CLIENT_SCRIPT
from tests.support.homes import write_home
from tests.support.vendors import make_mock_server

RUNS = 9
KEY_COUNTS = {"anysearch": 2, "exa": 2, "tavily": 2, "brave": 2}

TIMED_CLICK = """link => new Promise((resolve) => {
  const start = performance.now();
  const watcher = new MutationObserver(() => {
    if (!document.querySelector(".sr-row")) return;
    watcher.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
  });
  watcher.observe(document.body, { childList: true, subtree: true });
  link.click();
})"""


def time_first_paint(ui: CardPage, *, cold: bool) -> float:
    ui.page.reload()
    link = ui.find_card_link()
    link.wait_for()
    if cold:
        children = psutil.Process(ui.web.process.pid).children()
        [python] = [child for child in children if "searchrelay.dsh" in child.cmdline()]
        python.kill()
        python.wait()
    ui.page.wait_for_timeout(500)  # the host's own start-up is not being measured
    return link.evaluate(TIMED_CLICK)


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        make_mock_server() as vendors,
        launch_chromium() as browser,
    ):
        home = write_home(Path(scratch, "settings"), vendors, KEY_COUNTS)
        os.environ["SEARCHRELAY_HOME"] = str(home)
        with make_installed_host(Path(scratch)).serve_web() as web, CardPage(browser, web) as ui:
            time_first_paint(ui, cold=False)
            for label, cold in (("Python not started", True), ("Python running", False)):
                times = [time_first_paint(ui, cold=cold) for _ in range(RUNS)]
                print(
                    f"{label:20} median {statistics.median(times):4.0f} ms"
                    f"  ({min(times):.0f} to {max(times):.0f}, {RUNS} page loads)"
                )
    print(f"{'client.js':20} {CLIENT_SCRIPT.stat().st_size / 1000:.0f} kB")


if __name__ == "__main__":
    main()
