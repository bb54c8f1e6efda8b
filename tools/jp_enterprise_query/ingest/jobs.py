"""Sharding a file's rows among the workers by number, so that no two ever touch one company."""

import marshal
import pickle
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from typing import NamedTuple

from pyroaring import BitMap64

from jp_enterprise_query.files.rows import Row
from jp_enterprise_query.ingest.grouping import by_company
from jp_enterprise_query.ingest.records import Edition, Input, RowReader
from jp_enterprise_query.ingest.sources import source_named
from jp_enterprise_query.japanese.identifiers import number_in
from jp_enterprise_query.wording import Message

_COMPANIES_PER_JOB = 2000
_BYTES_PER_JOB = 2_500_000

JobRow = tuple[str, RowReader, Row]  # with the name of its table
Report = Callable[[str, int, float], None]  # a stage, the rows done, and their share of the file
_Company = tuple[int, list[bytes]]  # its number and its rows

_row = partial(tuple.__new__, Row)  # half the cost of Row(...)


class Absent(NamedTuple):
    """The companies that an edition does not list."""

    source: str
    date: str
    topic: str
    numbers: BitMap64


class Job(NamedTuple):
    readers: list[tuple[str, RowReader]]
    companies: list[list[bytes]]  # each one's rows, marshalled with their reader's position
    source: str
    limited_to: Sequence[str] = ()  # the prefectures in which it may create companies
    is_outdated: bool = False  # a newer edition is loaded
    is_last: bool = False  # of its edition
    absent: Absent | None = None
    numbers: Sequence[int] = ()  # of its companies

    def row(self, marshalled: bytes) -> JobRow:
        position, row, problem = marshal.loads(marshalled)
        table, reader = self.readers[position]
        return table, reader, _row((*row, problem and pickle.loads(problem)))


@dataclass
class Listing:
    """An edition while it is imported, and the companies that it lists."""

    edition: Edition
    numbers: "array[int]" = field(default_factory=partial(array, "q"))  # in the file's order
    unnumbered: int = 0  # rows whose company cannot be told
    # In place of `numbers`, if its source keeps a roster.
    topics: dict[str, BitMap64] = field(default_factory=partial(defaultdict, BitMap64))


def jobs_of(
    tables: Iterable[Input],
    listing: Listing,
    lanes: int,
    report: Report,
    admit: Callable[[Listing], bool],
) -> Iterator[tuple[int, Job]]:
    """The jobs for one edition's rows, each with its lane. `admit` gets the finished listing."""
    source = source_named(listing.edition.source)
    job = Job([], [], source.name, listing.edition.limited_to)
    companies: Iterator[_Company]
    if is_streamed := source.has_history:
        rows = _marshalled_rows(tables, listing, job.readers, partial(report, Message("Importing")))
        companies = ((number, [row]) for number, row in rows)
    else:
        rows = _marshalled_rows(tables, listing, job.readers, partial(report, Message("Reading")))
        companies = by_company(rows, keep_order=source.creates_companies)
        companies = chain(list(islice(companies, 1)), companies)  # which reads every row
        job = job._replace(is_outdated=source.keeps_roster and not admit(listing))
    by_lane: list[list[_Company]] = [[] for _ in range(lanes)]
    done = count = size = 0
    for number, its_rows in companies:
        if not (is_streamed or count):
            report(Message("Importing"), done, done / listing.edition.rows)
        by_lane[_lane(number, lanes)].append((number, its_rows))
        done, count, size = done + len(its_rows), count + 1, size + sum(map(len, its_rows))
        if count >= _COMPANIES_PER_JOB * lanes or size >= _BYTES_PER_JOB * lanes:
            yield from ((lane, _with_companies(job, each)) for lane, each in enumerate(by_lane))
            by_lane, count, size = [[] for _ in range(lanes)], 0, 0
    for lane, each in enumerate(by_lane):
        yield lane, _with_companies(job, each)._replace(is_last=lane == lanes - 1)


def _with_companies(job: Job, companies: list[_Company]) -> Job:
    return job._replace(
        numbers=[n for n, _ in companies], companies=[rows for _, rows in companies]
    )


def jobs_for_absent(absent: Absent, lanes: int, report: Report) -> Iterator[tuple[int, Job]]:
    remaining, done = iter(absent.numbers), 0
    while numbers := list(islice(remaining, _COMPANIES_PER_JOB * lanes)):
        report(
            Message("Updating those that {source} lacks", source=absent.source),
            done,
            done / len(absent.numbers),
        )
        done += len(numbers)
        for lane in range(lanes):
            its = absent._replace(numbers=BitMap64(n for n in numbers if _lane(n, lanes) == lane))
            yield lane, Job([], [], absent.source, absent=its, numbers=list(its.numbers))


def _lane(number: int, lanes: int) -> int:
    return number % 1009 % lanes


def _marshalled_rows(
    tables: Iterable[Input],
    listing: Listing,
    readers: list[tuple[str, RowReader]],
    report: Callable[[int, float], None],
) -> Iterator[tuple[int, bytes]]:
    source = source_named(listing.edition.source)
    keeps_roster = source.keeps_roster
    for table, _, rows in tables:
        last = None
        for reader, row in rows:
            if reader is not last:
                last = reader
                if (table.name, reader) not in readers:  # a header may recur on every page
                    readers.append((table.name, reader))
                position = readers.index((table.name, reader))
            text = reader.number_text(row)
            if not (number := int(number_in(text) or 0)):
                listing.unnumbered += bool(text) or reader.may_be_a_company(row)
            elif keeps_roster:
                listing.topics[source.topic_of(row)].add(number)
            else:
                listing.numbers.append(number)
            if listing.edition.rows % _COMPANIES_PER_JOB == 0:
                report(listing.edition.rows, table.progress())
            listing.edition.rows += 1
            problem = row.problem and pickle.dumps(row.problem)  # a Message does not marshal
            yield number, marshal.dumps((position, row[:-1], problem))
