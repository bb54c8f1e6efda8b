"""Dealing a file's rows out to the workers by number, so that no two ever touch one company."""

import marshal
from array import array
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from jp_enterprise_query.files.rows import Row
from jp_enterprise_query.ingest.grouping import by_company
from jp_enterprise_query.ingest.records import Edition, Input, RowReader
from jp_enterprise_query.ingest.sources import source_named
from jp_enterprise_query.japanese.identifiers import number_in

_COMPANIES_PER_JOB = 2000
_BYTES_PER_JOB = 2_500_000

JobRow = tuple[str, RowReader, Row]  # with the name of its table
Report = Callable[[str, int, float], None]  # a stage, the rows done, and their share of the file

_row = partial(tuple.__new__, Row)  # half the cost of Row(...)


class Job(NamedTuple):
    readers: list[tuple[str, RowReader]]
    companies: list[list[bytes]]  # each one's rows, marshalled with their reader's position
    is_last: bool = False  # of its edition

    def rows_by_company(self) -> Iterator[list[JobRow]]:
        tables, readers = [t for t, _ in self.readers], [r for _, r in self.readers]
        for packed in self.companies:
            yield [(tables[n], readers[n], _row(row)) for n, row in map(marshal.loads, packed)]


@dataclass
class Listing:
    """An edition while it is imported, and the companies that it lists."""

    edition: Edition
    numbers: "array[int]" = field(default_factory=partial(array, "q"))  # in the file's order
    unnumbered: int = 0  # rows whose company cannot be told


def jobs_of(
    tables: Iterable[Input], listing: Listing, lanes: int, report: Report
) -> Iterator[tuple[int, Job]]:
    """The lane and the job for all the rows of one edition."""
    readers: list[tuple[str, RowReader]] = []
    companies: Iterable[tuple[int, list[bytes]]]
    if is_streamed := source_named(listing.edition.source).has_history:
        rows = _packed(tables, listing, readers, partial(report, "Importing"))
        companies = ((number, [row]) for number, row in rows)
    else:
        companies = by_company(_packed(tables, listing, readers, partial(report, "Reading")))
    dealt: list[list[list[bytes]]] = [[] for _ in range(lanes)]
    done = count = size = 0
    for number, its_rows in companies:
        if not (is_streamed or count):
            report("Importing", done, done / listing.edition.rows)
        dealt[number % 1009 % lanes].append(its_rows)
        done, count, size = done + len(its_rows), count + 1, size + sum(map(len, its_rows))
        if count >= _COMPANIES_PER_JOB * lanes or size >= _BYTES_PER_JOB * lanes:
            yield from ((lane, Job(readers, each)) for lane, each in enumerate(dealt))
            dealt, count, size = [[] for _ in range(lanes)], 0, 0
    yield from ((lane, Job(readers, each, lane == lanes - 1)) for lane, each in enumerate(dealt))


def _packed(
    tables: Iterable[Input],
    listing: Listing,
    readers: list[tuple[str, RowReader]],
    report: Callable[[int, float], None],
) -> Iterator[tuple[int, bytes]]:
    for table, _, rows in tables:
        last = None
        for reader, row in rows:
            if reader is not last:
                last = reader
                if (table.name, reader) not in readers:  # a header may recur on every page
                    readers.append((table.name, reader))
                position = readers.index((table.name, reader))
            text = reader.number_text(row)
            if number := int(number_in(text) or 0):
                listing.numbers.append(number)
            else:
                listing.unnumbered += bool(text) or reader.may_be_a_company(row)
            if listing.edition.rows % _COMPANIES_PER_JOB == 0:
                report(listing.edition.rows, table.progress())
            listing.edition.rows += 1
            yield number, marshal.dumps((position, tuple(row)))
