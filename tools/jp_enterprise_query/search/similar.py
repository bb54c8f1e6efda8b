"""What some seed companies have in common, as a condition and a ranking.

Those with a description give a weighted BM25 query of their most distinctive words. The others
give traits. Each kind is weighted by its number of seeds.
"""

import math
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import accumulate, islice

import numpy as np
from numpy.typing import NDArray
from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.fields.field import union
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.bit_slices import as_array
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.business_words import (
    business_only,
    phrase_weights,
    tells_no_trade,
)
from jp_enterprise_query.japanese.folding import fold
from jp_enterprise_query.messages import Message, counted, hint, joined, some_of
from jp_enterprise_query.search import traits
from jp_enterprise_query.search.conditions import among
from jp_enterprise_query.search.lookup.fit import prominence
from jp_enterprise_query.search.lookup.guesses import large
from jp_enterprise_query.search.page import Ranked
from jp_enterprise_query.search.text.ranking import Weighted, score_all, top
from jp_enterprise_query.search.traits import Trait

_SEEDS = 200  # which bounds the work
_SHOWN = 6

# Unlike in a search, the tenth use of a word still counts: it is what the company is about.
_K1, _B = 6.0, 0.9
# What each thing in common multiplies a score by, less one. A size counts once for each ratio.
_CATEGORIES = {"industry": 1.0, "sub_industry": 0.4}
_GUESSED_SECTOR = 0.6
_SIZE, _SIZE_RATIOS = 0.08, (3, 6, 12)
# Of the best words' score: for the same industry and size, whatever the words. Few share that.
_PEER, _FEW_PEERS = 0.6, 6
# The factor for a large company, where the seeds have under 50 people or are only a name.
_FAR_LARGER, _SMALL = 0.3, 0.4
_BARE = 0.5  # so that a word in a bare name counts about as one use in a description does
_NO_WORDS = 0.01  # the words' score of a company that is alike in industry alone


# These bound the work, however many the seeds are and however long their descriptions.
_CHARACTERS, _LOOKED_UP, _TERMS = 20_000, 200, 90
_OPENING = 1000  # characters of each seed at least: a filing's first lines are boilerplate
_POSTINGS = 2_500_000  # rows of all the terms together

_COMMON = 0.5  # of the described companies; a word in more of them sets no one apart
_TYPICAL, _INDUSTRIES = 2, 40  # times as often, in one of so many largest
_FEW_COMPANIES = 20  # too few for any word to be called common


class SimilarityQuery:
    def __init__(self, index: Index, numbers: Sequence[str], are_private: bool) -> None:
        self._index = index
        rows = index.rows_of(numbers := list(dict.fromkeys(numbers)))
        own, with_text = BitMap(rows.values()), index.known("description")
        self._seeds = own
        chosen = sorted(rows.values(), key=lambda row: row not in with_text)[:_SEEDS]
        described = index.companies_at([r for r in chosen if r in with_text], described=True)
        bare = index.companies_at([r for r in chosen if r not in with_text], bounded=["founded"])
        self.notes = list(_on_seeds(index, numbers, rows, are_private))

        self._kinds = list(_same_kind(index, described))
        self._sizes = [
            t for r in _SIZE_RATIOS for t in traits.same_size(index, described, _SIZE, r)
        ]
        of_a_kind = union(kind.rows for kind in self._kinds)
        self._terms, self._general = distinctive_words(index, described, own)
        self._typical = _typical_words(index, self._terms)
        sharing = union(term.counts.known for term in self._terms.values())
        # A maker of games has little in common with the others of その他製品.
        telling = union(
            kind.rows for kind in self._kinds if not kind.label.startswith(("その他", "≈"))
        )
        self._peers = [telling & size.rows for size in self._sizes]
        self._by_words = union([sharing or of_a_kind, *self._peers]) - own
        is_small = all(prominence(seed) < _SMALL for seed in (*described, *bare))
        is_small &= all(seed["employees"] is not None for seed in described)
        self._too_large = large(index, index.live) if is_small else BitMap()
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

        read: dict[str, object] = {
            "seeds": len(rows),
            "words": to_show(self._reasons(self._terms, own), 2 * _SHOWN),
        }
        if self._traits:
            read["by"] = _by_kind(self._traits)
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
            shared = [word for word, term in self._terms.items() if row in term.counts.known]
            words = self._reasons(shared, self._seeds | BitMap([row]))
            others = self._traits or (() if words else (*self._kinds, *self._sizes[:1]))
            alike = _by_kind(trait for trait in others if row in trait.rows)
            labels = [kind + ": " + found[0] for kind, found in alike.items()]
            yield row, {"score": score, "shared": [*to_show(words, _SHOWN), *labels]}

    def _reasons(self, words: Collection[str], rows: BitMap) -> list[str]:
        """Those that tell the industry of one of these rows, or else any industry that is known."""
        words = [word for word in words if word not in self._general]
        theirs = {word for of, its in self._typical if of.intersect(rows) for word in its}
        telling = [word for word in words if word in theirs]
        return telling or [
            w for w in words if not self._typical or any(w in t for _, t in self._typical)
        ]

    def _scores(self, rows: BitMap) -> NDArray[np.float64]:
        scores = np.zeros(self._index.row_count)
        for trait in self._traits:
            scores[as_array(trait.rows & rows)] += trait.weight
        scores *= self._share_of_traits / (sum(trait.weight for trait in self._traits) or 1)
        if self._by_words:  # all of them, so that no filter changes the scale
            of_words = self._word_scores(self._by_words)
            scores += (1 - self._share_of_traits) * of_words / of_words.max()
        scores[as_array(self._too_large & rows)] *= _FAR_LARGER
        return scores

    def _word_scores(self, rows: BitMap) -> NDArray[np.float64]:
        scores = score_all(self._index, rows, list(self._terms.values()), _K1, _B)
        scores[as_array(rows - self._index.known("description"))] *= _BARE
        scores /= scores.max() or 1
        scores[as_array(rows)] += _NO_WORDS
        for peers in self._peers:
            rarity = _FEW_PEERS / max(_FEW_PEERS, len(peers))
            scores[as_array(peers & rows)] += _PEER * rarity
        for boost in (*self._kinds, *self._sizes):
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
        yield hint(Message("There is no description of {companies}.", companies=companies))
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
    guessed = Counter(str(e.value) for seed in seeds if (e := seed.estimates.get("sector")))
    for value, count in guessed.items():
        rows = index.having("sector", value)
        yield Trait(traits.INDUSTRY, f"≈{value}", rows, _GUESSED_SECTOR * count / len(seeds))


