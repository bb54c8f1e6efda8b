"""Tables as people lay them out and save them."""

import csv
from pathlib import Path

import pytest

from jp_enterprise_query import BadRequest, Searcher
from tests.ingest.support import Corpus, as_csv
from tests.support import SAMPLE, number, run

CASES = Path(__file__).with_name("cases")
EXPECTED = list(csv.reader((CASES / "expected.tsv").read_text("utf-8").splitlines(), "excel-tab"))
FIRST, SECOND = "9994942859575", "9996157461338"  # of the sample


@pytest.fixture
def corpus(tmp_path):
    return Corpus(tmp_path)  # the kind of store makes no difference here


def shown(corpus, *numbers):
    with Searcher(corpus.folder) as searcher:
        return searcher.show(numbers).companies


def with_capital(*amounts, header="資本金"):
    rows = ([number(n), f"見本{n}", amount] for n, amount in enumerate(amounts, 1))
    return [["法人番号", "会社名", header], *rows]


@pytest.mark.parametrize(("file", "field", "expected"), [case[:3] for case in EXPECTED[1:]])
def test_a_file_gives_the_value_that_a_person_reads_in_it(corpus, file, field, expected):
    corpus.load(CASES / file)
    assert str(shown(corpus, "8990000000001")[0][field]) == expected


def test_a_second_header_row_gives_the_unit(corpus):
    assert corpus.load(CASES / "unit_row2.csv").rejected == 0
    [company] = shown(corpus, FIRST)
    assert (company["capital_yen"], company["employees"]) == (50_000_000, 35)


def test_a_header_over_two_columns_is_not_read_from_the_first(corpus):
    summary = corpus.load(CASES / "two_header.xlsx")
    [company] = shown(corpus, FIRST)
    assert company["employees"] is None
    assert company.extra == {"従業員数(男性)": "20", "従業員数(女性)": "15"}
    assert "従業員数(男性)" in summary.notes[0]


def test_a_later_header_gives_the_order_of_its_own_rows(corpus):
    corpus.load(CASES / "two_blocks.csv")
    found = [(each["employees"], each["capital_yen"]) for each in shown(corpus, FIRST, SECOND)]
    assert found == [(35, 50_000_000), (42, 3_000_000)]


def test_ditto_marks_repeat_the_cell_above(corpus):
    corpus.load(CASES / "ditto.csv")
    [company] = shown(corpus, SECOND)
    assert (company["address"], company["industry"]) == ("東京都渋谷区道玄坂1-17-7", "SaaS")


def test_a_ditto_mark_with_nothing_above_it_is_no_value(corpus):
    corpus.table([["法人番号", "会社名", "業種"], [number(1), "佐々木商店", "同上"]])
    assert (corpus[1].name, corpus[1]["industry"], corpus[1].extra) == ("佐々木商店", None, {})


@pytest.mark.parametrize(
    "title",
    [
        "（単位：百万円）",
        "単位:百万円",
        "金額は百万円単位",
        "[百万円]",
        "Unit: million yen",
        "資本金（百万円）",
    ],
)
def test_a_title_gives_the_unit_and_a_note_says_so(corpus, title):
    summary = corpus.table([["取引先一覧", "", title], *with_capital("50")])
    assert corpus[1]["capital_yen"] == 50_000_000
    assert "line 1" in summary.notes[0]


@pytest.mark.parametrize("title", ["資本金1億円以上の企業", "売上高は百万円単位", "千葉県の取引先"])
def test_a_title_that_names_no_unit_of_the_column_changes_nothing(corpus, title):
    assert corpus.table([[title], *with_capital("100000000")]).notes == []
    assert corpus[1]["capital_yen"] == 100_000_000


@pytest.mark.parametrize("titles", [[], [["単位：千ドル"]]])
def test_bare_amounts_that_cannot_be_yen_overwrite_nothing(corpus, titles):
    corpus.table(with_capital("50,000,000円"), "first.csv")
    rows = [*titles, *with_capital("50", "300", "1億円")]
    assert "`capital_unit`" in corpus.table(rows).notes[0]
    assert [corpus[n]["capital_yen"] for n in (1, 2, 3)] == [50_000_000, None, 100_000_000]
    assert corpus[2].extra == {"資本金": "300"}
    corpus.table(rows, capital_unit="百万円")
    assert (corpus[2]["capital_yen"], corpus[2].extra) == (300_000_000, {})


