"""Runs one call: starts attempts, hedges overdue ones, and stops when it has an answer."""

import asyncio
from collections.abc import Callable, Coroutine, Sequence
from typing import Any

from msgspec import Struct

from searchrelay.common.clock import TICK_SECONDS, ActiveClock
from searchrelay.common.tasks import cancel_tasks
from searchrelay.routing import hedging
from searchrelay.routing.admission import Admission
from searchrelay.routing.chain import EngineCursor, RouteChain
from searchrelay.routing.ledger_gate import LedgerGate
from searchrelay.routing.report import AttemptLog
from searchrelay.routing.route import AttemptContext, Route
from searchrelay.routing.running import RunningAttempt
from searchrelay.types.config import Strategy
from searchrelay.types.errors import RelayError
from searchrelay.types.ledger import Ledger, LedgerLockedError

_FATAL_KINDS = ("blocked", "too_large", "unsupported", "invalid", "settings")
# Seconds until a hedge that the budget refused is requested again.
_HEDGE_RETRY_DELAY = 0.1


class RoutingResult[T](Struct):
    """The answers in order of arrival. `empty` means that all of them have zero results."""

    answers: list[tuple[Route, T]]
    empty: bool


class RoutedCall[T](Struct, kw_only=True):
    """`send` makes one attempt within `AttemptContext.timeout`. `clock` returns Unix time."""

    routes: Sequence[Route]
    send: Callable[[AttemptContext], Coroutine[Any, Any, T]]
    ledger: Ledger
    clock: Callable[[], float]
    attempt_log: AttemptLog
    strategy: Strategy
    timeout: float
    deadline: float
    width: int = 2
    is_empty: Callable[[T], bool] = lambda _: False
    hint: str = ""
    only_key: int | None = None

    async def run_attempts(self) -> RoutingResult[T]:
        return await _CallRunner(self).run_until_done()


