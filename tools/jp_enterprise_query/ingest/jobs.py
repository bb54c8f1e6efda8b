"""Sharding a file's rows among the workers by number, so that no two ever touch one company."""

import marshal
import pickle
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from itertools import chain, groupby, islice, tee
from operator import itemgetter
from typing import NamedTuple

import apsw
from pyroaring import BitMap64

from jp_enterprise_query.errors import CompanyError
from jp_enterprise_query.ingest.editions import Absent, Editions, Listing
from jp_enterprise_query.ingest.records import Input, RowReader
from jp_enterprise_query.ingest.sources import source_named
from jp_enterprise_query.japanese.identifiers import number_in
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables.rows import Row

_COMPANIES_PER_JOB = 2000
_BYTES_PER_JOB = 2_500_000

JobRow = tuple[str, RowReader, Row]  # with the name of its table
Report = Callable[[str, int, float], None]  # a stage, the rows done, and their share of the file
_Company = tuple[int, list[bytes]]  # its number and its rows

_row = partial(tuple.__new__, Row)  # half the cost of Row(...)


_REPEATED = """
    CREATE INDEX by_number ON rows (number);
    CREATE TABLE repeated (number INTEGER PRIMARY KEY);
    INSERT INTO repeated SELECT number FROM rows WHERE number > 0 GROUP BY 1 HAVING count(*) > 1
"""


class Job(NamedTuple):
    readers: list[tuple[str, RowReader]]
    companies: list[list[bytes]]  # each one's rows, marshalled with their reader's position
    source: str
    limited_to: Sequence[str] = ()  # the prefectures in which it may create companies
    edition: str = ""
    superseded: Mapping[str, BitMap64] = {}  # see `Editions.superseded`
    has_siblings: bool = False  # other files make up its edition too
    is_repeated: bool = False  # this very file was applied before
    is_last: bool = False  # of its edition
    absent: Absent | None = None
    numbers: Sequence[int] = ()  # of its companies

    def row(self, marshalled: bytes) -> JobRow:
        position, row, problem = marshal.loads(marshalled)
        table, reader = self.readers[position]
        return table, reader, _row((*row, problem and pickle.loads(problem)))

    def own_rows(self, rows: list[bytes]) -> list[bytes]:
        """Without those of the edition's other files, which were counted with them."""
        return [row for row in rows if self.row(row)[2].line] if self.has_siblings else rows


def jobs_of(
    tables: Iterable[Input], listing: Listing, lanes: int, report: Report, editions: Editions
) -> Iterator[tuple[int, Job]]:
    """The jobs for one file's rows, each with its lane. Unless they stream, the file is entered."""
    source = source_named(listing.edition.source)
    job = Job([], [], source.name, listing.edition.limited_to, listing.edition.name)
    companies: Iterator[_Company]
    if is_streamed := source.has_history:
        rows = _marshalled_rows(tables, listing, job.readers, partial(report, Message("Importing")))
        companies = ((number, [row]) for number, row in rows)
    else:
        if source.adds_rows:
            tables = (_keeping_rows(table, listing, editions) for table in tables)
        rows = _marshalled_rows(tables, listing, job.readers, partial(report, Message("Reading")))
        companies = by_company(
            chain(rows, _entered(listing, editions)), keep_order=source.creates_companies
        )
        companies = chain(list(islice(companies, 1)), companies)  # which reads every row
        job = job._replace(
            superseded=editions.superseded(listing), has_siblings=bool(editions.siblings(listing))
        )
    by_lane: list[list[_Company]] = [[] for _ in range(lanes)]
    done = count = size = 0
    for number, its_rows in companies:
        if not (is_streamed or count):
            report(Message("Importing"), done, done / max(done + 1, listing.edition.rows))
        by_lane[_lane(number, lanes)].append((number, its_rows))
        done, count, size = done + len(its_rows), count + 1, size + sum(map(len, its_rows))
        if count >= _COMPANIES_PER_JOB * lanes or size >= _BYTES_PER_JOB * lanes:
            yield from ((lane, _with_companies(job, each)) for lane, each in enumerate(by_lane))
            by_lane, count, size = [[] for _ in range(lanes)], 0, 0
    for lane, each in enumerate(by_lane):
        yield lane, _with_companies(job, each)._replace(is_last=lane == lanes - 1)


