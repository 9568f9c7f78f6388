"""The state of engines and keys, as `status` and the card show it. Times are Unix times."""

from typing import Literal

from msgspec import Struct, field

from searchrelay.types.attempts import ErrorKind
from searchrelay.types.quota import Operation, Window

KeyHealth = Literal["ready", "spent", "rejected", "rate_limited", "capped"]
EngineHealth = Literal["ready", "slow", "resting", "unavailable", "off"]


class _FailureStatus(Struct, frozen=True, kw_only=True):
    """An error stored by release 0.1.0 has `last_error` only."""

    cooldown_until: float | None = None
    last_error: str | None = None
    last_error_at: float | None = None
    last_error_kind: ErrorKind | None = None
    last_error_status: int | None = None


class KeyStatus(_FailureStatus, frozen=True, kw_only=True):
    """`used` counts this machine's calls in `window`. `remaining` and `total` are in `unit`:
    they describe the nearest cap or the vendor's balance, whichever allows fewer calls, and are
    None without either. The remaining quota is available only if the key is `usable`.
    """

    id: str | None

    number: int | None
    origin: str
    state: KeyHealth
    usable: bool
    current: bool
    used: int
    window: Window
    remaining: float | None = field(name="left")
    total: float | None
    unit: str
    resets_at: float | None


class EngineStatus(_FailureStatus, frozen=True, kw_only=True):
    """`in_use` means that the user configured it; `keyless` lists its active keyless routes.

    "slow" is an engine demoted for hanging, "unavailable" one with no usable key.
    """

    id: str
    type: str
    name: str
    in_use: bool
    keyless: tuple[Operation, ...]
    state: EngineHealth
    keys: tuple[KeyStatus, ...]
    median_ms: int | None = field(name="usual_ms")
    daily_limit: int | None
    monthly_limit: int | None


class Status(Struct, frozen=True, kw_only=True):
    """Every engine, in call order, those in use first."""

    engines: tuple[EngineStatus, ...]
    notices: tuple[str, ...] = ()
