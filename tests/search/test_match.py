import csv

import pytest

from jp_enterprise_query import DataFolder, Entry, Searcher, import_files
from tests.customers import NUMBERS, SHIBUYA, small_register
from tests.support import number, write_labelled


@pytest.fixture(scope="module")
def match(tmp_path_factory):
    with Searcher(small_register(tmp_path_factory.mktemp("match"))) as searcher:
        yield lambda *values, **named: searcher.match([Entry(*values, **named)])[0]


def found(result):
    assert result.status == "matched", result.reason
    return result.company.corporate_number


def candidates(result):
    assert result.status == "ambiguous", result.reason
    return [company.corporate_number for company in result.candidates]


@pytest.mark.parametrize(
    ("name", "key"),
    [
        *((name, "aoba") for name in ("㈱青葉", "（株）　青葉", "ｶ)ｱｵﾊﾞ", "青葉", "青葉株式会社")),
        ("【重要】株式会社青葉 御中", "aoba"),
        ("株式会社青葉 ※請求書は郵送", "aoba"),
        ("株式会社青葉 渋谷営業所", "aoba"),
        ("株式会社青葉東京支店", "aoba"),
        ("株式会社青葉本社", "aoba"),
        ("株式会社青葉 総務部 人事課 ご担当者様", "aoba"),
        ("株式会社青葉（休眠中）", "aoba"),
        ("第一青葉㈱法人営業部", "first"),
        ("キャノネットジャパン(株)", "cannon"),
        ("株式会社古株", "renamed"),
        ("株式会社未登記（旧：株式会社新芽）", "renamed"),
    ],
)
def test_a_name_is_read_however_it_is_written(match, name, key):
    assert found(match(name, "渋谷区神宮前一丁目２番３号 青葉ビル5F")) == NUMBERS[key]


def test_variant_kanji_and_an_abolished_ward_are_the_same(match):
    assert found(match("(有)高崎製作所", "浜松市南区東町18番地の7")) == NUMBERS["takasaki"]


def test_a_bare_ward_is_not_always_tokyos(match):
    assert found(match("株式会社青葉", "北区梅田1-1-1")) == NUMBERS["aoba_osaka"]


def test_a_name_that_ends_like_a_branch_is_tried_whole_first(match):
    assert found(match("株式会社青葉大阪工場", "堺市堺区南瓦町3-1")) == NUMBERS["factory"]


def test_a_name_alone_gives_candidates_even_when_only_one_has_it(match):
    assert candidates(match("株式会社新芽")) == [NUMBERS["renamed"]]
    assert set(candidates(match("株式会社青葉"))) == {NUMBERS["aoba"], NUMBERS["aoba_osaka"]}


@pytest.mark.parametrize(
    "evidence",
    [{"address": "東京都渋谷区"}, {"postal_code": "150-0001"}, {"address": "〒150-0001"}],
)
def test_a_city_or_postal_code_is_a_second_piece_of_evidence(match, evidence):
    assert found(match("株式会社青葉", **evidence)) == NUMBERS["aoba"]


@pytest.mark.parametrize(
    ("name", "address"),
    [
        ("株式会社青葉", "東京都"),
        ("株式会社青葉", "東京都港区芝1-2-3"),
        ("株式会社青葉", "東京都渋谷区恵比寿9-9-9"),  # a shared name, in a crowded city
        ("青葉", "東京都渋谷区"),
        ("青葉株式会社", "東京都渋谷区"),
        ("有限会社青葉", SHIBUYA),
    ],
)
def test_weak_evidence_is_left_to_a_person(match, name, address):
    assert candidates(match(name, address))[0] == NUMBERS["aoba"]


def test_a_company_with_no_namesake_may_have_moved_within_its_city(match):
    assert found(match("株式会社新芽", "東京都渋谷区恵比寿9-9-9")) == NUMBERS["renamed"]


def test_two_that_have_had_one_name_at_one_address_are_ambiguous(match):
    assert candidates(match("株式会社双葉", SHIBUYA)) == [NUMBERS["child"], NUMBERS["parent"]]


@pytest.mark.parametrize(
    "name",
    [
        *("第二青葉株式会社", "株式会社若竹", "株式会社青葉ホールディングス"),
        *("株式会社青葉 ホールディングス", "株式会社青葉ホールディングス大阪支店"),
        *("株式会社青葉 工務店", "個人", "不明", "", "株式会社", "御中"),
    ],
)
def test_another_name_at_the_same_address_is_never_joined(match, name):
    assert match(name, SHIBUYA).status == "none"


def test_a_website_confirms_a_name_and_alone_gives_candidates(match):
    assert found(match("電網", website="info@denmo.example.jp")) == NUMBERS["web"]
    assert candidates(match(website="http://denmo.example.jp/about")) == [NUMBERS["web"]]


def test_a_mail_provider_is_no_evidence(match):
    assert match("株式会社郵箱", website="gmail.com").status == "ambiguous"
    assert match(website="gmail.com").status == "none"


def test_an_invoice_number_is_enough(match):
    assert found(match(corporate_number=f"T{NUMBERS['aoba']}")) == NUMBERS["aoba"]


def test_a_number_rounded_by_excel_is_reported_and_the_name_tried(match):
    result = match("株式会社青葉", SHIBUYA, corporate_number="7.01E+12")
    assert found(result) == NUMBERS["aoba"]
    assert "Excel" in result.reason


def test_a_number_that_contradicts_the_row_is_ambiguous(match):
    result = match("株式会社青葉", SHIBUYA, corporate_number=NUMBERS["survivor"])
    assert candidates(result) == [NUMBERS["survivor"], NUMBERS["aoba"]]
    assert candidates(match("株式会社青葉", SHIBUYA, corporate_number=number(999)))


def test_a_closed_company_keeps_its_number_and_names_its_successor(match):
    result = match("株式会社小川", SHIBUYA)
    assert found(result) == NUMBERS["merged"]
    assert f"closed 2020-04-01, succeeded by {NUMBERS['merged_again']}" in result.reason


@pytest.mark.realdata
def test_real_companies_are_found_from_abbreviated_names_and_never_confused(real_data, tmp_path):
    register = real_data / "nta/diff_20260105.csv"
    import_files(DataFolder.at(tmp_path), [register])
    with register.open(encoding="cp932", newline="") as file:
        rows = [row for row in csv.reader(file) if row[23] == "1" and row[10]]
    entries = [Entry(row[6].replace("株式会社", "㈱") + " 御中", row[10] + row[11]) for row in rows]
    with Searcher(tmp_path) as searcher:
        results = searcher.match(entries)
    matched = [(row[1], found(m)) for row, m in zip(rows, results, strict=True) if m.company]
    assert len(matched) > 0.98 * len(rows)
    assert all(truth == given for truth, given in matched)


def test_a_clipped_name_is_spelt_out_if_nobody_has_it_as_written(tmp_path):
    names = ["青葉農業協同組合", "株式会社若竹信金", "若竹信用金庫"]
    rows = [{"name": name, "住所": SHIBUYA} for name in names]
    import_files(tmp_path, write_labelled(tmp_path / "raw.md", rows))
    with Searcher(tmp_path) as searcher:
        written = ["青葉農協", "青葉農協 渋谷支店", "若竹信金"]
        matches = searcher.match(Entry(name, SHIBUYA) for name in written)
    assert list(map(found, matches)) == [number(1), number(1), number(2)]
