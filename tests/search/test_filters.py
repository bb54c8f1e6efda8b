"""How typed places, industries and names are read, through a real index."""

import random
from contextlib import suppress

import pytest

from jp_enterprise_query import BadRequest, DataFolder, Filters, Searcher, View, import_files
from tests.search.corpora import EVERY_ROW, indexed, numbers, positions
from tests.support import number, read_cases, run, write_labelled

PLACES = read_cases("search/place_cases.tsv")


@pytest.fixture(scope="module")
def placed(tmp_path_factory):
    root = tmp_path_factory.mktemp("places")
    raw = write_labelled(root / "raw.md", [{"address": address} for address, _, _ in PLACES])
    import_files(DataFolder.at(root), [raw])
    return Searcher(root)


@pytest.fixture(scope="module")
def named(tmp_path_factory):
    records = [
        {"name": "青空キヤノン販売株式会社", "dr_score": 90, "industry": "卸売業"},
        {"name": "キヤノン株式会社", "dr_score": 1, "industry": "機械"},
        {"name": "株式会社ＮＴＴ若葉", "kana": "エヌティティワカバ", "industry": "化学"},
        {"name": "㈲見本堂", "name_en": "Mihondo Ltd.", "former_names": ["有限会社髙橋見本"]},
        {"name": "合同会社跡地", "closed": "2020-01-01", "industry": "SaaS"},
    ]
    return indexed(tmp_path_factory.mktemp("names"), records)


@pytest.mark.parametrize("row", range(len(PLACES)), ids=[" ".join(case) for case in PLACES])
def test_a_location_covers_an_address_or_is_refused(placed, row):
    _, location, expected = PLACES[row]
    try:
        found = numbers(placed.search(Filters(location=(location,)), EVERY_ROW))
    except BadRequest as error:
        assert expected == "error" and any(kind in str(error) for kind in "都道府県")
    else:
        assert expected == ("hit" if number(row + 1) in found else "miss")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("ｷｬﾉﾝ", [1, 0]),
        ("㈱キャノン", [1, 0]),
        ("ntt", [2]),
        ("わかば", [2]),
        ("MIHON", [3]),
        ("高橋", [3]),
        ("株式会社見本堂", [3]),
        ("見本堂mihon", []),
    ],
)
def test_a_name_is_found_however_it_is_spelt_and_the_exact_one_first(named, name, expected):
    assert positions(named.search(Filters(name=name))) == expected


def test_a_broad_industry_covers_its_sectors_and_says_which(named):
    page = named.search(Filters(industry=("製造業",)))
    assert sorted(positions(page)) == [1, 2]
    assert sorted(page.applied["industry"]) == ["化学", "機械"]
    assert page.unknown == {"industry": 1}


def test_an_unknown_industry_is_refused_with_the_nearest(named):
    with pytest.raises(BadRequest, match="nearest are 卸売業"):
        named.search(Filters(industry=("卸販業",)))


def test_a_closed_company_is_found_only_by_flag_or_by_number(named):
    page = named.search(Filters(name="跡地"))
    assert page.total == 0 and "`include_closed`" in page.notes[0]
    assert named.search(Filters(name="跡地", include_closed=True)).total == 1
    assert named.search(Filters(ids=(number(4),))).total == 1


def test_filters_survive_being_saved():
    filters = Filters(location=("東京",), max_employees=0, ids=(), include_unknown=True)
    assert Filters.from_json(filters.to_json()) == filters


def test_random_filter_values_are_answered_or_refused(named):
    chance = random.Random(0)
    pieces = [*"東京都区市10-年 \"'*%,:㈱²\0\n", "\udc80", "2015", "9" * 30, "name", "機械", "令和"]
    fields = ["location", "industry", "status", "legal_form", "name", "ids", "exclude"]
    answered = 0
    for _ in range(30):
        text = "".join(chance.choices(pieces, k=chance.randint(0, 4)))
        requests = [
            *(({f: text}, View()) for f in (*fields, "founded_after", "founded_before")),
            ({"max_employees": 10 ** chance.randrange(40)}, View(offset=10**30)),
            ({}, View(sort=text, limit=10**30)),
            ({}, View(sort="name", limit=10**30, group_by=(text,) * chance.randrange(2))),
        ]
        for filters, view in requests:
            with suppress(BadRequest):
                list(named.search(Filters(**filters), view).hits)
                answered += 1
    assert 40 < answered < 300


def test_a_company_without_a_street_is_unknown_to_a_street(tmp_path):
    records = [{"address": "東京都港区赤坂1-1"}, {"都道府県": "東京都", "市区町村": "港区"}]
    import_files(tmp_path, write_labelled(tmp_path / "raw.md", records))
    with Searcher(tmp_path) as searcher:
        page = searcher.search(Filters(location="東京都港区赤坂"))
    assert (page.total, page.unknown) == (1, {"address": 1})


