"""Which words of a description name the company's own business, and not a customer or a use.

A logistic model weighs a few signs of each word and each pair of words. Those that pass go into
the `pairs` table, so that a search reads no text to tell.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from jp_enterprise_query.index.layout import JOINT, NAME_WEIGHT, OWN, OWN_LEVELS, TIMES
from jp_enterprise_query.japanese import business_cues as cues
from jp_enterprise_query.japanese.words import is_stopword

Array = NDArray[Any]

# Fitted by scripts/measure_own_business.py. Above zero, a word is the company's own business.
BASE = 1.7
WEIGHTS = {
    "log of occurrences": 1.06,
    "log of length": -0.22,
    "log of first position": -0.22,
    "in the name": 0.66,  # which counts as three occurrences already
    "share with a mention's ending": -2.84,
    "log of own endings": 0.96,
    "share before a use": -0.73,
    "share before a pursuit": 0.67,
    "beside a word for doing": 0.73,
    "near a company's name": 1.03,
    "supplier words": -0.54,
}
_SHORT = 60  # words; so short a description has no room for asides
_BARELY = 0.01
_LEVEL = 1.5  # of the weighed sum, from one level of clarity to the next
_CLAUSE, _NEAR = 14, 11  # words


class Signs(NamedTuple):
    """One entry for each word and pair of each text, in the order of the texts."""

    texts: Array  # its text's position
    first: Array  # the position in `words` of a pair's first word; for one word, of the blank
    last: Array
    words: list[str]
    values: dict[str, Array]


def own_terms(names: Sequence[list[str]], descriptions: Sequence[list[str]]) -> list[list[str]]:
    """For each company's words, the terms of the `pairs` table that say what its business is."""
    terms: list[list[str]] = [[] for _ in names]
    if not names:
        return terms
    found = signs(names, descriptions)
    clarity = with_rules(
        BASE + np.sum([WEIGHTS[n] * found.values[n] for n in WEIGHTS], 0), found.values
    )
    levels = np.ceil(clarity / _LEVEL).clip(0, OWN_LEVELS).astype(int)
    starts = [f"{OWN}{JOINT}{word}{JOINT}" if word else OWN + JOINT for word in found.words]
    ends = ["", "", *(f"{TIMES}{level}" for level in range(2, OWN_LEVELS + 1))]
    columns = (column[levels > 0].tolist() for column in (*found[:3], levels))
    for text, first, last, level in zip(*columns, strict=True):
        terms[text].append(starts[first] + found.words[last] + ends[level])
    return terms


def with_rules(weighed: Array, found: dict[str, Array]) -> Array:
    """A name passes, and so does a short description unless it only ever mentions the term."""
    is_only_mentioned = found["share with a mention's ending"] >= 1
    is_short = found["log of length"] <= np.log(_SHORT)
    passes = (found["in the name"] > 0) | (is_short & ~is_only_mentioned)
    weighed = np.where(is_only_mentioned, np.minimum(weighed, -_BARELY), weighed)
    return np.where(passes, np.maximum(weighed, _BARELY), weighed)


