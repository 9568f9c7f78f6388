"""The real routing code against simulated vendors, on virtual time."""

import asyncio
import math
import random
import selectors
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime

from searchrelay import RelayError
from searchrelay.routing import AttemptLog, Route, RoutedCall
from searchrelay.store import MemoryLedger
from searchrelay.types.ledger import EngineState

START = datetime(2027, 3, 1, 0, 30, tzinfo=UTC).timestamp()
HANG = math.inf


class _VirtualSelector(selectors.DefaultSelector):
    now = 0.0

    def select(self, timeout=None):
        assert timeout is not None, "everything waits, and no timer is set"
        self.now += timeout
        return []


class VirtualLoop(asyncio.SelectorEventLoop):
    """Jumps to the next timer where a real loop would sleep."""

    def __init__(self):
        self._virtual_selector = _VirtualSelector()
        super().__init__(self._virtual_selector)
        self._clock_resolution = 1e-6

    def time(self):
        return self._virtual_selector.now


def run_virtual(coroutine):
    with asyncio.Runner(loop_factory=VirtualLoop) as runner:
        return runner.run(coroutine)


def get_virtual_time():
    return START + asyncio.get_running_loop().time()


def make_route(engine, key_count=1, **options):
    return Route(
        engine=engine, keys=tuple(f"{engine}{n}" for n in range(1, key_count + 1)), **options
    )


class StatelessLedger(MemoryLedger):
    """A ledger that remembers nothing, as in a relay with no state."""

    def read_state(self, engine):
        return EngineState()


@dataclass
class SimulationResult:
    seconds: float
    attempt_records: list
    engines: list = field(default_factory=list)
    empty: bool = False
    error: RelayError | None = None

    @property
    def attempts(self):
        return [(a.engine, a.key_number, a.outcome) for a in self.attempt_records]


@dataclass
class Simulation:
    """`vendor(engine, key_number)` gives (seconds, result): an answer, or an error to raise."""

    routes: list
    vendor: Callable
    strategy: str = "hedge"
    ledger: object = field(default_factory=MemoryLedger)
    timeout: float = 10
    deadline: float = 55
    width: int = 2
    sent: list = field(default_factory=list)

    async def run_search(self):
        attempt_log, started = AttemptLog(), get_virtual_time()
        call = RoutedCall(
            routes=self.routes,
            send=self._send,
            ledger=self.ledger,
            clock=get_virtual_time,
            attempt_log=attempt_log,
            strategy=self.strategy,
            width=self.width,
            timeout=self.timeout,
            deadline=self.deadline,
            is_empty=lambda answer: not answer,
        )
        try:
            routed = await call.run_attempts()
        except RelayError as error:
            return SimulationResult(get_virtual_time() - started, list(error.attempts), error=error)
        engines = [route.engine for route, _ in routed.answers]
        return SimulationResult(
            get_virtual_time() - started, attempt_log.attempts, engines, routed.empty
        )

    def count_calls(self):
        return Counter(engine for engine, _, _ in self.sent)

    async def _send(self, attempt):
        engine, number = attempt.route.engine, attempt.index + 1
        self.sent.append((engine, number, get_virtual_time()))
        seconds, result = self.vendor(engine, number)
        attempt.sent = not (isinstance(result, RelayError) and result.kind == "settings")
        await asyncio.sleep(min(seconds, attempt.timeout))
        if seconds > attempt.timeout:
            raise RelayError("timeout", "no reply", transient=True)
        if isinstance(result, RelayError):
            raise result
        return result


MEDIANS = {"a": 0.6, "b": 0.8, "c": 1.0}


class LognormalVendor:
    """Three engines with 3% quick errors.

    The generator is seeded per search and engine, so that two strategies see the same
    latencies. `shape(search, engine, seconds, random)` may change a latency.
    """

    def __init__(self, seed, hangs=0.0, shape=None):
        self._seed, self._hangs, self._shape = seed, hangs, shape
        self.search = 0
        self._tries = Counter()

    def __call__(self, engine, _key):
        self._tries[self.search, engine] += 1
        generator = random.Random(
            f"{self._seed} {self.search} {engine} {self._tries[self.search, engine]}"
        )
        draw, seconds = generator.random(), MEDIANS[engine] * generator.lognormvariate(0, 0.5)
        if draw < 0.03:
            return 0.05, RelayError("outage", "HTTP 503", status=503, transient=True)
        if draw < 0.03 + self._hangs:
            return HANG, None
        return (
            self._shape(self.search, engine, seconds, generator) if self._shape else seconds
        ), "hits"


async def run_series(vendor, searches, *, stateful, pause=2.0):
    """Searches one after another: hedged with a ledger, or plain fallback with no memory."""
    simulation = Simulation([make_route(engine) for engine in MEDIANS], vendor)
    if not stateful:
        simulation.strategy, simulation.ledger = "fallback", StatelessLedger()
    outcomes = []
    for vendor.search in range(searches):
        outcomes.append(await simulation.run_search())
        await asyncio.sleep(pause)
    return outcomes, len(simulation.sent)


class RateLimitedVendor:
    """A key that rejects a call within a second of the last accepted one."""

    def __init__(self, clock=get_virtual_time, retry_after=1):
        self._clock, self._retry_after, self._last = clock, retry_after, -math.inf

    def __call__(self, *_):
        if self._clock() - self._last < 1:
            return 0.05, RelayError("rate_limit", "429", status=429, retry_after=self._retry_after)
        self._last = self._clock()
        return 0.3, "hits"


class QuotaVendor:
    """Keys with a number of remaining calls; counts the calls to exhausted keys."""

    def __init__(self, remaining):
        self.remaining, self.wasted = remaining, 0

    def __call__(self, engine, number):
        if not self.remaining[engine, number]:
            self.wasted += 1
            return 0.1, RelayError("quota", "402", status=402)
        self.remaining[engine, number] -= 1
        return MEDIANS[engine], "hits"
