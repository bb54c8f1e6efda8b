"""Scores and order, against FTS5's own bm25() over the same words."""

import random

import apsw
import pytest

from jp_enterprise_query import Filters, View
from jp_enterprise_query.index.layout import NAME_WEIGHT
from jp_enterprise_query.japanese.words import tokenize
from jp_enterprise_query.search.text.ranking import Weighted, best, score_all, top
from tests.search import naive
from tests.search.corpora import EVERY_ROW, WORDS, described, indexed, numbers, positions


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
    page = searcher.grep(f" {operator} ".join(terms), filters, view, synonyms=None)
    allowed = {record["corporate_number"] for record in naive.select(records, filters)[0]}
    scores = {key: score for key, score in bm25(terms, operator).items() if key in allowed}
    end = None if view.limit is None else view.offset + view.limit
    found = [(hit.company.corporate_number, hit.details["score"]) for hit in page.hits]
    ours = [score for _, score in found]
    assert page.total == len(scores)
    assert ours == pytest.approx(sorted(scores.values(), reverse=True)[view.offset : end], rel=1e-9)
    assert ours == pytest.approx([scores[key] for key, _ in found], rel=1e-9)
    assert found == sorted(set(found), key=lambda entry: (-entry[1], entry[0]))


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


def test_whole_words_rank_above_parts_of_words_on_every_page(tmp_path):
    texts = ["アプリケーション、アプリケーション", "アプリの開発。" + "その他の事業。" * 30, "飲食"]
    searcher = described(tmp_path, texts)
    page = searcher.grep("アプリ")
    first, second = (hit.details["score"] for hit in page.hits)
    assert positions(page) == [1, 0] and first > second
    assert positions(searcher.grep("アプリ", view=View(offset=1))) == [0]


@pytest.mark.parametrize("mode", ["query", "any"])
def test_among_bare_names_a_name_ranks_between_a_subject_and_a_mention(tmp_path, mode):
    asides = "品質の向上に努めております。" * 20
    records = [
        {"description": f"物流を担う。{asides}"},
        {"name": "青空物流"},
        {"description": "物流を担う。" * 8 + asides},
        *[{}] * 200,
    ]
    assert positions(indexed(tmp_path, records).grep("物流", mode=mode)) == [2, 1, 0]


def test_among_bare_names_splitting_sets_scores_as_scoring_every_row(tmp_path):
    chance = random.Random(5)
    records = [{"name": "".join(chance.choices(WORDS, k=chance.randint(1, 3)))} for _ in range(300)]
    for record in records[:60]:
        record["description"] = "、".join(chance.choices(WORDS, k=chance.randint(1, 30)))
    index = indexed(tmp_path, records).index
    terms = [Weighted.of(index, index.postings.counts([(word,)])) for word in WORDS[3:6]]
    rows = terms[0].counts.known | terms[1].counts.known
    every = dict(top(index, rows, score_all(index, rows, terms), len(rows)))
    assert dict(best(index, rows, terms, len(rows))) == pytest.approx(every) and len(every) > 100
