"""Putting rows in order: unknown values last, and ties to the larger company, then by number.

Bitmaps pick the rows of a page without reading any others, and only that page is then sorted.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.corpus.fields.field import Field, Split
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index import layout
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.field_names import find_field

_FEW = 2000  # rows; sorting so few is faster than looking them up in the name bands
_BATCH = 20_000  # rows sorted at a time, which bounds the memory of --all


class Sort(NamedTuple):
    field: Field
    descending: bool

    @classmethod
    def read(cls, index: Index, text: str) -> "Sort":
        """Numbers and dates go from the largest down unless told otherwise, and text up."""
        typed, _, direction = text.rpartition(":")
        if not typed or text in index.own_columns:
            typed, direction = text, ""
        if (direction := direction.lower()) not in ("", "asc", "desc"):
            raise BadRequest(
                "<sort> takes FIELD, FIELD:asc or FIELD:desc, not {text!r}.", text=text[:40]
            )
        if (field := find_field(index, typed)).is_body:
            raise BadRequest(
                "Companies cannot be sorted by {name}. Choose another field.", name=field.name
            )
        return cls(field, direction == "desc" if direction else field.sorts_down)

    def __str__(self) -> str:
        return f"{self.field.name}:{'desc' if self.descending else 'asc'}"


def ordered(index: Index, rows: BitMap, sort: Sort, offset: int, count: int) -> Iterator[int]:
    """`count` rows from `offset` on."""
    if sort.field.splits(index, sort.descending) is None:
        return _by_text(index, rows, sort, offset, count)
    return _by_bitmaps(index, rows, sort, offset, count)


def shares(parts: Iterable[BitMap], offset: int, count: int) -> Iterator[tuple[BitMap, int, int]]:
    """Page through consecutive sets: each set on the page, with its own offset and count."""
    for part in parts:
        if (taken := min(count, len(part) - offset)) > 0:
            yield part, offset, taken
            if not (count := count - taken):
                return
        offset = max(0, offset - len(part))


def first(rows: BitMap, count: int, splits: Iterable[Split]) -> BitMap:
    """The `count` rows that come first, by splits that go from the most significant down."""
    chosen = BitMap()
    if not count:
        return chosen
    for members, members_first in splits:
        if len(rows) <= count:
            break
        ahead = rows & members if members_first else rows - members
        if len(ahead) >= count:
            rows = ahead
        elif ahead:
            chosen |= ahead
            count, rows = count - len(ahead), rows - ahead
    return chosen | rows


def tie_breaks(index: Index) -> Iterator[Split]:
    """The order of `Index.sorted_by` among equals: headcount, capital and number."""
    for size in ("employees", "capital_yen"):
        yield from index.with_estimates.bit_slices(size).splits(descending=True)
    yield from index.bit_slices("corporate_number").splits()


def largest(index: Index, rows: BitMap, count: int) -> BitMap:
    return first(rows, count, tie_breaks(index))


def _by_bitmaps(index: Index, rows: BitMap, sort: Sort, offset: int, count: int) -> Iterator[int]:
    field = sort.field

    def splits() -> Iterator[Split]:
        yield from field.splits(index, sort.descending) or ()
        yield from tie_breaks(index)

    if offset:
        rows = rows - first(rows, offset, splits())
    while count > 0 and rows:
        batch = first(rows, min(count, _BATCH), splits())
        cells = dict(_cells(index, batch, field))
        found = ((row, cells[row]) for row in index.larger_first(batch))
        keys = {row: None if cell is None else field.sort_key(cell) for row, cell in found}
        known = [row for row, key in keys.items() if key is not None]
        yield from sorted(known, key=keys.__getitem__, reverse=sort.descending)  # type: ignore[arg-type]
        yield from (row for row, key in keys.items() if key is None)
        if count := count - len(batch):
            rows = rows - batch


def _cells(index: Index, rows: BitMap, field: Field) -> Iterator[tuple[int, Any]]:
    """Each row with its value, stated or estimated."""
    estimated = list(rows & index.estimated(field.key))
    for row, company in zip(estimated, index.companies_at(estimated), strict=True):
        yield row, company.estimates[field.name].value
    yield from index.columns(rows - index.estimated(field.key), field.key)


def _by_text(index: Index, rows: BitMap, sort: Sort, offset: int, count: int) -> Iterator[int]:
    key = sort.field.key
    bands: Iterable[BitMap] = [index.stated.known(key), index.estimated(key)]
    if key == "name" and len(rows) > _FEW:
        starts = sorted(index.keys(layout.NAME_BAND), reverse=sort.descending)
        bands = (index.having(layout.NAME_BAND, start) for start in starts)
    elif key == "address":  # by city first, since only the rest of an address needs reading
        cities = sorted(index.keys("city"), reverse=sort.descending)
        in_cities = (index.having("city", city) & index.known(key) for city in cities)
        bands = chain(in_cities, [index.known(key) - index.known("city")])
    parts = chain((rows & band for band in bands), [rows - index.known(key)])
    for part, skipped, taken in shares(parts, offset, count):
        yield from index.sorted_by(key, part, sort.descending, skipped, taken)
