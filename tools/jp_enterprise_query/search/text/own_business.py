"""--own-business: whether a term names what a company does, or only a customer, use or channel.

A logistic model weighs a few signs. All come from the index, since an exact count needs a verdict
on every match, and reading them all would take seconds.
"""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, product

import numpy as np
from numpy.typing import NDArray
from pyroaring import BitMap

from jp_enterprise_query.index import layout
from jp_enterprise_query.index.bit_slices import BitSlicedColumn, Counts, as_array, as_bitmap
from jp_enterprise_query.index.positions import TermPositions
from jp_enterprise_query.index.postings import Phrase
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.messages import argument, plural
from jp_enterprise_query.search.conditions import EXCLUSION, among
from jp_enterprise_query.search.page import Ranked
from jp_enterprise_query.search.text.excerpts import Span, excerpt_of_terms
from jp_enterprise_query.search.text.grammar import Joined, Not, Query
from jp_enterprise_query.search.text.occurrences import Occurrences
from jp_enterprise_query.search.text.ranking import top
from jp_enterprise_query.search.text.terms import FoundQuery, TextMatch

Numbers = NDArray[np.float64]  # one for each row of a set, in order


def _phrases(text: str) -> list[Phrase]:
    return [tuple(phrase.split("+")) for phrase in text.split()]


# What follows a term, as MeCab cuts it.
_MENTION_ENDINGS = _phrases(
    "向け 向 用 用途 業界 業+界 市場 関連 部品 原料 各社 業者 へ に+納入 に+卸 に+卸す に+卸し "
    "に+供給 に+販売 で+販売 を+通じ を+対象 を+顧客 に+対し に+使用 に+使わ"
) + list(product(("所", "会社", "業", "企業", "店", "メーカー", "産業", "分野"), ("向け", "へ")))
_OWN_ENDINGS = _phrases("事業 部門 製造 販売 専門 セグメント 運営 業務 サービス 工事 卸売 小売")
# Words on either side of it, with the most words between.
_DOING = ("製造", "販売", "運営"), 1
_A_COMPANY = ("株", "株式"), 10  # a filing names the subsidiary that runs each business
# Whoever uses these supplies other trades, and names them.
_SUPPLIER_WORDS = ("用途", "使用", "メーカー", "向け", "部品", "装置")

# Fitted by scripts/measure_own_business.py. Above zero, the term is the company's own business.
BASE = 1.84
WEIGHTS = {
    "log of occurrences": 1.07,
    "log of length": -0.25,
    "log of first position": -0.2,
    "in the name": -0.17,  # which counts as three occurrences already
    "share with a mention's ending": -2.82,
    "log of own endings": 0.92,
    "beside a word for doing": 0.84,
    "near a company's name": 1.1,
    "supplier words": -0.55,
}
_SHORT = 60  # words; so short a description has no room for asides
_BARELY = 0.01


def match_own_business(index: Index, query: FoundQuery) -> TextMatch:
    matched = query.rows(query.tree) & index.live
    ids, clarity = as_array(matched), _clarity(index, query, query.tree, matched)
    scores = np.zeros(index.row_count)
    scores[ids] = 1 / (1 + np.exp(-clarity))

    def ranking(rows: BitMap, offset: int, count: int) -> Iterator[Ranked]:
        best = islice(top(index, rows, scores, offset + count), offset, None)
        return ((row, {"score": score}) for row, score in best)

    is_own = among(argument("own_business"), {"own_business": {}}, as_bitmap(ids[clarity > 0]))
    return TextMatch(
        [*query.match().conditions, is_own._replace(stage=EXCLUSION, on_left_out=_on_mentions)],
        partial(excerpt_of_terms, query.highlights, rate=_rate_match),
        advice=query.on_passed_over,
        ranking=ranking,
    )


def _on_mentions(count: int) -> str:
    return plural(
        count,
        "{count:,} company was left out because it seems only to mention the words. Drop "
        "<own_business> to keep it.",
        "{count:,} companies were left out because they seem only to mention the words. Drop "
        "<own_business> to keep them.",
    )


def _clarity(index: Index, query: FoundQuery, part: Query, rows: BitMap) -> Numbers:
    """How clearly a part of the query is each row's own business. AND is as clear as its least."""
    if isinstance(part, Joined):
        operands = [_clarity(index, query, operand, rows) for operand in part.operands]
        return np.array((np.min if part.operator == "AND" else np.max)(operands, axis=0))
    having = query.rows(part) & rows
    clarity, at = np.full(len(rows), -np.inf), np.searchsorted(as_array(rows), as_array(having))
    if isinstance(part, Not):
        clarity[at] = np.inf
    elif having:
        found = signs(index, query.found[part], having)
        clarity[at] = with_rules(BASE + np.sum([WEIGHTS[n] * found[n] for n in WEIGHTS], 0), found)
    return clarity


def with_rules(weighed: Numbers, found: dict[str, Numbers]) -> Numbers:
    """A name passes, and so does a short description unless it only ever mentions the term."""
    is_only_mentioned = found["share with a mention's ending"] >= 1
    is_short = found["log of length"] <= np.log(_SHORT)
    passes = (found["in the name"] > 0) | (is_short & ~is_only_mentioned)
    weighed = np.where(is_only_mentioned, np.minimum(weighed, -_BARELY), weighed)
    return np.where(passes, np.maximum(weighed, _BARELY), weighed)


def signs(index: Index, term: Occurrences, rows: BitMap) -> dict[str, Numbers]:
    around, ids = TermPositions(index, term.highlight.phrases), as_array(rows)

    def has(some: BitMap) -> Numbers:
        return np.isin(ids, as_array(some & rows), kind="table").astype(float)

    def numbers(column: BitSlicedColumn) -> Numbers:
        return sum((has(b) * 2**n for n, b in enumerate(column.bits)), np.zeros(len(ids)))

    def times(counts: Counts) -> Numbers:
        return has(counts.known) + numbers(counts)

    occurrences = times(term.whole + term.partial)
    suppliers = (index.postings.counts([(word,)]).known for word in _SUPPLIER_WORDS)
    return {
        "log of occurrences": np.log(occurrences),
        "log of length": np.log(numbers(index.bit_slices(layout.LENGTH))),
        "log of first position": np.log(10 + around.words_before(ids)),
        "in the name": has(around.named),
        "share with a mention's ending": times(around.followed(_MENTION_ENDINGS)) / occurrences,
        "log of own endings": np.log1p(times(around.followed(_OWN_ENDINGS))),
        "beside a word for doing": has(around.near(*_DOING)),
        "near a company's name": has(around.near(*_A_COMPANY)),
        "supplier words": np.sum([has(each) for each in suppliers], axis=0),
    }


def _rate_match(words: Sequence[str], span: Span) -> int:
    """The same for one match in a sentence, to choose the excerpt."""
    after = words[span[1] : span[1] + 2]  # no ending is longer
    endings = {tuple(after[:1]), tuple(after)}
    if not endings.isdisjoint(_MENTION_ENDINGS):
        return -1
    return int(not (endings.isdisjoint(_OWN_ENDINGS) and set(after).isdisjoint(_DOING[0])))
