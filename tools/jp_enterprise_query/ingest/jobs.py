"""Sharding a file's rows among the workers by number, so that no two ever touch one company."""

import marshal
import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple, Self

import apsw
from pyroaring import BitMap64

from jp_enterprise_query.batches import Progress
from jp_enterprise_query.errors import CompanyError
from jp_enterprise_query.ingest.editions import Absent, Listing
from jp_enterprise_query.ingest.records import Input, RowReader
from jp_enterprise_query.ingest.sources import source_named
from jp_enterprise_query.japanese.identifiers import number_in
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables.rows import Row

_COMPANIES_PER_JOB = 4000
_PRIME = 1009  # it spreads numbers evenly, whatever pattern their last digits have
_BYTES_PER_JOB = 2_500_000

JobRow = tuple[str, RowReader, Row]  # with the name of its table
CompanyRows = tuple[int, list[bytes]]  # its number and its rows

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
    absent: Absent | None = None  # then its companies have no rows
    numbers: Sequence[int] = ()  # of its companies

    def row(self, marshalled: bytes) -> JobRow:
        position, row, problem = marshal.loads(marshalled)
        table, reader = self.readers[position]
        return table, reader, _row((*row, problem and pickle.loads(problem)))

    def own_rows(self, rows: list[bytes]) -> list[bytes]:
        """Without those of the edition's other files, which were counted with them."""
        return [row for row in rows if self.row(row)[2].line] if self.has_siblings else rows


def dealt(job: Job, companies: Iterable[CompanyRows], processes: int) -> Iterator[tuple[int, Job]]:
    """Copies of the job, each with some of the companies, and with the worker that it goes to."""
    by_worker: list[list[CompanyRows]] = [[] for _ in range(processes)]
    count = size = 0
    for number, rows in companies:
        by_worker[number % _PRIME % processes].append((number, rows))
        count, size = count + 1, size + sum(map(len, rows))
        if count >= _COMPANIES_PER_JOB * processes or size >= _BYTES_PER_JOB * processes:
            yield from (
                (worker, _with_companies(job, each)) for worker, each in enumerate(by_worker)
            )
            by_worker, count, size = [[] for _ in range(processes)], 0, 0
    for worker, each in enumerate(by_worker):
        yield worker, _with_companies(job, each)._replace(is_last=worker == processes - 1)


def _with_companies(job: Job, companies: list[CompanyRows]) -> Job:
    numbers = [n for n, _ in companies]
    superseded = {scope: its & BitMap64(numbers) for scope, its in job.superseded.items()}
    return job._replace(
        numbers=numbers, companies=[rows for _, rows in companies if rows], superseded=superseded
    )


def numbered_rows(
    tables: Iterable[Input],
    listing: Listing,
    readers: list[tuple[str, RowReader]],
    progress: Progress,
) -> Iterator[tuple[int, bytes]]:
    """Each row with its number, or 0. The listing and `readers` are filled in on the way."""
    source = source_named(listing.edition.source)
    # Filings are ordered by their dates, and a source that adds up rows has summed them uncut.
    previous, is_summed = 0, not (source.has_history or source.adds_rows)
    stage = Message("Importing") if source.has_history else Message("Reading")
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
                if source.lacks_numbers and (scope := source.scope_of(row)):
                    listing.numbers.setdefault(scope, BitMap64())  # its last licence may have gone
            else:
                listing.numbers[source.scope_of(row)].add(number)
                if number < previous:
                    listing.is_sorted = False
                previous = number
            if listing.edition.rows % _COMPANIES_PER_JOB == 0:
                progress(stage, listing.edition.rows, table.progress())
            listing.edition.rows += 1
            if is_summed:
                listing.edition.add_to_checksum(row)
            yield number, marshalled(position, row)


def marshalled(reader: int, row: Row) -> bytes:
    problem = row.problem and pickle.dumps(row.problem)  # a Message does not marshal
    return marshal.dumps((reader, row[:-1], problem))


class Sorter:
    """Brings each company's rows together, however many they are."""

    def __init__(self) -> None:
        # With no name, SQLite keeps what outgrows its cache in a file that goes with the process.
        self._db = apsw.Connection("")
        self._db.execute(
            """PRAGMA page_size = 32768; PRAGMA journal_mode = OFF; PRAGMA cache_size = -64000;
               CREATE TABLE rows (number INTEGER, row BLOB); BEGIN"""
        ).fetchall()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        self._db.close(True)
        if isinstance(error, apsw.FullError | apsw.IOError | apsw.CantOpenError):
            raise CompanyError(
                "The file's rows could not be sorted in the temporary folder ({error}). Free some "
                "disk space there, or name another with TMPDIR (TMP on Windows).",
                error=error,
            ) from error

    def add(self, rows: Iterable[tuple[int, bytes]]) -> None:
        self._db.executemany("INSERT INTO rows VALUES (?, ?)", rows)

    def by_company(self, *, keep_order: bool) -> Iterator[CompanyRows]:
        """Rows of number 0, which is none, stay apart.

        Unless the file's order is kept, companies come in the register's, as they lie in the pack.
        """
        apart, together = "number = 0", "number > 0"
        if keep_order:  # Most companies have one row, and those are read back in one sweep.
            self._db.execute(_REPEATED)
            apart, together = "number NOT IN repeated", "number IN repeated"
        single = f"SELECT * FROM rows WHERE {apart} ORDER BY rowid"
        yield from ((number, [row]) for number, row in self._db.execute(single))
        several = f"SELECT * FROM rows WHERE {together} ORDER BY number % {10**12}, rowid"
        for number, its in groupby(self._db.execute(several), itemgetter(0)):
            yield number, [row for _, row in its]
