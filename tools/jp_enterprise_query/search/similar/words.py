"""The words that set some companies' descriptions apart from the rest."""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.index.postings import Phrase
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.filings import business_only
from jp_enterprise_query.japanese.folding import fold
from jp_enterprise_query.japanese.words import tagged_words
from jp_enterprise_query.search.text.ranking import Weighted

# These bound the work, however many the seeds are and however long their descriptions.
_CHARACTERS, _LOOKED_UP, _TERMS = 20_000, 200, 60
_OPENING = 1000  # characters of each seed at least: a filing's first lines are boilerplate
_POSTINGS = 2_500_000  # rows of all the terms together

_COMMON = 0.5  # of the described companies; a word in more of them sets no one apart
_FEW_COMPANIES = 20  # too few for any word to be called common


def distinctive_words(index: Index, seeds: Sequence[Company], own: BitMap) -> dict[str, Weighted]:
    """The words that the seeds use much and others little, as written, weightiest first."""
    length = max(_OPENING, _CHARACTERS // max(1, len(seeds)))
    texts = [business_only(seed.text("description")[:length], seed.name) for seed in seeds]
    uses, described = _phrase_weights(texts), index.known("description")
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


def _phrase_weights(texts: Sequence[str]) -> dict[Phrase, float]:
    """The weight of each phrase in the texts. Each text counts equally, however long it is."""
    uses: dict[Phrase, float] = defaultdict(float)
    for text in texts:
        counted = Counter(_phrases(text))
        weights = {phrase: count**0.75 / len(phrase) for phrase, count in counted.items()}
        length = math.hypot(*weights.values())
        for phrase, weight in weights.items():
            uses[phrase] += weight / length
    return uses


def _phrases(text: str) -> Iterator[Phrase]:
    """Content words. One character says little, so it comes with its neighbour: 自動+化."""
    before = ""
    for word, is_content in tagged_words(text):
        if not (is_content and any(map(str.isalpha, word))):
            before = ""
            continue
        if len(word) > 1:
            yield (word,)
        if min(len(before), len(word)) == 1:
            yield before, word
        before = word


def _as_written(words: Sequence[str], texts: Sequence[str]) -> list[str]:
    """The index has ネツトワーク and saas; a reader wants ネットワーク and SaaS."""
    written = unicodedata.normalize("NFKC", "\n".join(texts))
    folded = written.translate({ord(c): fold(c)[:1] or " " for c in set(written)})
    return [written[at : at + len(w)] if (at := folded.find(w)) >= 0 else w for w in words]


def to_show(words: Iterable[str], most: int) -> list[str]:
    """The first few, without 従業 beside 従業員."""
    first = list(islice(words, 2 * most))
    return [word for word in first if sum(word in other for other in first) == 1][:most]
