"""An account list fills the user's own columns, and changes no fact."""

import csv
import random
import shutil
from pathlib import Path

import openpyxl
import pytest

from jp_enterprise_query.corpus.schema import load_schema
from tests.ingest.support import OSAKA, Corpus, filing
from tests.support import ROOT, number, run, run_json

AOYAMA, HITACHI = "広島県福山市王子町1-3-5", "東京都千代田区丸の内1-6-6"
RAW = [
    {"name": "青山商事株式会社", "住所": AOYAMA, "従業員数": 100, "事業内容": "紳士服の販売"},
    {"name": "株式会社日立製作所", "住所": HITACHI, "旧商号": "株式会社久原"},
    {"name": "株式会社青葉", "住所": "東京都港区芝1-1"},
    {"name": "株式会社青葉", "住所": "大阪府堺市堺区南瓦町3-1"},
]


@pytest.fixture
def corpus(home, monkeypatch):
    corpus = Corpus(home)
    monkeypatch.setenv("COMPANY_DATA", str(corpus.root))
    corpus.labelled(*RAW, name="raw.md")
    return corpus


def matched(text, *flags, out="matched.xlsx"):
    Path("customers.csv").write_text(text, "utf-8")
    run("company", "match", "customers.csv", "--out", out, *flags)
    return Path(out)


def facts(company):
    return {key: value for key, value in company.values.items() if key in load_schema()}


@pytest.mark.parametrize("out", ["matched.xlsx", "matched.csv"])
def test_a_matched_list_renames_and_moves_nobody(corpus, out):
    run("company", "watch", "add", "all")
    before = [facts(corpus[n]) for n in (1, 2)]
    text = f"""会社名,住所,従業員数,ランク
【解約】青山商事株式会社,{AOYAMA} 2F,3,A
(株)日立製作所 情報システム部,{HITACHI},,B
"""
    summary = run_json("company", "import", matched(text, "--fields", "all", out=out))
    assert [facts(corpus[n]) for n in (1, 2)] == before
    assert [corpus[n].extra for n in (1, 2)] == [{"ランク": "A"}, {"ランク": "B"}]
    assert (corpus.changes(), run("company", "watch", "run").stdout) == ([], "")
    assert (list(summary["taken_for"].values()), summary["notes"]) == (["accounts"], [])


@pytest.mark.parametrize(
    "name", ["㈱日立製作所", "【重要】株式会社日立製作所 御中", "日立製作所 大阪支店", "(株)久原"]
)
def test_a_spelling_in_a_file_of_facts_is_no_rename(corpus, name):
    for file in ("bought.md", "raw.md"):
        corpus.labelled({"corporate_number": number(2), "name": name, "資本金": "1億円"}, name=file)
        assert (corpus[2].name, corpus[2].former_names) == ("株式会社日立製作所", ("株式会社久原",))
    assert (corpus[2]["capital_yen"], corpus.changes()) == (10**8, [])


def test_a_file_of_facts_still_renames_and_may_take_that_back(corpus):
    for name in ("有限会社青山", "青山商事株式会社"):
        corpus.labelled({"name": name}, name="fixes.md")
        assert corpus[1].name == name


def test_only_settled_rows_count(corpus):
    file = matched("会社名,住所,ランク\n株式会社青葉,,A\n株式会社まぼろし,,B\n合計,,\n")
    summary = corpus.load(file)
    assert (summary.skipped, summary.rejected, corpus[3].extra, corpus[4].extra) == (2, 0, {}, {})
    book = openpyxl.load_workbook(file)
    [line] = (line for line in book["要確認"].rows if line[7].value == number(4))
    line[1].value = "○"
    book.save(file)
    corpus.load(file)
    assert (corpus[3].extra, corpus[4].extra) == ({}, {"ランク": "A"})


def test_every_row_of_a_company_counts(corpus):
    rows = [[1, "A", 100, "2025/4/1"], [2, "B", 300, ""], [1, "B", 900, "2026/4/1"]]
    rows += [[1, "A", "未定", ""], [3, "", 200, ""], [3, "", 250, ""]]
    header = ["法人番号", "ランク", "取引額", "訪問日"]
    assert not corpus.table([header, *([number(n), *rest] for n, *rest in rows)]).conflicts
    for where, serials in {
        "ランク=A": [1],
        "ランク=B": [1, 2],
        "ランク!=A": [2],
        "取引額=100": [1],
        "取引額<150": [1],
        "取引額>=300": [1, 2],
        "取引額>=400": [1],
        "取引額=未定": [1],
        "訪問日=2025": [1],
        "訪問日>=2026": [1],
    }.items():
        assert corpus.serials(where=where) == serials, where
    assert corpus[1].extra["ランク"] == ("A", "B") and corpus.problems() == []

    def groups(column):
        return {
            g[column]: g["count"]
            for g in run_json("company-search", "--group-by", column)["groups"]
        }

    assert groups("ランク") == {"B": 2, "A": 1, None: 2}
    assert groups("取引額") == {100: 1, 200: 1, 250: 1, 300: 1, 900: 1, "未定": 1, None: 1}
    ordered = run_json("company-search", "--sort", "取引額")["companies"]
    assert [each["取引額"] for each in ordered] == [[100, 900, "未定"], 300, [200, 250], None]