class _CallRunner[T]:
    def __init__(self, call: RoutedCall[T]) -> None:
        self._call = call
        self._loop = asyncio.get_running_loop()
        self._timer = ActiveClock()
        self._deadline_at = self._timer.get_time() + call.deadline
        self._width = call.width if call.strategy in ("race", "merge") else 1
        self._gate = LedgerGate(call.ledger, call.clock, self._timer, timeout=call.timeout)
        self._chain = RouteChain(
            call.routes, self._gate, self._timer, call.attempt_log, hedged=call.strategy == "hedge"
        )
        if call.only_key is not None:
            self._chain.restrict_to_key(call.only_key)
        self._running: list[RunningAttempt[T]] = []
        self._answers: list[tuple[Route, T]] = []
        self._empties: list[tuple[Route, T]] = []
        self._empty_confirmed = False
        self._wakeup = asyncio.Event()

    async def run_until_done(self) -> RoutingResult[T]:
        call = self._call
        try:
            while not self._is_satisfied() and self._get_remaining_seconds() > 0:
                self._hedge_overdue_attempts()
                delay = self._start_attempts()
                if self._running or delay is not None:
                    await self._wait_for_event(delay)
                    self._collect_finished()
                elif (
                    self._answers
                    or self._empties
                    or not self._chain.reopen_cursor(self._get_remaining_seconds())
                ):
                    break
        finally:
            if self._running:
                await self._cancel_running()
        if self._answers or self._empties:
            return RoutingResult(self._answers or self._empties, empty=not self._answers)
        expired = self._get_remaining_seconds() <= 0
        hint = f"{call.ledger.error or ''} {call.hint}"
        raise call.attempt_log.build_error(deadline=call.deadline if expired else None, hint=hint)

    def _get_remaining_seconds(self) -> float:
        return self._deadline_at - self._timer.get_time()

    def _is_satisfied(self) -> bool:
        if self._answers:
            merging = self._call.strategy == "merge"
            return not merging or len(self._answers) >= self._width
        return self._empty_confirmed and not self._running

    def _has_capacity(self) -> bool:
        active_count = sum(not running.hedged for running in self._running)
        return active_count + len(self._answers) < self._width and not self._empty_confirmed

    def _hedge_overdue_attempts(self) -> None:
        now = self._timer.get_time()
        for running in self._running:
            if not running.may_hedge or now < running.hedge_at:
                continue
            # Time lost on failing keys says nothing about load, so it needs no budget.
            delayed_by_keys = running.cursor.started_at != running.started_at and (
                not running.is_overdue(now - running.started_at)
            )
            # After zero results exactly one more engine is tried, and it is not hedged.
            if self._empties or not self._chain.has_hedge_target():
                running.may_hedge = False
            elif delayed_by_keys or running.acquire_hedge():
                running.may_hedge, running.hedged = False, True
            else:
                running.hedge_at = now + _HEDGE_RETRY_DELAY

    def _start_attempts(self) -> float | None:
        """Return the seconds until another attempt can start, or None if none is waiting."""
        while self._has_capacity():
            try:
                admitted = self._chain.admit_next(
                    extra=bool(self._running or self._answers),
                    remaining_seconds=self._get_remaining_seconds(),
                )
            except LedgerLockedError:
                return self._gate.retry_delay
            if admitted is None:
                return self._chain.get_next_slot_delay()
            self._start_attempt(*admitted)
        return None

    def _start_attempt(self, cursor: EngineCursor, admission: Admission) -> None:
        assert admission.index is not None
        call, now = self._call, self._timer.get_time()
        fresh = cursor.retries > 0 or call.only_key is not None
        attempt = AttemptContext(cursor.route, admission.index, call.timeout, fresh=fresh)
        task = asyncio.Task(self._send_attempt(attempt), loop=self._loop, eager_start=True)
        call.attempt_log.sent_any = True
        # The delay runs from the engine's first attempt, so that key rotation does not restart it.
        if cursor.started_at is None:
            cursor.started_at = now
        # A hedge needs time of its own before the deadline.
        hedge_at = min(cursor.started_at + admission.hedge_delay, (now + self._deadline_at) / 2)
        may_hedge = call.strategy != "fallback"
        self._running.append(
            RunningAttempt(cursor, attempt, admission, call.ledger, task, now, hedge_at, may_hedge)
        )

    async def _send_attempt(self, attempt: AttemptContext) -> T:
        # With an eager start and no done callback, a call takes two fewer event loop iterations.
        try:
            return await self._call.send(attempt)
        finally:
            self._wakeup.set()

    async def _wait_for_event(self, delay: float | None) -> None:
        now = self._timer.get_time()
        seconds = min(
            TICK_SECONDS if delay is None else min(delay, TICK_SECONDS),
            self._deadline_at - now,
            *(running.hedge_at - now for running in self._running if running.may_hedge),
        )
        # Timers may fire a clock tick early; the extra millisecond avoids a busy loop.
        timer = self._loop.call_later(seconds + 0.001, self._wakeup.set)
        try:
            await self._wakeup.wait()
        finally:
            timer.cancel()
            self._wakeup.clear()

    def _collect_finished(self) -> None:
        for running in [running for running in self._running if running.task.done()]:
            self._running.remove(running)
            seconds = self._timer.get_time() - running.started_at
            had_empty = bool(self._empties)
            try:
                answer = running.task.result()
            except RelayError as error:
                self._handle_failure(running, error, seconds)
            else:
                self._handle_answer(running, answer, seconds)
            if had_empty and running.cursor.state == "closed" and not self._answers:
                self._empty_confirmed = True

    def _handle_answer(self, running: RunningAttempt[T], answer: T, seconds: float) -> None:
        call, attempt = self._call, running.attempt
        running.cursor.state = "closed"
        running.record_success(seconds)
        empty = call.is_empty(answer)
        call.attempt_log.record_outcome(attempt, "empty" if empty else "ok", seconds)
        (self._empties if empty else self._answers).append((attempt.route, answer))
        if not empty and len(self._answers) == 1 and call.strategy == "merge":
            # Wait for the other attempts only until they are overdue.
            grace = self._timer.get_time() + hedging.MERGE_GRACE * call.timeout
            overdue_at = max(
                (other.started_at + other.admission.hedge_delay for other in self._running),
                default=grace,
            )
            self._deadline_at = min(self._deadline_at, overdue_at, grace)

    def _handle_failure(
        self, running: RunningAttempt[T], error: RelayError, seconds: float
    ) -> None:
        call, attempt = self._call, running.attempt
        running.record_failure(error, seconds, call.clock())
        call.attempt_log.record_failure(attempt, error, seconds)
        if error.kind in _FATAL_KINDS and not self._answers:
            error.attempts = tuple(call.attempt_log.attempts)
            raise error
        self._chain.record_failure(running.cursor, attempt.index, error)

    async def _cancel_running(self) -> None:
        call = self._call
        for running in self._running:
            seconds = self._timer.get_time() - running.started_at
            overdue = running.is_overdue(seconds)
            lost_hedge = overdue and running.hedged and bool(self._answers)
            timed_out = overdue and not self._answers and self._get_remaining_seconds() <= 0
            running.record_cancellation(
                seconds, call.clock(), lost_hedge=lost_hedge, timed_out=timed_out
            )
            call.attempt_log.record_outcome(running.attempt, "cancelled", seconds)
            if lost_hedge:
                call.attempt_log.log_hedge_loss(running.attempt, seconds)
        await cancel_tasks(running.task for running in self._running)
