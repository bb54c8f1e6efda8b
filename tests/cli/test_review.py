"""A matched list goes to a person, and comes back."""

import csv
from pathlib import Path

import openpyxl
import pytest

from tests.customers import NUMBERS, SHIBUYA, small_register
from tests.support import number, run, run_json

AOBA, OSAKA, RENAMED = NUMBERS["aoba"], NUMBERS["aoba_osaka"], NUMBERS["renamed"]
LIST = f"""会社名,住所,担当
株式会社青葉,,一課
㈱新芽,{SHIBUYA},二課
株式会社青葉,,三課
株式会社まぼろし,{SHIBUYA},四課
"""
AGAIN = "matched.xlsx", "--out", "matched.xlsx", "--force"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return small_register(tmp_path_factory.mktemp("review"))


@pytest.fixture
def match(data):
    return lambda *flags, **options: run("company", "match", *flags, "--data", data, **options)


@pytest.fixture
def book(match):
    Path("list.csv").write_text(LIST, "utf-8")
    match("list.csv", "--out", "matched.xlsx", "--fields", "city,phone")
    return openpyxl.load_workbook("matched.xlsx")


def cells(sheet):
    header, *rows = sheet.rows
    return [{h.value: cell for h, cell in zip(header, row, strict=True)} for row in rows]


def choose(book, row, number, mark="○"):
    lines = cells(book["要確認"])
    [line] = (n for n in lines if (n["行番号"].value, n["法人番号"].value) == (row, number))
    line["選択"].value = mark
    book.save("matched.xlsx")


def column(heading):
    return [row[heading].value for row in cells(openpyxl.load_workbook("matched.xlsx").active)]


def test_each_candidate_has_a_line_with_its_address_and_a_list_to_choose_from(book):
    assert book.sheetnames == ["企業一覧", "検索条件", "要確認"]
    lines = [(n["行番号"].value, n["候補の所在地"].value) for n in cells(book["要確認"])]
    assert {place for row, place in lines if row == 2} == {
        SHIBUYA,
        "大阪府大阪市北区梅田1-1-1",
        None,
    }
    assert [row for row, _ in lines] == [2, 2, 2, 4, 4, 4, 5]
    [dropdown] = book["要確認"].data_validations.dataValidation
    assert (dropdown.formula1, str(dropdown.sqref)) == ('"○"', "B2:B8")


def test_choices_are_final_and_follow_their_rows_through_a_sort(book, match):
    header, *rows = book.active.values
    for cell_row, values in zip(list(book.active.rows)[1:], reversed(rows), strict=True):
        for cell, value in zip(cell_row, values, strict=True):
            cell.value = value
    choose(book, 2, OSAKA)
    choose(book, 4, AOBA, "〇")
    choose(book, 5, None)
    for _ in range(2):
        assert "3 rows were settled by hand" in match(*AGAIN).stderr
        again = openpyxl.load_workbook("matched.xlsx")
        assert (next(again.active.values), again.sheetnames) == (header, ["企業一覧", "検索条件"])
        assert column("担当") == ["四課", "三課", "二課", "一課"]
        assert column("法人番号") == [None, AOBA, RENAMED, OSAKA]
        assert column("市区町村") == [None, "渋谷区", "渋谷区", "大阪市北区"]


def test_a_number_typed_in_or_over_ours_is_final_whatever_the_name(book, match):
    first, second, *_ = cells(book.active)
    first["法人番号"].value, second["法人番号"].value = int(NUMBERS["web"]), OSAKA
    book.save("matched.xlsx")
    for _ in range(2):
        match(*AGAIN)
        assert column("登記上の商号") == ["株式会社電網", "株式会社青葉", None, None]


