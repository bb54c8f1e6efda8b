"""What some seed companies have in common, as a condition and a ranking.

Those with a description give a weighted BM25 query of their most distinctive words. The others
give traits. Each kind is weighted by its number of seeds.
"""

import math
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice

import numpy as np
from numpy.typing import NDArray
from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.fields.field import union
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.bit_slices import as_array
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.business_words import business_only, phrase_weights
from jp_enterprise_query.japanese.folding import fold
from jp_enterprise_query.messages import Message, counted, joined, some_of
from jp_enterprise_query.search import traits
from jp_enterprise_query.search.conditions import among
from jp_enterprise_query.search.page import Ranked
from jp_enterprise_query.search.text.ranking import Weighted, score_all, top
from jp_enterprise_query.search.traits import Trait

_SEEDS = 200  # which bounds the work
_SHOWN = 6

# Unlike in a search, the tenth use of a word still counts: it is what the company is about.
_K1, _B = 4.0, 0.9
# What each thing in common adds to the words' score, as a share of it.
_CATEGORIES, _SIZE = {"industry": 0.6, "sub_industry": 0.25}, 0.1
_BARE = 0.5  # so that a word in a bare name counts about as one use in a description does
_NO_WORDS = 0.01  # the words' score of a company that is alike in industry alone


# These bound the work, however many the seeds are and however long their descriptions.
_CHARACTERS, _LOOKED_UP, _TERMS = 20_000, 200, 60
_OPENING = 1000  # characters of each seed at least: a filing's first lines are boilerplate
_POSTINGS = 2_500_000  # rows of all the terms together

_COMMON = 0.5  # of the described companies; a word in more of them sets no one apart
_FEW_COMPANIES = 20  # too few for any word to be called common


class SimilarityQuery:
    def __init__(self, index: Index, numbers: Sequence[str], are_private: bool) -> None:
        self._index = index
        rows = index.rows_of(numbers := list(dict.fromkeys(numbers)))
        own, with_text = BitMap(rows.values()), index.known("description")
        chosen = sorted(rows.values(), key=lambda row: row not in with_text)[:_SEEDS]
        described = index.stated.companies_at([r for r in chosen if r in with_text], described=True)
        bare = index.companies_at([r for r in chosen if r not in with_text], bounded=["founded"])
        self.notes = list(_on_seeds(index, numbers, rows, are_private))

        self._terms = distinctive_words(index, described, own)
        kinds = list(_same_kind(index, described))
        self._boosts = [*kinds, *traits.same_size(index.stated, described, _SIZE)]
        sharing = union(term.counts.known for term in self._terms.values())
        self._by_words = (sharing or union(kind.rows for kind in kinds)) - own
        self._traits = traits.traits_of(index, bare)
        by_traits = self._alike_by_traits(may_go_by_place=not described)
        self._traits = self._traits if by_traits else []
        if not (described or by_traits):
            cause = joined(self.notes, " ") or Message("The list is empty.")
            raise BadRequest(
                "There is nothing to compare by. {cause}\nGive a company that has a description, "
                "an industry or an address.",
                cause=cause,
            )
        self._share_of_traits = len(bare) / len(chosen)

        read: dict[str, object] = {"seeds": len(rows), "words": to_show(self._terms, 2 * _SHOWN)}
        if self._traits:
            read["by"] = by = _by_kind(self._traits)
            self.notes.append(
                Message("In place of a description, the comparison went by {by}.", by=joined(by))
            )
        self.condition = among(
            Message("the similarity"), {"similar": read}, (self._by_words | by_traits) - own
        )
        by_industry = union(trait.rows for trait in self._traits if trait.kind == traits.INDUSTRY)
        if estimated := by_industry & index.estimated("industry"):
            self.condition = self.condition._replace(column="industry", estimated=estimated)

    def _alike_by_traits(self, may_go_by_place: bool) -> BitMap:
        """Size, age and place only order those of the same trade, unless no trade is known."""
        of_trade = (traits.INDUSTRY, traits.NAME)
        if rows := union(trait.rows for trait in self._traits if trait.kind in of_trade):
            return rows
        rows = union(trait.rows for trait in self._traits if trait.kind == traits.PLACE)
        if not (rows and may_go_by_place):
            return BitMap()
        self.notes.append(Message("Nothing tells the trade, so these may be in any business."))
        return rows

    def ranking(self, rows: BitMap, offset: int, count: int) -> Iterator[Ranked]:
        for row, score in islice(
            top(self._index, rows, self._scores(rows), offset + count), offset, None
        ):
            words = (word for word, term in self._terms.items() if row in term.counts.known)
            alike = _by_kind(trait for trait in self._traits if row in trait.rows)
            labels = [kind + ": " + found[0] for kind, found in alike.items()]
            yield row, {"score": score, "shared": [*to_show(words, _SHOWN), *labels]}

    def _scores(self, rows: BitMap) -> NDArray[np.float64]:
        if not self._traits:
            return self._word_scores(rows)
        scores = np.zeros(self._index.row_count)
        for trait in self._traits:
            scores[as_array(trait.rows & rows)] += trait.weight
        scores *= self._share_of_traits / sum(trait.weight for trait in self._traits)
        if self._by_words:  # all of them, so that no filter changes the scale
            of_words = self._word_scores(self._by_words)
            scores += (1 - self._share_of_traits) * of_words / of_words.max()
        return scores

    def _word_scores(self, rows: BitMap) -> NDArray[np.float64]:
        scores = score_all(self._index, rows, list(self._terms.values()), _K1, _B) + _NO_WORDS
        scores[as_array(rows - self._index.known("description"))] *= _BARE
        for boost in self._boosts:
            scores[as_array(boost.rows & rows)] *= 1 + boost.weight
        return scores


