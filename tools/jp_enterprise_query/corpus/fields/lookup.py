"""What a field asks of the index, and what it answers with. A row is a company's id there."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any, NamedTuple, Protocol

from pyroaring import BitMap

Verdict = tuple[BitMap, BitMap]  # the rows that pass, and those that cannot be judged
Split = tuple[BitMap, bool]  # some rows, and whether they sort before the rest
Cells = tuple[Iterable[int], Sequence[Any]]  # some rows, and what each stores of one field
Bounds = Mapping[str, int | None]  # min, and max or below; None is an open end


class Comparison(NamedTuple):
    test: Callable[[BitMap], Verdict]
    values: Sequence[Any]  # as they were read
    needs: str  # the field that an unjudged row lacks
    reads_rows: bool = False  # rather than bitmaps, so it is best done last
    notes: Sequence[str] = ()
    noun: str = ""  # for what an unjudged row lacks, if it may have a vaguer value
    estimated: BitMap | None = None  # the rows that it judges by an estimate

    def ruling_out(self, failing: BitMap) -> "Comparison":
        """This comparison, with these rows known to fail rather than unjudged."""

        def test(rows: BitMap) -> Verdict:
            passing, unknown = self.test(rows)
            return passing, unknown - failing

        return self._replace(test=test)


class Part(NamedTuple):
    """One group of --group-by."""

    values: Mapping[str, str | int | float | None]
    rows: BitMap  # may hold more than the rows asked about
    bounds: Bounds | None = None  # of a band


class Numbers(Protocol):
    """A whole number for each row that has one."""

    @property
    def known(self) -> BitMap: ...

    def between(self, low: int, high: int | None, among: BitMap) -> BitMap: ...

    def lowest(self, among: BitMap) -> tuple[int, BitMap]: ...

    def splits(self, descending: bool = False) -> Iterator[Split]: ...

    def with_rows(self, numbers: Mapping[int, int]) -> "Numbers": ...


class Lookup(Protocol):
    """The index, as far as a field needs it."""

    @property
    def live(self) -> BitMap: ...

    @property
    def stated(self) -> "Lookup": ...

    @property
    def with_estimates(self) -> "Lookup": ...

    def known(self, field: str) -> BitMap: ...

    def bounded(self, field: str) -> BitMap: ...

    def lacking(self, field: str) -> BitMap: ...

    def having(self, field: str, key: str) -> BitMap: ...

    def keys(self, field: str, starting: str = "") -> list[Any]: ...

    def sliced(self, field: str) -> Numbers: ...

    def cells(self, field: str, rows: BitMap) -> Iterator[Cells]: ...

    def rows_of(self, numbers: Iterable[str]) -> dict[str, int]: ...

    def with_name(self, key: str, *, whole: bool = False) -> BitMap: ...

    def in_town(self, city: str, town: str) -> BitMap: ...

    def without_town(self, city: str) -> BitMap: ...


def one_per_value(rows: Iterable[int], values: Sequence[Sequence[str]]) -> Cells:
    """Each row as often as it has values."""
    return [row for row, its in zip(rows, values, strict=True) for _ in its], [*chain(*values)]
