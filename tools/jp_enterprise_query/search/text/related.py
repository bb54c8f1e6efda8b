"""Companies that are related to a query: by some of its words, their synonyms, or its best hits'.

Affixes, light verbs and neighbouring pairs add to a score, but bring no company by themselves.
"""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise, product

from pyroaring import BitMap

from jp_enterprise_query.index.bit_slices import Counts
from jp_enterprise_query.index.postings import Phrase
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.index.spelling import spell
from jp_enterprise_query.japanese.business_words import business_only, phrase_weights
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.phrases import (
    DOING_WORDS,
    is_nominal,
    is_request,
    without_request,
)
from jp_enterprise_query.japanese.words import (
    Word,
    read_entries,
    read_words,
    squeeze,
)
from jp_enterprise_query.search.text.grammar import MAX_TERM_CHARACTERS, Term
from jp_enterprise_query.search.text.occurrences import Occurrences, also_searched
from jp_enterprise_query.search.text.ranking import Bonus, Weighted
from jp_enterprise_query.search.text.synonyms import Synonyms

# scripts/measure_themes.py and measure_search.py show the effect of these.
_WEIGHTS = {"name": 1.3, "content": 1.0, "affix": 0.5, "minor": 0.5}
_PAIR_WEIGHT = 0.5  # of two words that are neighbours in the text as in the sentence
_PARTIAL_WEIGHT = 0.4  # of a word that is only part of the text's
_LOOSE_WEIGHT = 0.75
_OWN_WEIGHT = 0.5  # of a word's idf, for each level of clarity as the company's own business
_SHORT_QUERY = 3  # words; a longer one says enough, so those two count for less

_MOST_EXPANDED = 12  # words also looked for inside other words, which is the costly part
_LONGEST_COMPOUND = 4  # words that together may have a synonym: 電子+商+取引

_OPENING = 2000  # characters that are read of each of the best hits
_INDUSTRY_WEIGHT = 0.4  # of having theirs
_LOOKED_UP, _BORROWED = 80, 30  # of their words
_BORROWED_WEIGHT = 0.7  # of them all, to the query's own
_COMMON, _RARE = 0.2, 0.03  # of the descriptions
_BRINGING, _SHARED = 10, 2  # of so many first words, so many rare ones bring a company


