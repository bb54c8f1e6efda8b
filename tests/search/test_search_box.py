"""What a typed query stands for besides its words, and the related companies that follow it."""

import pytest

from jp_enterprise_query import BadRequest, Filters, View
from jp_enterprise_query.search.searcher import Searcher
from tests.claude.support import personal, write
from tests.search.corpora import EVERY_ROW, indexed, numbers, positions
from tests.support import number, run, run_json, write_labelled

YONAGO, OSAKA = ("鳥取県", "米子市"), ("大阪府", "大阪市北区")


def company(place, name="見本", description=None, **more):
    record = {"prefecture": place[0], "city": place[1], "name": name, **more}
    return record | ({"description": description} if description else {})


RECORDS = [
    company(YONAGO, "有限会社青空工務店"),
    company(YONAGO, "株式会社若葉建設"),
    company(YONAGO, "見本", "工務店として住宅を建てる", industry="不動産業"),
    company(YONAGO, "見本銀行", "工務店向けの融資", industry="銀行業", listed=False),
    company(OSAKA, "有限会社浪速工務店"),
    company(OSAKA, "見本", "精密金型の製造", industry="機械", employees=100, listed=True),
    company(OSAKA, "見本", "金型の修理", industry="機械", employees=99),
    company(OSAKA, "見本", "製造業向けの会計ソフト", industry="情報・通信業", employees=500),
    company(OSAKA, "見本", "菓子の製造", industry="食料品", employees=300, capital_yen=10**8),
    company(YONAGO, "見本", "金型の販売", listed=False),
    company(
        OSAKA,
        "新星",
        name_en="Hikari Press Co., Ltd.",
        former_names=["凸凹印刷株式会社"],
        securities_code="72030",
    ),
]


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    return indexed(tmp_path_factory.mktemp("box"), RECORDS)


def related(page):
    return [int(hit.company.corporate_number[3:]) for hit in page.related]


@pytest.mark.parametrize(
    ("query", "filters"),
    [
        ("大阪の工務店", Filters(location="大阪", industry="工務店")),
        ("米子市にある建設業の会社", Filters(location="米子市", industry="建設業")),
        (
            "大阪の従業員100人以上の製造業",
            Filters(location="大阪", min_employees=100, industry="製造業"),
        ),
        (
            "社員１００名未満の大阪府のメーカーを探して",
            Filters(location="大阪", max_employees=99, industry="製造業"),
        ),
        ("関西の100〜300人の企業", Filters(location="関西", min_employees=100, max_employees=300)),
        ("資本金1億円以上の会社", Filters(min_capital_yen=10**8)),
        ("従業員100人以上300人以下の企業", Filters(min_employees=100, max_employees=300)),
        ("米子の会社", Filters(location="米子")),
        ("鳥取や大阪の会社", Filters(location=("鳥取", "大阪"))),
        ("大阪の上場企業", Filters(location="大阪", where="listed=yes")),
    ],
)
def test_a_place_a_size_and_an_industry_give_what_the_flags_would(searcher, query, filters):
    page, by_flags = searcher.grep(query, view=EVERY_ROW), searcher.search(filters, EVERY_ROW)
    assert page.total and {*numbers(page)} == {*numbers(by_flags)}
    assert by_flags.applied.items() <= page.applied.items() and page.applied["from_query"]
    assert page.estimated == by_flags.estimated


def test_an_industry_also_matches_by_text_unless_that_only_mentions_it(searcher):
    page = searcher.grep("鳥取の工務店")
    assert sorted(positions(page)) == [0, 2] and related(page) == [3]


@pytest.mark.parametrize(
    "query",
    [
        "森の工務店",
        "ビエンチャン市の工務店",
        "トヨタの金型",
        "中国の金型",
        "大阪城の工務店",
        "大阪の工務店 OR 金型",
        '"大阪の工務店"',
        "大阪の企業向けの会計",
        "従業員100人以上の企業向けの会計",
        "定員100人以上の会場",
    ],
)
def test_what_only_looks_like_a_filter_stays_text(searcher, query):
    assert "from_query" not in searcher.grep(query).applied


def test_a_spaced_place_is_a_word_and_a_note_says_how_to_make_it_the_place(searcher):
    page = searcher.grep("鳥取 工務店")
    assert page.total == 0 and any("鳥取の工務店" in note for note in page.notes)


def test_a_place_may_stand_before_the_word_for_a_company(searcher):
    assert positions(searcher.grep("金型を扱っている鳥取の会社を教えて")) == [9]


def test_the_end_of_a_spaced_name_is_no_industry(searcher):
    assert searcher.grep("大阪のHR Tech").total == 0


