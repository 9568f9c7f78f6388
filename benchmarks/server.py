"""`searchrelay serve` under load, and its CPU time per search against LiteLLM's proxy.

python -m benchmarks.server load [SECONDS]
python -m benchmarks.server cpu
"""

import asyncio
import itertools
import json
import socket
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from statistics import median

import aiohttp
import psutil

from benchmarks.speed.launcher import install_peer
from tests.dsh.tools import build_once
from tests.offline import GUARDS
from tests.server.helpers import MCP_HEADERS, build_tool_call
from tests.support.homes import make_secret, write_home
from tests.support.vendors import make_mock_server

LITELLM = "litellm[proxy]==1.116.0"
TOKEN = "sk-benchmark-token-0123456789"
CONNECTION_COUNT = 200
CAPPED_KEY_COUNT, DAILY_LIMIT = 3, 500
UNLIMITED = "monthly_limit = 1000000000\nper_minute = 1000000000"
QUERIES = (f"tides {number}" for number in itertools.count())


@asynccontextmanager
async def start_server(command, home, **environment):
    """Yield the process and a session for it, once it accepts connections."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    process = psutil.Popen(
        [*command, "--host", "127.0.0.1", "--port", str(port)],
        env={"HOME": str(home), **environment},
        cwd=home,
        stdout=subprocess.DEVNULL,
    )
    try:
        async with aiohttp.ClientSession(
            f"http://127.0.0.1:{port}",
            headers={"Authorization": f"Bearer {TOKEN}", **MCP_HEADERS},
            connector=aiohttp.TCPConnector(limit=CONNECTION_COUNT),
        ) as session:
            while process.poll() is None:
                with (
                    suppress(ConnectionRefusedError),
                    socket.create_connection(("127.0.0.1", port)),
                ):
                    break
                await asyncio.sleep(0.2)
            yield process, session
    finally:
        process.terminate()
        process.wait()


def start_searchrelay(home):
    command = [sys.executable, "-m", "searchrelay", "serve"]
    return start_server(command, home, SEARCHRELAY_HOME=str(home), SEARCHRELAY_TOKEN=TOKEN)


def start_litellm(home, vendors):
    directory = build_once("litellm-proxy-1.116.0", lambda path: install_peer(LITELLM, path))
    tool = {"search_provider": "tavily", "api_key": make_secret("tavily", 1)}
    tool["api_base"] = vendors.get_base_url("tavily")
    config = {
        "search_tools": [{"search_tool_name": "tavily", "litellm_params": tool}],
        "general_settings": {"master_key": TOKEN},
    }
    (home / "litellm.yaml").write_text(json.dumps(config))
    return start_server(
        [directory / "bin/litellm", "--config", "litellm.yaml"],
        home,
        **GUARDS,
        LITELLM_OFFLINE_MODE="true",
        LITELLM_LOCAL_MODEL_COST_MAP="true",
    )


def get_cpu_ms(process):
    return 1000 * sum(process.cpu_times()[:4])


async def send_search(session, path):
    """Send a new query. Return whether the response has results."""
    query = next(QUERIES)
    if path == "/searxng":
        request = session.get(path, params={"q": query})
    elif path == "/mcp":
        request = session.post(path, json=build_tool_call("web_search", query=query, read=0))
    else:
        request = session.post(path, json={"query": query, "max_results": 5})
    async with request as response:
        content = await response.json()
    if path == "/mcp":
        return response.status == 200 and not content["result"].get("isError")
    return response.status == 200 and bool(content["results"])


async def run_load_test(home, vendors, duration):
    """Tavily's keys reach their caps during the run, and SearXNG takes over."""
    settings = 'order = ["tavily", "searxng"]\nrouting.strategy = "fallback"'
    capped = f"daily_limit = {DAILY_LIMIT}\n{UNLIMITED}"
    keys = {"tavily": CAPPED_KEY_COUNT}
    write_home(home, vendors, keys, settings, tavily=capped, searxng="")
    calls_by_key, outcomes = Counter(), Counter()
    vendors.set_behavior("tavily", lambda call: calls_by_key.update([call.key]) or "ok")

    async with start_searchrelay(home) as (process, session):
        end_time = time.monotonic() + duration

        async def send_searches(path):
            while time.monotonic() < end_time:
                outcomes[await send_search(session, path)] += 1

        paths = itertools.cycle(["/tavily/search", "/searxng", "/mcp"])
        async with asyncio.TaskGroup() as group:
            for path in itertools.islice(paths, CONNECTION_COUNT):
                group.create_task(send_searches(path))
            for _ in range(6):
                previous_count, previous_cpu = outcomes.total(), get_cpu_ms(process)
                await asyncio.sleep(duration / 6)
                count = outcomes.total() - previous_count
                cpu_ms = (get_cpu_ms(process) - previous_cpu) / max(count, 1)
                memory = process.memory_info().rss / 1e6
                print(f"{count:6,} searches, {cpu_ms:.1f} ms CPU each, {memory:.0f} MB")
    counts = list(calls_by_key.values())
    print(f"{CONNECTION_COUNT} connections: {outcomes[True]:,} ok, {outcomes[False]:,} errors")
    print(f"Calls per key with a cap of {DAILY_LIMIT}: {counts}")
    return not outcomes[False] and counts == [DAILY_LIMIT] * CAPPED_KEY_COUNT


async def measure_cpu_ms(process, session, path, search_count=200):
    previous_cpu = get_cpu_ms(process)
    for _ in range(search_count):
        assert await send_search(session, path)
    return (get_cpu_ms(process) - previous_cpu) / search_count


async def compare_cpu(home, vendors):
    """Both servers relay to the same mock vendor, in alternating rounds after a warm-up."""
    write_home(home, vendors, {"tavily": 1}, tavily=UNLIMITED)
    async with start_searchrelay(home) as searchrelay, start_litellm(home, vendors) as litellm:
        targets = {
            "LiteLLM proxy": (*litellm, "/v1/search/tavily"),
            **{path: (*searchrelay, path) for path in ("/tavily/search", "/searxng", "/mcp")},
        }
        samples = {name: [] for name in targets}
        for _, (name, target) in itertools.product(range(6), targets.items()):
            samples[name].append(await measure_cpu_ms(*target))
        medians = {name: median(values[1:]) for name, values in samples.items()}
        for name, cpu_ms in medians.items():
            ratio, memory = cpu_ms / medians["LiteLLM proxy"], targets[name][0].memory_info().rss
            print(f"{name:16}{cpu_ms:6.2f} ms CPU per search, {ratio:.2f}x, {memory / 1e6:.0f} MB")
    return medians["/tavily/search"] <= medians["LiteLLM proxy"] / 4


def main(mode="load", duration="60"):
    with tempfile.TemporaryDirectory() as directory, make_mock_server(record=False) as vendors:
        home = Path(directory)
        if mode == "cpu":
            return asyncio.run(compare_cpu(home, vendors))
        return asyncio.run(run_load_test(home, vendors, float(duration)))


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