class Related:
    def __init__(self, index: Index, texts: Sequence[str], synonyms: Synonyms) -> None:
        self._index, self._synonyms = index, synonyms
        self.rows, self.own = BitMap(), BitMap()
        self.terms: list[Weighted] = []
        self.bonuses: list[Bonus] = []
        self.words: list[Occurrences] = []
        self._looser: list[str] = []
        subjects = list(filter(None, map(without_request, texts))) or texts
        as_cut = read_words("、".join(subjects))
        words = [word for word in _rejoined(as_cut) if word.role != "stopword"]
        weights = {word.text: _WEIGHTS[word.role] for word in words}
        self._vagueness = min(1, _SHORT_QUERY / max(1, len(weights))) ** 2
        content = [word.text for word in words if word.role in ("name", "content")]
        self.found = self._find([w for w in content if not is_request(w)] or content or [*weights])
        runs = list(dict.fromkeys(_runs(subjects)))
        for run in islice(filter(synonyms.has, runs), _MOST_EXPANDED):
            self.found[squeeze(run)] = Occurrences.find(index, Term(run), synonyms)
        for looser in islice(filter(None, map(synonyms.loose, runs)), _MOST_EXPANDED):
            self._add_looser(looser)
        for word, found in self.found.items():
            self._add(found, weights.pop(word, 1))
        lesser: dict[Phrase, float] = {(word,): weight for word, weight in weights.items()}
        for a, b in pairwise(as_cut):
            lesser |= {(a.text, b.text): _PAIR_WEIGHT} if "stopword" not in (a.role, b.role) else {}
        for phrase, weight in lesser.items():
            self.terms.append(Weighted.of(index, index.postings.counts([phrase]), weight))

    @property
    def applied(self) -> dict[str, object]:
        looser = {"related_words": self._looser} if self._looser else {}
        return {"any": list(self.found), **also_searched(self.found.values()), **looser}

    def _find(self, words: Sequence[str]) -> dict[str, Occurrences]:
        found = {word: Occurrences.of(self._index, word, [(word,)]) for word in words}
        # The rarest words decide the order, and a common word is inside the most others.
        expandable = [word for word in found if 1 < len(word) <= MAX_TERM_CHARACTERS]
        expandable.sort(key=lambda word: (not self._synonyms.of(word), len(found[word].rows)))
        for word in expandable[:_MOST_EXPANDED]:
            found[word] = Occurrences.find(self._index, Term(word, is_quoted=True), self._synonyms)
        return found

    def _add(self, word: Occurrences, weight: float) -> None:
        index = self._index
        self.rows |= word.rows
        self.words.append(word)
        self.terms.append(Weighted.of(index, word.whole, weight))
        # Rare as a part, a word is no rarer for that: it weighs as all its rows together.
        idf = Weighted.of(index, word.counts).idf
        self.terms.append(Weighted(word.partial, idf * _PARTIAL_WEIGHT))
        own = word.own_business(index)
        self.own |= BitMap() if word.term in DOING_WORDS else own[0]
        self.bonuses += (Bonus(rows, idf * weight * _OWN_WEIGHT * self._vagueness) for rows in own)

    def _add_looser(self, words: Sequence[str]) -> None:
        """Together they count as one word."""
        spelt = {word: spell(self._index, word).whole for word in words if word not in self._looser}
        if held := {w: its for w, its in spelt.items() if any(map(self._index.postings.has, its))}:
            found = Occurrences.of(self._index, "", set().union(*held.values()))
            self._add(found, _LOOSE_WEIGHT * self._vagueness)
            self._looser += held

    def borrow_from(self, hits: Sequence[int]) -> None:
        """Add the industry of the best hits, and the words that they use much and others little."""
        index, described = self._index, self._index.known("description")
        seeds, unit = index.companies_at(hits, described=True), sum(t.idf for t in self.terms)
        for industry in filter(None, (seed.text("industry") for seed in seeds)):
            rows = index.stated.having("industry", industry)
            self.bonuses.append(Bonus(rows, unit * _INDUSTRY_WEIGHT / len(seeds)))

        uses = phrase_weights(
            [business_only(c.text("description")[:_OPENING], c.name) for c in seeds]
        )
        commonest = sorted(uses, key=lambda phrase: (-uses[phrase], phrase))[:_LOOKED_UP]
        having = {p: index.postings.rows(p).intersection_cardinality(described) for p in commonest}
        telling = [p for p in commonest if len(hits) < having[p] <= _COMMON * len(described)]
        telling.sort(key=lambda phrase: uses[phrase] * math.log(having[phrase] / len(described)))
        terms = [
            Weighted.of(index, index.postings.counts([p]), uses[p]) for p in telling[:_BORROWED]
        ]
        scale = _BORROWED_WEIGHT * unit / (sum(term.idf for term in terms) or 1)
        self.terms += (term._replace(idf=term.idf * scale) for term in terms)
        first = zip(telling[:_BRINGING], terms, strict=False)
        rare = (term for phrase, term in first if having[phrase] <= _RARE * len(described))
        shared = sum((Counts.each(term.counts.known, 1) for term in rare), Counts.of(()))
        self.rows |= shared.at_least(_SHARED - 1, described)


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


def _runs(texts: Sequence[str]) -> Iterator[str]:
    """Each noun and run of nouns. MeCab cuts 人工知能 in two, and neither half means AI."""
    for text in texts:
        yield text
        entries = read_entries(fold_text(text))
        for start, length in product(range(len(entries)), range(1, _LONGEST_COMPOUND + 1)):
            run = entries[start : start + length]
            is_a_noun = run[0].kind != "接尾辞" and all(map(is_nominal, run))
            noun = "".join(entry.text for entry in run)
            is_a_scrap = re.fullmatch("[ァ-ヺ]ー", noun) and re.search(
                f"[ァ-ヺ]{noun}", text
            )  # スシロー
            if is_a_noun and not (is_a_scrap or is_request(run[-1].text)):
                yield noun
