"""The record of one call's attempts: its log lines, and the error when all of them fail."""

import logging
from collections import defaultdict
from datetime import UTC, datetime

from searchrelay.common.text import format_single_line
from searchrelay.routing.admission import Admission
from searchrelay.routing.last_errors import format_cause
from searchrelay.routing.route import AttemptContext, Route
from searchrelay.types import limits
from searchrelay.types.attempts import Attempt, ErrorKind, Outcome
from searchrelay.types.errors import RelayError
from searchrelay.types.quota import Cap

log = logging.getLogger("searchrelay")
log.addHandler(logging.NullHandler())

_MAX_LINES = 24
_MAX_HINT_CHARS = limits.MESSAGE * 3 // 10
_MAX_LOCAL_LINE_CHARS = limits.MESSAGE // 2
_HINTS: dict[ErrorKind, str] = {
    "quota": "Wait for the reset (`searchrelay status`) or add a key (`searchrelay keys add`).",
    "auth": "Replace a rejected key with `searchrelay keys remove ENGINE N` and `keys add ENGINE`.",
    "rate_limit": "Retry shortly, or add another engine.",
    "outage": "Retry, or add another engine.",
    "timeout": "Retry, or add another engine.",
    "network": "If you use a proxy, `searchrelay doctor` tests it.",
    "bad_response": "Check the engine's base_url and the proxy with `searchrelay doctor`.",
    "bad_request": "Simplify the query, or use fewer filters.",
    "unreadable": "Try another page on the same subject.",
}


