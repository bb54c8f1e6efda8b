"""BM25 over bitmaps, as FTS5's `bm25()` gives it, and bonuses on top for sets of rows.

That holds while most companies have a description. Among a million bare names, the average text
would be five words long, and any name would outscore any description. There the descriptions set
the average length and the rarity of words, and a bare name counts as a text of that length.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from itertools import compress, islice
from itertools import count as serials
from typing import TYPE_CHECKING, NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.index import layout
from jp_enterprise_query.index.bit_slices import Counts, as_array, as_bitmap
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.order import largest, shares
from jp_enterprise_query.search.page import Ranked, Ranking

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

K1, B = 1.2, 0.75
_LONG_TEXT = 150  # words on average, past which a word must recur more to count as much

# Past any of these, splitting sets is slower than importing NumPy and scoring every row.
_FEW_TERMS, _FEW_SCORES, _SHALLOW = 5, 5000, 2000

_PRIOR = 20  # imagined descriptions without the word, since a handful cannot show it to be common

# Powers of two, for which few digits need be read; and what each adds, as a share of a query's idf.
_SIZES, _SIZE = ((2**5, 2**25), (2**8, 2**29), (2**10, 2**32), (2**12, 2**34)), 0.02

Scored = tuple[int, float]  # a row and its score


class Weighted(NamedTuple):
    counts: Counts
    idf: float

    @classmethod
    def of(cls, index: Index, counts: Counts, weight: float = 1) -> "Weighted":
        having = counts.known.intersection_cardinality(index.live)
        if described := _few_described(index):
            share = counts.known.intersection_cardinality(described) / (len(described) + _PRIOR)
            having = max(having, int(share * len(index.live)))
        idf = math.log((len(index.live) - having + 0.5) / (having + 0.5))
        return cls(counts, weight * (idf if idf > 0 else 1e-6))


class Bonus(NamedTuple):
    rows: BitMap
    points: float


def by_relevance(
    index: Index, terms: Sequence[Weighted], bonuses: Sequence[Bonus], tiers: Sequence[BitMap]
) -> Ranking:
    """The rows of a tier come before all others, and those of the next before the rest of both."""
    unit = sum(term.idf for term in terms) or 1

    def ranking(rows: BitMap, offset: int, count: int) -> Iterator[Ranked]:
        added = [*bonuses, *(Bonus(its, unit * _SIZE) for its in _by_size(index, rows))]
        lead = unit * (_k1(_average_length(index)[0]) + 1) + sum(
            points for _, points in added
        )  # which none can make up
        parts = [rows]
        for tier in tiers:
            parts = [half for part in parts for half in (part & tier, part - tier) if half]
        for part, start, taken in shares(parts, offset, count):
            ahead = lead * (len(parts) - 1 - parts.index(part))
            scored = islice(best(index, part, terms, start + taken, added), start, None)
            yield from ((row, {"score": score + ahead}) for row, score in scored)

    return ranking


def _by_size(index: Index, rows: BitMap) -> Iterator[BitMap]:
    """The rows of at least each size: by headcount, and where that is unknown by capital."""
    employees, capital = index.bit_slices("employees"), index.bit_slices("capital_yen")
    counted, uncounted = rows, (rows & capital.known) - employees.known
    for people, yen in _SIZES:
        counted = employees.at_least(people, counted)
        uncounted = uncounted and capital.at_least(yen, uncounted)
        yield counted | uncounted


def _few_described(index: Index) -> BitMap:
    """The rows with a description, if they are fewer than half."""
    described = index.known("description")
    return described if 2 * len(described) < len(index.live) else BitMap()


def _average_length(index: Index) -> tuple[float, BitMap]:
    """In words; and the rows that count as longer by that much."""
    if not (described := _few_described(index)):
        return index.words / (len(index.live) or 1), BitMap()
    bits = enumerate(index.bit_slices(layout.LENGTH).bits)
    words = sum(described.intersection_cardinality(rows) << bit for bit, rows in bits)
    return max(1, words / len(described)), index.live - described


def _k1(average_length: float) -> float:
    return K1 * math.sqrt(max(1, average_length / _LONG_TEXT))


def best(
    index: Index, rows: BitMap, terms: Sequence[Weighted], count: int, bonuses: Sequence[Bonus] = ()
) -> Iterator[Scored]:
    """The `count` best rows in order. Ties go to the larger company, and then by number."""
    if not (rows and count):
        return iter(())
    terms = [term for term in terms if term.counts.known.intersect(rows)]
    bonuses = [bonus for bonus in bonuses if bonus.rows.intersect(rows)]
    if len(rows) * max(10, len(terms)) <= _FEW_SCORES or (
        len(terms) <= _FEW_TERMS and count <= _SHALLOW
    ):
        return _best_first(index, _levels(index, rows, terms, bonuses), count)
    scores = score_all(index, rows, terms)
    for members, points in bonuses:
        scores[as_array(members & rows)] += points
    return top(index, rows, scores, count)


def _best_first(
    index: Index, levels: Iterator[tuple[float, BitMap]], count: int
) -> Iterator[Scored]:
    scores: dict[int, float] = {}
    for score, tied in levels:
        scores.update(dict.fromkeys(largest(index, tied, count - len(scores)), score))
        if len(scores) == count:
            break
    ordered = sorted(index.larger_first(scores), key=lambda row: -scores[row])
    return ((row, scores[row]) for row in ordered)


def _levels(
    index: Index, rows: BitMap, terms: Sequence[Weighted], bonuses: Sequence[Bonus]
) -> Iterator[tuple[float, BitMap]]:
    """Each score from the highest down, with its rows.

    A set's bound is the score of the most occurrences and fewest words that its rows may still
    have. The set with the highest bound is split by one more binary digit of either. When none
    is left the bound is exact, and no row in the heap can beat it.
    """
    # A set's state is each term's most occurrences, its length, and whether it has each bonus.
    length = len(terms)
    # A step: the rows that have this digit, whose state it is, and how much it may take away.
    steps = [(term.counts.known, n, 1 << len(term.counts.bits)) for n, term in enumerate(terms)]
    state = [*(amount for _, _, amount in steps), 0, *[1] * len(bonuses)]
    steps += [(bonus.rows, n, 1) for n, bonus in enumerate(bonuses, length + 1)]
    for n, term in enumerate(terms):
        steps += reversed([(members, n, 1 << bit) for bit, members in enumerate(term.counts.bits)])
    lengths = index.bit_slices(layout.LENGTH).bits
    average, bare = _average_length(index)
    steps += [(bare, length, round(average))] if bare else []
    steps += reversed([(members, length, 1 << bit) for bit, members in enumerate(lengths)])
    idfs, points = [term.idf for term in terms], [bonus.points for bonus in bonuses]

    k1 = _k1(average)

    def bound(state: list[int]) -> float:
        damping, score = k1 * (1 - B + B * state[length] / average), 0.0
        for idf, times in zip(idfs, state, strict=False):
            score += idf * (times * (k1 + 1) / (times + damping))
        return sum(compress(points, state[length + 1 :]), score)

    serial = serials()
    heap = [(-bound(state), next(serial), 0, state, rows, BitMap())]
    level, tied = 0.0, BitMap()
    while heap:
        negated, _, step, state, rows, better = heapq.heappop(heap)
        if tied and -negated < level:
            yield level, tied
            tied = BitMap()
        rows = rows - better if better else rows
        # Follow the half whose bound stays the same. The other waits, and is seldom worked out.
        while rows and step < len(steps):
            members, place, amount = steps[step]
            step += 1
            if place != length and not state[place]:
                continue
            if place == length:
                better, change = rows - members, amount
            else:
                better, change = rows & members, -amount
            if len(better) < len(rows):
                lowered = state.copy()
                lowered[place] += change
                heapq.heappush(heap, (-bound(lowered), next(serial), step, lowered, rows, better))
                rows = better
        if rows:
            level, tied = -negated, tied | rows
    if tied:
        yield level, tied


def score_all(
    index: Index, rows: BitMap, terms: Sequence[Weighted], k1: float | None = None, b: float = B
) -> "NDArray[np.float64]":
    """Scores by row, filled in for `rows`."""
    import numpy as np

    lengths = index.bit_slices(layout.LENGTH).to_array(index.row_count, rows)
    average, bare = _average_length(index)
    lengths[as_array(bare & rows)] += round(average)
    k1 = k1 or _k1(average)
    scores = np.zeros(index.row_count)
    # One array serves all terms: fresh pages cost the most.
    occurrences = np.zeros(index.row_count, np.int32)
    for counts, idf in terms:
        having = as_array(counts.known & rows).astype(np.intp)
        occurrences[having] = 1
        counts.add_to(occurrences, rows)
        times = occurrences.take(having)
        damping = k1 * (1 - b + b * lengths.take(having) / average)
        np.add.at(scores, having, idf * (times * (k1 + 1) / (times + damping)))
    return scores


def top(index: Index, rows: BitMap, scores: "NDArray[np.float64]", count: int) -> Iterator[Scored]:
    """The `count` rows with the highest of these scores, and ties as in `best`."""
    import numpy as np

    ids = as_array(rows)
    if count < len(ids):
        theirs = scores[ids]
        ids = ids[theirs >= np.partition(theirs, -count)[-count]]
        rows = as_bitmap(ids)
    keys = [index.bit_slices("corporate_number").to_array(index.row_count, rows)[ids]]
    for size in map(index.with_estimates.bit_slices, ("capital_yen", "employees")):
        known = np.isin(ids, as_array(size.known & rows))
        keys.append(-size.to_array(index.row_count, rows)[ids] - known)
    ids = ids[np.lexsort((*keys, -scores[ids]))][:count]
    return ((int(row), float(scores[row])) for row in ids)
