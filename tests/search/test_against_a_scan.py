"""Random requests, answered by the index and by a plain scan of the records."""

import random
from dataclasses import replace
from itertools import pairwise, permutations, product

import pytest

from jp_enterprise_query import Filters, View
from jp_enterprise_query.index import frequent, postings
from jp_enterprise_query.japanese.phrases import IN_A_CLAUSE, IN_A_COMPOUND
from jp_enterprise_query.japanese.words import tokenize
from jp_enterprise_query.search.text import closeness
from tests.search import naive
from tests.search.corpora import EVERY_ROW, PROFIT, RANK, VISITED, WORDS, indexed, numbers

SORTS = [*naive.NUMERIC, "name", "prefecture", "city", "industry", "representative"]
SORTS += ["corporate_number", "status", "phone", "closed", "sector", RANK]
GROUPS = ["prefecture", "city", "industry", "funding_stage", "status", *naive.BANDS]
GROUPS += ["listed", "fiscal_month", "dr_score", "representative", "sector", PROFIT, VISITED]


def random_view(chance):
    return View(
        sort=chance.choice([None, *(f + d for f in SORTS for d in ("", ":asc", ":desc"))]),
        limit=chance.choice([0, 1, 7, 50, 600, None]),
        offset=chance.choice([0, 0, 1, 13, 200, 2100, 9999]),
        excerpts=False,
    )


def random_query(chance, depth=2):
    """A query's text, and the same as a test of a company's text."""
    if not depth or chance.random() < 0.3:
        word = chance.choice(WORDS)
        return word, lambda text: word in text
    (a, has_a), (b, has_b) = random_query(chance, depth - 1), random_query(chance, depth - 1)
    return chance.choice(
        [
            (f"({a} {b})", lambda text: has_a(text) and has_b(text)),
            (f"({a} and {b})", lambda text: has_a(text) and has_b(text)),
            (f"({a}　OR　{b})", lambda text: has_a(text) or has_b(text)),
            (f"({a} NOT {b})", lambda text: has_a(text) and not has_b(text)),
            (f"(-{b} {a})", lambda text: has_a(text) and not has_b(text)),
        ]
    )


def check(page, records, filters, view):
    matching, unknown = naive.select(records, filters)
    end = None if view.limit is None else view.offset + view.limit
    expected = naive.in_order(matching, view.sort)[view.offset : end]
    assert (page.total, page.unknown) == (len(matching), unknown), filters
    assert numbers(page) == expected, (filters, view)
    following = view.offset + len(expected)
    assert page.next_offset == (following if expected and following < len(matching) else None)


@pytest.mark.parametrize("seed", range(2))
def test_filters_sorts_pages_and_unknown_counts_equal_a_scan(corpus, seed):
    (searcher, records), chance = corpus, random.Random(seed)
    for _ in range(60):
        filters, view = (
            naive.random_filters(chance, chance.choice([0.05, 0.2])),
            random_view(chance),
        )
        check(searcher.search(filters, view), records, filters, view)


def test_each_clause_and_its_negation_equal_a_scan_and_read_back_from_their_text(corpus):
    (searcher, records), chance, totals = corpus, random.Random(0), set()
    for _ in range(300):
        clause = naive.random_clause(chance)
        page = searcher.search(Filters(where=str(clause)), View(limit=5))
        check(page, records, Filters(where=clause), View(limit=5))
        again = searcher.search(Filters(where=page.applied["where"]), View(limit=0))
        assert (again.total, again.unknown) == (page.total, page.unknown), page.applied
        totals.add(page.total)
    assert len(totals) > 100


@pytest.mark.parametrize("field", SORTS)
def test_every_sort_is_total_with_the_unknown_last(corpus, field):
    searcher, records = corpus
    for view in (View(f"{field}:asc", None), View(f"{field}:desc", 300, 1800)):
        check(searcher.search(view=view), records, Filters(), view)


def test_groups_equal_a_scan_and_sum_to_the_total(corpus):
    (searcher, records), chance = corpus, random.Random(0)
    for _ in range(60):
        filters = naive.random_filters(chance, 0.1)
        fields = tuple(chance.sample(GROUPS, chance.randint(1, 2)))
        page = searcher.search(filters, View(limit=0, group_by=fields))
        found = {
            frozenset(item for item in group.items() if item[0] != "count"): group["count"]
            for group in page.groups
        }
        assert found == naive.groups(naive.select(records, filters)[0], fields), (filters, fields)
        assert sum(group["count"] for group in page.groups) == page.total


def test_boolean_queries_under_filters_equal_a_scan(corpus):
    (searcher, records), chance = corpus, random.Random(0)
    for _ in range(80):
        (query, matches), filters = random_query(chance), naive.random_filters(chance, 0.1)
        view = random_view(chance)
        view = replace(view, sort=view.sort or "employees")
        having = [r for r in records if matches(f"{r['name']} {r.get('description')}")]
        check(searcher.grep(query, filters, view), having, filters, view)


