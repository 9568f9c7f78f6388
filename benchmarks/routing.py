"""Hedging, cooldowns and rate limiting against stateless fallback. Every vendor is simulated.

python -m benchmarks.routing [--seeds N] [--plot FILE.svg]
"""

import argparse
import asyncio
import tempfile
from pathlib import Path
from statistics import quantiles

from benchmarks import routing_sockets
from benchmarks.latency_plot import render_latency_plot
from tests.support import simulation
from tests.support.simulation import LognormalVendor, Simulation, make_route
from tests.support.workloads import SEARCHES, WORKLOADS, simulate_month


def measure_workload(workload, seeds, stateful):
    seconds, calls, per_seed = [], 0, []
    for seed in range(seeds):
        vendor = LognormalVendor(seed, **workload)
        outcomes, sent = simulation.run_virtual(
            simulation.run_series(vendor, SEARCHES, stateful=stateful)
        )
        latency = [outcome.seconds for outcome in outcomes]
        seconds += latency
        calls += sent
        per_seed.append(quantiles(latency, n=100))
    return seconds, calls, per_seed


def print_latency_table(seeds, plot):
    print(f"Virtual time, {seeds} seeds of {SEARCHES} searches; fallback -> hedge, in seconds\n")
    print("| Workload | p50 | p95 | p99 | Extra calls |\n|---|--:|--:|--:|--:|")
    curves = {}
    for name, workload in WORKLOADS.items():
        plain, plain_calls, plain_seeds = measure_workload(workload, seeds, stateful=False)
        hedged, hedged_calls, hedged_seeds = measure_workload(workload, seeds, stateful=True)
        before, after = quantiles(plain, n=100), quantiles(hedged, n=100)
        cells = [f"{before[49]:.3f} -> {after[49]:.3f}"]
        for p in (94, 98):
            worst = min(a[p] / b[p] for a, b in zip(plain_seeds, hedged_seeds, strict=True))
            gain = f"{before[p] / after[p]:.1f}x; worst seed {worst:.1f}x"
            cells.append(f"{before[p]:.2f} -> {after[p]:.2f} ({gain})")
        print(
            f"| {name} | {' | '.join(cells)} | {hedged_calls / plain_calls - 1:+.1%} |", flush=True
        )
        if "hangs" in workload:
            curves[name] = (plain, hedged)
    if plot:
        plot.write_text(render_latency_plot(curves))


async def simulate_burst(stateful):
    runner = Simulation([make_route("a")], simulation.RateLimitedVendor())
    if not stateful:
        runner.strategy, runner.ledger = "fallback", simulation.StatelessLedger()
    outcomes = await asyncio.gather(*(runner.run_search() for _ in range(5)))
    return f"{sum(not o.error for o in outcomes)} answered in {len(runner.sent)} requests"


def format_month_cell(seeds, directory):
    runs = [simulation.run_virtual(simulate_month(seed, directory)) for seed in range(seeds)]
    worst = max(wasted / calls for _, wasted, calls in runs)
    return f"{sum(run[0] for run in runs)} failed; at most {worst:.2%} of calls to exhausted keys"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--plot", type=Path)
    arguments = parser.parse_args()
    print_latency_table(arguments.seeds, arguments.plot)
    print("\n| Workload | Fallback, no memory | Default |\n|---|---|---|")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as directory:
        cells = [
            format_month_cell(arguments.seeds, ledger_directory)
            for ledger_directory in (None, Path(directory))
        ]
    print(f"| a month, 9 small keys, daily restarts | {' | '.join(cells)} |")
    cells = [simulation.run_virtual(simulate_burst(stateful)) for stateful in (False, True)]
    print(f"| 5 at once, 1 a second allowed | {' | '.join(cells)} |", flush=True)
    for name, *cells in routing_sockets.measure_rows(arguments.seeds):
        print(f"| real sockets: {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
