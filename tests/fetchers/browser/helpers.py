"""The browser and the pages that these tests and benchmarks.browser use."""

import subprocess
import sys
from functools import cache
from pathlib import Path

from searchrelay import RelayError
from searchrelay.fetchers.browser.discovery import find_browser

PARAGRAPH = "The tide table lists two high waters and two low waters for every day. " * 4

_PRINT_PLAYWRIGHT_BROWSER = """
from playwright.sync_api import sync_playwright
with sync_playwright() as playwright:
    print(playwright.chromium.executable_path)
"""


@cache
def find_test_browser():
    """The installed browser, or else the headless shell that scripts/check.py downloads."""
    try:
        return find_browser("auto")
    except RelayError:
        command = [sys.executable, "-c", _PRINT_PLAYWRIGHT_BROWSER]
        for directory in Path(subprocess.check_output(command, text=True).strip()).parents:
            for path in directory.glob("chromium_headless_shell-*/*/*headless[-_]shell*"):
                return str(path)
        raise


def build_app(script, body=""):
    """An empty shell. `script` can call `show(text)` to add a paragraph."""
    return f"""<!doctype html><title>App</title><div id="root">{body}</div><script>
const PARAGRAPH = "{PARAGRAPH}";
const show = (text) =>
  root.append(Object.assign(document.createElement("p"), {{ innerText: text }}));
</script><script type="module">{script}</script>"""