def test_numbers_are_read_in_any_spelling_and_absent_ones_are_noted(named):
    page = named.search(Filters(ids=[f"T{number(1)}", int(number(2)), number(99)]))
    assert (page.total, page.notes) == (2, ("The index lacks 1 company of the list.",))
    assert named.search(Filters(exclude=f"T{number(1)}")).total == named.search().total - 1
    with pytest.raises(BadRequest, match="not a corporate number"):
        Filters(exclude=["キヤノン"])


def test_one_value_need_not_be_in_a_list(named):
    assert named.show(number(2)).companies[0].corporate_number == number(2)
    assert len(named.search(view=View(group_by="industry")).groups) == 4


def test_a_city_stored_under_a_former_name_is_found_under_today_s(tmp_path):
    wards = ["浜松市中区", "浜松市北区", "浜松市浜北区"]  # 北区 was divided
    searcher = indexed(tmp_path, [{"prefecture": "静岡県", "city": ward} for ward in wards])
    page = searcher.search(Filters(location=("浜松市中央区",)))
    assert (positions(page), page.unknown) == ([0], {"city": 1})
    assert searcher.search(Filters(location=("浜松市",))).total == 3


def test_an_address_whose_street_was_not_read_is_unknown_to_a_street(tmp_path):
    addresses = ["東京都港区芝浦1-2-3", "東京都港区赤坂1-1", "東京都港区芝浦", "東京都港区"]
    addresses += ["1-2-3 Shibaura, Minato-ku, Tokyo", "Tokyo-to Minato-ku Shibaura 1-2-3"]
    records = [{"address": each, "prefecture": "東京都", "city": "港区"} for each in addresses]
    searcher = indexed(tmp_path, records)
    for filters, rows, unknown in [
        (Filters(location="港区芝浦"), [0, 2], 3),
        (Filters(location="港区芝浦1"), [0], 4),
        (Filters(not_location="港区芝浦,渋谷区"), [1], 3),
        (Filters(where="location=渋谷区、港区赤坂"), [1], 3),
    ]:
        page = searcher.search(filters)
        assert (sorted(positions(page)), page.unknown) == (rows, {"address": unknown})
        assert "spelling" not in "".join(page.notes)
    page = searcher.search(Filters(location="東京都港区芝裏,港区赤坂"))
    assert positions(page) == [1] and "芝裏" in "".join(page.notes)
    with pytest.raises(BadRequest, match="`not_location` 渋谷区"):
        searcher.search(Filters(location="東京,-渋谷区"))


@pytest.fixture(scope="module")
def varied(tmp_path_factory):
    records = [
        {"legal_form": "一般社団法人", "industry": "D:建設業|E:製造業-09:食料品製造業"},
        {"legal_form": "公益社団法人", "industry": "建設業"},
        {"legal_form": "公益財団法人", "industry": "機械"},
        {"legal_form": "医療法人", "name": "社会医療法人見本会"},
        {"legal_form": "医療法人社団"},
        {"legal_form": "㈱"},
        {"legal_form": "株式会社", "dropped": True},
    ]
    return indexed(tmp_path_factory.mktemp("varied"), records)


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("legal_form=社団法人", [0, 1]),
        ("legal_form=一般社団法人", [0]),
        ("legal_form=(財)", [2]),
        ("legal_form=公益法人", [1, 2]),
        ("legal_form!=社団法人|医療法人", [2, 5]),
        ("legal_form=社会医療法人", [3]),
        ("legal_form=医療法人社団|株式会社", [4, 5]),
        ("sector=製造業", [0, 2]),
        ("sector~製造", [0, 2]),
        ("sector!=製造業", [1]),
        ("jsic=E09", [0]),
        ("dropped=yes", [6]),
    ],
)
def test_a_filter_takes_in_every_kind_and_every_stated_industry(varied, where, rows):
    assert sorted(positions(varied.search(Filters(where=where, stated_only=True)))) == rows


def test_a_dropped_company_is_left_out_or_else_marked(varied):
    command = ["company-search", "--data", varied.folder.db.parent, "--output", "csv"]
    assert number(6) not in run(*command).stdout
    header, *rows = run(*command, "--include-closed").stdout.splitlines()
    assert header.endswith(",dropped") and len(rows) == 7


def test_a_date_beyond_the_data_is_noted(tmp_path):
    import_files(tmp_path, write_labelled(tmp_path / "raw.md", [{"founded": "2020-01-01"}]))
    with Searcher(tmp_path) as searcher:
        end = searcher.freshness.data_date
        for filters, is_noted in [
            (Filters(founded_after="2099"), True),
            (Filters(where=f"founded>{end}"), True),
            (Filters(where="closed=2099"), True),
            (Filters(founded_after=end), False),
            (Filters(founded_before="2099", where="closed=no"), False),
        ]:
            assert (f"ends on {end}" in "".join(searcher.search(filters).notes)) == is_noted
