"""An official table that adds to the companies that are here, known by the layout of its header."""

import re
from abc import abstractmethod
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.ingest.blocks import above_header
from jp_enterprise_query.ingest.records import (
    Candidate,
    Edition,
    Input,
    NumberFirst,
    Record,
    Rejected,
)
from jp_enterprise_query.ingest.sources.source import Source
from jp_enterprise_query.japanese.dates import read_date
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.identifiers import read_corporate_number
from jp_enterprise_query.messages import Message, some_of
from jp_enterprise_query.tables.rows import Row

_TITLE_ROWS = 10


NUMBER = "法人番号"

Cells = dict[str, str]  # by heading


class Header(NamedTuple):
    row: int  # its position in the sample
    positions: dict[str, int]  # by the key of each heading
    width: int

    def position(self, heading: str) -> int | None:
        return self.positions.get(heading_key(heading))

    def lacks(self, headings: tuple[str, ...]) -> list[str]:
        return [heading for heading in headings if self.position(heading) is None]


@dataclass(frozen=True)
class Layout:
    title: str  # as a message calls the file
    marks: tuple[str, ...]  # a header with most of these is this file's
    needed: tuple[str, ...]
    optional: tuple[str, ...] = ()  # needed too, unless someone has cut the file down...
    full_width: int = 0  # ...to fewer columns than this
    file_name: str = ""  # a pattern, by which a file that has lost its marks is still known

    def find(self, candidate: Candidate) -> Header | None:
        """The header, if it is this file's and has all that is read from it."""
        header = self._marked(candidate)
        return header if header and not self._missing(header) else None

    def refuse_if_changed(self, candidate: Candidate) -> None:
        """For a table that no source has recognised. As a user's list, it would be half read."""
        header = self._marked(candidate)
        if not header and self.matches_file_name(candidate) and candidate.sample:
            header = _header(candidate, 0)
        if header and (missing := self._missing(header)):
            raise changed_layout(
                candidate,
                self.title,
                Message("it has no column {missing}", missing=some_of(missing, 5)),
            )

    def resemblance(self, candidate: Candidate) -> float:
        """The share of its headings that a table has, and one more for its file's name."""
        header, headings = self._marked(candidate), tuple({*self.marks, *self.needed})
        lacking = len(header.lacks(headings)) / len(headings) if header else 1
        return 1 - lacking + self.matches_file_name(candidate)

    def matches_file_name(self, candidate: Candidate) -> bool:
        pattern = rf"(?i)(?:^|[:/])(?:{self.file_name})(?![a-z])"
        return bool(self.file_name and re.search(pattern, candidate.table.name))

    def _marked(self, candidate: Candidate) -> Header | None:
        for row in range(min(_TITLE_ROWS, len(candidate.sample))):
            header = _header(candidate, row)
            if len(header.lacks(self.marks)) < len(self.marks) / 2:
                return header
        return None

    def _missing(self, header: Header) -> list[str]:
        optional = self.optional if header.width >= self.full_width else ()
        return header.lacks(self.needed + optional)


def changed_layout(candidate: Candidate, title: str, how: str) -> BadRequest:
    return BadRequest(
        "{name} looks like {title}, but its layout has changed: {how}. Nothing of it was read. "
        "Download it again unedited, or look for a newer release of this program.",
        name=candidate.table.name,
        title=title,
        how=how,
    )


def _header(candidate: Candidate, row: int) -> Header:
    cells = candidate.sample[row].cells
    positions = {heading_key(cell[:100]): n for n, cell in reversed(list(enumerate(cells)))}
    return Header(row, positions, len(cells))


@lru_cache(maxsize=8192)
def heading_key(heading: str) -> str:
    """Its letters alone. Brackets come in either width, even the two of one pair."""
    return re.sub(r"[\W_ー]", "", fold_text(heading))


