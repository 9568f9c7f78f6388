"""The hedge delay, the hedge budget, and the demotion of engines that hang."""

from bisect import bisect

from searchrelay.routing.cooldowns import compute_backoff
from searchrelay.types.ledger import Health

_MAX_SAMPLES = 128
_MIN_SAMPLES = 6

# Fractions of an attempt's timeout: 1.2 s, 0.3 s and 5 s for a search by default.
_INITIAL_DELAY, _MIN_DELAY, _MAX_DELAY = 0.12, 0.03, 0.5
# The initial and minimum delays stop scaling with the timeout above this many seconds.
_MAX_SCALE = 20

# The maximum wait of a merge after its first answer, as a fraction of the timeout.
MERGE_GRACE = 0.15

# Each call pays off a fifth of a hedge, so hedges add at most 20% to an engine's calls.
_REPAID_PER_CALL = 0.2
_MAX_DEBT = 10
_MAX_DEMOTION_SECONDS = 900


def get_median_latency(health: Health) -> float | None:
    """The median latency in seconds."""
    ordered = sorted(health.latencies)
    return ordered[len(ordered) // 2] / 1000 if ordered else None


def compute_hedge_delay(health: Health, timeout: float) -> float:
    """Seconds after which about 3 in 100 healthy attempts are still running.

    The tail itself cannot be measured, since hangs and cancelled attempts distort it. So it is
    extrapolated, as for a lognormal, from the spread of the quicker 70%.
    """
    ordered = sorted(health.latencies)
    count, scale = len(ordered), min(timeout, _MAX_SCALE)
    if count < _MIN_SAMPLES:
        seconds = max(_INITIAL_DELAY * scale, 1.5 * ordered[0] / 1000 if count > 1 else 0)
    else:
        spread = ordered[count * 7 // 10] / max(ordered[count // 10], 1)
        tail = ordered[count // 2] * min(max(spread, 1.6), 3.0)
        # The larger the fraction of attempts in the tail, the shorter the delay.
        beyond = 1 - bisect(ordered, tail) / count
        seconds = tail / 1000 * (1 - 2 * min(max(beyond - 0.05, 0), 0.1))
    seconds = min(max(seconds, _MIN_DELAY * scale), _MAX_DELAY * timeout)
    # An engine whose last attempt stalled is hedged earlier.
    return seconds / 2 if health.stall_count else seconds


def record_latency(health: Health, seconds: float) -> None:
    health.latencies.append(round(seconds * 1000))
    del health.latencies[:-_MAX_SAMPLES]


def record_unfinished(health: Health, seconds: float, *, overdue: bool) -> None:
    """`seconds` is a lower bound on the latency, so it is recorded only if it is high."""
    median = get_median_latency(health)
    # A stalled engine has half the delay, so being overdue does not imply a high latency.
    if (overdue and not health.stall_count) or (median is not None and seconds >= median):
        record_latency(health, seconds)


def repay_hedge_debt(health: Health) -> None:
    health.hedge_debt = max(round(health.hedge_debt - _REPAID_PER_CALL, 2), 0)


def can_hedge(health: Health, sent_at: float) -> bool:
    """Whether the attempt sent at the Unix time `sent_at` may be hedged now."""
    return _is_stalled(health, sent_at) or health.hedge_debt + 1 <= _MAX_DEBT


def record_hedge(health: Health, sent_at: float) -> None:
    if not _is_stalled(health, sent_at):
        health.hedge_debt += 1


def has_stalled_since(health: Health, sent_at: float) -> bool:
    """Whether another attempt stalled after `sent_at`, with no success since."""
    return health.stalled_at > sent_at


def _is_stalled(health: Health, sent_at: float) -> bool:
    """A stalled engine is exempt from the budget: it is demoted, so it receives few new calls."""
    return bool(health.stall_count) or has_stalled_since(health, sent_at)


def is_demoted(health: Health, now: float) -> bool:
    return health.demoted_calls > 0 and now < health.demoted_until


def demote_engine(health: Health, stalls_at_send: int, now: float) -> None:
    """Demote for one call after a first stall, which may be an outlier, then with backoff."""
    health.stall_count = max(health.stall_count, stalls_at_send + 1)
    repeats = _count_repeats(health)
    health.demoted_calls = int(compute_backoff(1, repeats, 128))
    health.demoted_until = now + compute_backoff(10, repeats, _MAX_DEMOTION_SECONDS)
    health.stalled_at = now


def clamp_demotion(health: Health, now: float) -> None:
    if (offset := health.stalled_at - now) > 0:
        health.stalled_at = now
        health.demoted_until -= offset
    health.demoted_until = min(health.demoted_until, now + _MAX_DEMOTION_SECONDS)


def record_probe(health: Health, timeout: float, now: float) -> None:
    """Record that one call is testing whether a stalled engine has recovered.

    It stays demoted for other calls meanwhile, unless it stalled only once.
    """
    if _count_repeats(health):
        health.demoted_calls, health.demoted_until = 16, now + timeout
    else:
        health.stall_count = 0


def _count_repeats(health: Health) -> int:
    """Stalls after the first, plus 2 for an engine with too few latency samples."""
    return health.stall_count - 1 + 2 * (len(health.latencies) < _MIN_SAMPLES)


def reset_health(health: Health) -> None:
    health.stall_count = health.demoted_calls = health.failure_count = 0
    health.stalled_at = health.demoted_until = health.cooldown_until = 0
