import random
from contextlib import suppress

import pytest

from jp_enterprise_query import BadRequest, Searcher, View
from jp_enterprise_query.search.text import closeness, terms
from jp_enterprise_query.search.text.grammar import parse, show

PIECES = [*'()（）"“”「」-*&+.:^\\・。ー　\0\n\u200b\u3099', " ", " ", " ", " OR ", " and ", "NOT "]
PIECES += [
    "AI",
    "開発",
    "コンサル",
    "の",
    "不",
    "HR Tech",
    "1",
    "㈱",
    "\udc80",
    "𠮷",
    "😀",
    "_",
    "!",
]
PIECES += [*"『』、やお屋", "または", "向け", "会社", "を探して", "東京の", "府中市の", "上場"]
PIECES += ["従業員", "100人", "以上", "製造業", "スマホ"]


def random_texts(count):
    chance = random.Random(0)
    return ["".join(chance.choices(PIECES, k=chance.randint(1, 7))) for _ in range(count)]


@pytest.mark.parametrize(
    ("query", "reading"),
    [
        ("a b or c", "(a AND b) OR c"),
        ("a And (b　ＯＲ　c)", "a AND (b OR c)"),
        ("（a OR b）c", "(a OR b) AND c"),
        ("(a OR b)(c OR d)", "(a OR b) AND (c OR d)"),
        ('a -b not c -"d e" -(f g)', 'a AND NOT b AND NOT c AND NOT "d e" AND NOT (f AND g)'),
        ("a NOT NOT b", "a AND b"),
        ("“a b” 「c d」 ＂or＂", '"a b" AND "c d" AND "or"'),
        ("『a b』 または c", '"a b" OR c'),
        ("Kube* ｋ＊", "Kube* AND k*"),
        ("M&A C++ e-learning name:x NEAR", "M&A AND C++ AND e-learning AND name:x AND NEAR"),
        ("(株)テスト テスト(株)", "(株)テスト AND テスト(株)"),
        ("((株)テスト OR b)", "(株)テスト OR b"),
    ],
)
def test_a_query_is_read_as(query, reading):
    assert show(parse(query)) == reading


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("　", "empty"),
        ("-a", "only excludes"),
        ("a OR NOT b", "only excludes"),
        ("a OR", "needs a word"),
        ("AND a", "needs a word"),
        ("(a", "never closed"),
        ("a)", "no \\("),
        ('"a', "unclosed quote"),
        (f'"{"a" * 101}"', "100 characters"),
        ("a " * 51, "50 terms"),
        ("(" * 11 + "a" + ")" * 11, "10 deep"),
        ("(" * 1000, "10 deep"),
        ("-" * 999 + "a", "10 deep"),
        ("a OR " * 100_000, "1,000 characters"),
    ],
    ids=lambda text: text[:20],
)
def test_a_query_that_cannot_be_read_is_refused_with_the_reason(query, reason):
    with pytest.raises(BadRequest, match=reason):
        parse(query)


def test_the_reading_of_a_query_reads_the_same_again():
    read = 0
    for text in random_texts(5000):
        try:
            query = parse(text)
        except BadRequest:
            continue
        assert parse(show(query)) == query, text
        read += 1
    assert read > 1000


def test_particles_that_stand_for_too_many_runs_of_words_are_refused(sample, monkeypatch):
    monkeypatch.setattr(terms, "MIN_RUNS", 20)
    monkeypatch.setattr(terms, "RUNS_BY_DESCRIPTIONS", 0)
    with Searcher(sample) as searcher:
        assert searcher.grep('"の製造" OR "の販売" OR "を運営" OR "を開発"').total
        with pytest.raises(BadRequest, match="over 20 runs"):
            searcher.grep('"の大" OR "の中" OR "をス" OR "をコ" OR "の一" OR "をサ"')


@pytest.mark.parametrize("mode", ["query", "any", "any-own"])
def test_random_queries_are_answered_or_refused(sample, mode):
    longest = ["ア" * 100, "の" * 100, "1" * 100, "a." * 50, "開発の" * 33, "サービス" * 25]
    longest += ["開発や" * 333, "東京の" * 333, "従業員1人以上" * 125, "会社を" * 333, "あ" * 1000]
    answered = 0
    with Searcher(sample) as searcher:
        for text in [*random_texts(500), *longest]:
            with suppress(BadRequest):
                list(searcher.grep(text, view=View(limit=2), mode=mode).hits)
                answered += 1
    assert answered > 100


def test_compounds_of_too_many_or_too_common_words_are_refused(sample, monkeypatch):
    monkeypatch.setattr(closeness, "MOST_PLACES", 10)
    with Searcher(sample) as searcher:
        with pytest.raises(BadRequest, match="too common"):
            searcher.grep("製造の販売 OR 開発の支援 OR サービスの提供")
        with pytest.raises(BadRequest, match="50 terms"):
            searcher.grep("潜水艦の" * 60)
        assert searcher.grep("開発の支援 OR サービスの提供", mode="any").total
