import gzip
import json
import lzma
import zipfile
from datetime import date
from pathlib import Path

import openpyxl
import pytest

from jp_enterprise_query import BadRequest
from tests.ingest.official import invoice
from tests.ingest.support import Corpus, as_csv, filing
from tests.support import number

_CASES = Path(__file__).with_name("values.tsv").read_text("utf-8").splitlines()[1:]

HEADER = ["法人番号", "会社名", "所在地", "資本金", "従業員数", "設立日", "事業内容"]
ROW = [
    number(1),
    "株式会社髙橋",
    "大阪府堺市堺区南瓦町3-1",
    "1,000万円",
    "35",
    "2015/4/1",
    "甲\n乙",
]
READ = {"name": "株式会社髙橋", "prefecture": "大阪府", "capital_yen": 10_000_000}
READ |= {"employees": 35, "founded": "2015-04-01", "description": "甲\n乙"}


@pytest.fixture
def corpus(tmp_path):
    return Corpus(tmp_path)  # the kind of store makes no difference here


def assert_holds(company, values):
    assert {field: company[field] for field in values} == values


@pytest.mark.parametrize("form", ["labelled", "table"])
@pytest.mark.parametrize("case", _CASES)
def test_values_are_read_as_people_write_them(corpus, form, case):
    label, written, field, expected = case.split("\t")
    row = {"法人番号": number(1), "企業名": "株式会社見本"} | {label: written}
    if form == "table":
        corpus.table([row, row.values()])
    else:
        corpus.text(" | ".join(map("：".join, row.items())))
    assert str(corpus[1].values.get(field, "null")) == expected
    assert corpus.problems() == []


def test_an_unreadable_value_is_unknown_kept_and_counted(corpus):
    summary = corpus.labelled({"資本金": "非公開", "従業員数": "10〜20名", "設立日": "2020-13-01"})
    assert (summary.written, summary.rejected) == (1, 0)
    assert summary.unread == {"capital_yen": 1, "employees": 1, "founded": 1}
    assert_holds(corpus[1], dict.fromkeys(summary.unread))
    assert corpus[1].extra == {"資本金": "非公開", "従業員数": "10〜20名", "設立日": "2020-13-01"}


def test_a_pipe_that_no_label_follows_belongs_to_the_value(corpus):
    text = "製造 | 販売 | 注：詳細は https://example.com"
    corpus.labelled({"事業内容": text, "従業員数": 3, "カテゴリID": 12}, {}, {})
    assert_holds(corpus[1], {"description": text, "employees": 3})


def test_labels_that_name_no_field_are_kept(corpus):
    corpus.text(f"# 一覧\n法人番号:{number(1)} | 企業名:見本 | 事業内容:卸売 | カテゴリID:12\n")
    assert (corpus[1]["description"], corpus[1].extra) == ("卸売", {"カテゴリID": "12"})


def test_labelled_lines_may_have_full_width_pipes(corpus):
    corpus.text(f"法人番号：{number(1)}｜企業名：見本｜事業内容：製造｜販売｜従業員数：3\n")
    assert_holds(corpus[1], {"name": "見本", "description": "製造｜販売", "employees": 3})


@pytest.mark.parametrize(("edge", "rule"), [("|", "|---|---|---|\n"), ("", "")])
def test_a_pipe_table_is_read_with_its_escapes(corpus, edge, rule):
    header, row = "法人番号 | 商号 | 事業内容", f"{number(1)} | A\\|B | 甲<br>乙"
    corpus.text(f"{edge}{header}{edge}\n{rule}{edge}{row}{edge}\n", "list.md")
    assert_holds(corpus[1], {"name": "A|B", "description": "甲\n乙"})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp932", "utf-16"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_table_reads_alike_however_it_was_saved(corpus, encoding, delimiter):
    rows = [["顧客一覧"], [], HEADER, [], ROW, [""] * 7]
    summary = corpus.text(as_csv(rows, delimiter=delimiter), encoding=encoding)
    assert (summary.read, summary.written) == (1, 1)
    assert_holds(corpus[1], READ)


def test_headers_ignore_case_and_width(corpus):
    corpus.table([["Corporate Number", "ＮＡＭＥ", "Employees"], [number(1), "見本", "3"]])
    assert_holds(corpus[1], {"name": "見本", "employees": 3})


def test_a_workbook_gives_its_numbers_and_dates(corpus, tmp_path):
    book = openpyxl.Workbook()
    book.active.append(HEADER)
    lines = "甲_x000D_\n乙"  # as Excel stores CRLF
    book.active.append([int(ROW[0]), *ROW[1:3], 1e7, 35, date(2015, 4, 1), lines])
    book.create_sheet("メモ").append(["覚え書き", "なし"])
    book.save(tmp_path / "list.xlsx")
    assert "メモ" in corpus.load(tmp_path / "list.xlsx").notes[0]
    assert_holds(corpus[1], READ)
    assert corpus.problems() == []


