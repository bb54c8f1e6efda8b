"""A column of the user's own, kept under `extra` as text.

No schema gives its type, so the index also holds each cell that reads as a number or as a date.
A column is of numbers, or of dates, if most of its cells are. A company that had several rows in a
list has all their values, and passes a filter if any of them does.
"""

import re
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property
from itertools import compress
from typing import Any

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import BETWEEN_VALUES, EXTRA, Value
from jp_enterprise_query.corpus.fields.dates import Date
from jp_enterprise_query.corpus.fields.field import (
    Cells,
    Comparison,
    Field,
    Lookup,
    Numbers,
    Ordinals,
    Part,
    Records,
    Verdict,
    from_rows,
    one_per_value,
)
from jp_enterprise_query.corpus.fields.numbers import Number, Ordered, whole_if_possible
from jp_enterprise_query.corpus.fields.texts import Text
from jp_enterprise_query.japanese.numerals import in_man
from jp_enterprise_query.messages import Message

_SEVERAL = "several"  # the key of the rows that have several values
_FIRST_STAND_IN = 2**31  # above any row of the index
_ZERO_ORDINAL = 2**62
_LONGEST = 40  # characters of a number or a date
_A_YEAR = re.compile(r"(?i)\d{4} ?[-/.年／．－]|(?:令和|平成|昭和|\b[rhs])\d|元年")
_A_TIME = r"\d[:：]\d|\d時"
_AN_IDENTIFIER = r"(?i)(?:番号|コード|№|(?<![a-z])(?:id|no|code))\W*$"


class _Own(Field):
    is_own = True

    def __post_init__(self) -> None:
        super().__post_init__()
        self.key, self.noun = EXTRA + self.label, self.label

    def heading(self) -> str:
        return self.name

    def cells(self, index: Lookup, rows: BitMap) -> Iterator[Cells]:
        """Each row with each of its values."""
        several = rows & index.having(self.key, _SEVERAL)
        yield from index.cells(self.key, rows - several)
        for batch, cells in index.cells(self.key, several):
            yield one_per_value(batch, [cell.split(BETWEEN_VALUES) for cell in cells])

    def show(self, value: Value) -> str:
        return "; ".join(value) if isinstance(value, tuple) else super().show(value)

    def exported(self, value: Value) -> Any:
        return (
            tuple(map(self._exported, value)) if isinstance(value, tuple) else self._exported(value)
        )

    def _exported(self, value: Value) -> Value:
        return value


class _StandIns:
    """Rows that stand for the values of the companies that have several, one for each value."""

    def __init__(self, field: "_Typed", index: Lookup) -> None:
        self._several = index.having(field.key, _SEVERAL)
        pairs = (
            pair for cells in field.cells(index, self._several) for pair in zip(*cells, strict=True)
        )
        self._values: dict[int, tuple[int, str]] = dict(enumerate(pairs, _FIRST_STAND_IN))
        self._rows = BitMap(self._values)
        ordinals = field.ordinals(text for _, text in self._values.values())
        numbers = {
            row: ordinals[text] for row, (_, text) in self._values.items() if text in ordinals
        }
        self.field = copy(field)  # which compares and groups these rows beside the others
        self.field.given_numbers = field.numbers(index).with_rows(numbers)

    def spread(self, rows: BitMap) -> BitMap:
        return (rows - self._several) | BitMap(
            n for n, (row, _) in self._values.items() if row in rows
        )

    def gathered(self, rows: BitMap) -> BitMap:
        return (rows - self._rows) | BitMap(self._values[n][0] for n in rows & self._rows)


