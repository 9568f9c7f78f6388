"""The measures that have a peer. The programs alternate, so all run under the same load."""

import itertools
import time
from contextlib import ExitStack, suppress
from statistics import median

from benchmarks.speed.inputs import (
    build_document,
    load_large_pages,
    load_typical_pages,
    make_query,
    publish_body,
)
from benchmarks.speed.programs import measure_child_cpu_ms

ROUNDS, SEARCHES = 5, 300


def search_over_mcp(server):
    # Only searchrelay has `read`, and it reads pages by default.
    options = {"read": 0} if server.name == "searchrelay" else {}
    assert "http" in server.call_tool("web_search", query=make_query(), count=5, **options)


def search_from_python(program):
    assert program.send_request("search", {"query": make_query(), "count": 5}).startswith("http")


def measure_cpu_per_search(search, *programs):
    rounds = {program: [] for program in programs}
    with ExitStack() as stack:
        for program in programs:
            stack.enter_context(program)
            for _ in range(20):
                search(program)
        for _, program in itertools.product(range(ROUNDS), programs):
            before = program.get_cpu_ms()
            for _ in range(SEARCHES):
                search(program)
            rounds[program].append((program.get_cpu_ms() - before) / SEARCHES)
    return [median(values) for values in rounds.values()]


def measure_cold_cpu(launcher):
    environment = launcher.make_environment()

    def run_searchrelay():
        assert b"http" in launcher.run_command(environment, "search", make_query(), "--count", "5")

    def run_peer():
        with launcher.start_web_search_plus() as server:
            search_over_mcp(server)

    pairs = [
        (measure_child_cpu_ms(run_searchrelay), measure_child_cpu_ms(run_peer)) for _ in range(9)
    ]
    return map(median, zip(*pairs, strict=True))


def measure_idle_memory(launcher):
    with launcher.start_dsh_child() as child, launcher.start_web_search_plus() as server:
        for _ in range(200):
            assert child.send_request("search", {"query": make_query(), "maxResults": 5})["sources"]
            search_over_mcp(server)
        return child.get_memory_mb(), server.get_memory_mb()


def measure_fetch_ms(servers, site, bodies):
    """Each server's median wall time, over the bodies that all of them could read."""
    rows = []
    for body in bodies:
        with suppress(AssertionError):
            row = []
            for server, tool in servers:
                url, started = publish_body(site, body), time.perf_counter()
                assert len(server.call_tool(tool, url=url)) > 500
                row.append(1000 * (time.perf_counter() - started))
            rows.append(row)
    return len(rows), [median(column) for column in zip(*rows, strict=True)]


def measure_rows(launcher, site):
    """Yield the measure, the peer, searchrelay's value and the peer's."""
    peer = "web-search-plus-mcp"
    servers = launcher.start_mcp(), launcher.start_web_search_plus()
    yield "CPU per search over MCP, ms", peer, *measure_cpu_per_search(search_over_mcp, *servers)
    yield "CPU for one search from cold, ms", peer, *measure_cold_cpu(launcher)
    libraries = launcher.start_python(), launcher.start_litellm()
    yield (
        "CPU per search from Python, ms",
        "litellm",
        *measure_cpu_per_search(search_from_python, *libraries),
    )
    yield "Idle dsh child after 200 searches, MB", peer, *measure_idle_memory(launcher)
    with (
        launcher.start_mcp() as relay,
        launcher.start_pi_web_access() as pi,
        launcher.start_mcp_server_fetch() as reference,
    ):
        servers = [(relay, "web_fetch"), (pi, "fetch_content"), (reference, "fetch")]
        measure_fetch_ms(servers, site, [build_document(50_000)] * 5)
        for name, bodies in (
            ("typical", load_typical_pages(60)),
            ("real 1 MB", load_large_pages(9)),
            ("generated 1 MB", [build_document(1_000_000)] * 5),
        ):
            if not bodies:
                continue
            page_count, (relay_ms, *peer_times) = measure_fetch_ms(servers, site, bodies)
            for peer, peer_ms in zip(
                ("pi-web-access", "mcp-server-fetch"), peer_times, strict=True
            ):
                yield f"Fetch over MCP, {page_count} {name} pages, ms", peer, relay_ms, peer_ms
