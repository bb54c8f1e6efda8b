"""Which source's value wins, and what a company's file remembers of that."""

import shutil
from itertools import permutations

import pytest

from jp_enterprise_query import Searcher
from jp_enterprise_query.corpus.document import parse, render
from jp_enterprise_query.ingest import sources
from jp_enterprise_query.ingest.file_names import read_file_name
from jp_enterprise_query.ingest.merge import create, merge
from jp_enterprise_query.ingest.records import Edition, Input, Record
from jp_enterprise_query.ingest.sources.source import AUTHORITY, Source, trusted
from tests.ingest.support import TOKYO, Corpus, filing
from tests.support import ROOT, number, run, run_json

TOYOTA = (1, "トヨタ自動車株式会社", "愛知県豊田市トヨタ町1番地", "635401", "輸送用機器")
CRM = {
    "name": "トヨタ自動車 東京本社",
    "住所": "東京都文京区後楽1-4-18",
    "業種": "自動車",
    "従業員数": 70,
}


@pytest.mark.parametrize("order", list(permutations(["edinet", "crm"])))
def test_a_list_never_renames_or_moves_a_company_that_an_official_source_gave(corpus, order):
    for source in [*order, *order]:
        corpus.edinet(TOYOTA) if source == "edinet" else corpus.labelled(CRM, name="crm.md")
    fields = [corpus[1][field] for field in ("name", "city", "industry", "employees")]
    assert fields == [TOYOTA[1], "豊田市", "輸送用機器", 70]
    assert corpus[1].extra["業種 (file:crm)"] == "自動車"
    assert corpus.file(1).parent.name == "23_愛知県"
    assert order[0] == "crm" or (corpus.changes(), corpus[1].former_names) == ([], ())


def test_the_register_outranks_another_official_source(corpus):
    corpus.register(filing(1, "2020-01-06"))
    assert corpus.edinet(TOYOTA).outranked["name"] == 1
    assert (corpus[1].name, corpus[1]["address"]) == ("株式会社見本1", "".join(TOKYO))


@pytest.mark.parametrize("second", ["list.md", "other.md"])
@pytest.mark.parametrize(
    ("old", "new", "yen"),
    [
        ("9,900,000円", "10,000,000円", 10**7),
        ("9900000", "1,000万円", 10**7),
        ("9,960万円", "1億円", 10**8),
    ],
)
def test_a_capital_that_grows_to_a_round_figure_is_no_rounding(corpus, second, old, new, yen):
    corpus.labelled({"資本金": old})
    corpus.labelled({"資本金": new}, name=second)
    assert corpus[1]["capital_yen"] == yen


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_a_figure_in_millions_gives_way_to_the_exact_one(corpus, order):
    imports = lambda: corpus.edinet(TOYOTA), lambda: corpus.labelled({"資本金": 635_401_900_000})
    for position in order:
        imports[position]()
    assert corpus[1]["capital_yen"] == 635_401_900_000


@pytest.mark.parametrize("names", [("a.md", "a.md"), ("a.md", "b.md")])
@pytest.mark.parametrize("step", [1, -1])
def test_the_later_row_wins_whichever_is_imported_last(corpus, names, step):
    old = {"従業員数": 10, "更新日": "2019-04-01", "代表者": "先代", "住所": "大阪府堺市"}
    new = {"従業員数": 90, "更新日": "2026-04-01", "住所": "東京都港区"}
    for row, name in zip([old, new][::step], names, strict=True):
        corpus.labelled(row, name=name)
    fields = [corpus[1][field] for field in ("employees", "updated", "representative", "city")]
    assert fields == [90, "2026-04-01", "先代", "港区"]


def test_a_date_in_a_file_s_name_dates_its_rows(corpus):
    corpus.labelled({"従業員数": 90}, name="list_2026-04.md")
    assert corpus.labelled({"従業員数": 10}, name="list_2019-04.md").outranked == {"employees": 1}


def test_rows_of_one_file_are_combined_and_their_disagreements_reported(corpus):
    header = ["法人番号", "会社名", "従業員数", "業種"]
    rows = [[number(1), "甲", "10", "卸売"], [number(2), "乙", "5", ""]]
    rows += [[number(1), "甲", "20", ""], [number(1), "甲", "30", ""]]
    summary = corpus.table([header, *rows])
    assert (corpus[1]["employees"], corpus[1]["industry"]) == (30, "卸売")
    lost = [conflict[:4] for conflict in summary.first_conflicts]
    assert lost == [(number(1), "employees", 30, n) for n in (20, 10)]
    assert "lines 2, 4, 5" in summary.conflicts_file.read_text("utf-8")


