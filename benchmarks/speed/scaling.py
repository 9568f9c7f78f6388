"""What ten times the usual size costs, and whether a heavy page delays other calls."""

import asyncio
import itertools
import tempfile
import time
from contextlib import asynccontextmanager, closing
from pathlib import Path
from statistics import median

from benchmarks.fetch import build_html
from searchrelay import Relay
from searchrelay.relay import get_runtime
from searchrelay.store import Cache, FileLedger
from tests.support.homes import write_home

_queries = (f"query {number}" for number in itertools.count())


@asynccontextmanager
async def open_relay(vendors, keys=3, entries=0, days=0):
    with tempfile.TemporaryDirectory() as directory:
        settings = "fetch.allow_private = ['127.0.0.1']"
        write_home(Path(directory), vendors, {"exa": keys}, settings, exa="monthly_limit = 999999")
        async with Relay(directory) as relay:
            with closing(Cache(get_runtime(relay).paths.cache)) as cache:
                for number in range(entries):
                    cache.put_entry(
                        cache.make_key(number), "x" * 2000, retention=600, now=time.time()
                    )

            def add_history(state):
                today = int(time.time() // 86400)
                for key in get_runtime(relay).loader.get_current().get_instance("exa").keys:
                    state.get_key_state(key.digest).usage = {
                        today - d: {"search": 9} for d in range(days)
                    }

            with closing(FileLedger(get_runtime(relay).paths.state)) as ledger:
                ledger.update_state("exa", add_history)
            await relay.search("warm-up")
            yield relay


async def measure_ms(call):
    started = time.perf_counter()
    await call
    return 1000 * (time.perf_counter() - started)


async def measure_search_ms(vendors, concurrency=1, **sizes):
    async with open_relay(vendors, **sizes) as relay:

        async def run_burst():
            await asyncio.gather(*(relay.search(next(_queries)) for _ in range(concurrency)))

        return median([await measure_ms(run_burst()) for _ in range(51)])


async def measure_beside_large_page(vendors, site):
    """The slowest search, and the slowest small fetch, while a 10 MB page is being read."""
    heavy, small = (
        site.add_resource("/heavy", build_html(10_000_000)),
        site.add_resource("/small", build_html(10_000)),
    )
    async with open_relay(vendors) as relay:
        await relay.fetch(small)
        reading, searches, fetches = asyncio.create_task(relay.fetch(heavy)), [], []
        while not reading.done():
            searches.append(await measure_ms(relay.search(next(_queries))))
            fetches.append(await measure_ms(relay.fetch(small)))
        await reading
        return max(searches), max(fetches)


def measure_rows(vendors):
    for name, option, base_size in (
        ("keys", "keys", 3),
        ("cache entries", "entries", 2000),
        ("days of ledger history", "days", 3),
        ("concurrent searches", "concurrency", 10),
    ):
        times = [
            asyncio.run(measure_search_ms(vendors, **{option: size}))
            for size in (base_size, 10 * base_size)
        ]
        yield f"{base_size:,} and {10 * base_size:,} {name}", *times
