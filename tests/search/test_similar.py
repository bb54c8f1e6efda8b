import pytest

from jp_enterprise_query import BadRequest, DataFolder, Filters, Searcher, View, import_files
from tests.search.corpora import described, indexed, positions
from tests.support import number, write_labelled

BAKERY = "天然酵母のパンとクッキーを製造する。"
COMPANIES = [
    {"事業内容": BAKERY, "業種": "食料品", "従業員数": 20, "住所": "東京都港区"},
    {"事業内容": BAKERY, "業種": "小売業", "従業員数": 900, "住所": "東京都港区"},
    {"事業内容": BAKERY, "業種": "小売業", "従業員数": 25, "住所": "大阪府堺市"},
    {"事業内容": BAKERY, "業種": "食料品", "従業員数": 25, "住所": "東京都港区"},
    {"事業内容": "クッキーの缶を製造する。"},
    {"業種": "食料品"},
    {},
    *({"事業内容": "金型を製造する。"} for _ in range(30)),
]


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    root = tmp_path_factory.mktemp("similar")
    import_files(DataFolder.at(root), [write_labelled(root / "raw.md", COMPANIES)])
    with Searcher(root) as searcher:
        yield searcher


def numbers(page):
    return [company.corporate_number for company in page.companies]


def test_rare_words_rank_first_then_industry_then_size(searcher):
    assert numbers(searcher.similar([number(1)])) == [number(n) for n in (4, 3, 2, 5)]


def test_shared_words_are_shown_as_written(searcher):
    first, *_, last = searcher.similar([number(1)]).hits
    assert "酵母" in first.details["shared"]
    assert last.details["shared"] == ["クッキー"]


def test_filters_and_paging_apply_to_the_ranking(searcher):
    page = searcher.similar([number(1)], Filters(location=("東京",)), View(limit=1, offset=1))
    assert (page.total, numbers(page)) == (2, [number(2)])


def test_seeds_are_left_out_and_those_that_tell_nothing_are_named(searcher):
    page = searcher.similar([number(1), number(4), number(7), number(999)])
    assert not {number(1), number(4)} & set(numbers(page))
    assert page.notes[:2] == (
        f"The index does not hold {number(999)}.",
        f"There is no description of {number(7)} 株式会社見本7.",
    )


def test_a_seed_with_no_description_is_compared_by_industry(searcher):
    assert set(numbers(searcher.similar([number(6)]))) == {number(1), number(4)}


def test_a_seed_with_nothing_to_compare_is_an_error(searcher):
    with pytest.raises(BadRequest, match=number(7)):
        searcher.similar([number(7)])


@pytest.fixture(scope="module")
def thin(tmp_path_factory):
    tottori, yonago = ({"prefecture": "鳥取県", "city": city} for city in ("鳥取市", "米子市"))
    records = [
        {"name": "山田工務店", "insured": 9, "founded": "1990", **tottori},
        {"name": "佐藤工務店", "insured": 12, "founded": "1992", **tottori},
        {"name": "鈴木工務店", "insured": 400, **yonago},
        {"name": "田中塗装", "insured": 9, **tottori},
        {"name": "山田食堂", "insured": 9, "founded": "1990", **tottori},
        {"name": "青空", **tottori},
        {"name": "見本製パン", "description": BAKERY + "品質の向上に努める。" * 30},
        {"description": "酵母のパンを焼く。" + "人材の育成に励む。" * 30},
        {"name": "酵母"},
        *[{}] * 100,
    ]
    return indexed(tmp_path_factory.mktemp("thin"), records)


def test_a_bare_company_is_compared_by_trade_name_size_age_and_place(thin):
    page = thin.similar([number(0)])
    assert positions(page) == [1, 3, 2]  # the last has 400 people
    kinds = {"industry", "name", "size", "age", "place"}
    assert set(page.applied["similar"]["by"]) == kinds and page.estimated == {"industry": 3}
    assert {"name: 工務店", "place: 鳥取市"} <= set(page.hits[0].details["shared"])


def test_without_estimates_a_bare_company_is_compared_by_what_is_stated(thin):
    page = thin.similar([number(0)], Filters(stated_only=True))
    assert positions(page) == [1, 2]
    assert set(page.applied["similar"]["by"]) == {"name", "age", "place"}


def test_a_company_of_no_known_trade_gets_its_neighbours_and_a_warning(thin):
    page = thin.similar([number(5)])
    assert positions(page)[-1] == 2 and any("any business" in note for note in page.notes)


def test_a_bare_name_does_not_outscore_a_description(thin):
    assert positions(thin.similar([number(6)])) == [7, 8]


def test_described_and_bare_seeds_both_have_their_say(thin):
    assert set(positions(thin.similar([number(0), number(6)]))[:2]) == {1, 7}


def test_companies_names_and_a_filing_s_phrases_are_not_shared_words(tmp_path):
    filing = "連結子会社のアオゾラ物産㈱、Aozora Asia Pte. Ltd.、上海見本貿易有限公司は{}を扱う。"
    texts = [filing.format("金型") + "事業系統図は省略する。"] * 2
    [hit] = described(tmp_path, texts).similar([number(0)]).hits
    assert set(hit.details["shared"]) == {"金型"}
