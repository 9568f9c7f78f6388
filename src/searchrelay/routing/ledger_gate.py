"""One call's admissions, and how long it waits while another process has locked the ledger."""

from collections.abc import Callable
from functools import partial

from searchrelay.common.clock import ActiveClock
from searchrelay.routing.admission import Admission, AdmissionRequest, admit_attempt, count_attempt
from searchrelay.types.ledger import EngineState, Ledger, LedgerLockedError

# Seconds. A cap needs the lock, so it is worth a longer wait than a shared rate limit is.
_LONG_LOCK_WAIT = 3.0
_SHORT_LOCK_WAIT = 0.5
_MAX_RETRY_DELAY = 0.05


class LedgerGate:
    def __init__(
        self, ledger: Ledger, clock: Callable[[], float], timer: ActiveClock, *, timeout: float
    ) -> None:
        self._ledger, self._clock, self._timer, self._timeout = ledger, clock, timer, timeout
        self._locked_at: float | None = None

    @property
    def retry_delay(self) -> float:
        """Seconds to wait after a `LedgerLockedError`. It grows with the time already waited."""
        return min(self._get_locked_seconds() / 4, _MAX_RETRY_DELAY)

    def request_admission(
        self, request: AdmissionRequest, extra: bool, remaining_seconds: float
    ) -> Admission:
        """Raises `LedgerLockedError` until the wait for the lock has reached its limit.

        After that an engine with a cap is skipped, and any other is counted later.
        """
        route, ledger = request.route, self._ledger

        def decide_admission(state: EngineState) -> Admission:
            if ledger.error and route.caps:
                return Admission([], uncounted=True)
            now = self._clock()
            return admit_attempt(state, request, timeout=self._timeout, extra=extra, now=now)

        try:
            admission = ledger.update_state(route.engine, decide_admission)
        except LedgerLockedError:
            if self._locked_at is None:
                self._locked_at = self._timer.get_time()
            max_wait = _LONG_LOCK_WAIT if route.caps and not ledger.error else _SHORT_LOCK_WAIT
            if self._get_locked_seconds() < min(max_wait, remaining_seconds):
                raise
        else:
            self._locked_at = None
            return admission
        if route.caps:
            ledger.report_lock_timeout(route.engine)
        admission = decide_admission(ledger.read_state(route.engine))
        if (index := admission.index) is not None:
            count = partial(count_attempt, route=route, index=index, now=admission.sent_at)
            ledger.record_change(route.engine, count)
        return admission

    def _get_locked_seconds(self) -> float:
        return 0 if self._locked_at is None else self._timer.get_time() - self._locked_at
