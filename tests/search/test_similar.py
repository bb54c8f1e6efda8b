import pytest

from jp_enterprise_query import BadRequest, DataFolder, Filters, Searcher, View, import_files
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
