"""Bringing a draft's `logged` table and its layers of bitmaps up to the end of the log."""

from array import array
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import apsw
import numpy as np
from numpy.typing import NDArray
from pyroaring import BitMap

from jp_enterprise_query.corpus.change_log import KINDS, Change, ChangeLog, Marks, without_repeats
from jp_enterprise_query.index import layout
from jp_enterprise_query.index.bit_slices import BitSlicedColumn, as_bitmap
from jp_enterprise_query.index.bitmaps import Bitmaps
from jp_enterprise_query.index.changes import day_number, place_of, read_logged
from jp_enterprise_query.index.reader import ids_of

MOST_LAYERS = 32
_KIND_CODES = {kind: code for code, kind in enumerate(KINDS)}
_BATCH = 200_000  # rows at a time


class LogTail(NamedTuple):
    """The lines that the index lacks."""

    entries: NDArray[np.int64]  # rows for `logged`, by number
    marks: Marks  # of the whole log
    is_whole: bool  # the log was edited, or never indexed


def read_tail(log: ChangeLog, indexed: Marks) -> LogTail:
    indexed = indexed if log.continues(indexed) else {}
    grown, marks, cells = log.grown(indexed), indexed | log.marks(), array("q")
    for position, month in enumerate(marks):
        first = place_of(position, 0)
        for offset, change in log.read(month, grown[month]) if month in grown else ():
            try:
                cells.fromlist([int(change.corporate_number), first + offset, _event(change)])
            except (ValueError, TypeError, KeyError, AttributeError, OverflowError):
                continue  # a line that no import wrote
    entries = np.frombuffer(cells, np.int64).reshape(-1, 3)
    return LogTail(entries[entries[:, 0].argsort(kind="stable")], marks, not indexed)


def add_tail(
    db: apsw.Connection, bitmaps: Bitmaps, log: ChangeLog, tail: LogTail, first_new: int
) -> None:
    """Rows from `first_new` on have no layers yet."""
    if tail.is_whole:
        db.execute("DELETE FROM logged")
    stale = BitMap(bitmaps.live.iter_equal_or_larger(0 if tail.is_whole else first_new))
    for start in range(0, len(tail.entries), _BATCH):
        numbers, places, events = tail.entries[start : start + _BATCH].T.tolist()
        entries = zip(numbers, places, events, strict=True)
        db.executemany("INSERT INTO logged VALUES (?, ?, ?)", entries)
        if not tail.is_whole:
            stale.update(ids_of(db, (f"{number:013}" for number in numbers)).values())
    bitmaps.clear(stale, lambda field: field.startswith(layout.CHANGES))
    for start in range(0, len(stale), _BATCH):
        _add_layers(db, bitmaps, log, tail.marks, stale[start : start + _BATCH])


def _event(change: Change) -> int:
    return day_number(change.date) * len(KINDS) + _KIND_CODES[change.kind]


def _add_layers(
    db: apsw.Connection, bitmaps: Bitmaps, log: ChangeLog, marks: Marks, rows: BitMap
) -> None:
    listed = db.execute(
        """SELECT group_concat(companies.id), group_concat(number), group_concat(event)
           FROM json_each(?) CROSS JOIN companies ON companies.id = value
           CROSS JOIN logged ON number = CAST(corporate_number AS INTEGER)""",
        (str(list(rows)),),
    ).get
    ids, numbers, events = (np.fromstring(each or "", np.int64, sep=",") for each in listed)
    # Most companies have one line, which is then not read again.
    is_sole = np.isin(ids, ids[1:][ids[1:] == ids[:-1]], invert=True)
    _add_layer(bitmaps, 0, ids[is_sole], events[is_sole])
    pairs = zip(numbers[~is_sole].tolist(), ids[~is_sole].tolist(), strict=True)
    id_of = {f"{number:013}": row for number, row in pairs}
    by_row = defaultdict(list)
    for change in read_logged(db, log, marks, id_of):
        by_row[id_of[change.corporate_number]].append(change)
    layers = defaultdict(list)
    unlayered = BitMap()
    for row, changes in by_row.items():
        if (kept := _layered(changes)) is None:
            unlayered.add(row)
        for layer, change in enumerate(kept or ()):
            layers[layer].append((row, _event(change)))
    for layer, its in layers.items():
        _add_layer(bitmaps, layer, *np.array(its, np.int64).T)
    bitmaps.add({(layout.CHANGES, layout.UNLAYERED): unlayered}, 0)


def _layered(changes: Sequence[Change]) -> list[Change] | None:
    """None if there are too many, or if which of them are repeats depends on --since."""
    if len(changes) > MOST_LAYERS:
        return None
    kept = without_repeats(changes)
    for day in {change.date for change in changes} if len(kept) < len(changes) else ():
        in_period = without_repeats(change for change in changes if change.date >= day)
        if in_period != [change for change in kept if change.date >= day]:
            return None
    return kept


def _add_layer(
    bitmaps: Bitmaps, layer: int, rows: NDArray[np.int64], events: NDArray[np.int64]
) -> None:
    days, kinds = np.divmod(events, len(KINDS))
    dates = BitSlicedColumn.from_arrays(rows, days)
    date_field, kind_field = layout.change_fields(layer)
    bitmaps.add({(date_field, layout.KNOWN): dates.known}, 0)
    bitmaps.add({(date_field, bit): its for bit, its in enumerate(dates.bits)}, 0)
    bitmaps.add({(kind_field, k): as_bitmap(rows[kinds == n]) for k, n in _KIND_CODES.items()}, 0)
