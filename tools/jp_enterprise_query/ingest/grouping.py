"""Bringing each company's rows together, wherever they lie in a file, in bounded memory."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import groupby
from operator import itemgetter

import apsw

from jp_enterprise_query.errors import CompanyError

_REPEATED = """
    CREATE INDEX by_number ON rows (number);
    CREATE TABLE repeated (number INTEGER PRIMARY KEY);
    INSERT INTO repeated SELECT number FROM rows WHERE number > 0 GROUP BY 1 HAVING count(*) > 1
"""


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
