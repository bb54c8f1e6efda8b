"""Rows in bands of neighbouring names, so that sorting by name reads only one band or two."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable

import apsw
from pyroaring import BitMap

ROWS_PER_BAND = 2000
_SAMPLED = 10  # names for each band, which evens their sizes out


def choose_starts(db: apsw.Connection) -> list[str]:
    sample = db.execute(
        "SELECT name FROM companies WHERE id % ? = 0 ORDER BY name",
        (max(1, ROWS_PER_BAND // _SAMPLED),),
    )
    return [name for (name,) in sample][_SAMPLED::_SAMPLED]


def assign(db: apsw.Connection, starts: Iterable[str], from_row: int) -> dict[str, BitMap]:
    """The rows from `from_row` on, by the name at which their band starts."""
    ordered = sorted({"", *starts})
    bands: dict[str, BitMap] = defaultdict(BitMap)
    for row, name in db.execute("SELECT id, name FROM companies WHERE id >= ?", (from_row,)):
        bands[ordered[bisect_right(ordered, name) - 1]].add(row)
    return bands
