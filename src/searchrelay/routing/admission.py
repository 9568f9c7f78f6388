"""The two ledger transactions of an attempt: admitting it, and recording its outcome."""

from typing import Literal

from msgspec import Struct

from searchrelay.routing import balances, cooldowns, hedging, last_errors, rate_limits, usage
from searchrelay.routing.clock_changes import correct_future_times
from searchrelay.routing.route import AttemptContext, Route
from searchrelay.types.errors import RelayError
from searchrelay.types.ledger import Cooldown, EngineState, KeyState
from searchrelay.types.quota import Cap

# The maximum wait for a key's next rate limit slot, in seconds.
MAX_SLOT_WAIT = 15.0


class AdmissionRequest(Struct, eq=False):
    """A call's request for one engine. `untried` holds key indexes; None before the first one."""

    route: Route
    untried: list[int] | None = None
    may_demote: bool = False
    overrides: Literal["nothing", "engine cooldown", "all cooldowns"] = "nothing"


class Admission(Struct):
    """Either `index`, the key that was charged for the attempt, or the reasons there is none."""

    untried: list[int]
    index: int | None = None
    sent_at: float = 0  # the Unix time at which it was counted
    hedge_delay: float = 0
    stall_count: int = 0
    demoted: bool = False
    engine_in_cooldown: bool = False
    costs_money: bool = False
    uncounted: bool = False  # the engine has a cap, and the ledger cannot count
    slot_delay: float | None = None  # seconds until the earliest rate limit slot
    capped: list[tuple[int, Cap]] = []
    key_cooldowns: list[tuple[int, Cooldown]] = []


def admit_attempt(
    state: EngineState, request: AdmissionRequest, *, timeout: float, extra: bool, now: float
) -> Admission:
    """Select a key and count the call. An `extra` call (hedge, race or merge) must be free."""
    route, health = request.route, state.get_health(request.route.operation)
    correct_future_times(state, route, now)
    admission = Admission(_order_keys(state, route) if request.untried is None else request.untried)
    if now < health.cooldown_until and request.overrides == "nothing":
        admission.engine_in_cooldown = True
        return admission
    if request.may_demote and hedging.is_demoted(health, now):
        health.demoted_calls -= 1
        admission.demoted = True
        return admission
    admission.index = _choose_key(state, request, admission, extra, now)
    if admission.index is None:
        return admission
    count_attempt(state, route, admission.index, now)
    admission.sent_at, admission.stall_count = now, health.stall_count
    admission.hedge_delay = hedging.compute_hedge_delay(health, timeout)
    if health.stall_count and request.may_demote:
        hedging.record_probe(health, timeout, now)
    return admission


def count_attempt(state: EngineState, route: Route, index: int, now: float) -> None:
    key = state.get_key_state(route.keys[index])
    usage.record_call(key, route, now)
    rate_limits.record_send(key, route, now)
    hedging.repay_hedge_debt(state.get_health(route.operation))


def refund_attempt(state: EngineState, attempt: AttemptContext, sent_at: float) -> None:
    """Return the quota and the rate limit slot of an attempt that never reached the vendor."""
    key = state.get_key_state(attempt.digest)
    usage.refund_call(key, attempt.route, sent_at)
    rate_limits.release_slot(key, attempt.route, sent_at)


def record_success(
    state: EngineState, attempt: AttemptContext, sent_at: float, seconds: float
) -> None:
    route, key = attempt.route, _record_advertised_rate(state, attempt)
    health = state.get_health(route.operation)
    hedging.record_latency(health, seconds)
    hedging.reset_health(health)
    cooldowns.clear_cooldowns(key, route, sent_at)
    last_errors.clear_errors(state, attempt, sent_at)
    balances.deduct_call_cost(key, route, sent_at)


def record_failure(
    state: EngineState, attempt: AttemptContext, error: RelayError, sent_at: float, now: float
) -> None:
    route, key = attempt.route, _record_advertised_rate(state, attempt)
    # A `network` error after sending is the proxy's own rejection.
    if not attempt.sent or error.kind == "network":
        refund_attempt(state, attempt, sent_at)
    if error.kind in ("quota", "auth", "rate_limit"):
        last_errors.record_error(state, error, now, attempt.digest)
        cooldowns.start_key_cooldown(key, route, error.kind, error.retry_after, now)
        if error.kind == "rate_limit":
            rate_limits.throttle_key(key, error.retry_after, now)
        # Only a call whose key is still current advances it, so that no key is skipped.
        if error.kind in route.rotate_on and get_current_index(state, route) == attempt.index:
            state.current = route.keys[(attempt.index + 1) % len(route.keys)]
        return
    last_errors.record_error(state, error, now)
    if error.kind in ("outage", "timeout", "bad_response"):
        cooldowns.record_engine_failure(state.get_health(route.operation), now)


def get_current_index(state: EngineState, route: Route) -> int:
    return route.keys.index(state.current) if state.current in route.keys else 0


def _order_keys(state: EngineState, route: Route) -> list[int]:
    current = get_current_index(state, route)
    return [*range(current, len(route.keys)), *range(current)]


def _choose_key(
    state: EngineState, request: AdmissionRequest, admission: Admission, extra: bool, now: float
) -> int | None:
    route = request.route
    for index in admission.untried:
        key = state.get_key_state(route.keys[index])
        if cap := usage.find_reached_cap(route.caps, key, route, now):
            admission.capped.append((index, cap))
            continue
        slot = rate_limits.get_next_slot(key, route, now)
        cooldown = (
            None
            if request.overrides == "all cooldowns"
            else cooldowns.get_active_cooldown(key, route, now)
        )
        if (
            cooldown
            and cooldown.kind == "rate_limit"
            and _is_within_slot_wait(cooldown.ends_at - now)
        ):
            slot, cooldown = max(slot, cooldown.ends_at), None
        if cooldown and now < cooldown.probe_at:
            admission.key_cooldowns.append((index, cooldown))
            if cooldown.kind not in route.rotate_on:
                break
        elif slot > now:
            admission.slot_delay = min(slot - now, admission.slot_delay or slot - now)
            if "rate_limit" not in route.rotate_on:
                break
        elif (extra or _is_within_slot_wait(admission.slot_delay)) and usage.find_reached_cap(
            route.free_caps, key, route, now
        ):
            admission.costs_money = True
        else:
            if cooldown:
                cooldowns.claim_probe(cooldown, now)
            if any(
                get_current_index(state, route) == passed for passed, _ in admission.key_cooldowns
            ):
                state.current = route.keys[index]
            return index
    return None


def _is_within_slot_wait(delay: float | None) -> bool:
    return delay is not None and delay <= MAX_SLOT_WAIT


def _record_advertised_rate(state: EngineState, attempt: AttemptContext) -> KeyState:
    key = state.get_key_state(attempt.digest)
    if attempt.advertised_rate:
        key.advertised_rates[attempt.route.operation] = attempt.advertised_rate
    return key
