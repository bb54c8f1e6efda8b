from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyroaring import BitMap

from jp_enterprise_query.index.bit_slices import BitSlicedColumn, Counts
from jp_enterprise_query.index.layout import Damaged

ROWS = st.integers(0, 30)
NUMBERS = st.integers(0, 20) | st.integers(0, 2**45)


def as_counter(counts):
    extra = counts.to_array(31, counts.known)
    return Counter({row: int(extra[row]) + 1 for row in counts.known})


@given(st.dictionaries(ROWS, NUMBERS), NUMBERS, st.none() | NUMBERS, st.sets(ROWS))
def test_a_range_holds_the_rows_that_comparing_numbers_gives(values, low, high, among):
    sliced = BitSlicedColumn.from_arrays(
        *(np.array([*x], np.int64) for x in (values, values.values()))
    )
    expected = {
        row
        for row in among & values.keys()
        if low <= values[row] <= (2**45 if high is None else high)
    }
    assert set(sliced.between(low, high, BitMap(among))) == expected
    assert sliced.total() == sum(values.values())


@given(st.lists(st.lists(ROWS, max_size=80), min_size=1, max_size=4))
def test_counts_add_up_as_occurrences_do_and_survive_storage(lists):
    first, *others = map(Counts.of, lists)
    stored = sum(others, first).to_bytes()
    assert as_counter(Counts.from_bytes(stored)) == Counter(row for rows in lists for row in rows)


@pytest.mark.parametrize("data", [b"", b"\0\0\0\4junk", Counts.of([1, 1, 2]).to_bytes()[:-3]])
def test_stored_counts_that_are_cut_short_are_damage(data):
    with pytest.raises(Damaged):
        Counts.from_bytes(data)
