"""The rows in which a compound's words stand close together, in the name or in one sentence."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from itertools import pairwise

from pyroaring import BitMap

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.postings import Span
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.phrases import ANYWHERE
from jp_enterprise_query.japanese.words import tokenize
from jp_enterprise_query.search.text.occurrences import Occurrences

Link = tuple[Occurrences, int]  # a word, and the most words between it and the one before

MOST_PLACES = 1_000_000  # companies times words, which take up to ten seconds to read
_BATCH = 30_000  # rows whose places are held at a time
_FULL_STOP = ("。",)
_FEW_ROWS = 300  # whose places are read without asking NEAR first
_FEW_SPELLINGS = 100  # of a word that guides a scan, which steps through each of them


def check_work(compounds: Iterable[Sequence[Link]]) -> None:
    longer = (links for links in compounds if any(reach != ANYWHERE for _, reach in links))
    work = sum(
        len(links) * len(BitMap.intersection(*(w.rows for w, _ in links))) for links in longer
    )
    if work > MOST_PLACES:
        raise BadRequest(
            "These words are too common to be found close together: that would take over "
            "{limit:,} looks. Put spaces between them, or quotes around them.",
            limit=MOST_PLACES,
        )


def standing_close(index: Index, links: Sequence[Link], rows: BitMap) -> BitMap:
    """Those of the rows that have each word within its reach after the last, or nearer before."""
    rows = rows.intersection(*(word.rows for word, _ in links))
    starts = [at for at, (_, reach) in enumerate(links) if reach == ANYWHERE]
    for start, end in zip(starts, [*starts[1:], len(links)], strict=True):
        if end - start > 1:
            sure, rest = _by_near(index, links[start:end], rows)
            batches = (rest[at : at + _BATCH] for at in range(0, len(rest), _BATCH))
            rows = sure.union(*(_chained(index, links[start:end], its) for its in batches))
    return rows


def _by_near(index: Index, links: Sequence[Link], rows: BitMap) -> tuple[BitMap, BitMap]:
    """The rows that are sure to hold the chain, and those in doubt.

    FTS5's NEAR is thirty times faster than reading places, but knows no order or sentence, and
    takes one spelling of each word.
    """
    typed = [(word, tuple(tokenize(word.term).split())) for word, _ in links]
    if len(rows) < _FEW_ROWS or any(phrase not in its.highlight.phrases for its, phrase in typed):
        return BitMap(), rows
    postings, phrases = index.postings, [phrase for _, phrase in typed]
    groups = list(zip(pairwise(phrases), (reach for _, reach in links[1:]), strict=True))
    only_so = rows.intersection(*(postings.counts([p]).equalling(its.counts) for its, p in typed))
    rows = rows - (only_so - postings.near(groups))
    if len(links) > 2:  # its pairs may be in different sentences
        return BitMap(), rows
    reach = _backwards(links[1][1])
    sure = postings.near([(phrases, reach)]) - postings.near([([*phrases, _FULL_STOP], reach)])
    return rows & sure, rows - sure


def _backwards(reach: int) -> int:
    return reach * 2 // 3


def _chained(index: Index, links: Sequence[Link], rows: BitMap) -> BitMap:
    places: list[dict[int, list[Span]]] = []
    reaches = [reach for _, reach in links[1:]]

    def holds(row: int, stops: Sequence[int] = ()) -> bool:
        ends = places[0].get(row, [])
        for spans, reach in zip(places[1:], reaches, strict=False):
            ends = _within(reach, spans.get(row, []), ends, stops)
        return bool(ends)

    guides = (word for word, _ in links if len(word.highlight.phrases) <= _FEW_SPELLINGS)
    guide = min(guides, key=lambda word: len(word.rows), default=None)
    rarest = guide.highlight.phrases if guide else ()
    for word, _ in links:  # each leaves fewer rows for the next to be read in
        places.append(index.postings.places(word.highlight.phrases, rows, rarest))
        rows = BitMap(filter(holds, rows)) if len(places) > 1 else rows
    stops = index.postings.places([_FULL_STOP], rows, rarest)
    return BitMap(row for row in rows if holds(row, [at for at, _ in stops.get(row, ())]))


def _within(reach: int, spans: list[Span], others: list[Span], stops: Sequence[int]) -> list[Span]:
    return [
        (start, end)
        for start, end in spans
        if any(
            start - its_end <= reach
            and its_start - end <= _backwards(reach)
            and bisect_left(stops, start) == bisect_left(stops, its_start)
            for its_start, its_end in others
        )
    ]
