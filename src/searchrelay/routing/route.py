"""An engine as routing sees it, and the parameters of one attempt."""

from msgspec import Struct

from searchrelay.types.attempts import KeyErrorKind
from searchrelay.types.quota import Cap, Operation, Rate, Reset, Window


class Route(Struct, frozen=True, kw_only=True):
    """One engine, for one operation. `keys` are digests; a keyless route has one placeholder."""

    engine: str
    operation: Operation = "search"
    keys: tuple[str, ...]
    keyless: bool = False
    rotate_on: tuple[KeyErrorKind, ...] = ("quota", "auth", "rate_limit")
    reset: Reset = "unknown"
    utc_offset: int = 0
    caps: tuple[Cap, ...] = ()
    free_caps: tuple[Cap, ...] = ()  # past these, a call costs money
    call_cost: float = 0  # in the unit of the vendor's balance
    contract_rates: tuple[Rate, ...] = ()
    user_rate: Rate | None = None
    reserve: bool = False  # paid, or a last resort: used only when no other attempt is running

    @property
    def quota_window(self) -> Window:
        return "day" if self.reset == "daily" or self.keyless else "month"

    def get_key_number(self, index: int) -> int | None:
        return None if self.keyless else index + 1

    def format_label(self, index: int) -> str:
        return self.engine if self.keyless else f"{self.engine} key {index + 1}"


class AttemptContext(Struct):
    """One attempt. The sender sets `sent`, `status` and `advertised_rate`, even on failure."""

    route: Route
    index: int
    timeout: float
    fresh: bool = False  # over a new connection
    sent: bool = False  # the vendor may have received the request
    status: int | None = None
    advertised_rate: Rate | None = None

    @property
    def digest(self) -> str:
        return self.route.keys[self.index]