def signs(names: Sequence[list[str]], descriptions: Sequence[list[str]]) -> Signs:
    run = _Run(names, descriptions)
    # Every word, and then every pair, each at the place of its last word.
    is_pair = run.is_content & np.roll(run.is_content, 1)
    singles, pairs = np.flatnonzero(run.is_content), np.flatnonzero(is_pair)
    places = np.concatenate([singles, pairs])
    firsts = np.concatenate([np.zeros_like(singles), run.ids[pairs - 1]])
    size = len(run.words)
    keys = (run.text[places] * size + firsts) * size + run.ids[places]
    _, earliest, entry = np.unique(keys, return_index=True, return_inverse=True)
    at = places[earliest]

    def times(condition: Array) -> Array:
        return np.bincount(entry, (condition & ~run.in_name)[places], len(at))

    in_name = np.bincount(entry, run.in_name[places], len(at))
    occurrences = times(run.is_content) + NAME_WEIGHT * in_name
    suppliers = sum(run.texts_with(cue) for cue in cues.SUPPLIER_WORDS)
    values = {
        "log of occurrences": np.log(occurrences),
        "log of length": np.log(run.lengths[run.text[at]]),
        "log of first position": np.log(10 + run.position[at] * ~run.in_name[at]),
        "in the name": in_name > 0,
        "share with a mention's ending": times(run.before(cues.MENTION_ENDINGS, 1)) / occurrences,
        "log of own endings": np.log1p(times(run.before(cues.OWN_ENDINGS, 1))),
        "share before a use": times(run.before(cues.USES, _CLAUSE)) / occurrences,
        "share before a pursuit": times(run.before(cues.PURSUITS, _CLAUSE)) / occurrences,
        "beside a word for doing": times(run.near(cues.DOING, 2)) > 0,
        "near a company's name": times(run.near(cues.A_COMPANY, _NEAR)) > 0,
        "supplier words": np.take(suppliers, run.text[at]),
    }
    return Signs(run.text[at], firsts[earliest], run.ids[at], run.words, values)


class _Run:
    """All the texts as one run of words. Each array has a value for every word."""

    def __init__(self, names: Sequence[list[str]], descriptions: Sequence[list[str]]) -> None:
        self._ids = defaultdict(count(2).__next__, {"": 0, "。": 1})
        texts = [[*its, "。", *name, "。"] for name, its in zip(names, descriptions, strict=True)]
        self.ids = np.fromiter(map(self._ids.__getitem__, chain(*texts)), np.int64)
        self.words = list(self._ids)
        sizes = np.array(list(map(len, texts)))
        self.lengths, self.text = sizes - 2, np.repeat(np.arange(len(texts)), sizes)
        self._place = np.arange(len(self.ids))
        self.position = self._place - (np.cumsum(sizes) - sizes)[self.text]
        self.in_name = self.position > np.take(list(map(len, descriptions)), self.text)
        self.is_content = np.take([w != "" and not is_stopword(w) for w in self.words], self.ids)
        self._to_full_stop = self._to_next(self.ids == 1)

    def before(self, wanted: cues.Cues, words: int) -> Array:
        """Whether a cue starts within so many words after, in the same sentence."""
        return self._to_next(self._starts(wanted)) <= np.minimum(words, self._to_full_stop)

    def near(self, wanted: cues.Cues, words: int) -> Array:
        """Whether a cue of the description is within so many words on either side."""
        starts = self._starts(wanted) & ~self.in_name
        after = self._to_next(starts) <= np.minimum(words, self.lengths[self.text] - self.position)
        before = self._to_next(starts[::-1])[::-1] <= np.minimum(words, self.position)
        return np.asarray(after | before)

    def texts_with(self, cue: tuple[str, ...]) -> Array:
        return np.bincount(self.text[self._starts([cue])], minlength=len(self.lengths)) > 0

    def _starts(self, wanted: cues.Cues) -> Array:
        size, held = len(self.words), [[self._ids.get(word, 0) for word in cue] for cue in wanted]
        places = np.flatnonzero(np.isin(self.ids, [ids[0] for ids in held], kind="table"))
        pairs = self.ids[places] * size + self.ids[places + 1]  # a full stop is last, and no cue
        is_word = np.isin(self.ids[places], [ids[0] for ids in held if len(ids) == 1])
        is_pair = np.isin(pairs, [ids[0] * size + ids[1] for ids in held if len(ids) == 2])
        starts = np.zeros(len(self.ids), bool)
        starts[places[is_word | is_pair]] = True
        return starts

    def _to_next(self, marked: Array) -> Array:
        """How far ahead the next marked word is."""
        ahead = np.append(np.where(marked, self._place, 2**40)[1:], 2**40)
        return np.minimum.accumulate(ahead[::-1])[::-1] - self._place