def test_a_contacts_columns_stay_own_columns(corpus):
    own = {"担当者名": "山田", "フリガナ": "ヤマダ", "TEL": "090-1111-2222", "概要": "来月再訪"}
    own |= {"status": "商談中", "closed": "yes"}
    given = {"法人番号": number(2), "代表電話": "03-1234-5678", "従業員数": 5} | own
    corpus.table([given, given.values()], "crm.csv")
    corpus.labelled(*RAW, name="raw.md")
    company = corpus[2]
    assert (company.extra, company["phone"], company["employees"]) == (own, "03-1234-5678", 5)
    assert [company[key] for key in ("kana", "description", "closed")] == [None] * 3
    assert corpus.serials(where="TEL=090-1111-2222") == [2]
    run("company-search", "--id", number(2), "--fields", "all", "--out", "all.csv")
    [row] = csv.DictReader(Path("all.csv").read_text("utf-8-sig").splitlines())
    assert (row["TEL"], row["phone"]) == ("090-1111-2222", "03-1234-5678")


@pytest.mark.parametrize(
    ("header", "kana"),
    [
        ("会社名,フリガナ,担当者名", "カナ"),
        ("代表者,フリガナ,会社名", None),
        ("担当,フリガナ,備考", None),
    ],
)
def test_a_reading_is_that_of_the_name_before_it(corpus, header, kana):
    corpus.text(f"法人番号,{header}\n{number(3)},株式会社青葉,カナ,株式会社青葉\n")
    assert corpus[3]["kana"] == kana


def test_the_summary_says_what_a_list_was_taken_for_and_a_flag_overrides_it(corpus):
    Path("a.csv").write_text(f"法人番号,従業員数,担当者名\n{number(1)},7,山田\n", "utf-8")
    Path("b.csv").write_text(f"法人番号,従業員数\n{number(1)},8\n", "utf-8")
    for file, flags, kind, employees in (
        ("a.csv", [], "accounts", 100),
        ("b.csv", ["--as", "accounts"], "accounts", 100),
        ("a.csv", ["--as", "facts"], "facts", 7),
        ("b.csv", [], "facts", 8),
    ):
        assert run_json("company", "import", file, *flags)["taken_for"] == {file: kind}
        assert corpus[1]["employees"] == employees


def test_a_company_that_an_account_list_created_gives_way_to_facts_without_news(corpus):
    rows = [
        ["法人番号", "会社名", "住所", "担当者"],
        [number(9), "【重要】見本商店", AOYAMA, "山田"],
    ]
    corpus.table([rows[0], [number(1), "", "", "佐藤"]], "crm.csv")
    corpus.table(rows, "crm.csv")
    assert corpus[9].name == "見本商店"
    corpus.labelled({"corporate_number": number(9), "住所": HITACHI}, name="raw.md")
    assert (corpus[9].name, corpus[9]["city"]) == ("株式会社見本1", "千代田区")
    assert (corpus[9].former_names, corpus.changes()) == ((), [])


@pytest.mark.parametrize("order", [(1, 2), (2, 1), (1, 2, 1)])
def test_a_blank_clears_an_own_column_but_no_fact_and_no_other_lists_value(corpus, order):
    corpus.text(f"法人番号,地区\n{number(3)},東\n", "areas.csv")
    for month in order:
        cells = {1: "一課,5,,A", 2: ",,,#N/A"}[month]
        text = f"法人番号,担当,従業員数,地区,ランク\n{number(3)},{cells}\n"
        corpus.text(text, f"crm_2026-0{month}.csv")
    assert (corpus[3].extra, corpus[3]["employees"]) == ({"地区": "東", "ランク": "A"}, 5)
    assert corpus.problems() == []


