"""Counting the rows that each of some sets shares with each of some others."""

from collections.abc import Iterable, Iterator, Sequence

from pyroaring import BitMap

# Roaring keeps a sparse set as arrays, which are slow to intersect. Its complement is plain bits.
_MOST_COMPLEMENTS = 64  # each takes a bit for every row of the index
_SPARSE = 500  # a set with fewer than one in this many rows in arrays is quick enough as it is
_MANY = 8  # sets on each side; with fewer, making the complements costs more than it saves
_DENSE = 16  # as it does when fewer than one in this many rows are counted


def crossed(rows: BitMap, outer: Sequence[BitMap], inner: Sequence[BitMap]) -> list[list[int]]:
    """For each outer set, how many of these rows it shares with each inner one."""
    if len(inner) > len(outer) > 0:
        return list(map(list, zip(*crossed(rows, inner, outer), strict=True)))
    shares = (rows & each for each in outer)
    is_dense = rows and len(rows) * _DENSE > rows.max()
    if not (is_dense and _MANY <= len(inner) <= _MOST_COMPLEMENTS):
        return [list(map(share.intersection_cardinality, inner)) for share in shares]
    return list(_by_complements(shares, inner, rows.max() + 1))


def _by_complements(
    shares: Iterable[BitMap], inner: Sequence[BitMap], end: int
) -> Iterator[list[int]]:
    outside = [each.flip(0, end) for each in inner]
    lacking = [each.range_cardinality(0, end) for each in outside]
    for share in shares:
        size = len(share)
        if share.get_statistics()["n_values_array_containers"] * _SPARSE < end:
            yield [size - n for n in map(share.intersection_cardinality, outside)]
        else:
            in_neither = map(share.flip(0, end).intersection_cardinality, outside)
            yield [size - total + n for total, n in zip(lacking, in_neither, strict=True)]
