"""The routing state that persists between calls. Times are Unix times.

These types are the ledger's stored format: add a field only with a default, and rename or retype
one only with a new format version and a migration.
"""

from collections.abc import Callable
from typing import Literal, Protocol

from msgspec import Struct, field

from searchrelay.types.attempts import ErrorKind, KeyErrorKind
from searchrelay.types.errors import RelayError
from searchrelay.types.quota import Balance, Operation, Rate

# Some vendors meter searches and fetches apart, others together.
Scope = Literal["all", Operation]


class Cooldown(Struct):
    """A key's latest consecutive failures. It outlives `ends_at`, so that a repeat backs off."""

    kind: KeyErrorKind
    failed_at: float
    ends_at: float = field(name="until")
    probe_at: float = field(name="try_at")  # when it may be tried early, in case of a top-up
    repeat_count: int = field(default=0, name="repeats")


class ErrorRecord(Struct):
    """Details of the `error` stored next to it. `digest` is set if it concerns one key."""

    kind: ErrorKind
    failed_at: float
    status: int | None = None
    digest: str | None = None


class KeyState(Struct, omit_defaults=True):
    cooldowns: dict[Scope, Cooldown] = field(default_factory=dict, name="rests")
    usage: dict[int, dict[Operation, int]] = {}  # calls, by days since 1970
    redated_days: dict[int, int] = {}  # a future day in `usage`: the day on which its calls count
    send_times: dict[Scope, list[float]] = field(default_factory=dict, name="sent")
    # Calls older than those in `send_times`, oldest first: (latest send time, call count).
    send_batches: dict[Scope, list[tuple[float, int]]] = {}
    advertised_rates: dict[Operation, Rate] = field(default_factory=dict, name="advertised")
    throttle_rate: Rate | None = field(default=None, name="cautious")  # applied after a 429
    throttled_until: float = field(default=0, name="cautious_until")
    balance: Balance | None = None
    balance_at: float = 0
    error: str | None = None
    error_record: ErrorRecord | None = None


class Health(Struct, omit_defaults=True):
    """Recent latencies and failures of one engine for one operation."""

    latencies: list[int] = []  # milliseconds, oldest first
    hedge_debt: float = 0
    stall_count: int = field(default=0, name="stalls")
    stalled_at: float = 0
    demoted_calls: int = field(default=0, name="back_for")  # calls
    demoted_until: float = field(default=0, name="back_until")
    failure_count: int = field(default=0, name="failures")
    cooldown_until: float = field(default=0, name="rest_until")


class EngineState(Struct, omit_defaults=True):
    """Keys appear only as digests."""

    current: str | None = None
    keys: dict[str, KeyState] = {}
    health: dict[Operation, Health] = {}
    error: str | None = None
    error_record: ErrorRecord | None = None

    def get_key_state(self, digest: str) -> KeyState:
        return self.keys.get(digest) or self.keys.setdefault(digest, KeyState())

    def get_health(self, operation: Operation) -> Health:
        return self.health.get(operation) or self.health.setdefault(operation, Health())


class LedgerLockedError(Exception):
    """Another process holds the ledger's lock."""


class Ledger(Protocol):
    """No method waits for a lock, so all may be called on the event loop."""

    @property
    def error(self) -> RelayError | None:
        """Why state is being kept in memory only; None if it is persisted."""

    def read_state(self, engine: str) -> EngineState:
        """The engine's state including deferred changes, for reading only."""

    def update_state[T](self, engine: str, change: Callable[[EngineState], T]) -> T:
        """Run `change` on the engine's state as one transaction. Raises `LedgerLockedError`."""

    def record_change(self, engine: str, change: Callable[[EngineState], None]) -> None:
        """Like `update_state`, but deferred while the ledger is locked. `change` may run twice."""

    def report_lock_timeout(self, engine: str) -> None:
        """Set `error` until the lock is released: a call on `engine` has stopped waiting for it."""
