"""Many companies' words as one array, so that NumPy counts their words and pairs all at once."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from jp_enterprise_query.index.layout import JOINT, NAME_WEIGHT, TIMES
from jp_enterprise_query.japanese.business_cues import Cues
from jp_enterprise_query.japanese.words import is_stopword

Array = NDArray[Any]


class WordRun:
    """Each text is a description, a full stop, a name and a full stop.

    `text`, `position` and `in_name` have a value for every word. A *term* is a content word of one
    text, or a pair of them. `first`, `last`, `at` and `occurrences` have a value for every term,
    in the order of the texts.
    """

    def __init__(self, names: Sequence[str], descriptions: Sequence[str]) -> None:
        """Both as `tokenize` gives them."""
        self._ids = defaultdict(count(2).__next__, {"": 0, "。": 1})
        halves = [f"{half} 。".split() for half in chain(*zip(descriptions, names, strict=True))]
        described, named = np.fromiter(map(len, halves), np.int32).reshape(-1, 2).T
        sizes = described + named
        self._run = run = np.fromiter(map(self._ids.__getitem__, chain(*halves)), np.intp)
        self.words = list(self._ids)
        self.lengths, self.is_described = sizes - 2, described > 1
        self.text = np.repeat(np.arange(len(sizes)), sizes)
        self.position = np.arange(len(run)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
        self.in_name = self.position >= np.repeat(described, sizes)
        self._full_stops = np.flatnonzero(run == 1)

        # Every word, and then every pair, each at the place of its last word.
        is_content = np.take([w != "" and not is_stopword(w) for w in self.words], run)
        singles, pairs = map(np.flatnonzero, (is_content, is_content & np.roll(is_content, 1)))
        self._places = places = np.concatenate([singles, pairs])
        firsts = np.concatenate([np.zeros_like(singles), run[pairs - 1]])
        keys = (self.text[places] * len(self.words) + firsts) * len(self.words) + run[places]
        _, earliest, self._term = np.unique(keys, return_index=True, return_inverse=True)
        self.at = places[earliest]  # where it first occurs
        self.first, self.last = firsts[earliest], run[self.at]  # in `words`; a word's first is ""
        self.times_in_name = self._times(self.in_name)
        self.occurrences = self.times(is_content) + NAME_WEIGHT * self.times_in_name

    def times(self, condition: Array) -> Array:
        """How often each term occurs in its description at a word that meets the condition."""
        return self._times(condition & ~self.in_name)

    def _times(self, condition: Array) -> Array:
        return np.bincount(self._term[condition[self._places]], minlength=len(self.at))

    def spelt(self, counts: Array, prefix: str = "") -> list[str]:
        """For each text, its terms that have a count, as the `pairs` table spells them."""
        kept = np.flatnonzero(counts)
        starts = [prefix + word + JOINT * bool(word) for word in self.words]
        ends = [" ", " ", *(f"{TIMES}{n} " for n in range(2, counts.max(initial=0) + 1))]
        columns = zip((starts, self.words, ends), (self.first, self.last, counts), strict=True)
        table = np.column_stack([np.array(texts, object)[ids[kept]] for texts, ids in columns])
        edges = 3 * np.searchsorted(self.text[self.at[kept]], np.arange(len(self.lengths) + 1))
        pieces = table.ravel().tolist()
        return ["".join(pieces[start:end]) for start, end in pairwise(edges.tolist())]

    def before(self, wanted: Cues, words: int) -> Array:
        """Whether a cue starts within so many words after, in the same sentence."""
        cues = self._starts(wanted)
        stops = np.append(0, self._full_stops)[np.searchsorted(self._full_stops, cues)]
        return self._within(np.maximum(cues - words, stops), cues)

    def near(self, wanted: Cues, words: int) -> Array:
        """Whether a cue of the description is within so many words on either side."""
        cues = self._starts(wanted)
        cues = cues[~self.in_name[cues]]
        ahead = np.minimum(words, self.lengths[self.text[cues]] - self.position[cues])
        before = self._within(cues - np.minimum(words, self.position[cues]), cues)
        return before | self._within(cues + 1, cues + 1 + ahead)

    def texts_with(self, cue: tuple[str, ...]) -> Array:
        return np.bincount(self.text[self._starts([cue])], minlength=len(self.lengths)) > 0

    def _starts(self, wanted: Cues) -> Array:
        """The places at which one of these cues starts."""
        size, held = len(self.words), [[self._ids.get(word, 0) for word in cue] for cue in wanted]
        is_first = np.zeros(size, bool)
        is_first[[ids[0] for ids in held]] = True
        places = np.flatnonzero(is_first[self._run])
        words = self._run[places]
        following = self._run[places + 1]  # a full stop is last, and no cue
        is_word = np.isin(words, [ids[0] for ids in held if len(ids) == 1])
        pairs = [ids[0] * size + ids[1] for ids in held if len(ids) == 2]
        return places[is_word | np.isin(words * size + following, pairs)]

    def _within(self, starts: Array, ends: Array) -> Array:
        """Whether each word is in one of these ranges."""
        sizes, inside = ends - starts, np.zeros(len(self._run), bool)
        inside[np.repeat(ends - np.cumsum(sizes), sizes) + np.arange(sizes.sum())] = True
        return inside
