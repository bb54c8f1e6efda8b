"""Scores against FTS5's own bm25() over the same words, and what comes first beyond that."""

import random
from dataclasses import replace

import apsw
import pytest
from pyroaring import BitMap

from jp_enterprise_query import Filters, View
from jp_enterprise_query.index.layout import NAME_WEIGHT
from jp_enterprise_query.japanese.words import tokenize
from jp_enterprise_query.search.text.grammar import Term
from jp_enterprise_query.search.text.occurrences import Occurrences
from jp_enterprise_query.search.text.ranking import Bonus, Weighted, best, score_all, top
from jp_enterprise_query.search.text.synonyms import Synonyms
from tests.search import naive
from tests.search.corpora import EVERY_ROW, WORDS, indexed, numbers, positions
from tests.support import larger_first


@pytest.fixture(scope="module")
def bm25(corpus):
    db = apsw.Connection(":memory:")
    db.execute("CREATE VIRTUAL TABLE docs USING fts5(description, name, tokenize=ascii)")
    db.executemany(
        "INSERT INTO docs (rowid, description, name) VALUES (?, ?, ?)",
        [
            (int(r["corporate_number"]), tokenize(r.get("description", "")), tokenize(r["name"]))
            for r in corpus[1]
        ],
    )

    def scores(terms, operator):
        query = f" {operator} ".join(f'"{tokenize(term).strip()}"' for term in terms)
        found = db.execute(f"SELECT rowid, -bm25(docs, 1.0, {NAME_WEIGHT}) FROM docs(?)", (query,))
        return {str(row): score for row, score in found}

    return scores


def check(corpus, bm25, terms, operator, filters, view):
    searcher, records = corpus
    index, query = searcher.index, f" {operator} ".join(f'"{term}"' for term in terms)
    page = searcher.grep(query, filters, replace(EVERY_ROW, sort="name"), synonyms=None)
    rows = BitMap(index.rows_of(numbers(page)).values())
    weighted = [
        Weighted.of(index, Occurrences.find(index, Term(term), Synonyms()).counts) for term in terms
    ]
    allowed = {record["corporate_number"] for record in naive.select(records, filters)[0]}
    scores = {key: score for key, score in bm25(terms, operator).items() if key in allowed}
    end = None if view.limit is None else view.offset + view.limit
    ranked = dict(list(best(index, rows, weighted, end or len(rows)))[view.offset :])
    cells = list(index.columns(ranked, "corporate_number"))
    found = [(key, ranked[row]) for row, key in cells]
    ours = [score for _, score in found]
    assert page.total == len(scores)
    assert ours == pytest.approx(sorted(scores.values(), reverse=True)[view.offset : end], rel=1e-9)
    assert ours == pytest.approx([scores[key] for key, _ in found], rel=1e-9)
    ties = {record["corporate_number"]: larger_first(record) for record in records}
    assert cells == sorted(cells, key=lambda c: (-ranked[c[0]], ties[c[1]]))


def test_the_corpus_has_words_with_bitmaps_and_words_without(corpus):
    stored = {term for (term,) in corpus[0].index.db.execute("SELECT term FROM frequent")}
    assert stored & set(WORDS) and set(WORDS) - stored


@pytest.mark.parametrize("word", WORDS)
def test_one_word_scores_as_in_fts5(corpus, bm25, word):
    check(corpus, bm25, [word], "OR", Filters(), View(excerpts=False))


# Few terms on a short page are ranked best first; many, or a deep page, by scoring every row.
@pytest.mark.parametrize(("terms", "limit"), [(2, 50), (4, 10), (8, 50), (11, 5), (3, None)])
def test_several_words_under_filters_score_as_in_fts5(corpus, bm25, terms, limit):
    chance = random.Random(terms)
    for operator in ["OR", "OR", "AND"] * 4:
        view = View(limit=limit, offset=chance.choice([0, 0, 30, 2050]), excerpts=False)
        filters = naive.random_filters(chance, 0.05)
        check(corpus, bm25, chance.sample(WORDS, terms), operator, filters, view)


@pytest.mark.parametrize("phrase", ["青空事業", "若葉漁業", "開発の販売", "株式会社ミライ"])
def test_phrases_score_as_in_fts5(corpus, bm25, phrase):
    check(corpus, bm25, [phrase, "旅館"], "OR", Filters(), View(excerpts=False))


@pytest.mark.parametrize(
    ("query", "mode"), [("事業 OR 介護", "query"), ("介護と物流の開発", "any")]
)
def test_pages_join_up_to_the_whole_ranking(corpus, query, mode):
    def found(view):
        return numbers(corpus[0].grep(query, view=view, mode=mode))

    whole = found(EVERY_ROW)
    views = (View(limit=450, offset=n, excerpts=False) for n in range(0, len(whole), 450))
    assert [key for view in views for key in found(view)] == whole


def test_a_name_counts_for_more_than_a_description(tmp_path):
    records = [{"name": "青空", "description": "物流"}, {"name": "物流", "description": "青空"}]
    assert positions(indexed(tmp_path, records).grep("物流")) == [1, 0]


ASIDES = "品質の向上に努めております。" * 20


@pytest.mark.parametrize(
    ("query", "second", "first"),
    [
        ("アプリ", "アプリケーションの開発", "アプリの開発と保守"),
        ("金型製造", "金型の製造", "金型製造と部品の加工"),
        ("物流", "物流業界向けの装置。物流用の部品。物流向けの保守。", f"物流事業を営む。{ASIDES}"),
        ("物流", {"name": "物流"}, f"{ASIDES}物流向けの装置も作る。"),
        (
            "物流",
            {"description": "物流", "employees": 50},
            {"description": "物流", "employees": 60},
        ),
        (
            "物流",
            {"description": "物流", "capital_yen": 10**6},
            {"description": "物流", "capital_yen": 10**9},
        ),
    ],
    ids=["whole words", "as typed", "own business", "described", "headcount", "capital"],
)
def test_what_comes_first_on_every_page(tmp_path, query, second, first):
    records = [{"description": each} if isinstance(each, str) else each for each in (second, first)]
    searcher = indexed(tmp_path, [*records, *[{"description": ASIDES}] * 3, *[{}] * 20])
    page = searcher.grep(query)
    ahead, behind = (hit.details["score"] for hit in page.hits)
    assert positions(page) == [1, 0] and ahead >= behind
    assert positions(searcher.grep(query, view=View(offset=1))) == [0]


def test_among_bare_names_splitting_sets_scores_as_scoring_every_row(tmp_path):
    chance = random.Random(5)
    records = [{"name": "".join(chance.choices(WORDS, k=chance.randint(1, 3)))} for _ in range(300)]
    for record in records[:60]:
        record["description"] = "、".join(chance.choices(WORDS, k=chance.randint(1, 30)))
    index = indexed(tmp_path, records).index
    terms = [Weighted.of(index, index.postings.counts([(word,)])) for word in WORDS[3:6]]
    rows = terms[0].counts.known | terms[1].counts.known
    bonuses = [Bonus(BitMap(chance.sample(list(rows), 40)), points) for points in (0.3, 2)]
    scores = score_all(index, rows, terms)
    for members, points in bonuses:
        scores[list(members)] += points
    every = dict(top(index, rows, scores, len(rows)))
    assert dict(best(index, rows, terms, len(rows), bonuses)) == pytest.approx(every)
    assert len(every) > 100
