"""Dates as vendors and pages write them, turned into ISO 8601."""

import re
from datetime import UTC, date, datetime, timedelta, timezone

_MAX_CHARS = 64
_MONTHS = {
    name: number
    for number, names in enumerate(
        (
            "jan ene gen янв",
            "feb fév fev фев",
            "mar mär mrt maa мар",
            "apr avr abr апр",
            "may mai mag mei мая май",
            "jun juin giu июн",
            "jul juil lug июл",
            "aug aoû ago авг",
            "sep set сен",
            "oct okt ott out окт",
            "nov ноя",
            "dec déc dez dic дек",
        ),
        start=1,
    )
    for name in names.split()
}
_DAY = 86_400
_EPOCH_ORDINAL = date(1970, 1, 1).toordinal()
_UNITS = (
    (("sec", "sek", "seg", "秒", "초"), 1),
    (("min", "分", "분"), 60),
    (("hour", "hr", "stunde", "heure", "hora", "小时", "小時", "時間", "시간"), 3600),
    (("day", "tag", "jour", "día", "dia", "天", "日", "일"), _DAY),
    (("week", "woche", "sema", "周", "週", "星期", "주"), 7 * _DAY),
    (("mo", "mes", "mês", "个月", "個月", "か月", "ヶ月", "개월"), 30 * _DAY),
    (("year", "yr", "jahr", "an", "año", "年", "년"), 365 * _DAY),
)
_DAYS_AGO = {"today": 0, "今天": 0, "yesterday": 1, "昨天": 1, "前天": 2}

# Compiled on first use by `re`: a search whose dates are all ISO compiles none of them.
_NUMERIC = r"(\d{4}) ?[-/.年년] ?(\d\d?) ?[-/.月월] ?(\d\d?)(?!\d)"
_DAY_FIRST = r"(?:\w+, )?(\d\d?)(?:st|nd|rd|th|er|\.)? (?:de )?([^\W\d]+)\.?,? (?:de )?(\d{4})\b"
_MONTH_FIRST = r"(?:\w+, )?([^\W\d]+)\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})\b"
_TIME_OF_DAY = r" (\d\d):(\d\d)(?::(\d\d))? ?(gmt|utc?|z|[+-]\d{4})"
_AGO_AFTER = r"(\d{1,4}|an?(?= )) ?([^\W\d]+?) ?(?:ago|前|전)"
_AGO_BEFORE = r"(?:vor|il y a|hace|há) (\d{1,4}) ([^\W\d]+)"


def parse_iso_date(text: str | None, now: float, utc_offset: int | None = None) -> str | None:
    """The date or time that `text` names, or None where it names none, or might name two.

    "3 days ago" counts back from the Unix time `now`. `utc_offset`, in hours, is the zone of a
    time that states none; without it such a time stays without a zone.
    """
    if not text or len(text) > _MAX_CHARS:
        return None
    text = " ".join(text.split())
    zone = None if utc_offset is None else timezone(timedelta(hours=utc_offset))
    try:
        parsed = (
            _parse_iso_format(text)
            or _parse_absolute(text.lower())
            or _parse_relative(text.lower(), now, zone)
        )
    except ValueError, OverflowError, OSError:
        return None
    # Year 1 and the Unix epoch are what programs write for "no date".
    if parsed is None or parsed.year < 1000 or parsed.toordinal() == _EPOCH_ORDINAL:
        return None
    if not isinstance(parsed, datetime):
        return parsed.isoformat()
    parsed = parsed.replace(microsecond=0, tzinfo=parsed.tzinfo or zone)
    return parsed.isoformat().replace("+00:00", "Z")


def _parse_iso_format(text: str) -> date | None:
    try:
        if len(text) <= len("2026-01-05"):
            return date.fromisoformat(text)
        # Python would read "2026-01-05-12" or ten digits as a time, too.
        return datetime.fromisoformat(text) if text[4] == "-" and text[10] in "T " else None
    except ValueError:
        return None


def _parse_absolute(text: str) -> date | None:
    if match := re.match(_NUMERIC, text):
        return date(*map(int, match.groups()))
    if match := re.match(_DAY_FIRST, text):
        day, name, year = match.groups()
    elif match := re.match(_MONTH_FIRST, text):
        name, day, year = match.groups()
    else:
        return None
    month = _MONTHS.get(name[:4]) or _MONTHS.get(name[:3])
    if month is None:
        return None
    absolute_date = date(int(year), month, int(day))
    if time_match := re.fullmatch(_TIME_OF_DAY, text[match.end() :]):
        hour, minute, second, zone = time_match.groups("00")
        offset = zone if zone[0] in "+-" else "Z"
        return datetime.fromisoformat(f"{absolute_date}T{hour}:{minute}:{second}{offset}")
    return absolute_date


def _parse_relative(text: str, now: float, zone: timezone | None) -> date | None:
    if text in _DAYS_AGO:
        seconds = _DAYS_AGO[text] * _DAY
    elif match := re.fullmatch(_AGO_AFTER, text) or re.fullmatch(_AGO_BEFORE, text):
        amount, word = match.groups()
        unit = next((unit for names, unit in _UNITS if word.startswith(names)), None)
        if unit is None:
            return None
        seconds = unit * (int(amount) if amount.isdigit() else 1)
    else:
        return None
    return datetime.fromtimestamp(now - seconds, zone or UTC).date()
