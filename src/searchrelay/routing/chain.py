"""One call's iteration over engines and keys: the next attempt, and the remaining retries."""

from collections.abc import Sequence
from typing import Literal

from msgspec import field

from searchrelay.common.clock import ActiveClock
from searchrelay.routing.admission import MAX_SLOT_WAIT, Admission, AdmissionRequest
from searchrelay.routing.ledger_gate import LedgerGate
from searchrelay.routing.report import AttemptLog
from searchrelay.routing.route import Route
from searchrelay.types.errors import RelayError
from searchrelay.types.ledger import Cooldown

# Seconds before each retry, when no other engine remains.
_RETRY_DELAYS = (0.25, 1.0)
_RATE_LIMIT_RETRIES = 3
_PROBE_ORDER = ("rate_limit", "quota", "auth")


class EngineCursor(AdmissionRequest):
    """A call's progress through one engine's keys. Times are on the call's `ActiveClock`."""

    state: Literal["open", "busy", "closed"] = "open"
    not_before: float = 0
    started_at: float | None = None  # of its first attempt
    retries: int = 0
    transient_key: int | None = None
    limited_keys: list[int] = field(default_factory=list)
    engine_in_cooldown: bool = False
    key_cooldowns: list[tuple[int, Cooldown]] = field(default_factory=list)