def _on_seeds(
    index: Index, numbers: Sequence[str], rows: dict[str, int], are_private: bool
) -> Iterator[str]:
    def told(companies: Sequence[str]) -> str:
        return counted(len(companies), "company") if are_private else some_of(companies)

    if missing := [number for number in numbers if number not in rows]:
        yield Message("The index does not hold {missing}.", missing=told(missing))
    if blank := [row for row in rows.values() if row not in index.known("description")]:
        named = index.columns(blank, "corporate_number", "name")
        companies = told([f"{number} {name}" for _, number, name in named])
        yield Message("There is no description of {companies}.", companies=companies)
    if len(rows) > _SEEDS:
        yield Message(
            "Only {limit} of the {count:,} companies given were read.",
            limit=_SEEDS,
            count=len(rows),
        )


def _same_kind(index: Index, seeds: Sequence[Company]) -> Iterator[Trait]:
    for field, share in _CATEGORIES.items():
        values = Counter(value for seed in seeds if (value := seed.text(field)))
        for value, count in values.items():
            rows = index.stated.having(field, value)
            yield Trait(traits.INDUSTRY, value, rows, share * count / values.total())


def _by_kind(found: Iterable[Trait]) -> dict[str, list[str]]:
    """The first few labels of each kind."""
    labels: dict[str, dict[str, None]] = {}
    for trait in found:
        labels.setdefault(trait.kind, {})[trait.label] = None
    return {kind: list(its)[:_SHOWN] for kind, its in labels.items()}


def distinctive_words(index: Index, seeds: Sequence[Company], own: BitMap) -> dict[str, Weighted]:
    """The words that the seeds use much and others little, as written, weightiest first."""
    length = max(_OPENING, _CHARACTERS // max(1, len(seeds)))
    texts = [business_only(seed.text("description")[:length], seed.name) for seed in seeds]
    uses, described = phrase_weights(texts), index.known("description")
    found = []
    for phrase in sorted(uses, key=lambda phrase: -uses[phrase])[:_LOOKED_UP]:
        counts = index.postings.counts([phrase])
        having = counts.known.intersection_cardinality(described)
        others = having - counts.known.intersection_cardinality(own & described)
        if 0 < others <= max(_COMMON * len(described), _FEW_COMPANIES):
            weight = uses[phrase] * math.log((len(described) + 1) / having)
            # A word that only a handful have is mostly a name, and finds few peers.
            found.append((weight * math.log(having), "".join(phrase), Weighted(counts, weight)))
    found.sort(key=lambda entry: -entry[0])
    spent = accumulate(len(term.counts.known) for _, _, term in found[:_TERMS])
    chosen = [entry for entry, total in zip(found, spent, strict=False) if total <= _POSTINGS]
    chosen = sorted(chosen or found[:1], key=lambda entry: -entry[2].idf)
    written = _as_written([word for _, word, _ in chosen], texts)
    return dict(zip(written, (term for _, _, term in chosen), strict=True))


def _as_written(words: Sequence[str], texts: Sequence[str]) -> list[str]:
    """The index has ネツトワーク and saas; a reader wants ネットワーク and SaaS."""
    written = unicodedata.normalize("NFKC", "\n".join(texts))
    folded = written.translate({ord(c): fold(c)[:1] or " " for c in set(written)})
    return [written[at : at + len(w)] if (at := folded.find(w)) >= 0 else w for w in words]


def to_show(words: Iterable[str], most: int) -> list[str]:
    """The first few, without 従業 beside 従業員."""
    first = list(islice(words, 2 * most))
    return [word for word in first if sum(word in other for other in first) == 1][:most]
