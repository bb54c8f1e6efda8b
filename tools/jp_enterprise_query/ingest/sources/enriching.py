"""A source that adds to the companies that are here, from a table with a row or many for each."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain

from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.files.rows import Row
from jp_enterprise_query.ingest.blocks import above_header
from jp_enterprise_query.ingest.records import Candidate, Edition, Input, Record, Rejected
from jp_enterprise_query.ingest.sources.layout import Header, Layout, date_in_name
from jp_enterprise_query.ingest.sources.source import Source
from jp_enterprise_query.japanese.identifiers import read_corporate_number
from jp_enterprise_query.wording import Message

NUMBER = "法人番号"

Cells = dict[str, str]  # by heading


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
class _Reader:
    source: Enriching
    date: str

    def number_text(self, row: Row) -> str:
        return row.cells[0]

    def may_be_a_company(self, row: Row) -> bool:
        return bool(row.problem)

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
