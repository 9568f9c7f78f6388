"""Divide a size budget between texts."""

from collections.abc import Callable, Sequence


def allocate_fair_shares(demands: Sequence[int], budget: int) -> list[int]:
    """Max-min fair allocation: what a small demand leaves of its share goes to the others."""
    if sum(demands) <= budget:
        return list(demands)
    shares, remaining = [0] * len(demands), max(budget, 0)
    for position, index in enumerate(sorted(range(len(demands)), key=demands.__getitem__)):
        shares[index] = min(demands[index], remaining // (len(demands) - position))
        remaining -= shares[index]
    return shares


def fit_to_bytes(render: Callable[[int], str], max_bytes: int, max_chars: int | None = None) -> str:
    """Call `render` with a decreasing character budget until its text fits `max_bytes` of UTF-8."""
    budget = min(max_chars or max_bytes, max_bytes)
    while (size := len((text := render(budget)).encode())) > max_bytes and budget:
        budget = min(budget, len(text)) * max_bytes // size
    return text
