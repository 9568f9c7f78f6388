"""Counting a key's calls against its caps, on the vendor's calendar."""

from datetime import date, timedelta

from searchrelay.routing.route import Route
from searchrelay.types.ledger import KeyState
from searchrelay.types.quota import Cap, Operation, Window

HOUR = 3600
DAY = 24 * HOUR
ROLLING_DAYS = 31
# A rolling window, today, and some days recorded under a wrong clock.
_MAX_STORED_DAYS = ROLLING_DAYS + 1 + 8
_EPOCH = date(1970, 1, 1)


def get_day_number(route: Route, now: float) -> int:
    return int((now + route.utc_offset * HOUR) // DAY)


def get_day_start(route: Route, day: int) -> float:
    return day * DAY - route.utc_offset * HOUR


def get_first_day(window: Window, today: int) -> int:
    """The oldest day that still counts. A rolling window keeps 31 whole days besides today."""
    if window == "month":
        return today - (_EPOCH + timedelta(today)).day + 1
    return today if window == "day" else today - ROLLING_DAYS


def get_next_window_start(route: Route, window: Window, now: float) -> float:
    """When the next calendar day or month starts."""
    today = get_day_number(route, now)
    day = (
        today + 1 if window == "day" else get_first_day("month", get_first_day("month", today) + 31)
    )
    return get_day_start(route, day)


def count_used_calls(key: KeyState, window: Window, operation: Operation | None, today: int) -> int:
    since = get_first_day(window, today)
    return sum(
        calls.get(operation, 0) if operation else sum(calls.values())
        for day, calls in key.usage.items()
        if day >= since and _get_counted_day(key, day, today) >= since
    )


def find_reached_cap(caps: tuple[Cap, ...], key: KeyState, route: Route, now: float) -> Cap | None:
    """The first cap that one more call would exceed."""
    for cap in caps:
        if cap.operation in (None, route.operation) and (
            count_used_calls(key, cap.window, cap.operation, get_day_number(route, now))
            >= cap.calls
        ):
            return cap
    return None


def get_cap_reset_time(cap: Cap, key: KeyState, route: Route, now: float) -> float | None:
    """When calls next drop out of the cap's window."""
    if cap.window != "rolling":
        return get_next_window_start(route, cap.window, now)
    today = get_day_number(route, now)
    counted_days = (_get_counted_day(key, day, today) for day in key.usage)
    days = [day for day in counted_days if day >= get_first_day("rolling", today)]
    return get_day_start(route, min(days) + ROLLING_DAYS + 1) if days else None


def record_call(key: KeyState, route: Route, now: float) -> None:
    today = get_day_number(route, now)
    if today not in key.usage:
        key.usage[today] = {}
        # Pruned by count, not by date: one call under a wrong clock must not erase the others.
        for day in list(key.usage)[:-_MAX_STORED_DAYS]:
            del key.usage[day]
            key.redated_days.pop(day, None)
    key.redated_days.pop(today, None)
    calls = key.usage[today]
    calls[route.operation] = calls.get(route.operation, 0) + 1


def refund_call(key: KeyState, route: Route, counted_at: float) -> None:
    calls = key.usage.get(get_day_number(route, counted_at), {})
    if calls.get(route.operation):
        calls[route.operation] -= 1


def redate_future_days(key: KeyState, route: Route, now: float) -> None:
    """Count calls that are dated in the future as made today, the latest that they can be.

    The stored dates are unchanged, since it may be the current clock that is wrong.
    """
    today = get_day_number(route, now)
    for day in key.usage:
        if day > today:
            key.redated_days.setdefault(day, today)


def _get_counted_day(key: KeyState, day: int, today: int) -> int:
    return day if day <= today else key.redated_days.get(day, today)
