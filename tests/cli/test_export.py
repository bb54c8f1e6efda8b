import csv
from pathlib import Path

import openpyxl
import pytest

from jp_enterprise_query import BadRequest, DataFolder, import_files
from jp_enterprise_query.corpus.freshness import Freshness
from jp_enterprise_query.render.answers import render
from jp_enterprise_query.render.style import Style
from jp_enterprise_query.search.page import Page
from jp_enterprise_query.service.answer import Answer, Output
from tests.support import number, run, write_labelled

TRICKY = {
    "name": '=HYPERLINK("x")[/b]\x1b[31m株式会社',
    "住所": "北海道札幌市中央区",
    "郵便番号": "0600001",
    "従業員数": 1200,
}


@pytest.fixture(scope="module")
def search(tmp_path_factory):
    root = tmp_path_factory.mktemp("export")
    import_files(DataFolder.at(root), [write_labelled(root / "raw.md", [TRICKY, *[{}] * 59])])
    return lambda *flags, **options: run("company-search", "--data", root, *flags, **options)


def test_a_workbook_has_every_row_with_text_as_text_and_numbers_as_numbers(search):
    search("--out", "list.xlsx")
    sheet = openpyxl.load_workbook("list.xlsx").worksheets[0]
    first = {heading.value: cell for heading, cell in zip(sheet[1], sheet[2], strict=True)}
    assert (first["法人番号"].value, first["郵便番号"].value) == (number(1), "060-0001")
    assert (first["従業員数"].value, first["企業名"].data_type) == (1200, "s")
    assert (sheet.max_row, sheet.freeze_panes, sheet.auto_filter.ref) == (
        61,
        "A2",
        sheet.dimensions,
    )


def test_a_workbook_says_how_it_was_made_in_the_language_asked_for(search):
    search("--location", "札幌市", "--out", "list.xlsx", "--lang", "en")
    book = openpyxl.load_workbook("list.xlsx")
    about = dict(book["About"].values)
    assert book["Companies"]["A1"].value == "corporate_number"
    assert "札幌市" in about["Location"] and about["Found"] == "1"
    assert about["Data date"] and "raw" in about["Source"]


def test_a_csv_file_has_a_byte_order_mark_and_a_pipe_has_none(search):
    search("--out", "list.csv", "--limit", 3)
    assert Path("list.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    rows = list(csv.DictReader(Path("list.csv").read_text("utf-8-sig").splitlines()))
    assert len(rows) == 3 and rows[0]["name"].startswith("'=")
    assert search("--output", "csv").stdout.startswith("corporate_number,")


def test_a_table_holds_no_escape_codes(search):
    printed = search().stdout
    assert "[/b]" in printed and "\x1b" not in printed


def test_a_file_is_replaced_only_with_force(search):
    Path("list.csv").write_text("mine")
    assert "--force" in search("--out", "list.csv", code=2).stderr
    assert Path("list.csv").read_text() == "mine"
    search("--out", "list.csv", "--force")
    assert len(Path("list.csv").read_bytes().splitlines()) == 61


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "json"])
def test_a_replaced_file_is_kept_unless_it_is_our_untouched_output(search, suffix):
    file, again = Path(f"list.{suffix}"), ("--out", f"list.{suffix}", "--force")
    for work, backup in ((b"mine", f"list.bak.{suffix}"), (b"more", f"list.2.bak.{suffix}")):
        file.write_bytes(work)
        assert backup in search(*again).stderr
        search(*again)
        assert Path(backup).read_bytes() == work
    assert len([*Path().glob("list*")]) == 3


def test_more_rows_than_a_sheet_holds_are_refused_before_any_is_written():
    page, output = Page(1_048_576, size=1_048_576), Output(out=Path("list.xlsx"))
    with pytest.raises(BadRequest, match=r"1,048,575.*\.csv"):
        render(Answer(page, [], output, Freshness({}, []), None), Style())
    assert not list(Path().glob("list*"))