def date_in_name(file: str) -> str:
    """The 20260130 or 202603 of a download's name, or else of its archive's. A time may follow."""
    for name in reversed(file.split(":")):
        if found := re.search(r"(?<!\d)(20\d\d)(\d\d)(?:(\d\d)(?:\d{4}|\d{6})?)?(?!\d)", name):
            with suppress(ValueError):
                return read_date("-".join(filter(None, found.groups())))
    return ""


class Enriching(Source):
    layout: Layout  # whose first needed column is the corporate number
    creates_companies = False
    keeps_rows = False  # whole, for the rejects file; a large file's are cut to what is read

    @abstractmethod
    def fill(self, record: Record, cells: Cells) -> None:
        """Add one row's values to its record. Raises Rejected or Skipped."""

    def recognise(self, candidate: Candidate) -> Input | None:
        if not (header := self.layout.find(candidate)):
            return None
        edition = Edition(self.name, candidate.table.name, date_in_name(candidate.table.name))
        reader = _Reader(self, edition.date if self.dates_records else "")
        rows: Iterable[Row] = chain(
            above_header(candidate.sample[: header.row]),
            candidate.sample[header.row + 1 :],
            candidate.table.rows,
        )
        rows = _with_checksum(rows, edition) if self.adds_rows else rows
        needed = self._needed_cells(rows, header, candidate.sample[header.row].cells)
        return Input(candidate.table, edition, ((reader, row) for row in needed))

    def resemblance(self, candidate: Candidate) -> float:
        return self.layout.resemblance(candidate)

    def refuse_if_changed(self, candidate: Candidate) -> None:
        self.layout.refuse_if_changed(candidate)

    @property
    def headings(self) -> tuple[str, ...]:
        return self.layout.needed + self.layout.optional

    def _needed_cells(
        self, rows: Iterable[Row], header: Header, headings: list[str]
    ) -> Iterator[Row]:
        """Each row with only the cells that are read, in the order of `headings`."""
        positions = list(map(header.position, self.headings))
        shortest = max(position or 0 for position in positions) + 1
        for line, cells, text, problem in rows:
            if cells == headings:  # files that were joined
                continue
            if len(cells) < shortest or any(cells[header.width :]):
                problem = problem or Message(
                    "{cells} cells under {headers} headers", cells=len(cells), headers=header.width
                )
                cells = cells + [""] * shortest
            wanted = ["" if position is None else cells[position].strip() for position in positions]
            is_kept = problem or self.keeps_rows or not wanted[0].isdecimal()
            yield Row(line, wanted, text if is_kept else "", problem)


@dataclass(frozen=True)
class _Reader(NumberFirst):
    source: Enriching
    date: str

    def read(self, row: Row) -> Record:
        cells = dict(zip(self.source.headings, row.cells, strict=True))
        record = Record(number_of(cells[NUMBER]), {}, self.source.name, self.date)
        self.source.fill(record, cells)
        return record


def _with_checksum(rows: Iterable[Row], edition: Edition) -> Iterator[Row]:
    for row in rows:
        edition.add_to_checksum(row)
        yield row


def number_of(text: str) -> str:
    try:
        return read_corporate_number(text)
    except ValueError as error:
        reason = (
            Message("corporate number {text!r}: {error}", text=text[:40], error=error)
            if text
            else Message("no corporate number")
        )
        raise Rejected(reason) from None


def read_field(record: Record, field: str, text: str, heading: str) -> None:
    """Read a cell as a field. Text that cannot be read is kept under its heading."""
    try:
        if (value := load_schema()[field].reader()(text)) is not None:
            record.values[field] = value
    except ValueError:
        record.values[EXTRA + heading] = text
        record.unread.append(field)


def first_and_all(records: Iterable[Record]) -> tuple[Record, Iterator[Record]]:
    """A company may have half a million rows, so they are looked at once and not kept."""
    rest = iter(records)
    return (first := next(rest)), chain([first], rest)
