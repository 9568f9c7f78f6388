"""Routing workloads shared by the tests and the benchmark."""

import asyncio
import random

from searchrelay.store import FileLedger
from tests.support import simulation
from tests.support.simulation import HANG, MEDIANS, Simulation, make_route

SEARCHES = 3000
WORKLOADS = {
    "2% of calls hang": {"hangs": 0.02},
    "10% of calls hang": {"hangs": 0.10},
    "no hangs": {},
    "heavy tails (Pareto 1.5)": {
        "shape": lambda n, e, s, generator: s * generator.paretovariate(1.5) / 1.6
    },
    "engine 1 always 6x slower": {"shape": lambda n, e, s, generator: s * (6 if e == "a" else 1)},
    "all 5x slower, by turns": {"shape": lambda n, e, s, generator: s * (5 if n // 100 % 2 else 1)},
    "engine 1 flaps every 20 calls": {
        "shape": lambda n, e, s, generator: HANG if e == "a" and n // 20 % 2 else s
    },
    "every engine hangs, by turns": {
        "shape": lambda n, e, s, generator: HANG if n % 200 > 179 else s
    },
}


async def simulate_month(seed, directory):
    """Returns searches failed, calls to exhausted keys, and all calls, while any quota is left."""
    generator = random.Random(seed)
    keys = [(engine, number) for engine in MEDIANS for number in (1, 2, 3)]
    vendor = simulation.QuotaVendor({key: generator.randint(200, 400) for key in keys})
    resets = dict(zip(MEDIANS, ("monthly", "unknown", "never"), strict=True))
    runner = Simulation([make_route(engine, 3, reset=resets[engine]) for engine in MEDIANS], vendor)
    if directory is None:
        runner.strategy, runner.ledger = "fallback", simulation.StatelessLedger()
    failed = 0
    for search in range(SEARCHES):
        if not any(vendor.remaining.values()):
            break
        if directory and search % 100 == 0:
            runner.ledger = FileLedger(directory / f"{seed}.sqlite3")
        failed += bool((await runner.run_search()).error)
        await asyncio.sleep(86400 / 100)
    return failed, vendor.wasted, len(runner.sent)
