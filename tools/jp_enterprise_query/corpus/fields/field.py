"""What every field can do. Its class is its type, and nothing else tests which type that is.

Readers are imported when they are first used, since most searches read no value.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, ClassVar, NamedTuple, Protocol

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Estimate, Value
from jp_enterprise_query.messages import Message, bilingual

Verdict = tuple[BitMap, BitMap]  # the rows that pass, and those that cannot be judged
Split = tuple[BitMap, bool]  # some rows, and whether they sort before the rest
Cells = tuple[Iterable[int], Sequence[Any]]  # some rows, and what each stores of one field
Bounds = Mapping[str, int | None]  # min, and max or below; None is an open end


Reader = Callable[[str], Value | None]
Records = Mapping[int, Mapping[str, Value]]  # the values of each row that has the field
Ordinals = tuple[Sequence[int], Sequence[int]]  # rows, and the whole number of each

ORDERED = ("=", "<", "<=", ">", ">=")


class Comparison(NamedTuple):
    test: Callable[[BitMap], Verdict]
    values: Sequence[Any]  # as they were read
    needs: str  # the field that an unjudged row lacks
    reads_rows: bool = False  # rather than bitmaps, so it is best done last
    notes: Sequence[str] = ()
    noun: str = ""  # for what an unjudged row lacks, if it may have a vaguer value
    estimated: BitMap | None = None  # the rows that it judges by an estimate
    stand_ins: Mapping[Estimate, BitMap] = {}  # by which rows pass that their own value would fail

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

    def bit_slices(self, field: str) -> Numbers: ...

    def cells(self, field: str, rows: BitMap) -> Iterator[Cells]: ...

    def rows_of(self, numbers: Iterable[str]) -> dict[str, int]: ...

    def with_name(self, key: str, *, whole: bool = False) -> BitMap: ...

    def in_town(self, city: str, town: str) -> BitMap: ...

    def without_town(self, city: str) -> BitMap: ...


def one_per_value(rows: Iterable[int], values: Sequence[Sequence[str]]) -> Cells:
    """Each row as often as it has values."""
    return [row for row, its in zip(rows, values, strict=True) for _ in its], [*chain(*values)]


@dataclass(eq=False, repr=False)
class Field(ABC):
    """One entry of data/schema.yaml, which explains the attributes."""

    name: str
    label: str
    aliases: Sequence[str] = ()
    loose: Sequence[str] = ()
    noun: str = ""
    score: int = 0
    bands: Sequence[int] = ()
    choices: Sequence[str] = ()
    means_yes: Sequence[str] = ()
    means_no: Sequence[str] = ()
    usually_above: int = 100_000
    stated_by: str = ""
    hides_company: bool = False
    estimated_from: str = ""

    operators: ClassVar[tuple[str, ...]] = ("=", "~")
    sql_type: ClassVar[str] = "TEXT"
    is_encoded: ClassVar[bool] = False  # whether `to_sql` and `from_sql` change a value
    is_amount: ClassVar[bool] = False  # whether its bare figures count a unit of yen
    is_body: ClassVar[bool] = False  # the text under the front matter
    is_derived: ClassVar[bool] = False  # from other fields, so that no file holds it
    bound: ClassVar[str] = ""  # the estimate that is only a bound, if it has one
    is_own: ClassVar[bool] = False  # a column of the user's, which no schema declares
    is_ordered: ClassVar[bool] = False  # whether its groups come in order, rather than by size
    is_figure: ClassVar[bool] = False  # shown flush right
    sorts_down: ClassVar[bool] = False  # unless told otherwise

    def __post_init__(self) -> None:
        self.key = self.name  # in a company's values, and in the index
        if not isinstance(self.noun, Message):
            noun = self.noun or self.name.removesuffix("_yen").replace("_", " ")
            self.noun = bilingual(noun, self.label)

    # QueryFlags. Each raises ValueError with the reason.

    @abstractmethod
    def parse(self, text: str) -> Value | None:
        """The value of a text that is not blank."""

    def reader(self, yen_unit: int = 1) -> Reader:
        """What reads a cell of a raw file. It gives None for a blank."""
        return unless_blank(self.parse)

    def front_matter_reader(self) -> Reader:
        return self.reader()

    def read_items(self, items: Sequence[str]) -> Value | None:
        """The value of a YAML list in front matter."""
        raise ValueError(Message("expected one value"))

    def is_vaguer(self, new: Value, old: Value, yen_unit: int, same_source: bool) -> bool:
        """Whether `new` only repeats `old` less exactly. A source may correct itself, though."""
        return False

    # Indexing. Every field also gets a bitmap of the rows that have it.

    def derive(self, values: Mapping[str, Value]) -> Value | None:
        return None

    def estimate(self, values: Mapping[str, Value], guess: Estimate | None) -> Estimate | None:
        """For a company that lacks the field. `guess` is the class that its name suggests."""
        value = values.get(self.estimated_from)
        return Estimate(value, self.estimated_from) if value else None

    def to_sql(self, value: Value) -> Any:
        return value

    def sql_columns(self) -> str:
        """What it adds to CREATE TABLE: a column of its name, which may be generated."""
        return f'"{self.name}" {self.sql_type}'

    def sql_cells(self, records: Sequence[Mapping[str, Value]]) -> dict[str, list[Any]]:
        """What is stored for these companies, by column."""
        cells = [values.get(self.key) for values in records]
        if self.is_encoded:
            return {self.name: [None if cell is None else self.to_sql(cell) for cell in cells]}
        return {self.name: cells}

    def from_sql(self, stored: Any) -> Value:
        return stored  # type: ignore[no-any-return]

    def index_keys(self, records: Records) -> Mapping[str, Sequence[int]]:
        """The rows of each value that gets a bitmap."""
        return {}

    def index_numbers(self, records: Records) -> Mapping[str, Ordinals]:
        """The columns of numbers that get a bitmap for each binary digit, by their names."""
        return {}

    def is_ruled_out(self, values: Mapping[str, Value], sources: Mapping[str, str]) -> bool:
        """Whether a company without this field is known to have none of its usual values."""
        return self.stated_by in sources

    # Searching

    @abstractmethod
    def compare(self, index: Lookup, operator: str, texts: Sequence[str]) -> Comparison:
        """The test for any one of `texts`. Raises ValueError for one that cannot be read."""

    @abstractmethod
    def parts(self, index: Lookup, rows: BitMap) -> Iterator[Part]:
        """The groups that hold these rows, with one for those of unknown value."""

    def group_names(self) -> tuple[str, ...]:
        """The keys of each group's values."""
        return (self.name,)

    def splits(self, index: Lookup, descending: bool) -> Iterator[Split] | None:
        """The bitmaps that sort rows, most significant first. None leaves sorting to SQL."""
        return None

    def sort_key(self, stored: Any) -> Any:
        """What a value from SQL sorts by, in the order of `splits`. None sorts last."""
        return stored

    # Showing

    def exported(self, value: Value) -> Value:
        """The value in JSON and in spreadsheets."""
        return value

    def for_people(self, value: Value) -> Value:
        """An exported value in a workbook."""
        return value

    def show(self, value: Value) -> str:
        """The value in a table, or in `applied`."""
        return str(self.for_people(value))

    def heading(self) -> str:
        """Its Japanese heading in a sheet."""
        return self.label


def unless_blank(read: Reader) -> Reader:
    from jp_enterprise_query.japanese.amounts import is_blank

    return lambda text: None if not (text := text.strip()) or is_blank(text) else read(text)


def as_written(text: str) -> str | None:
    return text.strip() or None


def from_rows(index: Lookup, field: Field, passing: BitMap, values: Sequence[Any]) -> Comparison:
    """A comparison whose passing rows are known beforehand."""
    known = index.known(field.key)
    return Comparison(lambda rows: (rows & passing, rows - known), values, field.name)


def union(bitmaps: Iterable[BitMap]) -> BitMap:
    return BitMap.union(BitMap(), *bitmaps)
