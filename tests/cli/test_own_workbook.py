"""A workbook that is matched into a workbook comes back whole."""

import datetime
import io
import zipfile
from pathlib import Path

import openpyxl
import pytest
import xlsxwriter
from PIL import Image

from tests.customers import NUMBERS, SHIBUYA, small_register
from tests.support import run, run_json

AOBA, OSAKA, RENAMED = NUMBERS["aoba"], NUMBERS["aoba_osaka"], NUMBERS["renamed"]
IN_PLACE = "own.xlsx", "--out", "own.xlsx", "--force"
HEADER = ["会社名", "住所", "取引額", "税込", "契約日"]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return small_register(tmp_path_factory.mktemp("workbook"))


@pytest.fixture
def match(data, monkeypatch):
    monkeypatch.setenv("COMPANY_DATA", str(data))
    return lambda *flags, **options: run("company", "match", *flags, **options)


def write_own(as_table=False, with_a_shape=False):
    """As Excel saves it, with the results of its formulas. The list starts at B3."""
    with xlsxwriter.Workbook("own.xlsx") as book:
        sheet, notes = book.add_worksheet("顧客"), book.add_worksheet("要確認")
        yellow, day = map(book.add_format, ({"bg_color": "#FFFF00"}, {"num_format": 31}))
        sheet.merge_range("B1:D1", "顧客台帳", book.add_format({"bold": True}))
        sheet.write_row("B3", HEADER, yellow)
        sheet.write_formula("B4", "=要確認!A1", None, "㈱新芽")
        sheet.write_row("C4", [SHIBUYA, 1000.5])
        sheet.write_row("B5", ["株式会社青葉", None, 2000], yellow)
        for row, amount in ((4, 1000.5), (5, 2000)):
            sheet.write_formula(f"E{row}", f"=D{row}*2", None, amount * 2)
            sheet.write_datetime(f"F{row}", datetime.date(2026, 4, row), day)
        sheet.write("B6", "合計")
        sheet.write_formula("D6", "=SUM(D4:D5)", None, 3000.5)
        sheet.set_column("B:B", 33)
        sheet.set_column("F:Z", 15)
        if as_table:
            sheet.add_table("B3:F5", {"columns": [{"header": each} for each in HEADER]})
        else:
            sheet.autofilter("B3:F5")
        Image.new("RGB", (9, 9)).save(logo := io.BytesIO(), "png")
        notes.write("A1", "㈱新芽")
        notes.insert_image("C3", "logo.png", {"image_data": logo})
        if with_a_shape:
            notes.insert_textbox("C9", "至急")


def theirs(file):
    sheet = openpyxl.load_workbook(file)["顧客"]
    cells = [cell for row in sheet["A1:F6"] for cell in row]
    looks = [(c.value, c.number_format, c.fill.fgColor.rgb, c.font.b) for c in cells]
    return looks, str(sheet.merged_cells), sheet.column_dimensions["B"].width


def column(heading, file="own.xlsx", header=3):
    sheet = openpyxl.load_workbook(file, data_only=True).worksheets[0]
    [cells] = (
        its[header:] for its in zip(*sheet.values, strict=True) if its[header - 1] == heading
    )
    return list(cells)


@pytest.mark.parametrize("as_table", [False, True])
def test_a_workbook_survives_a_match_a_review_and_a_second_match(match, as_table):
    write_own(as_table)
    original, before = Path("own.xlsx").read_bytes(), theirs("own.xlsx")
    assert "own.bak.xlsx" in match(*IN_PLACE).stderr
    assert Path("own.bak.xlsx").read_bytes() == original
    assert column("法人番号") == [RENAMED, None, None]
    assert column("照合結果") == ["matched", "ambiguous", None]
    assert (column("行番号"), column("税込")) == ([4, 5, None], [2001, 4000, None])

    book = openpyxl.load_workbook("own.xlsx")
    [line] = (line for line in book["要確認_"].rows if line[7].value == OSAKA)
    line[1].value = "○"
    book.create_sheet("追加")["A1"] = "=顧客!G4"
    book.save("own.xlsx")
    assert "own.2.bak.xlsx" in match(*IN_PLACE).stderr
    assert column("法人番号") == [RENAMED, OSAKA, None]
    assert theirs("own.xlsx") == before

    book = openpyxl.load_workbook("own.xlsx")
    assert book.sheetnames == ["顧客", "要確認", "追加", "検索条件"]
    assert (book["追加"]["A1"].value, len(book["要確認"]._images)) == ("=顧客!G4", 1)
    sheet = book["顧客"]
    sorted_together = next(iter(sheet.tables.values())) if as_table else sheet.auto_filter
    assert sorted_together.ref == "B3:P5"
    spans = sorted((span.min, span.max) for span in sheet.column_dimensions.values())
    assert spans == [(2, 2), *((n, n) for n in range(6, 17)), (17, 26)]


