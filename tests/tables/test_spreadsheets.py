import csv
import io
import tempfile

import openpyxl
import pytest

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.render import spreadsheets
from jp_enterprise_query.render.cells import write_csv
from jp_enterprise_query.render.spreadsheets import CUT_MARK, Grid, Pairs, write_xlsx
from jp_enterprise_query.tables.reader import read_tables


@pytest.fixture
def book(tmp_path):
    def write(headings, rows, about=()):
        write_xlsx(tmp_path / "list.xlsx", [Grid("企業", headings, rows), Pairs("条件", about)])
        return openpyxl.load_workbook(tmp_path / "list.xlsx")

    return write


@pytest.mark.parametrize(
    "text",
    ["=1+1", "{=A1}", "@cosme", "0600001", "9990000000001", "https://example.com", "<r><b></r>"],
)
def test_text_stays_text_in_a_workbook(book, text):
    written = book([text], [[text]], [(text, text)])
    for cell in (*written["企業"]["A"], *written["条件"][1]):
        assert (cell.value, cell.data_type, cell.number_format) == (text, "s", "@")
        assert cell.hyperlink is None


def test_numbers_are_numeric_cells_and_unknown_is_blank(book):
    row = book(["a", "b", "c", "d"], [[10_000_000, 7.25, None, 0]])["企業"][2]
    assert [cell.value for cell in row] == [10_000_000, 7.25, None, 0]
    assert row[0].number_format == "#,##0"


def test_the_header_is_frozen_and_filters_every_row(book):
    sheet = book(["a", "b"], [["x", n] for n in range(500)])["企業"]
    assert (sheet.freeze_panes, sheet.auto_filter.ref, sheet.max_row) == ("A2", "A1:B501", 501)


def test_a_column_is_hidden_only_if_it_is_empty_to_the_last_row(book):
    rows = [["x", None, None, 0]] * 300 + [["", "late", "", None]]
    columns = book(["a", "b", "c", "d"], rows)["企業"].column_dimensions
    assert [name for name, column in columns.items() if column.hidden] == ["C"]


def test_japanese_text_gets_twice_the_width_up_to_a_cap(book):
    widths = book(["a", "b", "c"], [["x" * 15, "あ" * 15, "あ" * 900]])["企業"].column_dimensions
    assert [int(widths[column].width) for column in "ABC"] == [17, 32, 60]


@pytest.mark.parametrize("character", ["あ", "𠮷"])
def test_a_text_too_long_for_excel_is_cut_visibly(book, character):
    value = book(["a"], [[character * 45_000]])["企業"]["A2"].value
    assert value.endswith(character + CUT_MARK)
    assert 32_760 < len(value.encode("utf-16-le")) // 2 <= 32_767


def test_control_characters_do_not_damage_a_workbook(book, tmp_path):
    book(["a"], [["x\x1by\ud800\nz"]])
    [(_, row)] = [list(table.rows) for table in read_tables(tmp_path / "list.xlsx")]
    assert row.cells == ["x\x1by?\nz"]


def test_more_rows_than_excel_holds_are_refused_and_leave_nothing(book, tmp_path, monkeypatch):
    monkeypatch.setattr(spreadsheets, "EXCEL_ROWS", 4)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(BadRequest, match="at most 3 rows"):
        book(["a"], [[1]] * 4)
    assert not list(tmp_path.iterdir())
    assert book(["a"], [[1]] * 3)["企業"].max_row == 4


def test_a_workbook_that_cannot_be_created_fails_like_any_other_file(tmp_path):
    with pytest.raises(FileNotFoundError):
        write_xlsx(tmp_path / "missing" / "list.xlsx", [Grid("a", ["a"], [])])


@pytest.mark.parametrize(
    ("cell", "written"),
    [
        *[(text, "'" + text) for text in ["=1+1", "+81-3", "-1+1", "@cosme", "\t=1", "\r=1"]],
        *[(text, text) for text in ["-", "-5", "-1,200.5", "a=b", 'a,"b"\nc', "a\r=1"]],
        (-5, "-5"),
        (None, ""),
    ],
)
def test_csv_cells_never_run_as_formulas(cell, written):
    stream = io.StringIO(newline="")
    write_csv(stream, [["=a", "b"], [cell, 1]])
    stream.seek(0)
    assert list(csv.reader(stream)) == [["'=a", "b"], [written, "1"]]