def test_an_edited_row_is_judged_anew_and_what_was_added_by_hand_stays(book, match):
    first, second, *_ = cells(book.active)
    first["住所"].value, first["電話番号"].value = SHIBUYA, "03-0000-0000"
    second["会社名"].value = "株式会社電網"
    book.active.cell(1, book.active.max_column + 1, "メモ")
    book.active.cell(2, book.active.max_column, "再訪")
    book.save("matched.xlsx")
    for _ in range(2):
        match(*AGAIN, "--fields", "prefecture")
        assert column("法人番号")[:2] == [AOBA, NUMBERS["web"]]
        assert (column("電話番号")[0], column("メモ")[0]) == ("03-0000-0000", "再訪")
    header = next(openpyxl.load_workbook("matched.xlsx").active.values)
    assert header[-5:] == ("行番号", "重複元の行番号", "メモ", "都道府県", "照合に使った列")
    assert column("都道府県")[:2] == ["東京都", "東京都"]


def test_our_columns_may_be_moved_to_the_front(book, match):
    moved = openpyxl.Workbook()
    for row in book.active.values:
        moved.active.append([row[4], row[3], *row[:3], *row[5:]])
    moved.active["A2"] = OSAKA
    moved.save("matched.xlsx")
    match(*AGAIN)
    assert openpyxl.load_workbook("matched.xlsx").active.max_column == book.active.max_column
    assert column("根拠")[:2] == ["手動で選択", "名称＋住所"]


@pytest.mark.parametrize("typed", ["1234", number(999)])
def test_a_wrong_number_is_shown_and_not_taken(book, match, typed):
    cells(book.active)[0]["法人番号"].value = typed
    book.save("matched.xlsx")
    assert "unusable number" in match(*AGAIN).stderr
    assert column("法人番号")[0] is None and typed in column("根拠")[0]


@pytest.mark.parametrize(("mark", "cause"), [("○", "two choices"), ("△", "marked '△'")])
def test_an_unclear_choice_is_refused_by_its_row(book, match, mark, cause):
    choose(book, 2, AOBA)
    choose(book, 2, OSAKA, mark)
    told = match(*AGAIN, code=2).stderr
    assert "Row 2" in told and cause in told


def test_the_choices_hold_for_exclude_without_another_match(book, data):
    choose(book, 2, OSAKA)
    choose(book, 4, None)
    page = run_json("company-search", "--exclude", "matched.xlsx", "--data", data)
    assert page["applied"]["exclude"] == {"listed": 2, "excluded": 2, "unresolved": 2}
    assert AOBA in [company["corporate_number"] for company in page["companies"]]


def test_a_csv_file_that_excel_saved_keeps_its_choices_and_its_cells(match):
    def edit(number):
        header, row = csv.reader(Path("out.csv").read_text("utf-8-sig").splitlines())
        row[header.index("corporate_number")] = number
        with open("out.csv", "w", encoding="cp932", newline="") as file:
            csv.writer(file).writerows([header, row])
        match("out.csv", "--out", "out.csv", "--force")
        return next(csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines()))

    match("-", "--out", "out.csv", input="会社名,メモ\n株式会社青葉,=A1\n")
    for typed in (OSAKA, "7.99E+12"):
        row = edit(typed)
        assert (row["corporate_number"], row["reason"], row["メモ"]) == (
            OSAKA,
            "chosen by hand",
            "'=A1",
        )


def test_duplicates_are_found_among_matched_and_open_rows(data):
    rows = {
        f"㈱新芽,{SHIBUYA}": None,
        "株式会社古株,渋谷区神宮前一丁目2番3号": 2,
        f"株式会社まぼろし,{SHIBUYA}": None,
        "まぼろし 御中,渋谷区神宮前１－２－３ 5F": 4,
        f"有限会社まぼろし,{SHIBUYA}": None,
        "株式会社まぼろし,大阪市北区梅田1-1-1": None,
        "株式会社青葉,": None,
        "(株)青葉,": 8,
        "個人,": None,
        "個人 ,": None,
    }
    page = run_json(
        "company", "match", "-", "--data", data, input="\n".join(["会社名,住所", *rows])
    )
    assert [row["duplicate_of"] for row in page["companies"]] == list(rows.values())
