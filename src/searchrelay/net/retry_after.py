"""The `Retry-After` header."""

import re
from collections.abc import Mapping
from datetime import UTC
from email.utils import parsedate_to_datetime


def parse_retry_after(headers: Mapping[str, str], now: float) -> float | None:
    """Seconds to wait. A date counts from the response's `Date`, if it has one."""
    value = headers.get("retry-after", "").strip()
    if not value:
        return None
    if re.fullmatch(r"[0-9]{1,10}(\.[0-9]+)?", value):
        return float(value)
    retry_at = _parse_http_date(value)
    if retry_at is None:
        return None
    return max(0.0, retry_at - (_parse_http_date(headers.get("date", "")) or now))


def _parse_http_date(text: str) -> float | None:
    try:
        timestamp = parsedate_to_datetime(text)
        return timestamp.replace(tzinfo=timestamp.tzinfo or UTC).timestamp()
    except ValueError, OverflowError:
        return None
