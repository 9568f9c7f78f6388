"""An idle worker's memory and the cost of paging. benchmarks.speed times fetches.

python -m benchmarks.fetch
"""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from searchrelay import Page, Relay
from searchrelay.passages.pagination import select_excerpt
from tests.extraction.formats.pdfs import make_pdf
from tests.support.site import MockSite

SECTION = (
    "<h2>Section {}</h2><p>The moon pulls on <a href='/sea'>the sea</a>, which rises to meet it. "
    + "More words follow here, as they do on any page. " * 6
    + "</p>"
)
PDF_PAGE = "A line of ordinary length in a report, with a few more words in it.\n" * 55
CONFIG = '[fetch]\nallow_private = ["127.0.0.1"]\n[routing]\nkeyless = "never"\n[cache]\nttl = 0\n'


def build_html(size):
    return "".join(map(SECTION.format, range(size // len(SECTION))))[:size]


def generate_cases():
    """Name, body, type and the number of runs."""
    yield "10 kB page", build_html(10_000), "text/html", 15
    yield "1 MB page", build_html(1_000_000), "text/html", 7
    yield "10 MB page", build_html(10_000_000), "text/html", 3
    yield "300-page PDF", make_pdf(*[PDF_PAGE] * 300), "application/pdf", 5


def measure_median_ms(action, runs):
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        action()
        times.append(1000 * (time.perf_counter() - started))
    return f"{statistics.median(times):,.1f}"


async def measure_idle_worker_bytes(site, home):
    async with Relay(home) as relay:
        await relay.fetch(site.add_resource("/", build_html(10_000)))
        return sum(child.memory_info().rss for child in psutil.Process().children(recursive=True))


def time_paging():
    print("\n| Markdown | Next part, ms | Focus, ms |\n|---|--:|--:|")
    block = (
        "## Section\n\nThe moon pulls on [the sea](https://example.com/). " + "More words. " * 28
    )
    for size in (100_000, 3_000_000, 30_000_000):
        page = Page(content=(block + "\n\n") * (size // len(block)))
        cells = [
            measure_median_ms(
                lambda page=page, options=options: select_excerpt(
                    page, max_chars=20_000, **options
                ),
                3,
            )
            for options in ({"offset": size // 2}, {"focus": "why the moon pulls"})
        ]
        print(f"| {size:,} characters | {' | '.join(cells)} |")


def main():
    with MockSite() as site, tempfile.TemporaryDirectory() as home:
        Path(home, "config.toml").write_text(CONFIG)
        print(
            f"An idle worker holds "
            f"{asyncio.run(measure_idle_worker_bytes(site, home)) / 1e6:.0f} MB."
        )
    time_paging()


if __name__ == "__main__":
    main()
