"""More companies like these: by the words that set them apart, then by industry and size.

The seeds' most telling words become one weighted BM25 query, so the index needs nothing more.
"""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, islice
from statistics import median

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.fields.field import union
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.postings import Phrase
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.index.sliced import as_array
from jp_enterprise_query.japanese.folding import fold
from jp_enterprise_query.japanese.words import tagged_words
from jp_enterprise_query.search.filters.conditions import among
from jp_enterprise_query.search.page import Ranked
from jp_enterprise_query.search.text.ranking import Weighted, score_all, top
from jp_enterprise_query.wording import some_of

# These bound the work, however many the seeds are and however long their descriptions.
_SEEDS, _CHARACTERS, _LOOKED_UP, _TERMS = 200, 20_000, 200, 60
_OPENING = 1000  # characters of each seed at least: a filing's first lines are boilerplate
_POSTINGS = 2_500_000  # rows of all the terms together

# Unlike in a search, the tenth use of a word still tells: it is what the company is about.
_K1, _B = 4.0, 0.9
_COMMON = 0.5  # of the described companies; a word in more of them sets no one apart
_FEW_COMPANIES = 20  # too few for any word to be called common
_SHOWN = 6

# What each thing in common adds to the words' score, as a share of it.
_CATEGORIES = {"industry": 0.6, "sub_industry": 0.25}
_SIZE, _SIZE_RATIO = 0.1, 3
_NO_WORDS = 0.01  # the words' score of a company that is alike in industry alone


class SimilarityQuery:
    """What some seed companies have in common, as a condition and a ranking."""

    def __init__(self, index: Index, numbers: Sequence[str]) -> None:
        self._index = index
        numbers = list(dict.fromkeys(numbers))
        rows = index.rows_of(numbers)
        own = BitMap(rows.values())
        described = [row for row in rows.values() if row in index.known("description")]
        blank = [row for row in rows.values() if row not in index.known("description")]
        seeds = index.companies_at([*described, *blank][:_SEEDS], described=True)

        self.notes = []
        if missing := [number for number in numbers if number not in rows]:
            self.notes.append(f"The index does not hold {some_of(missing)}.")
        if blank:
            named = index.columns(blank, "corporate_number", "name")
            self.notes.append(
                f"There is no description of {some_of([f'{n} {name}' for _, n, name in named])}."
            )
        if len(rows) > _SEEDS:
            self.notes.append(f"Only {_SEEDS} of the {len(rows):,} companies given were read.")

        self._terms = _telling_words(index, seeds, own)
        kinds = list(_same_kind(index, seeds))
        if not (described or kinds):
            raise BadRequest(
                f"There is nothing to compare by. {' '.join(self.notes) or 'The list is empty.'}\n"
                "Give a company that has a description or a stated (not estimated) industry."
            )
        self._boosts = [*kinds, *_same_size(index, seeds)]
        alike = [term.counts.known for term in self._terms.values()] or [rows for rows, _ in kinds]
        applied = {"similar": {"seeds": len(rows), "words": _to_show(self._terms, 2 * _SHOWN)}}
        self.condition = among("the similarity", applied, union(alike) - own)

    def ranking(self, rows: BitMap, offset: int, count: int) -> Iterator[Ranked]:
        scores = score_all(self._index, rows, list(self._terms.values()), _K1, _B) + _NO_WORDS
        for alike, share in self._boosts:
            scores[as_array(alike & rows)] *= 1 + share
        for row, score in islice(top(self._index, rows, scores, offset + count), offset, None):
            shared = (word for word, term in self._terms.items() if row in term.counts.known)
            yield row, {"score": score, "shared": _to_show(shared, _SHOWN)}


def _telling_words(index: Index, seeds: Sequence[Company], own: BitMap) -> dict[str, Weighted]:
    """The words that the seeds use much and others little, as written, weightiest first."""
    texts = [text for seed in seeds if (text := seed.text("description"))]
    texts = [text[: max(_OPENING, _CHARACTERS // len(texts))] for text in texts]
    uses, described = _uses(texts), index.known("description")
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


def _uses(texts: Sequence[str]) -> dict[Phrase, float]:
    """How much the texts make of each phrase. Each has the same say, however long it is."""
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


def _to_show(words: Iterable[str], most: int) -> list[str]:
    """The first few, without 従業 beside 従業員."""
    first = list(islice(words, 2 * most))
    return [word for word in first if sum(word in other for other in first) == 1][:most]


def _same_kind(index: Index, seeds: Sequence[Company]) -> Iterator[tuple[BitMap, float]]:
    for field, share in _CATEGORIES.items():
        values = Counter(value for seed in seeds if (value := seed.text(field)))
        for value, count in values.items():
            yield index.having(field, value), share * count / values.total()


def _same_size(index: Index, seeds: Sequence[Company]) -> Iterator[tuple[BitMap, float]]:
    for field in ("employees", "capital_yen"):
        if sizes := [size for seed in seeds if isinstance(size := seed[field], int)]:
            low, high = int(median(sizes) / _SIZE_RATIO), int(median(sizes) * _SIZE_RATIO)
            yield index.sliced(field).between(low, high, index.live), _SIZE
            return