class _Typed(_Own, Ordered):
    """The cells that read as one type. The others equal no such value, and have no order."""

    kind: str
    given_numbers: Numbers | None = None

    def numbers(self, index: Lookup) -> Numbers:
        """Of several values, the index holds the largest, by which the company is sorted."""
        return self.given_numbers or index.bit_slices(f"({self.kind}){self.label}")

    def cell(self, text: str) -> Any:
        try:
            return self.parse(text) if len(text) <= _LONGEST else None
        except ValueError:
            return None

    def ordinals(self, texts: Iterable[str]) -> dict[str, int]:
        values = ((text, self.sort_key(text)) for text in set(texts))
        return {text: self.ordinal(value) for text, value in values if value is not None}

    def index_numbers(self, records: Records) -> dict[str, Ordinals]:
        texts = {row: stored_text(values[self.key]) for row, values in records.items()}
        ordinals = self.ordinals(texts.values())
        rows = [row for row, text in texts.items() if text in ordinals]
        return {f"({self.kind}){self.label}": (rows, [ordinals[texts[row]] for row in rows])}

    def sort_key(self, stored: Any) -> Any:
        values = map(self.cell, stored.split(BETWEEN_VALUES))
        return max((value for value in values if value is not None), default=None)

    def compare(self, index: Lookup, operator: str, texts: Sequence[str]) -> Comparison:
        each = _StandIns(self, index)
        of_values = super(_Typed, each.field).compare(index, operator, texts)  # type: ignore[safe-super]

        def test(rows: BitMap) -> Verdict:
            passing, unknown = map(each.gathered, of_values.test(each.spread(rows)))
            return passing, unknown - passing

        comparison = of_values._replace(test=test)
        if operator != "=":
            return comparison
        texts_only = index.known(self.key) - self.numbers(index).known
        return comparison.ruling_out(texts_only | index.having(self.key, _SEVERAL))

    def parts(self, index: Lookup, rows: BitMap) -> Iterator[Part]:
        each, typed = _StandIns(self, index), self.numbers(index).known
        among = each.spread(rows) & each.field.numbers(index).known
        for part in super(_Typed, each.field).parts(index, among):  # type: ignore[safe-super]
            yield part._replace(rows=each.gathered(part.rows))
        untyped = (rows - typed) | (rows & index.having(self.key, _SEVERAL))
        for part in OwnTexts(self.name, self.label).parts(index, untyped):
            if self.cell(str(part.values[self.name])) is None:
                yield part


class OwnNumbers(_Typed, Number):
    """Counted in the header's unit: under 粗利(万円), both 500 and 500万円 are 500."""

    kind = "number"
    is_whole = False

    @cached_property
    def _yen_unit(self) -> int | None:
        from jp_enterprise_query.japanese.units import unit_in

        return unit_in(self.label)

    def parse(self, text: str) -> Value | None:
        if re.fullmatch("[1-9][0-9]{0,14}", text):
            return int(text)
        from jp_enterprise_query.japanese.units import read_figure

        return whole_if_possible(read_figure(text, self._yen_unit or 1))

    def operand(self, text: str) -> Any:
        return self.parse(text)

    def ordinal(self, value: Any) -> int:
        """A float's bits sort as it does. The last is dropped to make room for the sign."""
        size = int.from_bytes(struct.pack(">d", abs(value))) >> 1
        return _ZERO_ORDINAL - size if value < 0 else _ZERO_ORDINAL + size

    def value_of(self, ordinal: int) -> int | float:
        [size] = struct.unpack(">d", (abs(ordinal - _ZERO_ORDINAL) << 1).to_bytes(8))
        return whole_if_possible(float(f"{-size if ordinal < _ZERO_ORDINAL else size:.15g}"))

    def compare(self, index: Lookup, operator: str, texts: Sequence[str]) -> Comparison:
        comparison = super().compare(index, operator, texts)
        has_unit = any(re.search("[万億兆円]", text) for text in texts)
        if self._yen_unit and not has_unit and not all(t.strip()[-1:].isdecimal() for t in texts):
            raise ValueError(Message("{label} counts yen", label=self.label))
        if (unit := self._yen_unit) and unit > 1 and not has_unit:
            amount = in_man(round(abs(comparison.values[0]) * unit))
            note = Message(
                "{text} is read in the unit of {label}, as {amount}.",
                text=texts[0],
                label=self.label,
                amount=amount,
            )
        elif has_unit and not unit and self._has_bare_figures(index):
            note = Message(
                "The header {label} names no unit of yen, so its bare figures count as yen. If "
                "they are not, put the unit in the header and import it again.",
                label=self.label,
            )
        else:
            return comparison
        return comparison._replace(notes=[note])

    def _has_bare_figures(self, index: Lookup) -> bool:
        batches = self.cells(index, index.known(self.key))
        return any(cell[-1:].isdecimal() for _, cells in batches for cell in cells)

    def _exported(self, value: Value) -> Value:
        number = None if re.search(_AN_IDENTIFIER, self.label) else self.cell(str(value))
        return value if number is None else number


