"""The places in which a sheet may state the unit of its amounts."""

import openpyxl
import pytest

from tests.ingest.support import Corpus
from tests.ingest.test_sheets import with_capital
from tests.support import number


@pytest.fixture
def corpus(tmp_path):
    return Corpus(tmp_path)  # the kind of store makes no difference here


@pytest.mark.parametrize(
    ("value", "number_format", "yen"),
    [
        (150_000_000, '#"億"####"万"####"円"', 150_000_000),
        (30_000_000, '0"万"0000"円"', 30_000_000),
        (30_000_000, '[>=100000000]0"億"0000"万"0000;[>=10000]0"万"0000;0', 30_000_000),
        (15_000, '0"億"0000"万円"', 150_000_000),
        (300_000, '#,##0"（千円）"', 300_000_000),
        (300_000, "[$¥-411]#,##0", 300_000),
        (300_000, '"$"#,##0', None),
    ],
)
def test_a_number_format_is_read_as_the_cell_shows(corpus, value, number_format, yen):
    book = openpyxl.Workbook()
    for row in with_capital(value):
        book.active.append(row)
    book.active["C2"].number_format = number_format
    book.save(corpus.inputs / "list.xlsx")
    corpus.load(corpus.inputs / "list.xlsx")
    assert corpus[1]["capital_yen"] == yen


@pytest.mark.parametrize(
    ("title", "figure", "yen"),
    [
        (["単位", "千円"], "300000", 300_000_000),
        (["Unit: JPY thousand"], "300000", 300_000_000),
        (["資本金・売上高（百万円）"], "50", 50_000_000),
        (["資本金・売上高一覧（売上高は百万円）"], "3000000", 3_000_000),
        (["資本金別一覧 ※売上高は百万円"], "10000000", 10_000_000),
        (["売上高ランキング（単位：百万円）"], "635401", None),
        (["（千米ドル）"], "300000", None),
    ],
)
def test_a_title_s_unit_is_used_only_where_it_is_the_column_s(corpus, title, figure, yen):
    summary = corpus.table([title, *with_capital(figure)])
    assert corpus[1]["capital_yen"] == yen
    assert yen or "not applied" in summary.notes[0]


@pytest.mark.parametrize("header", ["単位", "資本金単位", "資本金(単位)"])
def test_a_column_may_give_each_row_its_unit(corpus, header):
    units = [header, "千円", "百万円", "千ドル"]
    rows = with_capital("300000", "50", "300000")
    corpus.table([[*row, unit] for row, unit in zip(rows, units, strict=True)])
    assert [corpus[n]["capital_yen"] for n in (1, 2, 3)] == [300_000_000, 50_000_000, None]


def test_a_unit_in_the_middle_of_a_table_holds_for_the_rows_below_it(corpus):
    header, first, second = with_capital("3000", "50")
    summary = corpus.table([["（単位：千円）"], header, first, ["（単位：百万円）"], second])
    assert [corpus[n]["capital_yen"] for n in (1, 2)] == [3_000_000, 50_000_000]
    assert summary.rejected == 0


def test_a_headcount_in_thousands_is_kept_but_not_applied(corpus):
    rows = [["（単位：千人）"], ["法人番号", "会社名", "従業員数"], [number(1), "見本", "35"]]
    assert "thousands" in corpus.table(rows).notes[0]
    assert (corpus[1]["employees"], corpus[1].extra) == (None, {"従業員数": "35"})