@pytest.mark.parametrize("name", ["list.csv", "list.md"])
@pytest.mark.parametrize("blank", ["", "-", "なし", "－"])
def test_a_row_numbered_by_its_invoice_number_meets_its_company_s_other_rows(corpus, blank, name):
    header = ["法人番号", "登録番号", "会社名", "従業員数"]
    rows = [[number(1), "", "甲", "10"], [blank, f"T{number(1)}", "甲", "20"]]
    if name == "list.csv":
        summary = corpus.table([header, *rows])
    else:
        lines = (" | ".join(map("：".join, zip(header, row, strict=True))) for row in rows)
        summary = corpus.text("\n".join(lines), name)
    assert [each[:4] for each in summary.first_conflicts] == [(number(1), "employees", 20, 10)]


def test_a_company_s_rows_meet_however_far_apart_they_lie(corpus):
    rows = [[number(n % 4500), "見本", str(n), "x" * 40] for n in range(4502)]
    summary = corpus.table([["法人番号", "会社名", "従業員数", "備考"], *rows], index=False)
    assert (summary.written, summary.conflicts) == (4500, 2)


def test_text_that_could_not_be_read_goes_when_a_value_arrives(corpus):
    corpus.labelled({"資本金": "調査中", "従業員数": "10〜19名"})
    corpus.labelled({"資本金額": "300万円"}, name="other.md")
    assert (corpus[1]["capital_yen"], corpus[1].extra) == (3_000_000, {"従業員数": "10〜19名"})


@pytest.mark.parametrize("step", [1, -1])
def test_a_kanji_that_shift_jis_lacks_is_kept_and_is_no_news(corpus, step):
    whole = filing(1, "2026-01-05", "01", ("東京都", "港区", "𠮷田町１"), name="株式会社𠮷野")
    lossy = filing(1, "2026-01-06", "01", ("東京都", "港区", "＿田町１"), name="株式会社＿野")
    for row in [whole, lossy][::step]:
        corpus.difference(row[4], row)
    assert (corpus[1].name, corpus[1]["address"]) == ("株式会社𠮷野", "東京都港区𠮷田町１")
    assert (corpus[1].former_names, set(corpus.changes())) == ((), {(1, "new")})


def test_a_real_rename_to_a_name_with_a_placeholder_is_one(corpus):
    corpus.difference("2026-01-05", filing(1, "2026-01-05", name="株式会社吉野"))
    corpus.difference("2026-01-06", filing(1, "2026-01-06", "11", name="株式会社＿野"))
    assert (corpus[1].name, corpus[1].former_names) == ("株式会社＿野", ("株式会社吉野",))


@pytest.mark.parametrize(
    ("file", "source", "date"),
    [
        ("leads_13101.csv", "file:leads_13101", ""),
        ("leads_27100.csv", "file:leads_27100", ""),
        ("leads_01.csv", "file:leads_01", ""),
        ("leads_2026.csv", "file:leads", ""),
        ("leads_2026-01.csv.gz", "file:leads", "2026-01"),
        ("20260105_leads_v2 (1).xlsx", "file:leads", "2026-01-05"),
        ("leads_13101_20260105.csv", "file:leads_13101", "2026-01-05"),
        ("顧客2026年1月5日.csv", "file:顧客", "2026-01-05"),
        ("顧客_令和８年１月.csv", "file:顧客", "2026-01"),
        ("R080105顧客.csv", "file:顧客", "2026-01-05"),
        ("leads_r2.csv", "file:leads_r2", ""),
        ("データ.csv", "file:データ", ""),
        ("テ\u3099ータ.csv", "file:データ", ""),  # decomposed, as macOS gives it
    ],
)
@pytest.mark.parametrize("corpus", ["loose"], indirect=True)
def test_a_list_is_named_by_its_file_without_dates_and_versions(file, source, date, corpus):
    corpus.labelled({}, name=file)
    assert "file:" + read_file_name(file)[0] == source
    with Searcher(corpus.folder) as searcher:
        assert searcher.freshness.sources[source].as_of == date