def test_one_small_amount_among_yen_is_new_but_never_replaces_a_large_one(corpus):
    corpus.table(with_capital("50,000,000円"), "first.csv")
    summary = corpus.table(with_capital("50", "1", "3000000", "10000000", "10000000"))
    assert [corpus[n]["capital_yen"] for n in (1, 2)] == [50_000_000, 1]
    assert summary.too_small == {"capital_yen": 1}
    assert "too small" in summary.notes[0]


@pytest.mark.parametrize(
    "header", ["資本金等の額(概算)", "従業員数(女性)", "設立のきっかけ", "本社の住所など"]
)
def test_a_header_that_nearly_names_a_field_gets_a_note(corpus, header):
    [note] = corpus.table(with_capital("12", header=header)).notes
    assert f"`map` '{header}=" in note


def test_a_header_of_the_user_s_own_gets_none(corpus):
    assert corpus.table(with_capital("A", header="ランク")).notes == []


@pytest.mark.parametrize("form", ["table", "labelled"])
def test_an_invoice_number_only_stands_in_for_a_blank_corporate_number(corpus, form):
    header = ["登録番号", "会社名", "法人番号"]
    rows = [[f"T{number(9)}", "甲", number(1)], [f"T{number(2)}", "乙", ""]]
    if form == "table":
        corpus.table([header, *rows])
    else:
        lines = (" | ".join(map("：".join, zip(header, row, strict=True))) for row in rows)
        corpus.text("\n".join(lines))
    assert corpus.serials() == [1, 2]


def test_our_own_export_reads_back_without_its_protection(corpus, tmp_path):
    corpus.labelled({"name": "+D株式会社", "事業内容": "=物流", "代表者": "'t Hooft"})
    out = tmp_path / "export.csv"
    run("company-search", "--data", corpus.root, "--fields", "all", "--out", out)
    assert "'+D" in out.read_text("utf-8")
    before = corpus[1].values
    corpus.load(out)
    assert corpus[1].values == before


def test_the_sample_reads_back_from_an_export_as_it_was(corpus, tmp_path):
    corpus.load(SAMPLE)
    out = tmp_path / "export.xlsx"
    run("company-search", "--data", corpus.root, "--fields", "all", "--out", out)
    summary = corpus.load(out)
    assert (summary.rejected, summary.unread, summary.conflicts) == (0, {}, 0)
    assert corpus.changes() == []


def test_a_bad_byte_does_not_change_how_the_other_rows_are_read(corpus):
    rows = [["法人番号", "会社名"], [number(1), "ﾐｷ"], [number(2), "壊れた"]]
    data = as_csv(rows).encode("cp932").replace("壊".encode("cp932"), b"\x81\x20")
    (corpus.inputs / "list.csv").write_bytes(data)
    assert corpus.load(corpus.inputs / "list.csv", encoding="cp932").rejected == 1
    assert corpus[1].name == "ﾐｷ"


def test_half_width_kana_may_be_a_file_s_only_japanese(corpus):
    corpus.table([["corporate_number", "name"], [number(1), "ﾄﾖﾀｼﾞﾄﾞｳｼｬ"]], encoding="cp932")
    assert corpus[1].name == "ﾄﾖﾀｼﾞﾄﾞｳｼｬ"


def test_an_encoding_that_is_given_is_not_second_guessed(corpus):
    path = corpus.inputs / "list.csv"
    path.write_bytes(as_csv([["corporate_number", "name"], [number(1), "森"]]).encode("euc_jp"))
    run("company", "import", path, "--encoding", "euc-jp", "--data", corpus.root)
    assert corpus[1].name == "森"
    with pytest.raises(BadRequest, match="klingon"):
        corpus.load(path, encoding="klingon")