def _with_companies(job: Job, companies: list[_Company]) -> Job:
    numbers = [n for n, _ in companies]
    superseded = {scope: its & BitMap64(numbers) for scope, its in job.superseded.items()}
    return job._replace(
        numbers=numbers, companies=[rows for _, rows in companies], superseded=superseded
    )


def _keeping_rows(table: Input, listing: Listing, editions: Editions) -> Input:
    pairs, copies = tee(table.rows)
    rows = editions.kept.keeping_rows(listing, (row for _, row in copies))
    return table._replace(
        rows=((reader, row) for row, (reader, _) in zip(rows, pairs, strict=True))
    )


def _entered(listing: Listing, editions: Editions) -> Iterator[tuple[int, bytes]]:
    """Enter a file that has been read. Then its companies' rows in the other parts follow."""
    editions.enter(listing)
    if source_named(listing.edition.source).adds_rows and listing.numbers:
        files = (each for each in editions.kept[listing.edition.source] if each.is_replaced)
        touched = listing.numbers[""].union(*(each.numbers[""] for each in files))
        for row in chain.from_iterable(map(editions.kept.kept_rows, editions.siblings(listing))):
            if (number := int(number_in(row.cells[0]) or 0)) in touched:
                yield number, marshal.dumps((0, row[:-1], None))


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
    # Filings are ordered by their dates, and a source that adds up rows has summed them uncut.
    previous, is_summed = 0, not (source.has_history or source.adds_rows)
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
            else:
                listing.numbers[source.scope_of(row)].add(number)
                if number < previous:
                    listing.is_sorted = False
                previous = number
            if listing.edition.rows % _COMPANIES_PER_JOB == 0:
                report(listing.edition.rows, table.progress())
            listing.edition.rows += 1
            if is_summed:
                listing.edition.add_to_checksum(row)
            problem = row.problem and pickle.dumps(row.problem)  # a Message does not marshal
            yield number, marshal.dumps((position, row[:-1], problem))


def by_company(
    rows: Iterable[tuple[int, bytes]], *, keep_order: bool
) -> Iterator[tuple[int, list[bytes]]]:
    """Each number with its rows, in their order. Rows of number 0, which is none, stay apart.

    Unless the file's order is kept, companies come in the register's, as they lie in the pack.
    """
    # With no name, SQLite keeps what outgrows its cache in a file that goes when the process does.
    with closing(apsw.Connection("")) as db:
        try:
            db.execute(
                """PRAGMA page_size = 32768; PRAGMA journal_mode = OFF; PRAGMA cache_size = -64000;
                   CREATE TABLE rows (number INTEGER, row BLOB); BEGIN"""
            ).fetchall()
            db.executemany("INSERT INTO rows VALUES (?, ?)", rows)
            apart, together = "number = 0", "number > 0"
            if keep_order:  # Most companies have one row, and those are read back in one sweep.
                db.execute(_REPEATED)
                apart, together = "number NOT IN repeated", "number IN repeated"
            single = f"SELECT * FROM rows WHERE {apart} ORDER BY rowid"
            yield from ((number, [row]) for number, row in db.execute(single))
            several = f"SELECT * FROM rows WHERE {together} ORDER BY number % {10**12}, rowid"
            for number, its in groupby(db.execute(several), itemgetter(0)):
                yield number, [row for _, row in its]
        except (apsw.FullError, apsw.IOError, apsw.CantOpenError) as error:
            raise CompanyError(
                "The file's rows could not be sorted in the temporary folder ({error}). Free some "
                "disk space there, or name another with TMPDIR (TMP on Windows).",
                error=error,
            ) from error
