"""The `bitmaps` table while a draft is written. It is small, so it is held and rewritten whole."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

import apsw
import numpy as np
from pyroaring import BitMap

from jp_enterprise_query.index import layout
from jp_enterprise_query.index.bit_slices import BitSlicedColumn, as_array, as_bitmap, decode_bitmap
from jp_enterprise_query.index.layout import BitmapKey

_LASTING = (layout.LENGTH, layout.NAME_BAND, layout.CHANGES)  # which a revision leaves as they are


ROWS_PER_BAND = 2000
_SAMPLED = 10  # names for each band, which evens their sizes out


class Bitmaps:
    def __init__(self) -> None:
        self._rows: dict[BitmapKey, BitMap] = defaultdict(BitMap)

    @property
    def live(self) -> BitMap:
        return self._rows[layout.LIVE, layout.KNOWN]

    def total_words(self) -> int:
        return BitSlicedColumn(
            self.live, [self._rows[layout.LENGTH, bit] for bit in range(32)]
        ).total()

    def load(self, db: apsw.Connection) -> None:
        for field, key, rows in db.execute("SELECT field, key, rows FROM bitmaps"):
            self._rows[field, key] = decode_bitmap(rows)

    def add(self, bitmaps: Mapping[BitmapKey, BitMap], first_row: int) -> None:
        for key, members in bitmaps.items():
            self._rows[key] |= members.shift(first_row)

    def replace(self, bitmaps: Mapping[BitmapKey, BitMap], ids: Sequence[int]) -> None:
        """Give the rows with these ids other values. A negative id stands for no row."""
        places = np.array(ids, np.int64)
        self.clear(as_bitmap(places[places >= 0]), lambda field: not field.startswith(_LASTING))
        for key, members in bitmaps.items():
            its = places[as_array(members)]
            self._rows[key] |= as_bitmap(its[its >= 0])

    def clear(self, gone: BitMap, is_meant: Callable[[str], bool]) -> None:
        """Take rows out of the bitmaps of some fields."""
        for (field, _), rows in self._rows.items():
            if rows.intersect(gone) and is_meant(field):
                rows -= gone

    def band_names(self, db: apsw.Connection, from_row: int) -> None:
        """Put the rows from `from_row` on into bands. From the first row, the bands are new too."""
        starts = [str(key) for field, key in self._rows if field == layout.NAME_BAND]
        if not from_row:
            for start in starts:
                del self._rows[layout.NAME_BAND, start]
            starts = choose_starts(db)
        for start, rows in assign(db, starts, from_row).items():
            self._rows[layout.NAME_BAND, start] |= rows

    def write(self, db: apsw.Connection, retired: BitMap) -> None:
        for rows in self._rows.values():
            rows -= retired
            rows.run_optimize()
        db.execute("DELETE FROM bitmaps")
        db.executemany(
            "INSERT INTO bitmaps VALUES (?, ?, ?)",
            ((*key, rows.serialize()) for key, rows in self._rows.items() if rows),
        )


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