@pytest.mark.parametrize("packing", ["gz", "xz", "zip"])
def test_a_packed_file_is_recognised_whatever_its_name(corpus, tmp_path, packing):
    data, path = as_csv([HEADER, ROW]).encode(), tmp_path / "download"
    if packing == "zip":
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr("list.csv", data)
            archive.writestr("list.csv.asc", "-----BEGIN PGP SIGNATURE-----\n")
    else:
        path.write_bytes({"gz": gzip, "xz": lzma}[packing].compress(data))
    corpus.load(path)
    assert_holds(corpus[1], READ)


def test_map_names_the_columns_that_are_not_recognised(corpus):
    rows = [["ID", "屋号", "名称", "規模"], [number(1), "見本", "第一営業部", "3"]]
    with pytest.raises(BadRequest, match="`map` HEADER=corporate_number"):
        corpus.table(rows)
    assert not corpus.root.exists()
    corpus.table(rows, mappings=["ID=corporate_number", "屋号=name", "規模=employees"])
    assert_holds(corpus[1], {"name": "見本", "employees": 3, "extra.名称": "第一営業部"})


@pytest.mark.parametrize(
    ("header", "written", "yen"),
    [("資本金", "300", 3e6), ("資本金", "1億円", 1e8), ("資本金（千円）", "300", 3e5)],
)
def test_capital_unit_applies_only_where_no_unit_is_written(corpus, header, written, yen):
    corpus.table([["法人番号", "商号", header], [number(1), "見本", written]], capital_unit="万円")
    assert corpus[1]["capital_yen"] == yen


def test_bad_rows_are_kept_with_their_line_and_the_rest_go_on(corpus):
    bad = [",見本", "7.01E+12,見本", f"0{number(2)[1:]},見本", f"{number(3)},", f"{number(4)},A, B"]
    summary = corpus.text("\n".join(["法人番号,商号", *bad, f"{number(1)},見本"]))
    kept = list(map(json.loads, summary.rejects_file.read_text("utf-8").splitlines()))
    assert [(reject["line"], reject["text"]) for reject in kept] == list(enumerate(bad, 2))
    causes = ["no corporate number", "Excel", "check digit", "no company name", "needs quotes"]
    assert all(cause in reject["reason"] for cause, reject in zip(causes, kept, strict=True))
    assert corpus.serials() == [1]


def test_a_file_lies_in_the_prefecture_of_its_address(corpus):
    corpus.labelled({"住所": "愛知県豊田市トヨタ町1"}, {"住所": "豊田市トヨタ町1"}, {})
    assert [corpus.file(n).parent.name for n in (1, 2, 3)] == ["23_愛知県"] * 2 + ["99_その他"]


def test_the_register_reads_alike_after_excel_has_saved_it(tmp_path):
    closure = {"closed": "2026-01-02", "cause": "01"}
    rows = [
        filing(1, "2026-01-05", postal_code="0600001"),
        filing(2, "2026-01-05", "21", **closure),
    ]
    rows.append(filing(3, "2026-01-05", "99"))
    saved = as_csv(rows).replace("2026-01-0", "2026/1/").replace(",01,", ",1,")
    saved = saved.replace("0600001", "600001").replace("," * 25, "")
    clean, excel = Corpus(tmp_path / "clean"), Corpus(tmp_path / "excel")
    assert clean.register(*rows).counts() == excel.text(saved, encoding="cp932").counts()
    assert clean.contents() == excel.contents()


def test_the_register_may_have_its_dates_as_excel_s_counts_of_days(corpus):
    corpus.register(filing(1, "46027", "21", closed="46023"))
    assert (corpus[1]["updated"], corpus[1]["closed"]) == ("2026-01-05", "2026-01-01")


def test_a_padded_register_with_no_sequence_numbers_loses_no_row(corpus):
    rows = [["", *filing(serial, "2026-01-05")[1:]] for serial in (1, 2)]
    assert corpus.text(as_csv(rows).replace(",", ", ")).written == 2


def test_a_number_in_excel_s_comma_style_is_read(corpus):
    assert corpus.table([["法人番号", "商号"], [f"{int(number(1)):,}", "見本"]]).written == 1


def test_register_numbers_that_excel_rounded_are_refused(corpus):
    summary = corpus.text(as_csv([filing(1, "2026-01-05")]).replace(number(1), "7.99E+12"))
    assert "Excel" in summary.first_rejects[0].reason


