"""Fields of dates. A date may be only a year or a month, and then stands for that period.

A company founded "in 2015" cannot be judged against a bound in the middle of 2015.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Estimate, Value
from jp_enterprise_query.corpus.fields.categories import NO, YES
from jp_enterprise_query.corpus.fields.field import (
    ORDERED,
    Cells,
    Comparison,
    Lookup,
    Numbers,
    Part,
    Reader,
    Verdict,
    union,
)
from jp_enterprise_query.corpus.fields.numbers import Ordered
from jp_enterprise_query.corpus.fields.texts import Text
from jp_enterprise_query.messages import Label, Message

_YEAR, _MONTH = 10_000, 100  # in an ordinal, which is YYYYMMDD with 00 for what is not known
_END_OF_TIME = 9999_12_31

FIRST_NUMBERED = "2015-10"  # the month in which every existing corporation got its number
# None of these is founded by being registered, or can be founded at all any more.
_NOT_FOUNDED_BY_REGISTRATION = (
    *("有限会社", "社団法人", "財団法人", "宗教法人", "管理組合法人"),
    *("外国会社等", "国の機関", "地方公共団体"),
)


class Period(NamedTuple):
    """From one day to another, both included, as ordinals."""

    first: int
    last: int

    @classmethod
    def of(cls, ordinal: int) -> "Period":
        from calendar import monthrange  # which few searches need

        year, month, day = ordinal // _YEAR, ordinal // _MONTH % 100, ordinal % _MONTH
        last_month = month or 12
        first = year * _YEAR + (month or 1) * _MONTH + (day or 1)
        return cls(
            first, year * _YEAR + last_month * _MONTH + (day or monthrange(year, last_month)[1])
        )

    def holds(self, other: "Period") -> bool | None:
        """Whether `other` lies within this. None if it only overlaps."""
        if other.last < self.first or other.first > self.last:
            return False
        return (self.first <= other.first and other.last <= self.last) or None


def _ordinal(date: str) -> int:
    return int(date.replace("-", "").ljust(8, "0"))


def _as_day(ordinal: int) -> str:
    return f"{ordinal // _YEAR:04}-{ordinal // _MONTH % 100:02}-{ordinal % _MONTH:02}"


@lru_cache(maxsize=4096)
def _read_date(text: str) -> str:
    if re.fullmatch("(?:19|20)[0-9]{2}", text):
        return text
    from jp_enterprise_query.japanese.dates import read_date

    return read_date(text)


def first_day(text: str) -> str:
    """The first day of a date as a user writes it: 2015-01-01 for 2015. Raises ValueError."""
    return _read_operand(">=", text)[1]


def last_day(text: str) -> str:
    return _read_operand("<=", text)[1]


def _read_operand(operator: str, text: str) -> tuple[Period, str]:
    """The days that a comparison takes in, and its value as `applied` shows it."""
    try:
        date = _read_date(text)
    except ValueError as error:
        raise ValueError(
            Message("{error}; write 2015, 2015-04 or 2015-04-01", error=error)
        ) from None
    whole = Period.of(_ordinal(date))
    first, last = period = whole if date == text else _within_its_era(whole, text)
    return {
        "=": (period, date if period == whole else f"{_as_day(first)}..{_as_day(last)}"),
        ">=": (Period(first, _END_OF_TIME), _as_day(first)),
        "<=": (Period(0, last), _as_day(last)),
        ">": (Period(last + 1, _END_OF_TIME), _as_day(last)),
        "<": (Period(0, first - 1), _as_day(first)),
    }[operator]


def _within_its_era(period: Period, text: str) -> Period:
    """令和元年 starts in May. 平成31年5月 never came, but still means May 2019."""
    from jp_enterprise_query.japanese.dates import era_days

    start, end = map(_ordinal, era_days(text) or ("0", str(_END_OF_TIME)))
    first, last = max(period.first, start), min(period.last, end)
    return Period(first, last) if first <= last else period


class Date(Ordered):
    def parse(self, text: str) -> Value | None:
        return _read_date(text)

    def is_vaguer(self, new: Value, old: Value, yen_unit: int, same_source: bool) -> bool:
        return not same_source and str(old).startswith(str(new))

    def ordinal(self, value: Any) -> int:
        return _ordinal(value)

    def compare(self, index: Lookup, operator: str, texts: Sequence[str]) -> Comparison:
        wanted, dates = [_read_operand(operator, text) for text in texts], self.numbers(index)

        def test(rows: BitMap) -> Verdict:
            verdicts = [_within(dates, period, rows) for period, _ in wanted]
            passing, vague = (union(side) for side in zip(*verdicts, strict=True))
            return passing, (vague - passing) | (rows - dates.known)

        return Comparison(test, [shown for _, shown in wanted], self.name)

    def band_start(self, start: int) -> int:
        return start * _YEAR

    def band_label(self, start: int | None, end: int | None) -> str:
        if end and not start:
            return Label("before {year}", year=end)
        return super().band_label(start, end)

    def parts(self, index: Lookup, rows: BitMap) -> Iterator[Part]:
        dates = self.numbers(index)
        if self.bands:
            yield from self.in_bands(dates, rows, [start for start in self.bands if start])
        else:
            yield from self._by_year(dates, rows)
        yield Part({self.name: None}, rows - dates.known)

    def _by_year(self, dates: Numbers, rows: BitMap) -> Iterator[Part]:
        remaining = rows & dates.known
        while remaining:
            year = dates.lowest(remaining)[0] // _YEAR
            later = dates.between((year + 1) * _YEAR, None, remaining)
            yield Part({self.name: str(year)}, remaining - later, self.band_bounds(year, year + 1))
            remaining = later


class Founding(Date):
    """Estimated from the day of numbering, which follows a registration within days."""

    bound = f"≤{FIRST_NUMBERED}"

    @cached_property
    def _at_most(self) -> Estimate:
        return Estimate(self.bound, self.estimated_from, is_bound=True)

    def estimate(self, values: Mapping[str, Value], guess: Estimate | None) -> Estimate | None:
        numbered = str(values.get(self.estimated_from, ""))
        if numbered.startswith(FIRST_NUMBERED):
            return self._at_most
        # Numbers with these prefixes come from the tax office, not from a registration.
        is_registered = not str(values["corporate_number"])[1:].startswith(("7", "0000"))
        is_new = numbered[:7] > FIRST_NUMBERED and is_registered
        if is_new and values.get("legal_form", "") not in ("", *_NOT_FOUNDED_BY_REGISTRATION):
            return Estimate(numbered, self.estimated_from)
        return None

    def compare(self, index: Lookup, operator: str, texts: Sequence[str]) -> Comparison:
        older = index.bounded(self.key)
        comparison = super().compare(index, operator, texts)._replace(estimated=older)
        until_then = Period(0, Period.of(_ordinal(FIRST_NUMBERED)).last)
        verdicts = {_read_operand(operator, text)[0].holds(until_then) for text in texts}
        if True not in verdicts:
            return comparison if None in verdicts else comparison.ruling_out(older)

        def test(rows: BitMap) -> Verdict:
            passing, unknown = comparison.test(rows)
            return passing | (rows & older), unknown - older

        return comparison._replace(test=test)


def _within(dates: Numbers, wanted: Period, rows: BitMap) -> Verdict:
    """Ordinals compare as days do, but for the years and months at the edges of `wanted`."""
    edges = {
        day // unit * unit for day in wanted if 0 < day < _END_OF_TIME for unit in (_YEAR, _MONTH)
    }
    verdicts = {edge: wanted.holds(Period.of(edge)) for edge in edges}
    low = min([wanted.first, *(edge for edge, verdict in verdicts.items() if verdict)])
    passing = dates.between(low, wanted.last if wanted.last < _END_OF_TIME else None, rows)
    vague = BitMap()
    for edge in (edge for edge, verdict in verdicts.items() if not verdict):
        passing -= (its := dates.between(edge, edge, rows))
        if verdicts[edge] is None:
            vague |= its
    return passing, vague


class Closure(Text):
    """A date, or yes where the date is unknown. A company without one is open."""

    operators = ORDERED

    def parse(self, text: str) -> Value | None:
        if text.lower() in NO:
            return None
        return "yes" if text.lower() in (*YES, *self.means_yes) else _read_date(text)

    def front_matter_reader(self) -> Reader:
        return self.reader()

    def is_vaguer(self, new: Value, old: Value, yen_unit: int, same_source: bool) -> bool:
        return new == "yes" or (not same_source and str(old).startswith(str(new)))

    def compare(self, index: Lookup, operator: str, texts: Sequence[str]) -> Comparison:
        closed, values = index.known(self.key), list(map(self.parse, texts))
        if operator == "=" and values in (["yes"], [None]):
            passing = closed if values[0] else index.live - closed
            return Comparison(
                lambda rows: (rows & passing, BitMap()), [values[0] or "no"], self.name
            )
        wanted = [_read_operand(operator, text) for text in texts]

        @cache
        def judge(date: str) -> bool | None:
            its = Period(0, _END_OF_TIME + 1) if date == "yes" else Period.of(_ordinal(date))
            verdicts = {period.holds(its) for period, _ in wanted}
            return True if True in verdicts else None if None in verdicts else False

        def test(rows: BitMap) -> Verdict:
            judged = {verdict: BitMap() for verdict in (True, None, False)}
            for batch, dates in index.cells(self.key, rows & closed):
                for row, date in zip(batch, dates, strict=True):
                    judged[judge(date)].add(row)
            return judged[True], judged[None]

        return Comparison(test, [shown for _, shown in wanted], self.name, reads_rows=True)

    def cells(self, index: Lookup, rows: BitMap) -> Iterator[Cells]:
        """By year, since only groups are made of these."""
        for batch, dates in super().cells(index, rows):
            yield batch, [date[:4] for date in dates]

    def parts(self, index: Lookup, rows: BitMap) -> Iterator[Part]:
        closed = index.known(self.key)
        yield from super().parts(index, rows & closed)
        yield Part({self.name: "no"}, rows - closed)
