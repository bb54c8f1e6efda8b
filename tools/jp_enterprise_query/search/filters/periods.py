"""Bounds on the founding date. Either side may be only a year or a month."""

import calendar
import re
from collections.abc import Iterator
from datetime import date

from pyroaring import BitMap

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.filters.conditions import Condition, Verdict


def period(text: str, flag: str) -> tuple[date, date]:
    """The first and last day of a date as a user writes it."""
    try:
        if not re.fullmatch(r"[12]\d{3}(-\d\d){0,2}", text):
            from jp_enterprise_query.japanese.dates import read_date

            text = read_date(text)
        year, *rest = map(int, text.split("-"))
        first = date(year, *(*rest, 1, 1)[:2])
    except ValueError as error:
        raise BadRequest(
            f"{flag} {text[:40]!r} is not a date ({error}). Write 2015, 2015-04 or 2015-04-01."
        ) from None
    last_month = first.month if rest else 12
    last_day = first.day if len(rest) == 2 else calendar.monthrange(year, last_month)[1]
    return first, date(year, last_month, last_day)


def founded(index: Index, after: str | None, before: str | None) -> Iterator[Condition]:
    first = period(after, "--founded-after")[0] if after is not None else None
    last = period(before, "--founded-before")[1] if before is not None else None
    if first and last and first > last:
        raise BadRequest(f"--founded-after {after} is later than --founded-before {before}.")
    if first:
        yield _bound(index, "after", first, first.day == 1, first.month == 1)
    if last:
        ends_month = last.day == calendar.monthrange(last.year, last.month)[1]
        yield _bound(index, "before", last, ends_month, last.month == 12)


def _bound(
    index: Index, side: str, day: date, at_month_edge: bool, in_edge_month: bool
) -> Condition:
    """Dates are stored as YYYYMMDD with 00 for what is not known.

    A company founded "in 2015" cannot be judged against a bound in the middle of 2015.
    """
    year = day.year * 10_000
    month = year + day.month * 100
    at_year_edge = at_month_edge and in_edge_month
    straddling = [*([] if at_year_edge else [year]), *([] if at_month_edge else [month])]
    earliest = year if at_year_edge else month if at_month_edge else month + day.day
    low, high = (earliest, None) if side == "after" else (0, month + day.day)
    dates = index.sliced("founded")

    def test(rows: BitMap) -> Verdict:
        unknown = rows - dates.known
        for vague in straddling:
            unknown |= dates.between(vague, vague, rows)
        return dates.between(low, high, rows) - unknown, unknown

    return Condition(f"--founded-{side}", "founded", {f"founded_{side}": str(day)}, test)
