"""Keeping the `frequent` table: ready-made counts for terms too common to read from FTS5."""

import os
import threading
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import cast

import apsw
import numpy as np

from jp_enterprise_query.index.bit_slices import BitSlicedColumn, Counts
from jp_enterprise_query.index.layout import JOINT, OWN, TIMES, VOCABULARY_VIEWS
from jp_enterprise_query.index.postings import Postings, list_pairs, list_words

MIN_ROWS = 8000  # reading fewer postings takes a few milliseconds, and bitmaps take space
_PIECE = 4_000_000  # characters of row numbers converted at a time: の has millions
_ROUND = 200  # terms between two writes
_THREADS = min(4, os.cpu_count() or 1)


def recount(db: apsw.Connection, report: Callable[[int, int], None]) -> None:
    """Choose the frequent terms afresh and count them. `db` must have no open transaction."""
    local = threading.local()

    def reader() -> apsw.Connection:
        if not hasattr(local, "db"):
            local.db = apsw.Connection(db.filename, flags=apsw.SQLITE_OPEN_READONLY)
            local.db.execute(VOCABULARY_VIEWS)
        return cast(apsw.Connection, local.db)

    def terms_of(table: str) -> list[tuple[str, str]]:
        query = f"SELECT term, doc FROM {table}_row WHERE doc >= ?"
        rows = Counter[str]()
        for term, count in reader().execute(query, (MIN_ROWS // 10,)):  # a pair is several terms
            rows[term.partition(TIMES)[0] if table == "pairs" else term] += count
        return [(table, term) for term, count in rows.items() if count >= MIN_ROWS]

    def count(entry: tuple[str, str]) -> tuple[str, bytes]:
        table, term = entry
        listed = (list_pairs if table == "pairs" else list_words)(reader(), [term])
        phrase = term.replace(JOINT, " ", 1) if table == "pairs" else term
        return phrase, _counted(listed).to_bytes()

    db.execute("DELETE FROM frequent")
    # SQLite lets go of the interpreter while it reads, so threads are enough.
    with ThreadPoolExecutor(_THREADS) as threads:
        terms = [entry for found in threads.map(terms_of, ("docs", "pairs")) for entry in found]
        for start in range(0, len(terms), _ROUND):
            report(start, len(terms))
            counted = list(threads.map(count, terms[start : start + _ROUND]))
            with db:
                db.executemany("INSERT INTO frequent VALUES (?, ?)", counted)


def _counted(listed: str) -> Counts:
    """`Counts.of`, for far more occurrences."""
    total, start = Counts.of(()), 0
    while start < len(listed):
        if (end := listed.find(",", start + _PIECE)) < 0:
            end = len(listed)
        rows = np.sort(np.fromstring(listed[start:end], np.int64, sep=","), kind="stable")
        firsts = np.flatnonzero(np.diff(rows, prepend=-1))
        piece = BitSlicedColumn.from_arrays(rows[firsts], np.diff(firsts, append=len(rows)) - 1)
        total, start = total + Counts(piece.known, piece.bits), end + 1
    return total


def extend(db: apsw.Connection, words: set[str], from_row: int) -> None:
    """Add a few new rows, which hold these words, to the counts that are there."""
    postings = Postings(db)
    for (term,) in list(db.execute("SELECT term FROM frequent")):
        phrase = tuple(term.split(" "))
        held = phrase[1].split(JOINT) if phrase[0] == OWN else phrase
        if words.issuperset(held) and (added := postings.occurrences(phrase, from_row)):
            counts = postings.counts([phrase]) + Counts.of(added)
            db.execute("UPDATE frequent SET counts = ? WHERE term = ?", (counts.to_bytes(), term))