def stand_close(record, words, reaches):
    """Whether some sentence has each word within its reach of the one before."""
    for text in (record["name"], *record.get("description", "").split("。")):
        cut = tokenize(text).split()
        for places in product(*([n for n, its in enumerate(cut) if its == w] for w in words)):
            gaps = zip(pairwise(places), reaches, strict=True)
            if all(-(reach * 2 // 3) - 1 <= b - a <= reach + 1 for (a, b), reach in gaps):
                return True
    return False


def test_compounds_under_filters_equal_a_scan_and_their_groups_add_up(corpus):
    (searcher, records), chance, totals = corpus, random.Random(0), set()
    for _ in range(25):
        words, joint = chance.sample(WORDS[3:], chance.choice([2, 2, 3])), chance.choice(["", "の"])
        words[-1] = chance.choice([words[-1], "販売"])
        reaches = [IN_A_CLAUSE if joint or w in WORDS[:4] else IN_A_COMPOUND for w in words[1:]]
        query, filters = joint.join(words), naive.random_filters(chance, 0.05)
        having = [record for record in records if stand_close(record, words, reaches)]
        view = View(sort="employees", excerpts=False, group_by=("prefecture",))
        page = searcher.grep(query, filters, view, synonyms=None)
        check(page, having, filters, view)
        assert sum(group["count"] for group in page.groups) == page.total
        assert not {hit.company.corporate_number for hit in page.related} & {*numbers(page)}
        totals.add(page.total)
    assert len(totals) > 5


def test_near_and_guides_find_the_rows_that_reading_every_place_does(tmp_path, monkeypatch):
    chance, trades = random.Random(2), ["金型", "製造", "クラウド", "サービス", "電池"]
    pieces = [*trades, "蓄電池", "サービスセンター", "倉庫", "旅館", "。", "。", "の", "、"]
    texts = (" ".join(chance.choices(pieces, k=chance.randrange(2, 25))) for _ in range(400))
    records = [{"name": "と".join(chance.sample(pieces[:9], 2)), "description": t} for t in texts]
    monkeypatch.setattr(frequent, "MIN_ROWS", 250)
    queries = ["".join(words) for n in (2, 3) for words in permutations(trades, n)][:40]
    with indexed(tmp_path, records) as searcher:

        def found(few_rows, few_spellings, few_lookups):
            monkeypatch.setattr(closeness, "_FEW_ROWS", few_rows)
            monkeypatch.setattr(closeness, "_FEW_SPELLINGS", few_spellings)
            monkeypatch.setattr(postings, "_FEW_LOOKUPS", few_lookups)
            return [set(numbers(searcher.grep(query, view=EVERY_ROW))) for query in queries]

        slow = found(10**6, 0, 10**6)
        assert found(0, 100, 0) == slow and len(set(map(len, slow))) > 20


def test_patterns_under_filters_equal_a_scan(corpus):
    (searcher, records), chance = corpus, random.Random(0)
    for mode in ["literal", "regex"] * 15:
        text = "の".join(chance.choices(WORDS[:5], k=2))
        filters, view = naive.random_filters(chance, 0.1), random_view(chance)
        having = [record for record in records if text in record.get("description", "")]
        check(searcher.grep(text, filters, view, mode=mode), having, filters, view)


def test_advice_on_an_empty_result_gives_the_true_count_without_each_filter(corpus):
    searcher, records = corpus
    filters = Filters(location=("沖縄県",), min_employees=50)
    count = len(naive.select(records, Filters(min_employees=50))[0])
    notes = "\n".join(searcher.search(filters).notes)
    assert "`location` emptied the result" in notes
    assert f"{count:,} without `location`; 0 without `min_employees`" in notes


def test_estimates_are_counted_and_marked_as_in_a_scan(corpus):
    searcher, records = corpus
    filters = Filters(industry="製造業", min_employees=50, founded_after="2016")
    page = searcher.search(filters, EVERY_ROW)
    searched = {r["corporate_number"]: naive.as_searched(r, False) for r in records}
    matching = [searched[number] for number in numbers(page)]
    fields = ("industry", "employees", "founded")
    assert page.estimated == {f: sum(f in record["≈"] for record in matching) for f in fields}
    for company, record in zip(page.companies, matching, strict=True):
        assert {f: e.value for f, e in company.estimates.items() if f != "jsic"} == {
            field: record[field] for field in record["≈"]
        }
        assert not company.values.keys() & company.estimates.keys()


def test_a_company_comes_back_as_it_was_written(corpus):
    searcher, records = corpus
    page = searcher.search(Filters(include_closed=True), replace(EVERY_ROW, descriptions=True))
    found = {company.corporate_number: dict(company.values) for company in page.companies}
    for values in found.values():
        assert values.pop("sector", None) == naive.STATED.get(values.get("industry"))
        assert bool(values.pop("jsic", None)) == ("industry" in values)
    assert found == {record["corporate_number"]: record for record in records}
