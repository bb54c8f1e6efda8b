"""The days on which government offices work, and so publish."""

from collections.abc import Iterator
from datetime import date, timedelta
from functools import cache


def working_days(after: str, until: str) -> Iterator[str]:
    day, last = date.fromisoformat(after), date.fromisoformat(until)
    while (day := day + timedelta(days=1)) <= last:
        if _is_working_day(day):
            yield day.isoformat()


@cache
def _is_working_day(day: date) -> bool:
    import jpholiday

    is_new_year = (day.month, day.day) >= (12, 29) or (day.month, day.day) <= (1, 3)
    return day.weekday() < 5 and not is_new_year and not jpholiday.is_holiday(day)