def test_show_says_where_each_value_came_from(corpus):
    corpus.register(filing(1, "2026-01-05"))
    corpus.edinet(TOYOTA)
    corpus.labelled({"従業員数": 70, "代表者": "甲", "ランク": "A"}, name="crm.md")
    corpus.edit(1, "representative: 甲", "representative: 乙")
    corpus.build()
    asked = "company", "show", number(1), "--sources", "--data", corpus.root
    found = run_json(*asked)["companies"][0]["sources"]
    assert found["name"] == {"source": "register", "date": "2026-01-05"}
    assert found["capital_yen"] == {"source": "edinet", "date": "2026-10-05"}
    assert found["employees"] == found["extra.ランク"] == {"source": "file:crm", "date": None}
    assert found["representative"]["source"] == "hand edit"
    assert "株式会社見本1  [register 2026-01-05]\n" in run(*asked).stdout


def test_a_released_file_changes_format_only_when_it_is_written(tmp_path):
    corpus = Corpus(tmp_path)
    shutil.copytree(ROOT / "tests/release/stored/format-1/data", corpus.root)
    before = corpus.contents()
    corpus.build(rebuild=True)
    assert corpus.contents() == before
    for data in before.values():
        document = parse(data)
        rewritten = parse(render(document).encode())
        assert (rewritten.values, rewritten.provenance) == (document.values, document.provenance)
        assert rewritten.has_edits() == document.has_edits()
    assert {parse(data).has_edits() for data in before.values()} == {True, False}


def test_a_source_s_tags_are_replaced_by_its_next_edition_and_another_s_stay():
    def record(source, *tags):
        return Record(number(1), {"name": "見本", "services": tags}, source, "2026-01-05")

    document = create(record("file:a", "通所", "訪問"), "2026-01-05")
    merge(document, record("file:b", "訪問", "入所"), "2026-01-05")
    assert document.values["services"] == ("入所", "訪問", "通所")
    merge(document, record("file:a", "相談"), "2026-01-05")
    assert document.values["services"] == ("入所", "相談", "訪問")
    assert not document.has_edits()


class Census(Source):
    """Lines of `CENSUS,number,headcount`, one for each office."""

    name, credit = "census", "A census"
    trust, creates_companies = trusted(AUTHORITY, "employees"), False

    def recognise(self, candidate):
        if candidate.sample[0].cells[0] != "CENSUS":
            return None
        edition = Edition(self.name, candidate.table.name, "2021-06-01")
        return Input(candidate.table, edition, ((self, row) for row in candidate.sample))

    def number_text(self, row):
        return row.cells[1]

    def read(self, row):
        return Record(row.cells[1], {"employees": int(row.cells[2])}, self.name, "2021-06-01")

    def combine(self, records):
        records = list(records)
        records[0].values["employees"] = sum(each.values["employees"] for each in records)
        return records[0], []


def test_a_new_source_is_one_class_and_one_line_of_the_registry(corpus, monkeypatch):
    monkeypatch.setattr(sources, "SOURCES", (*sources.SOURCES, Census()))
    corpus.labelled({"従業員数": 1})
    summary = corpus.table([["CENSUS", number(n), "20"] for n in (1, 2, 1)])
    corpus.labelled({"従業員数": 2})
    assert (corpus[1]["employees"], corpus.sources(1)["employees"]) == (40, "census")
    assert (summary.skipped, corpus.serials()) == (1, [1])


def test_a_value_keeps_the_date_of_its_own_row(corpus):
    header = ["法人番号", "会社名", "従業員数", "更新日"]
    rows = [header, [number(1), "見本", "5", "2019-01-01"], [number(1), "見本", "", "2026-06-01"]]
    files = [(rows, "a.csv"), ([header, [number(1), "見本", "500", "2025-01-01"]], "b.csv")]
    for order, both in enumerate(permutations(files)):
        fresh = Corpus(corpus.inputs / str(order))
        for file in both:
            fresh.table(*file)
        assert fresh[1]["employees"] == 500


@pytest.mark.parametrize(
    "title", ["基準日：2019年4月1日", "平成31年 4月 1日 現在", "作成日 2019/4/1"]
)
def test_a_title_dates_an_old_list(corpus, title):
    header = ["法人番号", "会社名", "従業員数"]
    corpus.table([header, [number(1), "見本", "500"]], "crm_20260601.csv")
    corpus.table([[title], header, [number(1), "見本", "5"]], "crm.csv")
    assert corpus[1]["employees"] == 500


def test_a_prefecture_alone_does_not_move_a_company_from_its_address(corpus):
    corpus.labelled({"住所": "東京都港区芝1-1"}, name="first.md")
    assert corpus.labelled({"都道府県": "大阪府"}).outranked == {"prefecture": 1}
    assert (corpus[1]["prefecture"], corpus[1]["city"]) == ("東京都", "港区")
