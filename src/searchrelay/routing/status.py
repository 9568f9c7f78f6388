"""The status of engines and keys, derived from their ledger state."""

from typing import TypedDict

from searchrelay.routing import balances, cooldowns, hedging, usage
from searchrelay.routing.admission import get_current_index
from searchrelay.routing.route import Route
from searchrelay.types.attempts import ErrorKind, KeyErrorKind
from searchrelay.types.ledger import Cooldown, EngineState, KeyState
from searchrelay.types.quota import Window
from searchrelay.types.status import EngineHealth, KeyHealth, KeyStatus

_STATES: dict[KeyErrorKind, KeyHealth] = {
    "quota": "spent",
    "auth": "rejected",
    "rate_limit": "rate_limited",
}


class _LastErrorFields(TypedDict, total=False):
    last_error: str | None
    last_error_at: float
    last_error_kind: ErrorKind
    last_error_status: int | None


def get_key_status(
    state: EngineState, route: Route, index: int, *, key_id: str | None, origin: str, now: float
) -> KeyStatus:
    key, today = state.get_key_state(route.keys[index]), usage.get_day_number(route, now)
    window: Window = route.quota_window
    used = usage.count_used_calls(key, window, None, today)
    known_reset = route.reset in ("daily", "monthly") and not route.keyless
    resets_at = usage.get_next_window_start(route, window, now) if known_reset else None
    remaining: float | None = None
    total: float | None = None
    unit = "calls"
    counts = [
        (cap, usage.count_used_calls(key, cap.window, cap.operation, today))
        for cap in route.caps
        if cap.operation in (None, route.operation)
    ]
    if counts:
        cap, used = min(counts, key=lambda entry: entry[0].calls - entry[1])
        window, remaining, total = cap.window, max(cap.calls - used, 0), cap.calls
        resets_at = usage.get_cap_reset_time(cap, key, route, now)
    health: KeyHealth = "capped" if remaining == 0 else "ready"
    balance = balances.get_current_balance(key, route, now)
    # With an unknown call cost, only an empty balance is known to be below the cap.
    if (
        balance
        and remaining != 0
        and (remaining is None or balance.remaining <= remaining * route.call_cost)
    ):
        remaining, total, unit = balance.remaining, balance.total, balance.unit
        resets_at = balance.resets_at or resets_at
    cooldown_until = None
    if cooldown := _get_displayed_cooldown(key, route, now):
        health = _STATES[cooldown.kind]
        cooldown_until = min(cooldown.ends_at, cooldown.probe_at)
        # Where the reset day is unknown, the end of the cooldown is only a bound.
        guessed = cooldown.ends_at - cooldown.failed_at >= 31 * usage.DAY
        resets_at = None if cooldown.kind == "auth" or guessed else cooldown.ends_at
        if cooldown.kind == "quota":
            remaining = 0
    return KeyStatus(
        id=key_id,
        number=route.get_key_number(index),
        origin=origin,
        state=health,
        usable=health in ("ready", "rate_limited"),
        current=index == get_current_index(state, route),
        used=used,
        window=window,
        remaining=remaining,
        total=total,
        unit=unit,
        resets_at=resets_at,
        cooldown_until=cooldown_until if cooldown_until and cooldown_until > now else None,
        **get_last_error_fields(key, route),
    )


def get_last_error_fields(state: EngineState | KeyState, route: Route) -> _LastErrorFields:
    record = state.error_record
    if record is None:
        return {"last_error": state.error}
    if record.digest and record.digest not in route.keys:
        return {}  # the key was removed
    return {
        "last_error": state.error,
        "last_error_at": record.failed_at,
        "last_error_kind": record.kind,
        "last_error_status": record.status,
    }


def get_engine_health(
    state: EngineState, route: Route, keys: tuple[KeyStatus, ...], now: float
) -> EngineHealth:
    if not any(key.usable for key in keys):
        return "unavailable"
    if get_engine_cooldown_end(state, route, now):
        return "resting"
    return "slow" if hedging.is_demoted(state.get_health(route.operation), now) else "ready"


def get_engine_cooldown_end(state: EngineState, route: Route, now: float) -> float | None:
    ends_at = state.get_health(route.operation).cooldown_until
    return ends_at if now < ends_at else None


def get_median_ms(state: EngineState, route: Route) -> int | None:
    seconds = hedging.get_median_latency(state.get_health(route.operation))
    return None if seconds is None else round(seconds * 1000)


def _get_displayed_cooldown(key: KeyState, route: Route, now: float) -> Cooldown | None:
    """A rejected key is shown as such until it succeeds, even after its cooldown."""
    cooldown = key.cooldowns.get("all")
    if cooldown and cooldown.kind == "auth":
        return cooldown
    return cooldowns.get_active_cooldown(key, route, now)
