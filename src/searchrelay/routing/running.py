"""A running attempt, and the ledger changes for each way in which it can end."""

import asyncio

from msgspec import Struct

from searchrelay.routing import cooldowns, hedging
from searchrelay.routing.admission import Admission, record_failure, record_success, refund_attempt
from searchrelay.routing.chain import EngineCursor
from searchrelay.routing.route import AttemptContext
from searchrelay.types.errors import RelayError
from searchrelay.types.ledger import EngineState, Ledger


class RunningAttempt[T](Struct, eq=False):
    """`started_at` and `hedge_at` are on the call's `ActiveClock`.

    In the methods, `seconds` is the attempt's duration and `now` a Unix time.
    """

    cursor: EngineCursor
    attempt: AttemptContext
    admission: Admission
    ledger: Ledger
    task: asyncio.Task[T]
    started_at: float
    hedge_at: float
    may_hedge: bool
    hedged: bool = False

    def is_overdue(self, seconds: float) -> bool:
        return seconds >= self.admission.hedge_delay

    def acquire_hedge(self) -> bool:
        """Take one hedge from the engine's budget, if it has one."""
        route, sent_at = self.attempt.route, self.admission.sent_at
        health = self.ledger.read_state(route.engine).get_health(route.operation)
        if not hedging.can_hedge(health, sent_at):
            return False
        self.ledger.record_change(
            route.engine,
            lambda state: hedging.record_hedge(state.get_health(route.operation), sent_at),
        )
        return True

    def record_success(self, seconds: float) -> None:
        attempt, sent_at = self.attempt, self.admission.sent_at
        self.ledger.record_change(
            attempt.route.engine, lambda state: record_success(state, attempt, sent_at, seconds)
        )

    def record_failure(self, error: RelayError, seconds: float, now: float) -> None:
        def update_state(state: EngineState) -> None:
            record_failure(state, self.attempt, error, self.admission.sent_at, now)
            if error.kind == "timeout":
                self._record_unfinished(state, seconds, now, stalled=True)

        self.ledger.record_change(self.attempt.route.engine, update_state)

    def record_cancellation(
        self, seconds: float, now: float, *, lost_hedge: bool, timed_out: bool
    ) -> None:
        def update_state(state: EngineState) -> None:
            if not self.attempt.sent:
                refund_attempt(state, self.attempt, self.admission.sent_at)
            self._record_unfinished(state, seconds, now, stalled=lost_hedge or timed_out)
            if timed_out:
                cooldowns.record_engine_failure(state.get_health(self.attempt.route.operation), now)

        self.ledger.record_change(self.attempt.route.engine, update_state)

    def _record_unfinished(
        self, state: EngineState, seconds: float, now: float, *, stalled: bool
    ) -> None:
        health = state.get_health(self.attempt.route.operation)
        if stalled and hedging.has_stalled_since(health, self.admission.sent_at):
            # Concurrent stalls are no outlier, and as samples they would inflate the hedge delay.
            hedging.demote_engine(health, max(self.admission.stall_count, 1), now)
            return
        hedging.record_unfinished(health, seconds, overdue=self.is_overdue(seconds))
        if stalled:
            hedging.demote_engine(health, self.admission.stall_count, now)
