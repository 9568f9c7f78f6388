"""Cooldowns of failed keys and failing engines. Durations are in seconds."""

from searchrelay.routing.route import Route
from searchrelay.routing.usage import (
    DAY,
    HOUR,
    get_day_number,
    get_day_start,
    get_first_day,
    get_next_window_start,
)
from searchrelay.types.attempts import KeyErrorKind
from searchrelay.types.ledger import Cooldown, Health, KeyState, Scope

_FAILURES_BEFORE_COOLDOWN = 3
_MAX_COOLDOWN = 3650 * DAY


def compute_backoff(initial: float, repeats: int, maximum: float) -> float:
    return min(initial * 4.0 ** min(repeats, 16), maximum)


def get_active_cooldown(key: KeyState, route: Route, now: float) -> Cooldown | None:
    """Of the cooldowns that apply to the route's operation at `now`, the one that ends last."""
    latest = None
    for scope in ("all", route.operation):
        cooldown = key.cooldowns.get(scope)
        if cooldown and cooldown.ends_at > (latest.ends_at if latest else now):
            latest = cooldown
    return latest


def start_key_cooldown(
    key: KeyState, route: Route, kind: KeyErrorKind, retry_after: float | None, now: float
) -> None:
    scope = _get_scope(route, kind)
    previous = key.cooldowns.get(scope)
    repeats = 0
    if previous and previous.kind == kind:
        # Concurrent failures count as one, not as repeats.
        repeats = previous.repeat_count + (now >= previous.ends_at)
    if kind == "auth":
        # Without a key, this is the user's own server, which can be reconfigured quickly.
        ends_at = now + (60 if route.keyless else compute_backoff(600, repeats, DAY))
    elif retry_after is not None:
        ends_at = now + min(retry_after, HOUR if kind == "rate_limit" else 31 * DAY)
    elif kind == "rate_limit":
        ends_at = now + compute_backoff(1, repeats, 900)
    else:
        ends_at = _get_reset_time(key, route, repeats, now)
    probe_at = now + (2 if route.reset == "unknown" else 4) * DAY
    if previous and previous.kind == kind:
        probe_at = max(probe_at, previous.probe_at)
    key.cooldowns[scope] = Cooldown(kind, now, ends_at, probe_at, repeats)


def claim_probe(cooldown: Cooldown, now: float) -> None:
    """Postpone `probe_at`, so that only one of several concurrent calls probes the key."""
    cooldown.probe_at = now + min(3 * (now - cooldown.failed_at), 10 * DAY)


def clear_cooldowns(key: KeyState, route: Route, sent_at: float) -> None:
    """Delete cooldowns that began by `sent_at`, the Unix send time of a successful request."""
    for scope in ("all", route.operation):
        if (cooldown := key.cooldowns.get(scope)) and cooldown.failed_at <= sent_at:
            del key.cooldowns[scope]


def record_engine_failure(health: Health, now: float) -> None:
    if now < health.cooldown_until:
        return
    health.failure_count += 1
    if health.failure_count >= _FAILURES_BEFORE_COOLDOWN:
        health.cooldown_until = now + _get_engine_cooldown_seconds(health)


def clamp_engine_cooldown(health: Health, now: float) -> None:
    if health.cooldown_until > now:
        latest_end = now + _get_engine_cooldown_seconds(health)
        health.cooldown_until = min(health.cooldown_until, latest_end)


def clamp_key_cooldowns(key: KeyState, now: float) -> None:
    for cooldown in key.cooldowns.values():
        if (offset := cooldown.failed_at - now) > 0:
            cooldown.failed_at = now
            cooldown.ends_at -= offset
            cooldown.probe_at -= offset


def _get_engine_cooldown_seconds(health: Health) -> float:
    return compute_backoff(15, max(health.failure_count - _FAILURES_BEFORE_COOLDOWN, 0), 300)


def _get_reset_time(key: KeyState, route: Route, repeats: int, now: float) -> float:
    if key.balance and key.balance.resets_at and key.balance.resets_at > now:
        return key.balance.resets_at
    if route.keyless:
        # Keyless quotas reset at least daily, and are shared by all users of an IP address.
        return now + compute_backoff(HOUR, repeats, 12 * HOUR)
    if route.reset in ("never", "unknown"):
        return now + (_MAX_COOLDOWN if route.reset == "never" else 31 * DAY)
    window = route.quota_window
    window_start = get_day_start(route, get_first_day(window, get_day_number(route, now)))
    if repeats and now - window_start < 12 * HOUR:
        # Still exhausted after midnight: the vendor's day may start in another time zone.
        return now + 3 * HOUR
    return get_next_window_start(route, window, now)


def _get_scope(route: Route, kind: KeyErrorKind) -> Scope:
    metered_separately = any(cap.operation for cap in route.free_caps)
    return (
        route.operation
        if kind == "rate_limit" or (kind == "quota" and metered_separately)
        else "all"
    )