class RouteChain:
    def __init__(
        self,
        routes: Sequence[Route],
        gate: LedgerGate,
        timer: ActiveClock,
        attempt_log: AttemptLog,
        *,
        hedged: bool,
    ) -> None:
        hedged = hedged and len(routes) > 1
        self._cursors = [EngineCursor(route, may_demote=hedged) for route in routes]
        self._gate, self._timer, self._attempt_log = gate, timer, attempt_log
        self._retries = self._rate_limit_retries = 0
        self._cooldown_overridden = False

    def restrict_to_key(self, index: int) -> None:
        """Try this key of the first engine once, even if it is in cooldown."""
        del self._cursors[1:]
        self._cursors[0].untried, self._cursors[0].overrides = [index], "all cooldowns"
        self._retries, self._rate_limit_retries = len(_RETRY_DELAYS), _RATE_LIMIT_RETRIES

    def admit_next(
        self, *, extra: bool, remaining_seconds: float
    ) -> tuple[EngineCursor, Admission] | None:
        """Select the first engine and key that are available now, and count the call.

        Raises `LedgerLockedError` if the caller should retry after `LedgerGate.retry_delay`.
        """
        for position, cursor in enumerate(self._cursors):
            if cursor.state != "open":
                continue
            if extra and cursor.route.reserve:
                cursor.not_before = 0  # no timer is needed for its slot
                continue
            if cursor.not_before <= self._timer.get_time():
                admission = self._admit_cursor(cursor, extra, remaining_seconds)
                if admission.index is not None:
                    return cursor, admission
                if admission.demoted:
                    self._demote_cursor(position)
                    # Only a free key may overtake a demoted engine.
                    free = self.admit_next(extra=True, remaining_seconds=remaining_seconds)
                    return free or self.admit_next(extra=extra, remaining_seconds=remaining_seconds)
            # Waiting briefly for a free key is better than paying.
            extra = extra or cursor.state == "open"
        return None

    def has_hedge_target(self) -> bool:
        return any(cursor.state == "open" and not cursor.route.reserve for cursor in self._cursors)

    def get_next_slot_delay(self) -> float | None:
        slots = [
            cursor.not_before
            for cursor in self._cursors
            if cursor.state == "open" and cursor.not_before
        ]
        return max(min(slots) - self._timer.get_time(), 0) if slots else None

    def record_failure(self, cursor: EngineCursor, index: int, error: RelayError) -> None:
        rotates = error.kind in cursor.route.rotate_on
        cursor.state = "open" if rotates and cursor.untried else "closed"
        cursor.transient_key = index if error.transient else None
        if not rotates:
            cursor.limited_keys.clear()
        elif error.kind == "rate_limit" and (error.retry_after or 0) <= MAX_SLOT_WAIT:
            cursor.limited_keys.append(index)

    def reopen_cursor(self, remaining_seconds: float) -> bool:
        """When every cursor is closed, reopen one for a retry. False if none qualifies."""
        return (
            self._retry_rate_limited()
            or self._retry_transient(remaining_seconds)
            or self._override_cooldown()
        )

    def _admit_cursor(
        self, cursor: EngineCursor, extra: bool, remaining_seconds: float
    ) -> Admission:
        route = cursor.route
        admission = self._gate.request_admission(cursor, extra, remaining_seconds)
        cursor.not_before = 0
        consumed = {admission.index, *(index for index, _ in admission.capped)}
        cursor.untried = [index for index in admission.untried if index not in consumed]
        cursor.engine_in_cooldown = admission.engine_in_cooldown
        cursor.key_cooldowns = admission.key_cooldowns
        for index, cap in admission.capped:
            self._attempt_log.record_cap(route, index, cap)
        delay = admission.slot_delay
        if admission.index is not None:
            cursor.state, cursor.may_demote = "busy", False
        elif delay is not None and delay <= min(MAX_SLOT_WAIT, remaining_seconds):
            cursor.not_before = self._timer.get_time() + delay
        elif not (admission.demoted or (admission.costs_money and extra)):
            cursor.state = "closed"
            self._attempt_log.record_skip(route, admission)
        return admission

    def _demote_cursor(self, position: int) -> None:
        """Move the cursor behind the other engines, but ahead of the reserve routes."""
        cursor = self._cursors.pop(position)
        cursor.may_demote = False
        others = [i + 1 for i, other in enumerate(self._cursors) if not other.route.reserve]
        self._cursors.insert(max([position, *others]), cursor)

    def _retry_rate_limited(self) -> bool:
        limited = [cursor for cursor in self._cursors if cursor.limited_keys]
        if not limited or self._rate_limit_retries == _RATE_LIMIT_RETRIES:
            return False
        self._rate_limit_retries += 1
        for cursor in limited:
            cursor.state, cursor.untried, cursor.limited_keys = "open", cursor.limited_keys, []
        return True

    def _retry_transient(self, remaining_seconds: float) -> bool:
        transient = [cursor for cursor in self._cursors if cursor.transient_key is not None]
        delay = _RETRY_DELAYS[self._retries : self._retries + 1]
        if not transient or not delay or delay[0] >= remaining_seconds:
            return False
        self._retries += 1
        cursor = min(reversed(transient), key=lambda cursor: cursor.retries)
        assert cursor.transient_key is not None
        cursor.untried = [cursor.transient_key, *(cursor.untried or ())]
        cursor.state, cursor.overrides, cursor.transient_key = "open", "engine cooldown", None
        cursor.not_before = self._timer.get_time() + delay[0]
        cursor.retries += 1
        return True

    def _override_cooldown(self) -> bool:
        """Retry an engine in cooldown or, if no attempt was made yet, a key in cooldown."""
        for cursor in self._cursors:
            if cursor.engine_in_cooldown:
                cursor.state, cursor.overrides = "open", "engine cooldown"
                cursor.engine_in_cooldown = False
                return True
        key_cooldowns = [
            (cursor, index, cooldown)
            for cursor in self._cursors
            for index, cooldown in cursor.key_cooldowns
        ]
        if self._cooldown_overridden or self._attempt_log.sent_any or not key_cooldowns:
            return False
        self._cooldown_overridden = True
        cursor, index, _ = min(key_cooldowns, key=lambda entry: _get_probe_priority(entry[2]))
        cursor.state, cursor.overrides, cursor.untried = "open", "all cooldowns", [index]
        return True


def _get_probe_priority(cooldown: Cooldown) -> tuple[int, float]:
    # Taking the oldest failure first makes successive calls cycle through all keys.
    return _PROBE_ORDER.index(cooldown.kind), cooldown.failed_at