class AttemptLog:
    """`last_error` is the latest failure of an attempt, or the reason why one was not sent."""

    def __init__(self) -> None:
        self.attempts: list[Attempt] = []
        self.sent_any = False
        self.last_error: RelayError | None = None
        self._local_errors: list[tuple[str, RelayError]] = []
        self._lines: defaultdict[str, int] = defaultdict(int)
        self._cooldown_lines: dict[str, str] = {}
        self._hints: dict[str, None] = {}

    def record_outcome(self, attempt: AttemptContext, outcome: Outcome, seconds: float) -> None:
        self._add_attempt(attempt.route, attempt.index, outcome, attempt.status, None, seconds)
        if outcome == "cancelled":
            self._lines[_format_unanswered(attempt, seconds)] += 1

    def log_hedge_loss(self, attempt: AttemptContext, seconds: float) -> None:
        log.warning("%s", _format_unanswered(attempt, seconds))

    def record_failure(self, attempt: AttemptContext, error: RelayError, seconds: float) -> None:
        route, label = attempt.route, attempt.route.format_label(attempt.index)
        self._add_attempt(
            route, attempt.index, error.kind, error.status, error.retry_after, seconds
        )
        self.last_error = error
        log.warning("%s: %s", label, format_cause(error))
        self._lines[f"{label}: {error.kind}: {error.message}"] += 1
        if route.keyless and error.kind in ("quota", "rate_limit"):
            self._hints["A free key has higher limits: see `searchrelay engines`."] = None
        elif not (route.keyless and error.kind == "auth"):
            self._hints[_HINTS.get(error.kind, "")] = None

    def record_local_failure(self, attempt: Attempt, error: RelayError) -> None:
        """Record a local fetcher's attempt, made before any engine's."""
        self.attempts.append(attempt)
        self.last_error = error
        self._local_errors.append((attempt.engine, error))
        log.warning("%s fetch: %s", attempt.engine, format_cause(error))

    def record_cap(self, route: Route, index: int, cap: Cap) -> None:
        setting = "daily_limit" if cap.window == "day" else "monthly_limit"
        self._add_attempt(route, index, "capped")
        command = f"`searchrelay config set engines.{route.engine}.{setting} N`"
        if cap.operation:
            # One setting covers searches and fetches, and replaces both free caps together.
            max_free_calls = max(free.calls for free in route.free_caps)
            command += f" (N above {max_free_calls})"
        self._record_unsent(
            "capped",
            f"{route.format_label(index)}: capped at {setting} = {cap.calls}.",
            f"Raise the cap with {command}; further calls may cost money.",
        )

    def record_skip(self, route: Route, admission: Admission) -> None:
        if admission.uncounted:
            self._add_attempt(route, 0, "capped")
            self._record_unsent("capped", f"{route.engine}: capped, as calls cannot be counted.")
        elif admission.slot_delay:
            delay = round(admission.slot_delay, 1)
            self._add_attempt(route, admission.untried[0], "rate_limit", retry_after=delay)
            detail = f"{route.engine}: at its rate limit for {delay} s more."
            self._record_unsent("rate_limit", detail, _HINTS["rate_limit"])
        elif admission.key_cooldowns:
            index, cooldown = min(admission.key_cooldowns, key=lambda entry: entry[1].ends_at)
            ends_at = datetime.fromtimestamp(min(cooldown.ends_at, cooldown.probe_at), UTC)
            self._cooldown_lines[route.engine] = (
                f"{route.format_label(index)}: in cooldown "
                f"({cooldown.kind}) until {ends_at:%Y-%m-%d %H:%M} UTC."
            )

    def build_error(self, *, deadline: float | None, hint: str) -> RelayError:
        """`deadline` is the call's deadline in seconds if it expired, else None."""
        heading = "No engine could answer" + (f" within {deadline:.3g} s." if deadline else ".")
        kind = self.last_error.kind if self.last_error else "outage"
        if deadline:
            kind = "timeout"
            self._hints[_HINTS["timeout"]] = None
        hint = format_single_line(" ".join([hint, *self._hints]), _MAX_HINT_CHARS)
        # Local errors get a fixed share, since they may quote the site's own error body.
        local_lines = [
            format_single_line(
                f"{fetcher}: {error.kind}: {error.message}",
                _MAX_LOCAL_LINE_CHARS // len(self._local_errors),
            )
            for fetcher, error in self._local_errors
        ]
        detail = "\n- ".join([heading, *local_lines])
        engine_lines = self._format_engine_lines(limits.MESSAGE - len(detail) - len(hint) - 1)
        last = self.attempts[-1] if self.attempts else Attempt("", None, "outage")
        site_delays = [error.retry_after for _, error in self._local_errors if error.retry_after]
        return RelayError(
            kind,
            "\n- ".join([detail, *engine_lines]),
            hint=hint or None,
            status=last.status,
            retry_after=max(site_delays, default=last.retry_after),
            attempts=tuple(self.attempts),
        )

    def _format_engine_lines(self, max_chars: int) -> list[str]:
        attempted = {attempt.engine for attempt in self.attempts}
        lines = [line if n == 1 else f"({n} times) {line}" for line, n in self._lines.items()]
        lines += [line for id_, line in self._cooldown_lines.items() if id_ not in attempted]
        if len(lines) > _MAX_LINES:
            lines[_MAX_LINES // 2 : -_MAX_LINES // 2] = [f"({len(lines) - _MAX_LINES} more)"]
        return [format_single_line(line, max_chars // len(lines) - len("\n- ")) for line in lines]

    def _record_unsent(self, kind: ErrorKind, detail: str, hint: str | None = None) -> None:
        self.last_error = RelayError(kind, detail, hint=hint)
        self._lines[detail] += 1
        self._hints[hint or ""] = None

    def _add_attempt(
        self,
        route: Route,
        index: int,
        outcome: Outcome,
        status: int | None = None,
        retry_after: float | None = None,
        seconds: float = 0,
    ) -> None:
        ms = round(seconds * 1000)
        self.attempts.append(
            Attempt(route.engine, route.get_key_number(index), outcome, status, retry_after, ms)
        )


def _format_unanswered(attempt: AttemptContext, seconds: float) -> str:
    return f"{attempt.route.format_label(attempt.index)}: no response in {seconds:.1f} s"