def test_what_is_done_to_a_product_is_no_industry(searcher):
    assert positions(searcher.grep("大阪で金型を製造している会社")) == [5]


def test_a_place_of_several_namesakes_is_asked_about(searcher):
    with pytest.raises(BadRequest, match="東京都府中市"):
        searcher.grep("府中市の工務店")


@pytest.mark.parametrize(
    "given",
    [
        {"location": "鳥取"},
        {"not_location": "関西"},
        {"min_employees": 5},
        {"max_employees": 50},
        {"industry": "建設業"},
        {"not_industry": "製造業"},
    ],
    ids=str,
)
def test_a_filter_that_disagrees_with_the_query_is_an_error_that_names_both(searcher, given):
    [(name, value)] = given.items()
    with pytest.raises(BadRequest, match=f"大阪の従業員100人以上の製造業.*`{name}` {value}"):
        searcher.grep("大阪の従業員100人以上の製造業", Filters(**given))


@pytest.mark.parametrize("place", ["関西", "大阪市"])
def test_a_place_that_agrees_with_the_query_applies_too(searcher, place):
    assert positions(searcher.grep("大阪の工務店", Filters(location=place))) == [4]


def test_listed_companies_of_a_business_include_those_whose_listing_is_unknown(searcher):
    assert sorted(positions(searcher.grep("金型を扱う上場企業"))) == [5, 6]


def test_a_lone_industry_stays_text_and_says_what_the_filter_finds(searcher):
    page = searcher.grep("製造業")
    assert positions(page) == [7] and any("製造業 finds 3 companies" in note for note in page.notes)


@pytest.mark.parametrize(
    "query", ["hikari", "Hikari Press", "凸凹印刷", "凸凹", "7203", number(10)]
)
def test_a_lone_term_finds_a_company_by_another_name_or_a_code(searcher, query):
    assert positions(searcher.grep(query)) == [10]


def test_related_companies_fill_the_first_page_under_the_filters_and_are_in_no_count(searcher):
    page = searcher.grep("金型製造", view=View(group_by="prefecture"))
    assert (page.total, positions(page), [g["count"] for g in page.groups]) == (1, [5], [1])
    assert sorted(related(page)) == [6, 7, 8, 9]
    assert related(searcher.grep("金型製造", Filters(location="鳥取"))) == [9]
    assert 9 not in related(searcher.grep("金型製造 -販売"))
    assert len(related(searcher.grep("金型製造", view=View(limit=3)))) == 2
    assert not searcher.grep("金型製造", view=View(offset=1)).related
    every = searcher.grep("金型を製造している会社", mode="any")
    assert (every.total, positions(every)[0]) == (5, 5) and not every.related


def test_only_a_table_and_json_show_related_companies(searcher):
    flags = ("金型製造", "--data", searcher.folder.root)
    answer = run_json("company-grep", *flags)
    assert answer["total"] == 1 and answer["related"][0].keys() == answer["companies"][0].keys()
    matches, others = run("company-grep", *flags).stdout.split("Related:\n")
    assert number(5) in matches and number(6) in others
    for more in (["--output", "csv"], ["--output", "jsonl"], ["-l"]):
        printed = run("company-grep", *flags, *more).stdout
        assert number(5) in printed and number(6) not in printed


def test_a_default_filter_gives_way_to_the_query_and_a_count_says_how_that_was_read(searcher):
    write(personal("preferences.yaml"), "default_filters: {location: 鳥取}\n")
    done = run("company-grep", "大阪の工務店", "-c", "--data", searcher.folder.root)
    assert done.stdout == "1\n" and "location=大阪府" in done.stderr


def test_asking_in_words_for_a_phone_number_is_a_filter(home):
    rows = [
        {"name": "見本建設", "住所": "鳥取市東町1-1"} | more
        for more in ({}, {"phone": "0857-26-7111"})
    ]
    run("company", "import", write_labelled(home / "a.md", rows), "--data", home / "data")
    with Searcher(home / "data") as searcher:
        queries = (
            "電話番号のある建設会社",
            "鳥取の電話番号がある建設業",
            "建設 電話番号あり",
            "建設",
        )
        assert [searcher.grep(query).total for query in queries] == [1, 1, 1, 2]


def test_a_query_of_filters_alone_has_no_note_on_descriptions(home):
    rows = [{"住所": "鳥取市東町1-1"}]
    run("company", "import", write_labelled(home / "a.md", rows), "--data", home / "data")
    with Searcher(home / "data") as searcher:
        assert [len(searcher.grep(q).notes) for q in ("鳥取の会社", "鳥取の見本")] == [0, 1]
