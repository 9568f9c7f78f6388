"""Error kinds, and the record of one attempt."""

from typing import Literal

from msgspec import Struct

KeyErrorKind = Literal["quota", "auth", "rate_limit"]
ErrorKind = Literal[
    KeyErrorKind,
    "outage",
    "timeout",
    "bad_response",
    "bad_request",
    "network",
    "capped",
    "unreadable",
    "blocked",
    "too_large",
    "unsupported",
    "disabled",
    "invalid",
    "settings",
]
Outcome = Literal["ok", "empty", "cancelled", ErrorKind]


class Attempt(Struct, frozen=True):
    """One try of one engine. `key_number` counts from 1, and is None where no key was used."""

    engine: str
    key_number: int | None
    outcome: Outcome
    status: int | None = None
    retry_after: float | None = None
    ms: int = 0
