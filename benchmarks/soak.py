"""Drive one Relay through resets, hangs, drips, bombs and cancellations, and watch for leaks.

python -m benchmarks.soak [CALLS]

Exits with 1 if sockets, tasks or memory grow, or a call outlives its deadline.
"""

import asyncio
import logging
import statistics
import sys

from tests.offline import loopback_only
from tests.support.soak import DEADLINE, ROUNDS, find_leaks, run_soak

GRACE_SECONDS = 0.1  # for the timer to fire and the call to unwind
MAX_GROWTH_MB = 10


def main():
    loopback_only.install_guard()
    logging.getLogger("searchrelay").setLevel(logging.ERROR)
    record = asyncio.run(run_soak(int(sys.argv[1]) if sys.argv[1:] else 10_000))
    print("| Calls | Sockets | Tasks | Threads | Objects | Memory, MB |\n|--:|--:|--:|--:|--:|--:|")
    for s in record.samples:
        cells = (s.calls, s.sockets, s.tasks, s.threads, s.objects, round(s.megabytes))
        print("|", " | ".join(f"{cell:,}" for cell in cells), "|")
    late_count = sum(seconds > DEADLINE + GRACE_SECONDS for seconds in record.seconds)
    print("\nOutcomes:", ", ".join(f"{n:,} {kind}" for kind, n in record.outcomes.most_common()))
    print(f"Longest call: {max(record.seconds):.3f} s of {DEADLINE} s")
    print(f"Calls more than {GRACE_SECONDS} s late: {late_count}")
    median, longest = statistics.median(record.cancel_seconds), max(record.cancel_seconds)
    print(f"Cancelling: median {median * 1000:.1f} ms, longest {longest * 1000:.0f} ms")
    print(f"Sockets left after closing: {record.sockets_after_close}")

    # The allocator keeps and returns memory in steps, so halves are compared, not single rounds.
    memory = [s.megabytes for s in record.samples]
    growth = min(memory[ROUNDS // 2 :]) - max(memory[: ROUNDS // 2])
    failed = (
        find_leaks(record)
        + ["memory"] * (growth > MAX_GROWTH_MB)
        + ["deadlines"] * bool(late_count)
    )
    sys.exit(f"Failed: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