@pytest.mark.parametrize("out", ["all.xlsx", "all.csv"])
def test_our_own_export_comes_back_as_it_went_and_its_score_stays_derived(corpus, out):
    crm = [
        ["法人番号", "担当者名", "概要", "TEL"],
        *([number(2), n, "メモ", "090-1111-2222"] for n in "甲乙"),
    ]
    corpus.table(crm, "crm.csv")
    corpus.labelled(
        {"corporate_number": number(5), "name": "山田工務店"},
        {"corporate_number": number(6), "dr_score": 77},
    )
    before = [corpus[n] for n in range(1, 7)]
    run("company-search", "--fields", "all", "--out", out)
    corpus.load(Path(out))
    assert [corpus[n] for n in range(1, 7)] == before
    elsewhere = Corpus("elsewhere")
    elsewhere.load(Path(out))
    for each in (corpus, elsewhere):
        each.text(f"法人番号,従業員数\n{number(3)},5\n{number(6)},5\n")
        assert (each[3]["dr_score"], each[6]["dr_score"]) == (before[2]["dr_score"] + 15, 77)


CELLS = {
    "会社名": ["【解約】青山商事株式会社", "有限会社別名", "(株)青葉 営業部"],
    "フリガナ": ["ベツ"],
    "旧社名": ["株式会社昔"],
    "法人格": ["合同会社"],
    "住所": ["北海道札幌市中央区北1条西2-1", "東京都港区赤坂9-9", "芝1-1"],
    "都道府県": ["沖縄県", "東京都"],
    "市区町村": ["那覇市", "港区"],
    "郵便番号": ["060-0001", "105-0014"],
    "業種": ["建設業", "卸売業"],
    "従業員数": [1, 999],
    "資本金": ["1億円"],
    "設立日": ["1999", "2001-02-03"],
    "代表電話": ["03-9999-8888", "06-9999-8888"],
    "URL": ["https://a.example", "https://b.example"],
    "事業内容": ["メモ", "再訪"],
    "閉鎖日": ["2020-01-01"],
    "更新日": ["2001-01-01", "2026-02-01"],
    "dr_score": [1],
    "上場区分": ["上場", "非上場"],
    "認定・表彰": ["甲", "乙"],
    "ランク": ["A", "B"],
}


def random_table(chance, *more):
    header = [*chance.sample(sorted(CELLS), chance.randint(1, 12)), *more]
    chance.shuffle(header)
    serials = [chance.randint(1, 8) for _ in range(12)]
    rows = (
        [number(n), *(chance.choice(["", *CELLS.get(h, "甲乙")]) for h in header)] for n in serials
    )
    return [["法人番号", *header], *rows]


@pytest.mark.parametrize("seed", range(5))
def test_no_account_list_changes_a_fact_that_another_source_gave(corpus, seed):
    chance = random.Random(seed)
    corpus.register(filing(5, "2026-01-05"), filing(6, "2026-01-05", place=OSAKA, kana="ミホン"))
    corpus.labelled({"corporate_number": number(7), "都道府県": "東京都"}, name="raw.md")
    corpus.table(random_table(chance), "bought.csv")
    for name in ("crm.csv", "cards_2026-03.csv", "visits.csv"):
        before = {n: (corpus[n], corpus.sources(n)) for n in range(1, 9) if corpus[n]}
        log = corpus.logged()
        corpus.table(random_table(chance, chance.choice(["担当者名", "氏名", "部署"])), name)
        for n, (company, sources) in before.items():
            given = [key for key in sources if key in load_schema()]
            given += ["description", "closed", "updated"]
            assert [corpus[n][key] for key in given] == [company[key] for key in given]
        assert corpus.logged() == log
    assert corpus.problems() == []


def test_importing_the_lists_again_puts_right_what_a_release_merged_wrongly(home, monkeypatch):
    shutil.copytree(ROOT / "tests/release/merged_as_facts", home / "old")
    monkeypatch.chdir(home / "old")
    corpus = Corpus(home / "old")
    corpus.build()
    assert corpus[1].name == "【解約】青山商事株式会社" and corpus[3].extra and corpus.changes()
    assert (corpus[5]["description"], corpus[5]["phone"]) == ("来月再訪", "090-1111-2222")
    corpus.load("all.csv", "matched.xlsx", "crm.csv")
    fresh = Corpus(home / "fresh")
    fresh.load("raw.md", "all.csv", "matched.xlsx", "crm.csv")
    for n in range(1, 6):
        assert corpus[n].values == fresh[n].values
    assert (corpus[1].name, corpus[3].extra) == ("青山商事株式会社", {})
    assert (corpus.changes(), corpus.problems()) == ([], [])


