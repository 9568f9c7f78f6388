from datetime import datetime
from email.utils import format_datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from searchrelay.common.dates import parse_iso_date
from tests.engines.helpers import NOW

DATE_FORMATS = {
    "2026-01-05": [
        "2026-01-05", " 2026/1/5 ", "2026.01.05", "2026年1月5日", "2026. 1. 5.", "Jan 5, 2026",
        "JANUARY 5th, 2026", "Monday, January 5, 2026", "5 January 2026", "5. Januar 2026",
        "5 janv. 2026", "5 de enero de 2026", "5 янв. 2026 г.", "Jan\u00a05, 2026",
    ],
    "2026-07-01": ["1er juillet 2026"],
    "2026-01-05T10:00:00Z": [
        "2026-01-05T10:00:00.000Z", "2026-01-05T10:00:00+00:00", "Mon, 05 Jan 2026 10:00:00 GMT",
    ],
    "2026-01-05T10:00:00+08:00": ["2026-01-05T10:00:00+08:00", "5 Jan 2026 10:00 +0800"],
    "2026-01-05T10:00:00": ["2026-01-05T10:00:00", "2026-01-05 10:00:00"],
    "2026-03-15": ["5 minutes ago", "an hour ago", "3 小时前", "today"],
    "2026-03-14": ["13 hours ago", "a day ago", "Yesterday", "昨天"],
    "2026-03-12": [
        "3 days ago", "3天前", "3 日前", "3일 전", "vor 3 Tagen", "il y a 3 jours", "hace 3 días",
    ],
    "2026-03-01": ["2 weeks ago"],
    "2026-02-13": ["1 month ago", "1个月前"],
    "2025-03-15": ["1 year ago"],
    None: [
        None, "", "N/A", "2026", "05/01/2026", "2026-13-45", "Feb 30, 2026", "Foo 5, 2026",
        "5 apples ago", "9999 years ago", "0001-01-01T00:00:00Z", "1970-01-01T00:00:00Z",
        "1767607200", "Jan 5, 2026 " + "x" * 100,
    ],
}  # fmt: skip


@pytest.mark.parametrize("expected", DATE_FORMATS)
def test_each_date_format(expected):
    for text in DATE_FORMATS[expected]:
        assert (text, parse_iso_date(text, NOW)) == (text, expected)


def test_offset_applies_only_where_no_zone_is_stated():
    assert parse_iso_date("2026-01-05 10:00:00", NOW, 8) == "2026-01-05T10:00:00+08:00"
    assert parse_iso_date("2026-01-05T10:00:00Z", NOW, 8) == "2026-01-05T10:00:00Z"
    assert parse_iso_date("2026-01-05", NOW, 8) == "2026-01-05"
    assert parse_iso_date("13 hours ago", NOW, 8) == "2026-03-15"


@given(st.datetimes(datetime(1971, 1, 1), datetime(2200, 1, 1)))
def test_rfc_2822_date_round_trips(timestamp):
    assert parse_iso_date(format_datetime(timestamp), NOW) == f"{timestamp:%Y-%m-%dT%H:%M:%S}Z"


@given(st.text() | st.text("0123456789-:TZ+ ./年月²٣"))
def test_any_text_gives_iso_8601_or_nothing(text):
    found = parse_iso_date(text, NOW)
    assert (
        found is None
        or parse_iso_date(datetime.fromisoformat(found).isoformat(), NOW)[:10] == found[:10]
    )