def test_an_unreadable_successor_does_not_cost_the_closure(corpus):
    row = filing(1, "2026-01-05", "21", closed="########", cause="11", successor="7.01E+12")
    assert corpus.register(row).unread == {"closed": 1, "successor": 1}
    assert_holds(corpus[1], {"closed": "yes", "successor": None})
    assert set(corpus[1].extra.values()) == {"########", "7.01E+12"}


def test_edinet_gives_millions_of_yen_and_no_private_people(corpus):
    header = "ＥＤＩＮＥＴコード,提出者種別,資本金,提出者名,所在地,提出者業種,提出者法人番号"
    lines = [
        "ダウンロード実行日,2026年10月05日現在,件数,4件",
        header,
        f"E1,内国法人・組合,300,見本株式会社,港区芝一丁目1番1号,情報・通信業,{number(1)}",
        f"E2,内国法人・組合,0,見本合同会社,府中市宮町1,内国法人・組合,{number(2)}",
        "E3,個人（組合発行者を除く）,,匿名,,個人（組合発行者を除く）,",
        "E4,外国法人・組合,,Example Ltd,,外国法人・組合,",
    ]
    summary = corpus.text("\r\n".join(lines), encoding="cp932")
    assert (summary.written, summary.skipped, summary.rejected) == (2, 1, 1)
    assert_holds(
        corpus[1], {"capital_yen": 3e8, "prefecture": "東京都", "industry": "情報・通信業"}
    )
    assert_holds(corpus[2], {"capital_yen": None, "industry": None})
    assert "匿名" not in summary.rejects_file.read_text("utf-8")


_GBIZINFO = {
    "2026": "法人番号,商号または名称,商号または名称（カナ）,登記記録の閉鎖等の事由,登記住所,状態,"
    "代表者名称,資本金,従業員数,企業規模詳細(男性),事業概要,WebサイトURL,創業年,更新年月日",
    "older": "法人番号,法人名,法人名ふりがな,登記記録の閉鎖等の事由,本社所在地,ステータス,"
    "法人代表者名,資本金,従業員数,企業規模詳細(男性),事業概要,企業ホームページ,創業年,最終更新日",
}


@pytest.mark.parametrize("layout", _GBIZINFO)
def test_both_layouts_of_gbizinfo_are_read_by_header(corpus, layout):
    row = [*ROW[:2], "タカハシ", "", ROW[2], "閉鎖", "代表取締役", "10000000", "35", "20", "甲\n乙"]
    row += ["https://example.com", "1964", "2026-01-05T00:00:00+09:00", "出典"]
    corpus.table([[*_GBIZINFO[layout].split(","), "資本金（出典元）"], row], encoding="utf-8-sig")
    assert_holds(corpus[1], READ | {"founded": "1964", "closed": "yes", "status": "seed"})
    assert_holds(corpus[1], {"kana": "タカハシ", "updated": "2026-01-05"})
    assert "出典" not in corpus[1].extra.values()
    assert "sources: gbizinfo" in corpus.file(1).read_text("utf-8")


def test_a_company_above_the_header_is_rejected_rather_than_taken_for_a_title(corpus):
    rows = [["顧客一覧"], [number(1), "一"], ["法人番号", "企業名"], [number(2), "二"]]
    summary = corpus.table(rows)
    assert (summary.read, summary.written) == (2, 1)
    assert [(each.line, "above the header" in each.reason) for each in summary.first_rejects] == [
        (2, True)
    ]


def test_a_mapping_that_matches_no_column_is_pointed_out(corpus):
    rows = [["法人番号", "企業名", "人数"], [number(1), "一", "3"]]
    assert corpus.table(rows, mappings=["人数=employees"]).notes == []
    assert "no column 人員" in corpus.table(rows, mappings=["人員=employees"]).notes[0]
    assert corpus.labelled({"人数": 4}, mappings=["人数=employees"]).notes == []


def test_a_refused_file_is_closed_so_that_windows_can_delete_it(corpus, monkeypatch):
    path, opened, open_path = corpus.inputs / "h_all.csv", [], Path.open
    path.write_bytes(as_csv([invoice(1)[:-1]] * 1000).encode())

    def recording(*arguments, **options):
        opened.append(open_path(*arguments, **options))
        return opened[-1]

    monkeypatch.setattr(Path, "open", recording)
    with pytest.raises(BadRequest) as refusal:  # whose traceback keeps the readers alive
        corpus.load(path)
    assert refusal.match("layout has changed")
    assert opened and all(file.closed for file in opened)
