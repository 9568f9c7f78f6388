"""What the dsh plugin costs: `python -m benchmarks.dsh`.

Each figure comes from the real child, started as dsh starts it, on an instant mock server.
`search.read` is 0 for the timings, and has its default for the memory.
"""

import asyncio
import itertools
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from searchrelay.relay import Relay
from searchrelay.types.results import Source
from tests.dsh.helpers import wait_until
from tests.dsh.node_host import NodeHost, stage_bundle
from tests.support.homes import write_home
from tests.support.site import MockSite
from tests.support.vendors import make_mock_server

QUERY = "why are there tides"
WARM_UP = 200
ROUNDS = 20


@contextmanager
def _create_home() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as directory, make_mock_server(record=False) as vendors:
        home = Path(directory, "home")
        write_home(home, vendors, {"anysearch": 1}, "search.read = 0")
        yield home


@contextmanager
def _start_node_host(home: Path) -> Iterator[NodeHost]:
    with NodeHost(stage_bundle(home.with_name("bundle"), home)) as node:
        yield node


def _build_page(number: int) -> str:
    sections = (
        f"<h2>Station {number}.{row}</h2><p>{f'Gauge {row} shows why there are tides. ' * 8}</p>"
        for row in range(100)
    )
    return f"<title>Coast {number}</title><article>{''.join(sections)}</article>"


def measure_idle_child_mb(searches: int = 200) -> float:
    """Resident memory of the child after `searches` that read new pages, once its workers exit."""
    with (
        tempfile.TemporaryDirectory() as directory,
        make_mock_server(record=False) as vendors,
        MockSite() as site,
    ):
        page_numbers = itertools.count()

        def build_sources(_request) -> list[Source]:
            return [
                Source(site.add_resource(f"/{number}", _build_page(number)), "Coast", QUERY)
                for number in itertools.islice(page_numbers, 8)
            ]

        vendors.set_behavior("anysearch", build_sources)
        settings = 'fetch.allow_private = ["127.0.0.1"]'
        home = write_home(Path(directory, "home"), vendors, {"anysearch": 1}, settings)
        with _start_node_host(home) as node:
            for number in range(searches):
                result = node.get_result("search", query=f"{QUERY} {number}", maxResults=8)
            assert "Gauge" in result["content"]
            (child,) = node.find_children()
            wait_until(lambda: not child.children(), timeout=120)
            return child.memory_info().rss / 1e6


def measure_bridge_overhead_ms(calls: int = 2000) -> float:
    """The median search from dsh's provider and back, less the median of `Relay.search` itself.

    That is the JavaScript, both pipes, the JSON and the rendering. The search is a cached one of
    eight sources, so that a vendor's jitter does not drown the difference, and the two sides take
    turns, so that other load falls on both.
    """

    async def measure_overhead(home: Path, node: NodeHost) -> float:
        bridged, direct = [], []
        async with Relay(home) as relay:
            node.get_result("time", query=QUERY, calls=WARM_UP)
            for _ in range(ROUNDS):
                bridged += node.get_result("time", query=QUERY, calls=calls // ROUNDS)
                for _ in range(calls // ROUNDS):
                    started = time.perf_counter()
                    result = await relay.search(QUERY)
                    direct.append((time.perf_counter() - started) * 1000)
        assert result.cached
        assert len(result.sources) == 8
        return statistics.median(bridged) - statistics.median(direct)

    with _create_home() as home, _start_node_host(home) as node:
        return asyncio.run(measure_overhead(home, node))


def measure_search_ms(calls: int = 500, *, cached: bool = False) -> float:
    """The median search through the JavaScript half, timed inside Node."""
    with _create_home() as home, _start_node_host(home) as node:
        spans = node.get_result("time", query=QUERY, calls=WARM_UP + calls, vary=not cached)
        return statistics.median(spans[WARM_UP:])


def measure_first_search_ms() -> float:
    """The search that has to start Python."""
    with _create_home() as home, _start_node_host(home) as node:
        return node.get_result("time", query=QUERY, calls=1)[0]


def measure_fetch_ms(home: Path, url: str, calls: int = 5) -> float:
    """The median fetch through the JavaScript half. The settings in `home` must allow the URL."""
    with (
        tempfile.TemporaryDirectory() as directory,
        NodeHost(stage_bundle(Path(directory), home)) as node,
    ):
        return statistics.median(node.get_result("time", url=url, calls=1 + calls)[1:])


def main() -> None:
    print(f"idle child after 200 searches    {measure_idle_child_mb():8.1f} MB")
    print(f"added to a call by the bridge    {measure_bridge_overhead_ms():8.2f} ms")
    print(f"a cached search, from Node       {measure_search_ms(cached=True):8.2f} ms")
    print(f"a search, from Node              {measure_search_ms():8.2f} ms")
    print(f"the first search, with the start {measure_first_search_ms():8.0f} ms")


if __name__ == "__main__":
    main()
