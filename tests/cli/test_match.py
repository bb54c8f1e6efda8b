import csv
import io
import json
from pathlib import Path

import openpyxl
import pytest

from tests.claude.support import company, enter_project
from tests.customers import NUMBERS, SHIBUYA, small_register
from tests.support import run, run_json

ROWS = [
    ["メモ", "会社名", "", "住所", "name"],
    [" 007 ", "㈱青葉", "x", SHIBUYA, '"a",\nb'],
    ["", "株式会社青葉", "", "", ""],
    ["再掲", "㈱青葉", "", SHIBUYA, ""],
    ["", "個人", "", SHIBUYA, ""],
]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return small_register(tmp_path_factory.mktemp("match"))


def saved(rows, file="list.csv"):
    with open(file, "w", encoding="cp932", newline="") as stream:
        csv.writer(stream).writerows(rows)
    return file


def matched(data, *arguments, **options):
    done = run("company", "match", *arguments, "--data", data, "--output", "csv", **options)
    return list(csv.reader(io.StringIO(done.stdout)))


def test_rows_and_columns_come_out_in_order_and_unchanged(data):
    rows = matched(data, saved(ROWS))
    assert [row[:5] for row in rows] == ROWS
    assert [row[5] for row in rows] == ["match", "matched", "ambiguous", "matched", "none"]
    assert rows[1][6:9] == [NUMBERS["aoba"], "株式会社青葉", SHIBUYA]


def test_json_keeps_the_users_cells_apart_and_counts_each_outcome(data):
    page = run_json("company", "match", saved(ROWS), "--data", data, "--fields", "city")
    assert page["applied"]["rows"] == {"matched": 2, "ambiguous": 1, "none": 1}
    first, second, *_ = page["companies"]
    assert (first["input"]["メモ"], first["city"]) == (" 007 ", "渋谷区")
    assert (second["corporate_number"], len(second["candidates"])) == (None, 2)
    assert {each["prefecture"] for each in second["candidates"]} == {"東京都", "大阪府"}


def test_a_workbook_with_a_title_and_split_addresses_comes_back_as_one(data):
    book = openpyxl.Workbook()
    book.active.append(["取引先"])
    book.active.append(["法人番号", "取引先名", "都道府県", "市区町村"])
    book.active.append([int(NUMBERS["merged"]), None, None, None])
    book.active.append(["7.01E+12", "株式会社青葉", "大阪府", "大阪市北区"])
    book.save("list.xlsx")
    done = run("company", "match", "list.xlsx", "--out", "out.xlsx", "--data", data)
    assert "1 row matched a closed" in done.stderr and "1 row had an unusable" in done.stderr
    _, header, *rows = openpyxl.load_workbook("out.xlsx").active.values
    closed, damaged = (dict(zip(header, row, strict=True)) for row in rows)
    assert closed["承継先法人番号"] == NUMBERS["merged_again"]
    assert (damaged["法人番号"], damaged["法人番号_"]) == ("7.01E+12", NUMBERS["aoba_osaka"])


def test_columns_are_named_by_header_or_position(data):
    text = f"訪問先,場所\n㈱青葉,{SHIBUYA}\n"
    flags = ("--name-column", "訪問先", "--address-column", "場所")
    assert matched(data, "-", *flags, input=text)[1][2] == "matched"
    flags = ("--name-column", 1, "--address-column", 2)
    assert [row[2] for row in matched(data, "-", *flags, input=text)[1:]] == ["none", "matched"]


@pytest.mark.parametrize("flags", [(), ("--name-column", "社名"), ("--name-column", 9)])
def test_a_list_with_no_name_column_says_which_flag_to_give(data, flags):
    file = saved([["訪問先", "場所"], ["㈱青葉", SHIBUYA]])
    assert "--name-column" in run("company", "match", file, *flags, "--data", data, code=2).stderr


def test_an_agent_gets_the_list_a_page_at_a_time(data, home, monkeypatch):
    enter_project(home, monkeypatch, data)
    file = saved([["会社名", "住所"], *(["㈱新芽", "長" * 30_000 if n else ""] for n in range(3))])
    offset, pages = 0, 0
    while offset is not None:
        flags = ("--output", "json", "--offset", offset)
        printed = company("match", file, *flags, COMPANY_SESSION_ID="s1").stdout
        assert len(printed) < 25_000
        offset, pages = json.loads(printed)["next_offset"], pages + 1
    assert pages == 3


def test_an_agents_large_export_needs_approval(data, home, monkeypatch):
    enter_project(home, monkeypatch, data)
    file = saved([["会社名"], *[["個人"]] * 10_001])
    company("match", file, "--out", "out.csv", code=4, COMPANY_SESSION_ID="s1")
    assert not Path("out.csv").exists()


def test_the_parts_of_an_address_are_named_one_by_one(data):
    file = saved([["番", "訪問先", "県", "町"], ["1-2-3", "㈱青葉", "東京都", "渋谷区神宮前"]])
    flags = [word for part in "県町番" for word in ("--address-column", part)]
    page = run_json("company", "match", file, "--name-column", "訪問先", *flags, "--data", data)
    assert page["companies"][0]["reason"] == "name + address"


def test_the_columns_are_always_told_and_a_missing_address_is_warned_of(data):
    file = saved([["会社名", "どこ"], ["㈱青葉", SHIBUYA]])
    told = run("company", "match", file, "--out", "out.csv", "--data", data).stderr
    assert "name=会社名" in told and "--address-column" in told
    flags = ("--address-column", "どこ", "--output", "csv")
    told = run("company", "match", file, *flags, "--data", data).stderr
    assert "address=どこ" in told and "--address-column" not in told


def test_a_second_list_on_the_sheet_is_pointed_out_and_a_heading_cannot_drive_the_terminal(data):
    text = f"会社名,住所,会社名,メモ\x1b[31m\n㈱青葉,{SHIBUYA},㈱新芽,x\n"
    printed = run("company", "match", "-", "--data", data, input=text).stdout
    assert "several lists" in printed and "\x1b" not in printed
