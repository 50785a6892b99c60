"""The user's days, and DeepSeek's peak hours."""

import json
import time
from datetime import UTC, date, datetime, timedelta
from functools import cache

from dshd.base.clock import DAY_MS, HOUR_MS
from dshd.base.language import listed
from dshd.costs.lists import TABLES, PeakDays, deepseek_lists, list_number_at

PEAK_HOURS_UTC = frozenset({1, 2, 3, 6, 7, 8, 9})  # They fall on the same date in Beijing.
TIMES_MS = DAY_MS, 32 * 10**12  # Windows has no local time for the first day of 1970, nor after the year 3000.
EPOCH = date(1970, 1, 1)


def local_day(time_ms: int) -> date:
    """The days of reports, and of a price's `since`."""
    return date(*time.localtime(min(max(time_ms, TIMES_MS[0]), TIMES_MS[1]) // 1000)[:3])


def utc_day(time_ms: int) -> date:
    return EPOCH + timedelta(min(time_ms, TIMES_MS[1]) // DAY_MS)


def is_peak(time_ms: int, days: PeakDays | None = None) -> bool:
    """By the list of that moment, unless other days are given."""
    if time_ms // HOUR_MS % 24 not in PEAK_HOURS_UTC:
        return False
    days, day = days or deepseek_lists()[list_number_at(time_ms)].peak_days, utc_day(time_ms)
    if days in ("none", "all"):
        return days == "all"
    return day.weekday() < 5 and (days == "weekdays" or day.isoformat() not in _holidays())


def peak_ends(time_ms: int) -> int:
    """The first moment from this one on that is off-peak."""
    while is_peak(time_ms):
        time_ms += HOUR_MS - time_ms % HOUR_MS
    return time_ms


def peak_hours(today: date) -> str:
    """In local time, as `09:00-12:00 and 14:00-18:00`."""
    edges = sorted(PEAK_HOURS_UTC ^ {hour + 1 for hour in PEAK_HOURS_UTC})
    local = [f"{datetime(today.year, today.month, today.day, hour, tzinfo=UTC).astimezone():%H:%M}" for hour in edges]
    return listed(map("-".join, zip(local[::2], local[1::2], strict=True)), with_and=True)


@cache
def _holidays() -> frozenset[str]:
    return frozenset(json.loads((TABLES / "holidays.json").read_bytes())["days"])
