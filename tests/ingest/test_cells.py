"""What programs and people leave in cells, and values that are spread over several."""

import io

import pytest
import xlsxwriter

from jp_enterprise_query import BadRequest
from jp_enterprise_query.render.cells import write_csv
from jp_enterprise_query.tables.reader import read_tables
from jp_enterprise_query.tables.rows import without_protection
from tests.ingest.support import Corpus, as_csv
from tests.support import number

TOWN = "静岡県沼津市大手町"
IN_PARTS, PLACE = "都道府県,市区町村,町域", "静岡県,沼津市,大手町"
# Headers, cells, and the fields that they give.
CASES = [
    ("住所1,住所2", f"{TOWN}3-2-1,5F", {"address": f"{TOWN}3-2-1 5F"}),
    ("住所1,住所2", f"{TOWN}3-2-1,1", {"address": f"{TOWN}3-2-1 1"}),
    ("住所1,住所2", f"{TOWN}3丁目,3", {"address": f"{TOWN}3丁目3"}),
    ("住所1,住所2,住所3", "静岡県,沼津市,大手町3-2-1", {"address": f"{TOWN}3-2-1"}),
    (f"{IN_PARTS},丁目,番地,号", f"{PLACE},3,2,1", {"address": f"{TOWN}3丁目2-1"}),
    (f"{IN_PARTS},丁目,番,号", f"{PLACE},,2番,1号", {"address": f"{TOWN}2番1号"}),
    (f"{IN_PARTS},丁目,番地", f"{PLACE},3丁目,2-1", {"address": f"{TOWN}3丁目2-1"}),
    ("住所,丁目,番地,号", f"{TOWN}3-2-1,3,2,1", {"address": f"{TOWN}3-2-1"}),
    ("番,住所,号", f"7,{TOWN}3-2-1,12", {"address": f"{TOWN}3-2-1", "extra.号": "12"}),
    (f"{IN_PARTS},番地", f"{PLACE},2003/2/1", {"address": TOWN, "extra.番地": "2003/2/1"}),
    (f"{IN_PARTS},番地", f"{PLACE},2月1日", {"address": TOWN}),
    ("漢字所在地", f"{TOWN}3-2-1", {"city": "沼津市"}),
    ("設立年,設立月", "1965,07", {"founded": "1965-07"}),
    ("設立年,設立月,設立日", "昭和40,7,1", {"founded": "1965-07-01"}),
    ("設立年,設立月", "1965,", {"founded": "1965"}),
    ("URL", "リンク", {"website": None, "extra.URL": "リンク"}),
    ("URL", "a.example/?a=1&copy=2", {"website": "a.example/?a=1&copy=2"}),
    ("電話番号", "000-0000-0000", {"phone": None}),
    ("電話番号", "055-555-0101/055-555-0199", {"phone": "055-555-0101/055-555-0199"}),
    ("上場区分", "上場（東証１部）", {"listed": True}),
    ("上場区分", "東証グロース上場予定", {"listed": None}),
    ("従業員数(単体)", "310", {"employees": 310, "employees_scope": "単体"}),
    ("連結従業員数", "900", {"employees": 900, "employees_scope": "連結"}),
    ("従業員数(連結),従業員数", "900,310", {"employees": 310, "employees_scope": None}),
    ("従業員数", "1200名（連結、2024年3月現在）", {"employees": 1200, "employees_scope": "連結"}),
    ("従業員数", "300名（連結1200名）", {"employees": 300, "employees_scope": None}),
    ("従業員数", "単体300名（連結1200名）", {"employees": 300, "employees_scope": "単体"}),
    ("従業員数", "300名（連結子会社を除く）", {"employees": 300, "employees_scope": "単体"}),
    ("従業員数(連結)", "非公開", {"employees": None, "employees_scope": None}),
    ("従業員数の範囲", "10〜19名", {"employees_scope": None}),
    ("売上高(連結・百万円)", "120", {"revenue_yen": 120_000_000, "revenue_scope": "連結"}),
    ("売上高(連結)", "単体 3億円", {"revenue_yen": 300_000_000, "revenue_scope": "単体"}),
]


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    corpus = Corpus(tmp_path_factory.mktemp("cells"))
    files = [corpus.inputs / f"case{n}.csv" for n in range(len(CASES))]
    for n, (header, cells, _) in enumerate(CASES):
        files[n].write_text(f"法人番号,会社名,{header}\n{number(n)},見本,{cells}\n", "utf-8")
    corpus.load(*files)
    return corpus


@pytest.fixture
def corpus(tmp_path):
    return Corpus(tmp_path)


@pytest.mark.parametrize("n", range(len(CASES)), ids=[":".join(case[:2]) for case in CASES])
def test_cells_give_what_a_person_reads_in_them(cases, n):
    company, expected = cases[n], CASES[n][2]
    assert {key: company.values.get(key) for key in expected} == expected


def test_a_phone_filter_finds_any_number_of_a_cell(cases):
    [n] = cases.serials(where=["phone=+81 55 555 0199"])
    assert cases[n]["phone"] == "055-555-0101/055-555-0199"


