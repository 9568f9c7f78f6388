"""A vendor's reported balance, reduced by the calls made since it was read."""

from msgspec.structs import replace

from searchrelay.routing import usage
from searchrelay.routing.route import Route
from searchrelay.types.ledger import KeyState
from searchrelay.types.quota import Balance


def record_balance(key: KeyState, balance: Balance, now: float) -> None:
    """Remaining credit ends a quota cooldown, and a known reset time shortens it."""
    key.balance, key.balance_at = balance, now
    cooldown = key.cooldowns.get("all")
    if cooldown and (balance.remaining > 0 or cooldown.kind == "auth"):
        del key.cooldowns["all"]
    elif cooldown and balance.resets_at:
        cooldown.ends_at = balance.resets_at


def deduct_call_cost(key: KeyState, route: Route, sent_at: float) -> None:
    """Deduct a successful call, unless the balance was read after it was sent."""
    if key.balance and key.balance_at <= sent_at:
        remaining = round(key.balance.remaining - route.call_cost, 6)
        # A success that the balance could not pay for means that credit was added.
        key.balance = replace(key.balance, remaining=remaining) if remaining >= 0 else None


def get_current_balance(key: KeyState, route: Route, now: float) -> Balance | None:
    """The balance until the quota resets or, if the reset time is unknown, for one day."""
    if key.balance is None:
        return None
    expires_at = key.balance_at + usage.DAY
    if route.reset in ("daily", "monthly"):
        expires_at = usage.get_next_window_start(route, route.quota_window, key.balance_at)
    return key.balance if now < (key.balance.resets_at or expires_at) else None
