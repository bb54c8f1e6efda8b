"""Companies that are related to a query: by some of its words, their synonyms, or its best hits'.

Affixes, light verbs and neighbouring pairs add to a score, but bring no company by themselves.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise

from pyroaring import BitMap

from jp_enterprise_query.index.bit_slices import Counts
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.folding import fold_kana, fold_text
from jp_enterprise_query.japanese.phrases import is_request, without_request
from jp_enterprise_query.japanese.words import Word, content_words, read_words, squeeze
from jp_enterprise_query.search.text.excerpts import HighlightTerm
from jp_enterprise_query.search.text.grammar import MAX_TERM_CHARACTERS, Term
from jp_enterprise_query.search.text.occurrences import Occurrences
from jp_enterprise_query.search.text.ranking import Bonus, Weighted
from jp_enterprise_query.search.text.spelling import spell
from jp_enterprise_query.search.text.synonyms import Synonyms

# `scripts/measure_search.py` shows the effect of these.
_WEIGHTS = {"name": 1.3, "content": 1.0, "affix": 0.5, "minor": 0.5}
_PAIR_WEIGHT = 0.4  # of two words that are neighbours in the text as in the sentence
_PARTIAL_WEIGHT = 0.4  # of a word that is only part of the text's
_LOOSE_WEIGHT = 0.5
_OWN_WEIGHT = 0.3  # of a word's idf, for each level of clarity as the company's own business

_MOST_EXPANDED = 12  # words also looked for inside other words, which is the costly part
_LONGEST_COMPOUND = 4  # words that together may have a synonym: 電子+商+取引

_BEST_HITS, _OPENING = 3, 1500  # and the characters that are read of each
_LOOKED_UP, _BORROWED = 40, 10  # of their words
_BORROWED_WEIGHT = 0.3
_RARE = 0.03  # of the descriptions
_SHARED = 3  # borrowed words that bring a company


class Related:
    def __init__(self, index: Index, texts: Sequence[str], synonyms: Synonyms) -> None:
        self._index = index
        self.rows, self.own = BitMap(), BitMap()
        self.terms: list[Weighted] = []
        self.bonuses: list[Bonus] = []
        subjects = list(filter(None, map(without_request, texts))) or texts
        as_cut = read_words("、".join(subjects))
        words = _rejoined(as_cut)
        words += _compounds(words, synonyms)
        weights = {word.text: _WEIGHTS[word.role] for word in words if word.role != "stopword"}
        content = [word.text for word in words if word.role in ("name", "content")]
        wanted = [word for word in content if not is_request(word)] or content or weights
        counts = {word: index.postings.counts([(word,)]) for word in weights}
        self.found = {word: _as_it_stands(word, counts[word]) for word in wanted}
        # The rarest words decide the order, and a common word is inside the most others.
        expandable = [word for word in self.found if 1 < len(word) <= MAX_TERM_CHARACTERS]
        expandable.sort(key=lambda word: (not synonyms.has(word), len(counts[word].known)))
        for word in expandable[:_MOST_EXPANDED]:
            self.found[word] = Occurrences.find(index, Term(word), synonyms)
        for word, weight in weights.items():
            if word in self.found:
                self._add(self.found[word], weight)
            else:
                self.terms.append(Weighted.of(index, counts[word], weight))
        pairs = [
            (a.text, b.text) for a, b in pairwise(as_cut) if "stopword" not in (a.role, b.role)
        ]
        for pair in dict.fromkeys(pairs):
            self.terms.append(Weighted.of(index, index.postings.counts([pair]), _PAIR_WEIGHT))
        self.highlights = [each.highlight for each in self.found.values()]
        self.looser: list[str] = []
        for text in [*subjects, *_as_written(expandable[:_MOST_EXPANDED], subjects)]:
            self._add_looser(synonyms.loose(text))

    def _add(self, word: Occurrences, weight: float) -> None:
        index = self._index
        self.rows |= word.rows
        self.terms.append(Weighted.of(index, word.whole, weight))
        # Rare as a part, a word is no rarer for that: it weighs as all its rows together.
        idf = Weighted.of(index, word.counts).idf
        self.terms.append(Weighted(word.partial, idf * _PARTIAL_WEIGHT))
        own = word.own_business(index)
        self.own |= own[0]
        self.bonuses += (Bonus(rows, idf * weight * _OWN_WEIGHT) for rows in own)

    def _add_looser(self, words: Sequence[str]) -> None:
        """Together they count as one word."""
        spelt = {word: spell(self._index, word).whole for word in words if word not in self.looser}
        if held := {w: its for w, its in spelt.items() if any(map(self._index.postings.has, its))}:
            phrases = set().union(*held.values())
            highlight = HighlightTerm({squeeze(word)[0] for word in held}, phrases)
            self._add(
                Occurrences("", self._index.postings.counts(phrases), Counts.of(()), highlight),
                _LOOSE_WEIGHT,
            )
            self.highlights.append(highlight)
            self.looser += held

    def borrow_from(self, hits: Sequence[int]) -> None:
        """Add the rare words that the best hits share, or that the only one repeats."""
        index, described = self._index, self._index.known("description")
        texts = index.texts.descriptions(hits).values()
        uses = [Counter(content_words(text[:_OPENING])) for text in texts]
        scores: dict[str, float] = {}
        for word in {word for each in uses for word in each if len(word) > 1} - self.found.keys():
            times = [each[word] for each in uses if word in each]
            if len(times) > 1 or (len(uses) == 1 and times[0] > 1):
                scores[word] = sum(map(math.log1p, times))
        rare = []
        for word in sorted(scores, key=lambda word: (-scores[word], word))[:_LOOKED_UP]:
            term = Weighted.of(index, index.postings.counts([(word,)]), _BORROWED_WEIGHT)
            if term.counts.known.intersection_cardinality(described) <= _RARE * len(described):
                rare.append((scores[word] * term.idf, word, term))
        borrowed = [term for *_, term in sorted(rare, reverse=True)[:_BORROWED]]
        self.terms += borrowed
        shared = sum((Counts.each(term.counts.known, 1) for term in borrowed), Counts.of(()))
        self.rows |= shared.at_least(_SHARED - 1, shared.known)


def _as_written(words: Sequence[str], texts: Sequence[str]) -> Iterator[str]:
    """The index has ネツト, and the table of synonyms ネット."""
    written = fold_text("、".join(texts))
    folded = "".join(fold_kana(character)[0] for character in written)
    return (written[at : at + len(w)] if (at := folded.find(w)) >= 0 else w for w in words)


def _as_it_stands(word: str, counts: Counts) -> Occurrences:
    return Occurrences(word, counts, Counts.of(()), HighlightTerm({word[0]}, {(word,)}))


def _rejoined(words: list[Word]) -> list[Word]:
    """Put together again the pieces that mean nothing apart."""
    joined: list[Word] = []
    for word in words:
        if joined and not word.is_spaced and _belong_together(joined[-1], word):
            joined[-1] = joined[-1]._replace(text=joined[-1].text + word.text, role="content")
        else:
            joined.append(word)
    return joined


def _belong_together(a: Word, b: Word) -> bool:
    lengths, both = (len(a.text), len(b.text)), a.text + b.text
    if re.fullmatch("[ァ-ヺー]+", both):
        return min(lengths) == 1 or max(lengths) == 2  # コンサ+ル, コン+サル
    if re.fullmatch("[a-z0-9][a-z0-9&+#]+", both):
        return True  # m+&+a, b+2+b
    return a.role == b.role == "affix" and lengths == (1, 1)  # 中+小


def _compounds(words: list[Word], synonyms: Synonyms) -> list[Word]:
    """MeCab cuts 人工知能 in two, and neither half means AI."""
    return [Word(text, "content", False) for text in _runs(words) if synonyms.has(text)]


def _runs(words: list[Word]) -> Iterator[str]:
    for length in range(2, _LONGEST_COMPOUND + 1):
        for start in range(len(words) - length + 1):
            run = words[start : start + length]
            if "stopword" not in (run[0].role, run[-1].role):
                yield "".join(word.text for word in run)
