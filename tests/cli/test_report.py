"""--group-by as a cross-table and a chart, and beside a list of one's own."""

from pathlib import Path

import openpyxl
import pytest

from jp_enterprise_query import import_files
from tests.cli.test_output import on_terminal
from tests.support import number, run, run_json, write_labelled

TOKYO, OSAKA = "東京都港区赤坂1-1", "大阪府大阪市北区梅田1-1"
ROWS = [
    *[{"住所": TOKYO, "従業員数": 5, "業種": "小売業", "services": "訪問介護"}] * 3,
    {"住所": TOKYO, "従業員数": 20, "ランク": "=A!B1"},
    {"住所": OSAKA, "従業員数": 20, "name": "株式会社見本工務店"},
    {"住所": OSAKA},
]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    root = tmp_path_factory.mktemp("report")
    import_files(root, write_labelled(root / "raw.md", ROWS))
    return root


@pytest.fixture
def report(data):
    Path("mine.txt").write_text(f"{number(1)}\n{number(5)}\n{number(99)}\n")

    def report(*flags):
        run("company-search", "--data", data, "--out", "r.xlsx", *flags)
        book = openpyxl.load_workbook("r.xlsx")
        assert book.sheetnames == ["企業一覧", "検索条件", "集計"]
        return book["集計"]

    return report


def table(sheet, caption):
    rows = list(sheet.values)
    start = next(n for n, row in enumerate(rows) if row[0] == caption)
    end = next((n for n in range(start, len(rows)) if not any(rows[n])), len(rows))
    return [[cell for cell in row if cell is not None] for row in rows[start + 1 : end]]


def plotted(sheet, series):
    return [cell.value for [cell] in sheet[series.val.numRef.f.split("!")[1].replace("$", "")]]


def test_two_fields_give_a_cross_table_with_totals_shares_and_a_chart(report):
    sheet = report("--group-by", "prefecture,employees")
    assert table(sheet, "企業数") == [
        ["都道府県", "0-9", "10-49", "（不明）", "合計"],
        ["東京都", 3, 1, 0, 4],
        ["大阪府", 0, 1, 1, 2],
        ["合計", 3, 2, 1, 6],
    ]
    assert table(sheet, "行ごとの構成比")[1] == ["東京都", 0.75, 0.25, 0, 1]
    assert "6件のうち1件は、従業員数が不明です。" in [cell.value for cell in sheet["A"]]
    [chart] = sheet._charts
    assert [plotted(sheet, series) for series in chart.series] == [[3, 0], [1, 1]]


def test_one_field_gives_bars_and_states_its_estimates(report):
    sheet = report("--group-by", "sector", "--compare", "mine.txt")
    assert table(sheet, "企業数")[-1] == ["合計", 6, 1, 2, pytest.approx(1 / 3)]
    assert any("1社の" in str(cell.value) and "推定" in cell.value for cell in sheet["A"])
    counts, shares = (plotted(sheet, chart.series[0]) for chart in sheet._charts)
    assert (counts, shares) == ([3, 1], pytest.approx([1 / 3, 1]))


def test_a_label_stays_text_and_a_field_that_nobody_has_gives_no_chart(report):
    assert {cell.data_type for cell in report("--group-by", "ランク")["A"] if cell.value} == {"s"}
    assert not report("--group-by", "market", "--force")._charts


def test_compare_adds_to_each_group_and_a_pipe_keeps_its_rows(data, report):
    flags = "--data", data, "--group-by", "prefecture,employees"
    page = run_json("company-search", *flags, "--compare", "mine.txt")
    assert page["applied"]["compare"] == {"listed": 3, "found": 2, "unresolved": 0}
    assert [(g["count"], g["in_list"], g["in_list_share"]) for g in page["groups"]] == [
        *[(3, 1, 0.3333), (1, 0, 0), (1, 1, 1), (1, 0, 0)]
    ]
    assert run("company-search", *flags).stdout.startswith(
        "PREFECTURE\tEMP\tCOUNT\n東京都\t0-9\t3\n"
    )
    assert "--group-by" in run("company-search", *flags[:2], "--compare", "mine.txt", code=2).stderr


def test_a_terminal_shows_the_cross_table_if_it_has_room(data):
    command = "company-search", "--data", data, "--group-by", "prefecture,employees"
    assert ["Total", "3", "2", "1", "6"] in [line.split() for line in on_terminal(80, *command)]
    assert not any("Total" in line for line in on_terminal(34, *command))