@pytest.mark.parametrize("person", ["決裁者", "面談者", "取引先責任者", "参加者名", "名前"])
def test_other_words_for_a_contact_make_an_account_list_too(corpus, person):
    own = {person: "田中", "フリガナ": "タナカ", "TEL": "090-3312-4455", "概要": "値引き交渉中"}
    before = facts(corpus[1])
    corpus.table([["法人番号", "会社名", *own], [number(1), "青山商事", *own.values()]])
    assert (facts(corpus[1]), corpus[1].extra) == (before, own)


@pytest.mark.parametrize("name", ["青山商事株式会社_重複", "ｱｵﾔﾏｼｮｳｼﾞ(ｶ", "ｶ)ｱｵﾔﾏｼｮｳｼﾞ"])
def test_a_crms_suffix_and_a_banks_spelling_are_no_rename(corpus, name):
    corpus.text(f"法人番号,会社名\n{number(1)},{name}\n")
    assert (corpus[1].name, corpus.changes()) == ("青山商事株式会社", [])


@pytest.mark.parametrize(
    "names",
    [
        ("令和8年9月", "令和8年10月"),
        ("第9版", "第10版"),
        ("ver9", "ver10"),
        ("2025年度", "2026年度"),
        ("2025Q4", "2026Q1"),
        ("20260401_01", "20260501"),
    ],
)
@pytest.mark.parametrize("step", [1, -1])
def test_the_newer_edition_counts_however_its_name_says_so(corpus, names, step):
    for name, cells in [*zip(names, ["田中,A", ",B"], strict=True)][::step]:
        corpus.text(f"法人番号,担当者名,ランク\n{number(1)},{cells}\n", f"顧客_{name}.csv")
    assert corpus[1].extra == {"ランク": "B"}


@pytest.mark.parametrize("order", [(1, 2), (2, 1), (1, 2, 1), (2, 1, 2)])
def test_the_parts_of_a_list_add_up(corpus, order):
    for part in order:
        cells = {1: "田中,A", 2: ",B"}[part]
        corpus.text(f"法人番号,担当者名,ランク\n{number(1)},{cells}\n", f"k_20260401_0{part}.csv")
    assert (corpus[1].extra, corpus.problems()) == ({"担当者名": "田中", "ランク": ("A", "B")}, [])


def test_pruning_takes_a_customers_values_from_a_namesake_that_was_matched_by_mistake(corpus):
    text = "会社名,住所,ランク,資本金\n株式会社青葉,港区芝1-1,A,1億円\n株式会社まぼろし,,B,\n"
    before, file = corpus[3].values, matched(text, out="matched.csv")
    corpus.load(file)
    file.write_text(file.read_text("utf-8").replace(number(3), number(4)), "utf-8")
    run("company", "import", file, "--prune", "--yes")
    assert (corpus[3].values, corpus[4].extra) == (before, {"ランク": "A"})


@pytest.mark.parametrize("is_merged", [True, False])
def test_a_ledger_with_two_header_rows_merged_cells_and_dittos_is_matched(corpus, is_merged):
    book = openpyxl.Workbook()
    for row in (
        ["会社名", "所在地", None, "ランク"],
        [None, "都道府県", "住所"],
        ["株式会社青葉", "東京都", "港区芝1-1", "B"],
        ["〃", "同上", "〃", "A"],
    ):
        book.active.append(row)
    for area in ("A1:A2", "B1:C1", "D1:D2", "A3:A4") if is_merged else ():
        book.active.merge_cells(area)
    book.save("log.xlsx")
    out = Path("out.xlsx" if is_merged else "out.csv")
    for file in ("log.xlsx", out):
        done = run("company", "match", file, "--out", out, "--force")
        assert "matched=2, ambiguous=0, none=0" in done.stdout + done.stderr
    corpus.load(out)
    assert corpus[3].extra == {"ランク": ("B", "A")}


@pytest.mark.parametrize("command", ["match", "import"])
def test_the_error_for_a_list_with_no_header_shows_no_private_cell(corpus, command):
    Path("bare.csv").write_text("株式会社青葉,港区芝1-1,田中太郎\n株式会社久原,,鈴木\n", "utf-8")
    error = run("company", command, "bare.csv", code=2).stderr
    assert "株式会社青葉, …, …" in error


def test_a_file_of_facts_takes_back_a_rename_that_was_a_spelling(home, monkeypatch):
    shutil.copytree(ROOT / "tests/release/merged_as_facts", home / "old")
    corpus = Corpus(home / "old")
    corpus.build()
    assert (1, "renamed") in corpus.changes()
    corpus.text(f"法人番号,会社名\n{number(1)},【解約】青山商事株式会社\n", "matched.csv")
    assert corpus[1].name == "青山商事株式会社" and (1, "renamed") not in corpus.changes()
