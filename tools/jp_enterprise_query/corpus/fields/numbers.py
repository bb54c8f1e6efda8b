"""Fields of numbers. The index holds each as an ordinal: a whole number that sorts as it does."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, pairwise
from typing import Any

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Value
from jp_enterprise_query.corpus.fields.field import (
    ORDERED,
    Bounds,
    Comparison,
    Field,
    Lookup,
    Numbers,
    Ordinals,
    Part,
    Reader,
    Records,
    Split,
    Verdict,
    union,
    unless_blank,
)
from jp_enterprise_query.japanese.numerals import in_man
from jp_enterprise_query.messages import Label, Message

_FEW_VALUES = 31  # each is a group of its own, where the field declares no bands


class Ordered(Field):
    """What numbers and dates share."""

    operators = ORDERED
    is_ordered = sorts_down = True
    is_whole = True  # so that a band ends one below the next

    def ordinal(self, value: Any) -> int:
        return int(value)

    def numbers(self, index: Lookup) -> Numbers:
        return index.bit_slices(self.key)

    def index_numbers(self, records: Records) -> dict[str, Ordinals]:
        column = [values[self.key] for values in records.values()]
        ordinals = {value: self.ordinal(value) for value in set(column)}
        return {self.key: (list(records), list(map(ordinals.__getitem__, column)))}

    def splits(self, index: Lookup, descending: bool) -> Iterator[Split]:
        return self.numbers(index).splits(descending)

    def band_start(self, start: int) -> int:
        return self.ordinal(start)

    def band_label(self, start: int | None, end: int | None) -> str:
        if end is None:
            return Label("{start}+", start=start)
        if start is None:
            return Label("below {end}", end=end)
        if self.is_whole:
            return f"{start}-{end - 1}"
        return Label("{start} to below {end}", start=start, end=end)

    def band_bounds(self, start: int | None, end: int | None) -> Bounds:
        if not self.is_whole:
            return {"min": start, "below": end}
        return {"min": start, "max": None if end is None else end - 1}

    def in_bands(self, numbers: Numbers, rows: BitMap, starts: Sequence[int]) -> Iterator[Part]:
        remaining = rows & numbers.known
        for start, end in pairwise([None, *starts, None]):
            if not remaining:
                break
            above = (
                BitMap() if end is None else numbers.between(self.band_start(end), None, remaining)
            )
            label, bounds = self.band_label(start, end), self.band_bounds(start, end)
            yield Part({self.name: label}, remaining - above, bounds)
            remaining = above


class Number(Ordered):
    sql_type = "INTEGER"
    is_figure = True
    usual_bands: Sequence[int] = (0, *(10**power for power in range(1, 19)))

    def value_of(self, ordinal: int) -> int | float:
        return ordinal

    def operand(self, text: str) -> Any:
        if re.fullmatch("[0-9]{1,99}", text):  # a bound may be larger than any value
            return int(text)
        if text.startswith("-"):
            raise ValueError(Message("it cannot be negative"))
        return self.parse(text)

    def compare(self, index: Lookup, operator: str, texts: Sequence[str]) -> Comparison:
        values, numbers = list(map(self.operand, texts)), self.numbers(index)
        ranges = [_range(operator, self.ordinal(value)) for value in values]

        def test(rows: BitMap) -> Verdict:
            return union(numbers.between(*each, rows) for each in ranges), rows - numbers.known

        return Comparison(test, values, self.name)

    def parts(self, index: Lookup, rows: BitMap) -> Iterator[Part]:
        numbers = self.numbers(index)
        each = [] if self.bands else list(islice(self._by_value(numbers, rows), _FEW_VALUES + 1))
        if self.bands or len(each) > _FEW_VALUES:
            yield from self.in_bands(numbers, rows, self.bands or self.usual_bands)
        else:
            yield from each
        yield Part({self.name: None}, rows - numbers.known)

    def _by_value(self, numbers: Numbers, rows: BitMap) -> Iterator[Part]:
        remaining = rows & numbers.known
        while remaining:
            ordinal, its = numbers.lowest(remaining)
            yield Part({self.name: self.value_of(ordinal)}, its)
            remaining = remaining - its


def _range(operator: str, ordinal: int) -> tuple[int, int | None]:
    low = {"=": ordinal, ">=": ordinal, ">": ordinal + 1}.get(operator, 0)
    return low, {"=": ordinal, "<=": ordinal, "<": ordinal - 1}.get(operator)


class Count(Number):
    def parse(self, text: str) -> Value | None:
        from jp_enterprise_query.japanese.amounts import read_count

        return read_count(text)


class Yen(Number):
    is_amount = True

    def parse(self, text: str, unit: int = 1) -> Value | None:
        from jp_enterprise_query.japanese.amounts import read_yen

        return read_yen(text, unit)

    def reader(self, yen_unit: int = 1) -> Reader:
        return unless_blank(partial(self.parse, unit=yen_unit))

    def is_vaguer(self, new: Value, old: Value, yen_unit: int, same_source: bool) -> bool:
        from jp_enterprise_query.japanese.units import is_rounding_of

        return not same_source and is_rounding_of(self.ordinal(new), self.ordinal(old), yen_unit)

    def band_label(self, start: int | None, end: int | None) -> str:
        return (f"{in_man(start)}以上" if start else "") + (f"{in_man(end)}未満" if end else "")

    def show(self, value: Value) -> str:
        return in_man(self.ordinal(value))

    def heading(self) -> str:
        return f"{self.label}(円)"


class Score(Number):
    """From 0 to 100, with two decimals."""

    sql_type = "NUMERIC"
    is_whole = False
    usual_bands = range(0, 100, 10)

    def parse(self, text: str) -> Value | None:
        try:
            score = round(float(text), 2)
        except ValueError:
            raise ValueError(Message("not a number")) from None
        if not 0 <= score <= 100:
            raise ValueError(Message("not between 0 and 100"))
        return whole_if_possible(score)

    def ordinal(self, value: Any) -> int:
        return round(float(value) * 100)

    def value_of(self, ordinal: int) -> int | float:
        return whole_if_possible(ordinal / 100)


class Month(Number):
    """From 1 to 12, read from 3, 3月, 3月31日 or 2026年3月期."""

    def parse(self, text: str) -> Value | None:
        from jp_enterprise_query.japanese.dates import read_month

        return read_month(text)

    def operand(self, text: str) -> Any:
        return int(text) if re.fullmatch("[1-9]|1[0-2]", text) else self.parse(text)


def whole_if_possible(number: float) -> int | float:
    return int(number) if number.is_integer() else number
