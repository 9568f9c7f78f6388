"""Corrects stored times that lie in the future because the system clock was set back."""

from searchrelay.routing import cooldowns, hedging, rate_limits, usage
from searchrelay.routing.route import Route
from searchrelay.types.ledger import EngineState, ErrorRecord


def correct_future_times(state: EngineState, route: Route, now: float) -> None:
    """Afterwards no cooldown, demotion or rate limit lasts longer than its duration from `now`."""
    for health in state.health.values():
        cooldowns.clamp_engine_cooldown(health, now)
        hedging.clamp_demotion(health, now)
    for key in state.keys.values():
        cooldowns.clamp_key_cooldowns(key, now)
        rate_limits.clamp_send_times(key, now)
        usage.redate_future_days(key, route, now)
        key.balance_at = min(key.balance_at, now)
        _clamp_error_time(key.error_record, now)
    _clamp_error_time(state.error_record, now)


def _clamp_error_time(record: ErrorRecord | None, now: float) -> None:
    if record and record.failed_at > now:
        record.failed_at = now
