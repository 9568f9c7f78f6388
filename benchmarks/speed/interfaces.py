"""The time that a caller waits, for each kind of call through each interface."""

import time
from contextlib import ExitStack
from functools import partial
from statistics import median

from benchmarks.fetch import build_html, generate_cases
from benchmarks.speed import inputs
from benchmarks.speed.programs import measure_wall_ms

COLUMNS = ("Python", "MCP", "HTTP", "dsh child", "CLI, from cold")
VENDOR_DELAY = 0.6


def measure_rows(launcher, vendors, site):
    run_command = partial(launcher.run_command, launcher.make_environment())
    with ExitStack() as stack:
        programs = (
            launcher.start_python(),
            launcher.start_mcp(),
            launcher.start_http(),
            launcher.start_dsh_child(),
            launcher.start_dsh_child(read=3),
        )
        python, mcp, http, dsh, reading_dsh = map(stack.enter_context, programs)

        def build_searches(read):
            return (
                lambda query: python.send_request(
                    "search", {"query": query, "count": 5, "read": read}
                ),
                lambda query: mcp.call_tool("web_search", query=query, count=5, read=read),
                lambda query: http.post_json(
                    "/tavily/search",
                    query=query,
                    max_results=read or 5,
                    include_raw_content=bool(read),
                ),
                lambda query: (reading_dsh if read else dsh).send_request(
                    "search", {"query": query, "maxResults": 5}
                ),
                lambda query: run_command("search", query, "--count", "5", "--read", str(read)),
            )

        def build_fetches(focus=""):
            return (
                lambda url: python.send_request("fetch", {"url": url, "focus": focus}),
                lambda url: mcp.call_tool("web_fetch", url=url, focus=focus),
                lambda url: http.post_json("/tavily/extract", urls=[url], query=focus or None),
                lambda url: dsh.send_request("fetch", {"url": f"{url}#relay-focus={focus}"}),
                lambda url: run_command("fetch", url, "--focus", focus),
            )

        maps = (
            lambda url: python.send_request("map", {"url": url}),
            lambda url: mcp.call_tool("web_fetch", url=url, map=True),
            None,
            lambda url: dsh.send_request("fetch", {"url": f"{url}#relay-map"}),
            lambda url: run_command("map", url),
        )
        yield "Search", _measure_calls(build_searches(0), inputs.make_query, 21)
        yield "Cached search", _measure_calls(build_searches(0), lambda: "the same query", 21)
        yield (
            "Search that reads 3 pages of 100 kB",
            _measure_calls(build_searches(3), partial(_prepare_reading, vendors, site), 7),
        )
        vendors.clear()
        for name, body, content_type, run_count in (
            *generate_cases(),
            *inputs.generate_office_cases(),
        ):
            publish = partial(inputs.publish_body, site, body, content_type)
            yield name, _measure_calls(build_fetches(), publish, run_count)
        for name, size, run_count in (("100 kB", 100_000, 7), ("1 MB", 1_000_000, 3)):
            publish = partial(inputs.publish_body, site, build_html(size))
            yield (
                f"Focus in a {name} page",
                _measure_calls(build_fetches("moon 77"), publish, run_count),
            )
        for page_count in (100, 10_000):
            yield (
                f"Map of {page_count:,} pages",
                _measure_calls(maps, partial(inputs.publish_site, site, page_count), 3),
            )
        yield (
            "Script-built page",
            _measure_calls(build_fetches(), partial(inputs.publish_app, site), 3),
        )
    for argument in ("--help", "status"):
        yield (
            f"`{argument}`",
            _measure_calls([*[None] * 4, run_command], lambda argument=argument: argument, 9),
        )


def measure_first_read_ms(launcher, vendors, site):
    """What reading 3 pages adds to a new MCP server's first search, behind a slow vendor."""

    def measure_first_search(read):
        query = _prepare_reading(vendors, site, VENDOR_DELAY)
        with launcher.start_mcp() as server:
            return measure_wall_ms(
                lambda _: server.call_tool("web_search", query=query, read=read), 1
            )

    added_ms = median(measure_first_search(3) - measure_first_search(0) for _ in range(7))
    vendors.clear()
    return added_ms


def measure_mcp_exit_ms(launcher, vendors):
    """The time to exit when input closes during a search that hangs."""
    vendors.set_behavior("firecrawl", "hang", times=1)
    with launcher.start_mcp() as server:
        search = {"name": "web_search", "arguments": {"query": "never answered"}}
        server.send_message(id="last", method="tools/call", params=search)
        time.sleep(0.6)
        closed_at = time.perf_counter()
    return 1000 * (time.perf_counter() - closed_at)


def _prepare_reading(vendors, site, delay=0):
    vendors.set_behavior("firecrawl", inputs.publish_sources(site), delay=delay)
    return inputs.make_query()


def _measure_calls(calls, make_argument, run_count):
    """Each call's median time, after one run to warm up. Making the argument is not timed."""

    def measure_call(call):
        argument = make_argument()
        return measure_wall_ms(lambda _: call(argument), 1)

    return [
        call and median([measure_call(call) for _ in range(run_count + 1)][1:]) for call in calls
    ]
