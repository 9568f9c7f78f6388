"""Per-key rate limiting with a sliding window of send times."""

from searchrelay.routing.route import Route
from searchrelay.types.ledger import KeyState, Scope
from searchrelay.types.quota import Rate

# A margin for network jitter, as a fraction of the window up to 1 s.
_JITTER = 0.1
_THROTTLE_SECONDS = 30.0
_MAX_THROTTLE_INTERVAL = 3.0
# Older calls are counted in batches, so that a key's stored state does not grow with its rate.
_MAX_SEND_TIMES = 64
_BATCHES_PER_WINDOW = 60


def get_next_slot(key: KeyState, route: Route, now: float) -> float:
    """The earliest time at which one more call is within every applicable rate limit."""
    slot = now
    for rate in _get_rates(key, route, now):
        sent_at = _find_send_time(key, _get_scope(route), rate.calls)
        slot = max(slot, sent_at + _get_window_seconds(rate))
    return slot


def record_send(key: KeyState, route: Route, now: float) -> None:
    window = max(map(_get_window_seconds, _get_rates(key, route, now)), default=0)
    scope, expired_at = _get_scope(route), now - window
    sent = [*(time for time in key.send_times.get(scope, ()) if time > expired_at), now]
    batches = [batch for batch in key.send_batches.pop(scope, ()) if batch[0] > expired_at]
    interval = window / _BATCHES_PER_WINDOW
    for time in sent[:-_MAX_SEND_TIMES]:
        is_same_interval = batches and batches[-1][0] // interval == time // interval
        latest, count = batches.pop() if is_same_interval else (time, 0)
        batches.append((max(latest, time), count + 1))
    key.send_times[scope] = sent[-_MAX_SEND_TIMES:]
    if batches:
        key.send_batches[scope] = batches


def release_slot(key: KeyState, route: Route, sent_at: float) -> None:
    """Undo `record_send` for a request that was never sent, unless it is already in a batch."""
    if sent_at in (sent := key.send_times.get(_get_scope(route), [])):
        sent.remove(sent_at)


def clamp_send_times(key: KeyState, now: float) -> None:
    key.throttled_until = min(key.throttled_until, now + _THROTTLE_SECONDS)
    for scope, sent in key.send_times.items():
        if sent and sent[-1] > now:
            key.send_times[scope] = [min(time, now) for time in sent]
    for scope, batches in key.send_batches.items():
        if batches and batches[-1][0] > now:
            key.send_batches[scope] = [(min(time, now), count) for time, count in batches]


def throttle_key(key: KeyState, retry_after: float | None, now: float) -> None:
    """After a 429, serialize calls, so that the rejected ones are not all retried at once."""
    key.throttle_rate = Rate(1, min(retry_after or 1.0, _MAX_THROTTLE_INTERVAL))
    key.throttled_until = now + _THROTTLE_SECONDS


def _find_send_time(key: KeyState, scope: Scope, rank: int) -> float:
    """An upper bound on the send time of the `rank`-th most recent call; -inf if there is none."""
    sent = key.send_times.get(scope, ())
    if rank <= len(sent):
        return sent[-rank]
    rank -= len(sent)
    for time, count in reversed(key.send_batches.get(scope, ())):
        if (rank := rank - count) <= 0:
            return time
    return float("-inf")


def _get_rates(key: KeyState, route: Route, now: float) -> tuple[Rate, ...]:
    stated = tuple(filter(None, (route.user_rate, key.advertised_rates.get(route.operation))))
    rates = stated or route.contract_rates
    return (*rates, key.throttle_rate) if key.throttle_rate and now < key.throttled_until else rates


def _get_scope(route: Route) -> Scope:
    return "all" if route.user_rate else route.operation


def _get_window_seconds(rate: Rate) -> float:
    return rate.seconds + _JITTER * min(rate.seconds, 1)
