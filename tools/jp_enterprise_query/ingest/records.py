"""What every source makes of its files: editions, rows, and a record of each row."""

import zlib
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, Protocol

from jp_enterprise_query.corpus.company import Value
from jp_enterprise_query.corpus.headers import Headers
from jp_enterprise_query.corpus.provenance import Origin
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables.rows import Row, Table

ListKind = Literal["facts", "accounts", "licences"]


@dataclass(slots=True)
class Filing:
    """What a row of a source with history says beyond the company's values."""

    event: str | None  # a kind of change
    effective: str
    is_correction: bool
    is_history: bool


@dataclass(slots=True)
class Record:
    number: str
    values: dict[str, Value]
    source: str
    date: str  # as of when it holds; blank if the source does not say
    unread: list[str] = field(default_factory=list)  # fields whose text was kept as an extra
    filing: Filing | None = None
    units: Mapping[str, int] = field(default_factory=dict)  # that its amounts were written in
    headers: Headers | None = None  # by which its file was read
    earlier: Mapping[str, str] | None = None  # the dates of values that only an older row gave
    topics: frozenset[str] = frozenset()  # the only tags that it may replace; empty for all
    by_topic: Mapping[str, Mapping[str, Collection[str]]] | None = None  # see `Source.per_topic`
    detail: Any = None  # what its source needs in order to check or combine rows
    blank: frozenset[str] = frozenset()  # the own columns that it clears
    is_export: bool = False  # it only repeats what we knew, apart from what a person changed
    edition: str = ""  # which orders it among its source's records; see `compare_editions`
    is_superseded: bool = False  # a newer edition decides the fields that its source replaces
    has_siblings: bool = False  # other files make up its edition too
    is_repeated: bool = False  # its very file was applied before, so it is not the later import

    def date_of(self, key: str) -> str:
        return self.earlier.get(key, self.date) if self.earlier else self.date

    def origin(self, date: str) -> Origin:
        """A filing's own date orders it, so that a month's full file rewrites no other company."""
        is_stamped = self.edition != date and not self.filing
        return Origin(self.source, date, self.edition if is_stamped else "")


class Conflict(NamedTuple):
    """An imported value that gave way to a hand edit, or to another row of its file."""

    corporate_number: str
    field: str
    kept: Value | None
    imported: Value
    reason: str = Message("a hand edit")


class Rejected(Exception):
    """The row cannot be used. It goes to the rejects file, with this reason."""


class Skipped(Exception):
    """The row is sound, and is left out for this reason."""


class RowReader(Protocol):
    """Some rows of a table as records. It is sent to the workers, so it must pickle."""

    def number_text(self, row: Row) -> str:
        """The row's corporate number as written, found cheaply."""

    def may_be_a_company(self, row: Row) -> bool:
        """Whether a row without a number may be a company that an earlier edition numbered."""

    def read(self, row: Row) -> Record: ...


class NumberFirst:
    """The start of a reader whose rows have their corporate number in the first cell."""

    def number_text(self, row: Row) -> str:
        return row.cells[0]

    def may_be_a_company(self, row: Row) -> bool:
        return bool(row.problem)


@dataclass
class Edition:
    """One file of a source. It is filled in as the file is read."""

    source: str
    file: str
    date: str = ""  # as of when the whole file holds, if it says
    is_difference: bool = False
    part: int = 0  # of a file that comes in several
    rows: int = 0
    # The sequence numbers of its first and last rows, if it numbers or counts them; else 0.
    first_row: int = 0
    last_row: int = 0
    rejected: int = 0
    days: list[str] = field(default_factory=list)  # of a difference's rows; else the latest
    prefectures: list[str] = field(default_factory=list)
    imported: str = ""
    is_finished: bool = False
    limited_to: list[str] = field(default_factory=list)  # the prefectures of its new companies
    version: str = ""  # that a list's name gives: 10 for crm_v10.csv
    downloaded: str = ""  # the day, which dates an official file that has no date
    checksum: int = 0  # of its rows, by which it is known under any name

    @property
    def as_of(self) -> str:
        return self.date or max(self.days, default="")

    @property
    def name(self) -> str:
        """The same for all the files of one edition."""
        return (self.date or self.downloaded) + (f"v{self.version}" if self.version else "")

    def add_to_checksum(self, row: Row) -> None:
        self.checksum = zlib.crc32("\t".join(row.cells).encode(errors="replace"), self.checksum)

    def add_coverage(self, days: Iterable[str], prefectures: Iterable[str]) -> None:
        """Add the dates and prefectures of more of its rows."""
        every_day = sorted({*self.days, *days} - {""})
        self.days = every_day if self.is_difference else every_day[-1:]
        self.prefectures = sorted({*self.prefectures, *prefectures})


@dataclass(frozen=True)
class Candidate:
    """A table that is offered to each source in turn."""

    table: Table  # past the sample
    sample: list[Row]
    file_name: str
    headers: Headers
    notes: list[str]  # for the import's summary
    kind: ListKind | None = None  # what the user says that a list is
    choices: Mapping[str, str] = field(default_factory=dict)  # on its workbook's review sheet
    index: Path | None = None  # in which rows without a number are looked for


class Input(NamedTuple):
    """A table's rows, past any title and header, each with its reader."""

    table: Table
    edition: Edition
    rows: Iterator[tuple[RowReader, Row]]


def is_older(date: str, other: str) -> bool:
    """False where it cannot be told: 2026 is not older than 2026-03, nor a blank than anything."""
    return date[: len(other)] < other[: len(date)]


def compare_editions(name: str, other: str) -> int:
    """Negative if it is the older, by date and then by version. 0 where that cannot be told."""
    (date, _, version), (its_date, _, its_version) = name.partition("v"), other.partition("v")
    if order := is_older(its_date, date) - is_older(date, its_date):
        return order
    ours, theirs = ([*map(int, filter(None, each.split(".")))] for each in (version, its_version))
    return (ours > theirs) - (ours < theirs) if ours and theirs else 0