def _by_kind(found: Iterable[Trait]) -> dict[str, list[str]]:
    """The first few labels of each kind."""
    labels: dict[str, dict[str, None]] = {}
    for trait in found:
        labels.setdefault(trait.kind, {})[trait.label] = None
    return {kind: list(its)[:_SHOWN] for kind, its in labels.items()}


def distinctive_words(
    index: Index, seeds: Sequence[Company], own: BitMap
) -> tuple[dict[str, Weighted], set[str]]:
    """The words that the seeds use much and others little, as written, weightiest first.

    And those of them that tell no trade: 製造 helps to find peers, but is no reason to give.
    """
    length = max(_OPENING, _CHARACTERS // max(1, len(seeds)))
    texts = [business_only(seed.text("description")[:length], seed.name) for seed in seeds]
    uses, described = phrase_weights(texts), index.known("description")
    found, is_general = [], tells_no_trade(texts)
    for phrase in sorted(uses, key=lambda phrase: -uses[phrase])[:_LOOKED_UP]:
        counts = index.postings.counts([phrase])
        having = counts.known.intersection_cardinality(described)
        others = having - counts.known.intersection_cardinality(own & described)
        if 0 < others <= max(_COMMON * len(described), _FEW_COMPANIES):
            weight = uses[phrase] * math.log((len(described) + 1) / having)
            # A word that only a handful have is mostly a name, and finds few peers.
            found.append((weight * math.log(having), phrase, Weighted(counts, weight)))
    found.sort(key=lambda entry: -entry[0])
    spent = accumulate(len(term.counts.known) for _, _, term in found[:_TERMS])
    chosen = [entry for entry, total in zip(found, spent, strict=False) if total <= _POSTINGS]
    chosen = sorted(chosen or found[:1], key=lambda entry: -entry[2].idf)
    written = _as_written(["".join(phrase) for _, phrase, _ in chosen], texts)
    terms = dict(zip(written, (term for _, _, term in chosen), strict=True))
    return terms, {
        w for w, (_, phrase, _) in zip(written, chosen, strict=True) if is_general(phrase)
    }


def _typical_words(index: Index, terms: Mapping[str, Weighted]) -> list[tuple[BitMap, set[str]]]:
    """Each large industry's described companies, and the words that they use unusually often."""
    described = index.known("description")
    industries = (
        index.stated.having("industry", k) & described for k in index.stated.keys("industry")
    )
    judged = [rows for rows in industries if _FEW_COMPANIES < len(rows) < _COMMON * len(described)]
    having = {word: term.counts.known & described for word, term in terms.items()}

    def is_typical(word: str, rows: BitMap) -> bool:
        expected = len(having[word]) * len(rows) / len(described)
        return having[word].intersection_cardinality(rows) > 2 + _TYPICAL * expected

    largest = sorted(judged, key=len)[-_INDUSTRIES:]
    return [(rows, {word for word in terms if is_typical(word, rows)}) for rows in largest]


def _as_written(words: Sequence[str], texts: Sequence[str]) -> list[str]:
    """The index has ネツトワーク and saas; a reader wants ネットワーク and SaaS."""
    written = unicodedata.normalize("NFKC", "\n".join(texts))
    folded = written.translate({ord(c): fold(c)[:1] or " " for c in set(written)})
    return [written[at : at + len(w)] if (at := folded.find(w)) >= 0 else w for w in words]


def to_show(words: Iterable[str], most: int) -> list[str]:
    """The first few, without 従業 beside 従業員."""
    first = list(islice(words, 2 * most))
    return [word for word in first if sum(word in other for other in first) == 1][:most]