def test_no_error_replaces_a_good_value(corpus):
    errors = ["#N/A", "#ref!", "＃Ｎ／Ａ", "#GETTING_DATA", "#スピル!", "#####", "Err:502"]
    header, good = (
        ["法人番号", "会社名", "業種", "事業内容", "ランク"],
        ["見本堂", "製造業", "金型", "A"],
    )
    serials = range(len(errors))
    corpus.table([header, *([number(n), *good] for n in serials)], "list_2026-01.csv")
    corpus.table([header, *([number(n), *[errors[n]] * 4] for n in serials)], "list_2026-02.csv")
    with xlsxwriter.Workbook(corpus.inputs / "list_2026-03.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, header)
        sheet.write_row(1, 0, [number(0), "-", "-", "-"])
        sheet.write_formula(1, 4, "=NA()", None, "#N/A")
    corpus.load(corpus.inputs / "list_2026-03.xlsx")
    for company in map(corpus.__getitem__, serials):
        found = company.name, company["industry"], company["description"], company.extra["ランク"]
        assert list(found) == good


def test_a_phone_that_was_stored_earlier_still_reads_as_it_is(corpus):
    corpus.labelled({"phone": "055-555-0101"})
    corpus.edit(1, "055-555-0101", "000-0000-0000")
    corpus.build()
    assert corpus[1]["phone"] == "000-0000-0000"


def test_a_row_that_is_cut_off_is_rejected(corpus):
    text = f"法人番号,会社名,従業員数,業種\n{number(1)},見本,1235,製造業"
    assert corpus.text(text).rejected == 0
    assert corpus.text(text.removesuffix("35,製造業")).rejected == 1
    assert corpus[1]["employees"] == 1235


@pytest.mark.parametrize("delimiter", ",\t|")
@pytest.mark.parametrize(("end", "is_cut"), [("", True), ("\n", False), ("\r", False)])
def test_a_short_last_row_is_cut_off_only_without_a_line_end(tmp_path, delimiter, end, is_cut):
    text = "name,employees,memo\na,1\nb,2\nc,12".replace(",", delimiter) + end
    (file := tmp_path / "list.csv").write_bytes(text.encode())
    tables = read_tables(file, {"name", "employees"}.__contains__)
    assert [row.line for table in tables for row in table.rows if row.problem] == [4] * is_cut


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp932"])
@pytest.mark.parametrize("start", ["\n<HTML>", "<table>", '<?xml version="1.0"?>\n<Workbook>'])
def test_a_web_page_named_xls_is_to_be_saved_as_xlsx(tmp_path, start, encoding):
    (file := tmp_path / "list.xls").write_text(f"{start}<tr><td>法人番号</td></tr>", encoding)
    with pytest.raises(BadRequest, match=r"save it as \.xlsx"):
        list(read_tables(file))


@pytest.mark.parametrize("text", [" =1+1", "\u3000@A1", "\n=1", "＝1+1", "＋A1", "－A1", "' =1"])
def test_a_formula_in_disguise_is_guarded_and_reads_back(text):
    write_csv(written := io.StringIO(), [[text]])
    assert written.getvalue() == as_csv([[f"'{text}"]])
    assert without_protection(f"'{text}") == text


def test_a_title_gives_its_unit_to_the_own_columns_that_count_money(corpus):
    header = ["法人番号", "会社名", "取引額", "4月", "訪問回数", "粗利(円)", "取引開始"]
    row = [number(1), "見本", "5000", "△1,200", "5000", "5000", "20240401"]
    corpus.table([["（単位：千円）"], header, row])
    assert corpus.serials(where=["取引額<1万円"]) == []
    same = ["取引額=500万円", "4月=-120万円", "訪問回数=5000", "粗利=5000円", "取引開始=20240401"]
    assert corpus.serials(where=same) == [1]


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("資本金の単位：万円", "5000"),
        ("資本金：万円、取引額：千円", "5000千円"),
        ("売上一覧（単位：百万円）", "5000百万円"),
    ],
)
def test_a_unit_that_a_title_gives_to_another_column_is_not_taken(corpus, title, expected):
    corpus.table(
        [[title], ["法人番号", "会社名", "資本金", "取引額"], [number(1), "見本", "300", "5000"]]
    )
    assert corpus[1].extra["取引額"] == expected


def test_an_era_bounds_its_first_and_last_year_and_month(corpus):
    days = ["1989-01-07", "1989-01-08", "2019-04-30", "2019-05-01", "2019"]
    corpus.labelled(*({"founded": day} for day in days))
    expected = {
        ">=令和元年": [4],
        "<R1": [1, 2, 3],
        "=平成31年": [3],
        ">平成31年": [4],
        "<=昭和64年1月": [1],
        "=平成元年1月": [2],
        "=平成31年5月": [4],
        ">=2019": [3, 4, 5],
    }
    assert {bound: corpus.serials(where=[f"founded{bound}"]) for bound in expected} == expected