class OwnDates(_Typed, Date):
    kind = "date"

    def cell(self, text: str) -> Any:
        return super().cell(text) if _A_YEAR.search(text[:_LONGEST]) else None

    def compare(self, index: Lookup, operator: str, texts: Sequence[str]) -> Comparison:
        if any(re.search(_A_TIME, text) for text in texts):
            raise ValueError(Message("dates are compared by the day, so leave the time out"))
        return super().compare(index, operator, texts)

    def _exported(self, value: Value) -> Value:
        return value if re.search(_A_TIME, str(value)) else self.cell(str(value)) or value


class OwnTexts(_Own, Text):
    """Indexes any own column, since its type is known only once all its cells are."""

    def index_keys(self, records: Records) -> dict[str, list[int]]:
        return {_SEVERAL: [row for row, its in records.items() if type(its[self.key]) is tuple]}

    def index_numbers(self, records: Records) -> dict[str, Ordinals]:
        with_digits = {
            row: its for row, its in records.items() if re.search(r"\d|元年", str(its[self.key]))
        }
        numbers, dates = OwnNumbers(self.name, self.label), OwnDates(self.name, self.label)
        return numbers.index_numbers(with_digits) | dates.index_numbers(with_digits)

    def compare(self, index: Lookup, operator: str, texts: Sequence[str]) -> Comparison:
        """For `=` the whole column is read, so that a value that no cell has can be named."""
        if operator != "=":
            return super().compare(index, operator, texts)
        wanted = dict(zip(self.folded(texts), texts, strict=False))
        passing = BitMap()
        found: set[str] = set()
        for batch, cells in self.cells(index, index.known(self.key)):
            folded = list(self.folded(cells))
            passing.update(compress(batch, map(wanted.__contains__, folded)))
            found.update(filter(wanted.__contains__, folded))
        notes = [
            Message(
                "No company's {label} is {text!r}. <group_by> lists its values. Write a|b for "
                "either, and ~ for a part of a value.",
                label=self.label,
                text=text[:40],
            )
            for key, text in wanted.items()
            if key not in found
        ]
        return from_rows(index, self, passing, texts)._replace(notes=notes)


def stored_text(value: Value) -> str:
    return BETWEEN_VALUES.join(value) if type(value) is tuple else str(value)


def own_column(index: Lookup, name: str, header: str) -> Field:
    """The column as the type that most of its cells have."""
    cells = len(index.known(EXTRA + header))
    typed = _most_used(index, name, header)
    return typed if 2 * len(typed.numbers(index).known) > cells else OwnTexts(name, header)


def compared_as(index: Lookup, field: Field, operator: str, texts: Sequence[str]) -> Field:
    """An own column as the type that this comparison needs."""
    typed = field if isinstance(field, _Typed) else _most_used(index, field.name, field.label)
    if operator not in ("=", "~") and typed.numbers(index).known:
        return typed
    if operator == "=" and field is typed:
        with suppress(ValueError):
            if all(typed.parse(text) is not None for text in texts):
                return typed
    return OwnTexts(field.name, field.label)


def _most_used(index: Lookup, name: str, header: str) -> _Typed:
    types: tuple[_Typed, ...] = OwnNumbers(name, header), OwnDates(name, header)
    return max(types, key=lambda typed: len(typed.numbers(index).known))