def test_the_results_of_formulas_are_still_read(match):
    write_own()
    match("own.xlsx", "--out", "out.xlsx")
    rows = run_json("company", "match", "out.xlsx")["companies"]
    assert [(row["input"]["会社名"], row["input"]["税込"]) for row in rows] == [
        ("㈱新芽", "2001"),
        ("株式会社青葉", "4000"),
    ]


def test_what_cannot_be_carried_over_is_named(match):
    write_own()
    assert "carried over" not in match("own.xlsx", "--out", "a.xlsx").stderr
    write_own(with_a_shape=True)
    assert "shapes and text boxes" in match("own.xlsx", "--out", "b.xlsx").stderr


def test_a_workbook_past_the_limit_is_refused_and_stays(match):
    write_own()
    with zipfile.ZipFile("own.xlsx") as old, zipfile.ZipFile("big.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'"B1:D1"', b'"H9:XFD99999"'))
    assert "merged cells" in match("big.xlsx", "--out", "big.xlsx", "--force", code=2).stderr
    assert [path.name for path in Path().glob("big*")] == ["big.xlsx"]


def test_a_list_with_no_header_gets_a_sheet_of_its_own(match):
    book = openpyxl.Workbook()
    book.active.append(["㈱新芽", SHIBUYA])
    book.save("own.xlsx")
    match(*IN_PLACE, "--name-column", 1, "--address-column", 2)
    match(*IN_PLACE)
    first, second, _ = openpyxl.load_workbook("own.xlsx")
    assert [*first.values] == [("㈱新芽", SHIBUYA)] and RENAMED in [*second.values][1]


@pytest.mark.parametrize("total", ["合計,", "合　計(2社),", "東京 小計,", "Total,", "2,計"])
def test_a_row_of_totals_is_no_company(match, total):
    Path("list.csv").write_text(f"会社名,メモ\n株式会社青葉,\n山田設計,合計\n{total}\n", "utf-8")
    assert run_json("company", "match", "list.csv")["total"] == 2
    applied = run_json("company-search", "--exclude", "list.csv")["applied"]
    assert applied["exclude"]["unresolved"] == 1


@pytest.mark.parametrize("out", ["out.xlsx", "out.csv"])
def test_the_output_remembers_its_columns(match, out):
    Path("list.csv").write_text(f"会社名,訪問先,場所\n株式会社電網,㈱新芽,{SHIBUYA}\n", "utf-8")
    match("list.csv", "--name-column", "訪問先", "--address-column", 3, "--out", out)
    match(out, "--out", out, "--force")
    [row] = run_json("company", "match", out)["companies"]
    assert (row["corporate_number"], row["reason"]) == (RENAMED, "name + address")
    assert run_json("company-search", "--exclude", out)["applied"]["exclude"]["listed"] == 1
    [row] = run_json("company", "match", out, "--name-column", "会社名")["companies"]
    assert row["corporate_number"] == NUMBERS["web"]


def test_a_workbook_that_has_its_columns_only_in_its_command_is_matched_by_them(match):
    Path("list.csv").write_text(f"会社名,訪問先,住所\n株式会社電網,㈱新芽,{SHIBUYA}\n", "utf-8")
    match("list.csv", "--name-column", "訪問先", "--out", "own.xlsx")
    book = openpyxl.load_workbook("own.xlsx")
    book.active.delete_cols(book.active.max_column)
    about = book.worksheets[1]  # as the last release began it
    about["A1"], about["B1"] = (
        "コマンド",
        "company match list.csv --name-column 訪問先 --out own.xlsx",
    )
    book.save("own.xlsx")
    match(*IN_PLACE)
    assert column("法人番号", header=1) == [RENAMED]
