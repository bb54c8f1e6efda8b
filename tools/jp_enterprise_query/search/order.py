"""Putting rows in order: unknown values last, ties by corporate number.

Bitmaps pick the rows of a page without reading any others, and only that page is then sorted.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.corpus.schema import NUMERIC_TYPES, Field, field_name
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index import layout
from jp_enterprise_query.index.reader import Index, as_json

Split = tuple[BitMap, bool]  # some rows, and whether they come before the rest

_FEW = 2000  # rows, which are sorted sooner than they are found in bands
_PORTION = 20_000  # rows sorted at a time, which bounds the memory of --all


class Sort(NamedTuple):
    field: Field
    descending: bool

    @classmethod
    def read(cls, index: Index, text: str) -> "Sort":
        """Numbers and dates go from the largest down unless told otherwise, and text up."""
        typed, _, direction = text.lower().partition(":")
        sortable = [name for name in index.schema.front_matter if index.schema[name].type != "list"]
        if (name := field_name(typed)) not in sortable or direction not in ("", "asc", "desc"):
            raise BadRequest(
                f"--sort takes FIELD, FIELD:asc or FIELD:desc, not {text[:40]!r}. "
                f"The fields are {', '.join(sortable)}."
            )
        field = index.schema[name]
        return cls(field, direction == "desc" if direction else field.type in NUMERIC_TYPES)

    def __str__(self) -> str:
        return f"{self.field.name}:{'desc' if self.descending else 'asc'}"


def ordered(index: Index, rows: BitMap, sort: Sort, offset: int, count: int) -> Iterator[int]:
    """`count` rows from `offset` on."""
    name = sort.field.name
    if sort.field.type in (*NUMERIC_TYPES, "category") or name == "corporate_number":
        return _by_bitmaps(index, rows, sort, offset, count)
    return _by_text(index, rows, sort, offset, count)


def shares(parts: Iterable[BitMap], offset: int, count: int) -> Iterator[tuple[BitMap, int, int]]:
    """Of sets that follow one another, those on a page: each with the rows to skip and to take."""
    for part in parts:
        if (taken := min(count, len(part) - offset)) > 0:
            yield part, offset, taken
            if not (count := count - taken):
                return
        offset = max(0, offset - len(part))


def first(rows: BitMap, count: int, splits: Iterable[Split]) -> BitMap:
    """The `count` rows that come first, by splits that go from the weightiest down."""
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


def digits(index: Index, field: str, descending: bool = False) -> Iterator[Split]:
    bits = index.sliced(field).bits
    return ((bits[bit], descending) for bit in reversed(range(len(bits))))


def _by_bitmaps(index: Index, rows: BitMap, sort: Sort, offset: int, count: int) -> Iterator[int]:
    name, key = sort.field.name, _sort_key(sort.field)

    def splits() -> Iterator[Split]:
        yield index.known(name), True
        if sort.field.type == "category":
            yield from ((members, True) for members in _by_value(index, sort, key))
        else:
            yield from digits(index, name, sort.descending)
        yield from digits(index, "corporate_number")

    if offset:
        rows = rows - first(rows, offset, splits())
    while count > 0 and rows:
        portion = first(rows, min(count, _PORTION), splits())
        found = sorted(index.columns(portion, "corporate_number", name), key=lambda row: row[1])
        known = [row for row in found if row[2] is not None]
        known.sort(key=lambda row: key(row[2]), reverse=sort.descending)
        yield from (row[0] for row in known)
        yield from (row[0] for row in found if row[2] is None)
        if count := count - len(portion):
            rows = rows - portion


def _sort_key(field: Field) -> Callable[[Any], Any]:
    if field.name != "prefecture":
        return lambda value: value
    from jp_enterprise_query.japanese.municipalities import folder_name

    return folder_name  # north to south, as every Japanese table has them


def _by_value(index: Index, sort: Sort, key: Callable[[Any], Any]) -> list[BitMap]:
    rows: dict[str, BitMap] = {}
    for stored, members in index.values(sort.field.name).items():
        value = stored.partition("\t")[2] if sort.field.name == "city" else stored
        rows[value] = rows[value] | members if value in rows else members
    return [rows[value] for value in sorted(rows, key=key, reverse=sort.descending)]


def _by_text(index: Index, rows: BitMap, sort: Sort, offset: int, count: int) -> Iterator[int]:
    name = sort.field.name
    bands: Iterable[BitMap] = [index.known(name)]
    if name == "name" and len(rows) > _FEW:
        starts = sorted(index.keys(layout.NAME_BAND), reverse=sort.descending)
        bands = (index.having(layout.NAME_BAND, start) for start in starts)
    order = f'ORDER BY c."{name}" {"DESC" * sort.descending}, corporate_number LIMIT ? OFFSET ?'
    parts = chain((rows & band for band in bands), [rows - index.known(name)])
    for part, skipped, taken in shares(parts, offset, count):
        found = index.db.execute(
            f"SELECT c.id FROM json_each(?) CROSS JOIN companies c ON c.id = value {order}",
            (as_json(part), taken, skipped),
        )
        yield from (row for (row,) in found)
