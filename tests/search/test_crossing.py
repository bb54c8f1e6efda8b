import numpy as np
import pytest

from jp_enterprise_query.index.bit_slices import as_bitmap
from jp_enterprise_query.search.groups import crossed


@pytest.mark.parametrize("share", [0, 0.01, 0.5, 1])
@pytest.mark.parametrize("sizes", [(3, 4), (12, 9), (9, 40), (70, 70)])
def test_crossed_sets_are_counted_as_their_rows_are(share, sizes):
    chance, rows = np.random.default_rng(0), 150_000
    chosen = np.flatnonzero(chance.random(rows) < share)
    outer, inner = (chance.geometric(0.35, rows) - 1 for _ in sizes)  # sets of every density
    table = crossed(
        as_bitmap(chosen),
        [as_bitmap(np.flatnonzero(outer == n)) for n in range(sizes[0])],
        [as_bitmap(np.flatnonzero(inner == n)) for n in range(sizes[1])],
    )
    expected = np.zeros((100, 100), int)
    np.add.at(expected, (outer[chosen], inner[chosen]), 1)
    assert table == expected[: sizes[0], : sizes[1]].tolist()
