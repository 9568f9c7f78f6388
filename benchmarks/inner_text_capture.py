"""Saves Chromium's `innerText` of each labelled page, for `benchmarks.inner_text`.

Saved pages refer to live hosts, so run it in a network namespace that has only loopback:

    unshare --net sh -c 'ip link set lo up && python -m benchmarks.inner_text_capture OUTPUT'
"""

import argparse
import json
import shutil
import socket
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

from playwright.sync_api import Error, sync_playwright

from tests.support.labelled_pages import DEFAULT_DIRECTORY, load_pages

# No script, subresource or meta refresh. The page's own `style` elements apply.
CONTENT_SECURITY_POLICY = "default-src 'none'; style-src 'unsafe-inline'; sandbox allow-same-origin"


def start_server(html_by_id: dict[str, str]) -> ThreadingHTTPServer:
    class PageHandler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            self.send_response(200)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Security-Policy", CONTENT_SECURITY_POLICY)
            self.end_headers()
            self.wfile.write(html_by_id.get(self.path[1:], "").encode())

        def log_message(self, *_: object) -> None:
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), PageHandler)
    Thread(target=server.serve_forever, daemon=True).start()
    return server


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="JSON Lines file to write")
    parser.add_argument("--pages", type=Path, default=DEFAULT_DIRECTORY)
    arguments = parser.parse_args()
    if (interfaces := [name for _, name in socket.if_nameindex()]) != ["lo"]:
        raise SystemExit(f"Expected only the loopback interface, found {interfaces}.\n{__doc__}")
    html_by_id = {page.record["id"]: page.html for page in load_pages(arguments.pages)}
    port = start_server(html_by_id).server_port
    with sync_playwright() as playwright, arguments.output.open("w", encoding="utf-8") as output:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        tab = browser.new_page(java_script_enabled=False)
        for page_id in html_by_id:
            try:
                tab.goto(f"http://127.0.0.1:{port}/{page_id}", timeout=120_000)
                text = tab.evaluate("document.body.innerText")
            except Error as error:
                print(f"{page_id}: {error.message.splitlines()[0]}")
            else:
                print(json.dumps({"id": page_id, "text": text}), file=output, flush=True)


if __name__ == "__main__":
    main()
