"""The routing workloads that run a whole Relay over real sockets, against the mock server."""

import asyncio
import json
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from statistics import quantiles

from searchrelay import Relay, RelayError
from searchrelay.relay import get_runtime
from searchrelay.types.http import Response
from tests.support.homes import write_home
from tests.support.simulation import HANG, LognormalVendor, RateLimitedVendor
from tests.support.vendors import make_mock_server

ENGINES = {"exa": "a", "firecrawl": "b", "linkup": "c"}
SCALE = 0.1
SEARCHES, CONCURRENCY = 2000, 8


@contextmanager
def open_searcher(strategy, engines=ENGINES, timeout=10):
    """Yields the vendors and a search. Plain fallback has its ledger cleared before each one."""
    with (
        make_mock_server() as vendors,
        tempfile.TemporaryDirectory() as directory,
        asyncio.Runner() as runner,
    ):
        settings = f"routing.strategy = '{strategy}'\nsearch.timeout = {timeout}\ncache.ttl = 0"
        relay = Relay(write_home(Path(directory), vendors, dict.fromkeys(engines, 1), settings))

        async def search(query):
            if strategy == "fallback":
                get_runtime(relay).ledger.clear_state()
            started = time.perf_counter()
            try:
                await relay.search(str(query))
            except RelayError:
                return HANG
            return time.perf_counter() - started

        yield vendors, search, runner.run
        runner.run(relay.aclose())


def measure_random_hangs(strategy, seeds):
    runs = [run_with_hangs(strategy, seed) for seed in range(seeds)]
    p99 = quantiles([latency for seconds, _ in runs for latency in seconds], n=100)[98]
    each = [quantiles(seconds, n=100)[98] * 1000 for seconds, _ in runs]
    calls = sum(calls for _, calls in runs)
    return f"p99 {p99 * 1000:.0f} ms (seeds {min(each):.0f} to {max(each):.0f}), {calls} calls"


def run_with_hangs(strategy, seed):
    latency_model = LognormalVendor(seed, hangs=0.02)

    async def answer(call):
        latency_model.search = int(call.json.get("query") or call.json["q"])
        seconds, result = latency_model(ENGINES[call.engine], 1)
        if seconds == HANG:
            return "hang"
        await asyncio.sleep(seconds * SCALE)
        return "outage" if isinstance(result, RelayError) else "ok"

    async def run_sequence(search, first):
        return [await search(number) for number in range(first, SEARCHES, CONCURRENCY)]

    async def run_sequences(search):
        return await asyncio.gather(*(run_sequence(search, first) for first in range(CONCURRENCY)))

    with open_searcher(strategy, timeout=10 * SCALE) as (vendors, search, run):
        for engine in ENGINES:
            vendors.set_behavior(engine, answer)
        seconds = [latency for sequence in run(run_sequences(search)) for latency in sequence]
        return seconds, len(vendors.calls)


def measure_first_engine_hang(strategy):
    with open_searcher(strategy) as (vendors, search, run):
        vendors.set_behavior("exa", "hang")
        return f"{sum(run(search(number)) for number in range(8)):.2f} s lost"


def measure_burst(strategy):
    limit = RateLimitedVendor(time.monotonic)
    rate_limited = Response(
        status=429, body=json.dumps({"error": "Too fast"}).encode(), retry_after=1
    )

    async def search_five(search):
        return await asyncio.gather(*map(search, range(5)))

    with open_searcher(strategy, ["exa"]) as (vendors, search, run):
        vendors.set_behavior("exa", lambda _: "ok" if limit()[1] == "hits" else rate_limited)
        answered = sum(seconds != HANG for seconds in run(search_five(search)))
        return f"{answered} answered in {len(vendors.calls)} requests"


def measure_rows(seeds):
    cells = [measure_random_hangs(strategy, seeds) for strategy in ("fallback", "hedge")]
    yield "2% hang, times scaled to a tenth", *cells
    yield "engine 1 hangs, 8 searches", *map(measure_first_engine_hang, ("fallback", "hedge"))
    yield "5 at once, 1 a second allowed", "-", measure_burst("hedge")
