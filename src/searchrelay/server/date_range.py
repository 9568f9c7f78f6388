"""An arbitrary range of publication dates, on top of the engines' freshness filter."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from searchrelay.types.query import Freshness
from searchrelay.types.results import Source

_FRESHNESS_DAYS: dict[Freshness, int] = {"day": 1, "week": 7, "month": 30, "year": 365}


@dataclass(frozen=True, slots=True)
class DateRange:
    """Both bounds are inclusive."""

    start: date = date.min
    end: date = date.max

    def get_freshness(self, today: date) -> Freshness | None:
        """Return the narrowest freshness that covers the range, if any does."""
        age_days = (today - self.start).days
        return next((name for name, days in _FRESHNESS_DAYS.items() if age_days <= days), None)

    def filter_sources(self, sources: Sequence[Source]) -> tuple[list[Source], list[str]]:
        """Remove sources dated outside the range, and return notices about the others."""
        if self == DateRange():
            return list(sources), []
        start, end = self.start.isoformat(), self.end.isoformat()
        selected = [
            source
            for source in sources
            if not source.published_at or start <= source.published_at[: len(start)] <= end
        ]
        notices = []
        if removed_count := len(sources) - len(selected):
            notices.append(f"Results removed for a date outside the range: {removed_count}.")
        if undated_count := sum(not source.published_at for source in selected):
            notices.append(f"Results with no date, possibly outside the range: {undated_count}.")
        return selected, notices
