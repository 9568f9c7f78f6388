"""Quotas and rate limits of a key."""

from typing import Literal

from msgspec import Struct, field

Operation = Literal["search", "fetch"]

# When an exhausted quota resets: at midnight, on the 1st, monthly on an unknown day, or never.
Reset = Literal["daily", "monthly", "unknown", "never"]

# A calendar day, a calendar month, or the last 31 days.
Window = Literal["day", "month", "rolling"]


class Cap(Struct, frozen=True):
    """At most `calls` per key in a window; of one operation, or of all when that is None."""

    calls: int
    window: Window
    operation: Operation | None = None


class Rate(Struct, frozen=True):
    """At most `calls` per key in any span of `seconds`."""

    calls: int
    seconds: float


class Balance(Struct, frozen=True, kw_only=True):
    """A key's remaining quota, as reported by the vendor. `resets_at` is a Unix time."""

    remaining: float = field(name="left")
    total: float | None = None
    unit: str = "credits"
    resets_at: float | None = None
