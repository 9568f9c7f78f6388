"""Drive one Relay through failures and cancellations, and sample its resource use."""

import asyncio
import gc
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from searchrelay import Relay, RelayError

FAILURE_MODES = ("reset", "hang", "drip", "bomb", "broken", "unavailable")
CONCURRENCY = 16
ROUNDS = 10
DEADLINE = 0.6

CONFIG = """
[search]
timeout = 0.4
deadline = {deadline}
[fetch]
allow_private = ["127.0.0.1"]
timeout = 0.4
deadline = {deadline}
[routing]
keyless = "never"
[network]
ca_file = {ca_file}
[engines.first]
type = "searxng"
base_url = "{url}/first"
[engines.second]
type = "searxng"
base_url = "{url}/second"
"""


@dataclass
class ResourceSample:
    """Taken between rounds. Pooled connections count as sockets."""

    calls: int
    sockets: int
    tasks: int
    threads: int
    objects: int
    megabytes: float


@dataclass
class SoakRecord:
    samples: list = field(default_factory=list)
    outcomes: Counter = field(default_factory=Counter)
    seconds: list = field(default_factory=list)
    cancel_seconds: list = field(default_factory=list)
    sockets_after_close: int = 0


@contextmanager
def start_failing_servers():
    """Yield a settings directory whose engines use the failure server, and that server's URL."""
    with tempfile.TemporaryDirectory() as directory:
        ca_file = str(Path(directory, "ca.pem"))
        with subprocess.Popen(
            [sys.executable, "-m", "tests.support.failure_server", ca_file],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=Path(__file__).parents[2],
        ) as server:
            url = f"https://127.0.0.1:{int(server.stdout.readline())}"
            config = CONFIG.format(url=url, deadline=DEADLINE, ca_file=json.dumps(ca_file))
            Path(directory, "config.toml").write_text(config)
            yield directory, url


async def run_call(relay, url, number, record):
    """Each engine fails three calls in ten; a tenth are fetches, and a tenth are cancelled."""
    rng = random.Random(number)
    first, second = (rng.choice(FAILURE_MODES) if rng.random() < 0.3 else "none" for _ in range(2))
    query = f"failure-{first}-{second}-{number}"
    fetching = rng.random() < 0.1
    cancel_after = rng.expovariate(50) if rng.random() < 0.1 else None
    started = time.monotonic()
    call = asyncio.create_task(
        relay.fetch(f"{url}/page/{query}") if fetching else relay.search(query)
    )
    await asyncio.wait([call], timeout=cancel_after)
    cancelled = time.monotonic()
    call.cancel()
    try:
        await call
        record.outcomes["answered"] += 1
    except RelayError as error:
        record.outcomes[error.kind] += 1
    except asyncio.CancelledError:
        record.outcomes["cancelled"] += 1
        record.cancel_seconds.append(time.monotonic() - cancelled)
    record.seconds.append(time.monotonic() - started)


def count_open_sockets():
    return len(psutil.Process().net_connections("tcp"))


async def take_sample(calls):
    await asyncio.sleep(0.2)
    sockets, tasks = (
        count_open_sockets(),
        len(asyncio.all_tasks()),
    )  # before garbage collection
    gc.collect()
    process = psutil.Process()
    megabytes = process.memory_info().rss / 1e6
    return ResourceSample(
        calls, sockets, tasks, process.num_threads(), len(gc.get_objects()), megabytes
    )


async def run_soak(calls, rounds=ROUNDS):
    record, before = SoakRecord(), count_open_sockets()

    async def run_calls(numbers):
        for number in numbers:
            await run_call(relay, url, number, record)

    with start_failing_servers() as (directory, url):
        async with Relay(directory) as relay:
            await run_call(relay, url, -1, SoakRecord())  # imports are not what is measured
            for done in range(0, calls, calls // rounds):
                numbers = iter(range(done, done + calls // rounds))
                await asyncio.gather(*(run_calls(numbers) for _ in range(CONCURRENCY)))
                record.samples.append(await take_sample(record.outcomes.total()))
        record.sockets_after_close = (await take_sample(calls)).sockets - before
    return record


def find_leaks(record):
    """Compared with the first round, which fills the pools. A hedged call uses two sockets."""
    first = record.samples[0]
    checks = {
        "sockets": any(s.sockets > 2 * CONCURRENCY for s in record.samples),
        "sockets after closing": record.sockets_after_close > 0,
        "tasks": any(s.tasks > first.tasks for s in record.samples),
    }
    return [name for name, grew in checks.items() if grew]
