"""The new filters at the command line, on the register, EDINET and a user's own list."""

import csv
import json
import shutil

import openpyxl
import pytest

from tests.claude.support import write
from tests.ingest.support import OSAKA, TOTTORI, as_csv, filing
from tests.support import home_at, number, run, run_json

EDINET = [
    ["ダウンロード実行日", "2026年01月06日現在", "件数", "3件"],
    [
        "ＥＤＩＮＥＴコード",
        "提出者種別",
        "上場区分",
        "決算日",
        "提出者名",
        "提出者業種",
        "証券コード",
        "提出者法人番号",
    ],
    ["E00001", "内国法人・組合", "上場", "3月31日", "見本1", "機械", "72030", number(1)],
    ["E00002", "内国法人・組合", "上場", "2月末日", "見本2", "化学", "130A0", number(2)],
    ["E00003", "内国法人・組合", "非上場", "3月31日", "見本3", "機械", "", number(3)],
]
CRM = [
    ["法人番号", "ランク", "年間取引額(万円)", "売上高(百万円)", "TEL", "顧客コード"],
    [number(1), "A", "1,200", "5000", "312345678", "0012"],
    [number(2), "Ａ", "90", "非公開", "06-1111-2222", "345"],
    [number(3), "B", "1.5億円", "80", "", "346"],
]


def register():
    rows = [filing(1, "2025-12-26"), filing(2, "2025-12-26", place=OSAKA)]
    rows += (filing(n, "2025-12-26", place=TOTTORI) for n in (3, 4, 5, 6))
    rows[3][6], rows[3][8] = "妙見寺", "399"
    rows[4][6], rows[4][8] = "見本簡易裁判所", "101"
    rows[5][8:12], rows[5][16] = ["401", "", "", ""], "雲林縣斗六市科工七路８號"
    for row in rows:
        row[22] = "2015-10-05"
    return rows


@pytest.fixture(scope="module")
def loaded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("where")
    files = {"all_20251226.csv": register(), "edinet.csv": EDINET, "crm.csv": CRM}
    for name, rows in files.items():
        (folder / name).write_bytes(as_csv(rows).encode())
    run("company", "import", *files, "--data", "data", cwd=folder, env=home_at(folder))
    return folder / "data"


@pytest.fixture(autouse=True)
def data(loaded, home, monkeypatch):
    monkeypatch.setenv("COMPANY_DATA", str(shutil.copytree(loaded, home / "data")))
    monkeypatch.setenv("COMPANY_USER_DIR", str(home / "personal"))


def found(*flags, command=("company-search",)):
    answer = run_json(*command, *flags)
    return [int(c["corporate_number"][3:]) for c in answer["companies"]], answer["unknown"]


def test_each_source_fills_its_fields_and_keeps_no_copy_under_extra():
    [company] = run_json("company", "show", number(1))["companies"]
    new = {"registered": "2015-10-05", "listed": True, "securities_code": "72030"}
    new |= {"edinet_code": "E00001", "fiscal_month": 3}
    assert company.items() >= (new | {"phone": "0312345678", "revenue_yen": 5 * 10**9}).items()
    assert company["extra"].keys().isdisjoint(["上場区分", "証券コード", "決算日"])
    assert company["dr_score"] == 30


def test_listed_makers_with_a_march_year_end():
    flags = ["--where", "listed=yes", "--where", "決算月=3月", "--industry", "製造業"]
    assert found(*flags)[0] == [1]
    applied = run_json("company-search", *flags)["applied"]
    assert applied["where"] == ["listed=yes", "fiscal_month=3"]
    assert found("--where", "listed!=yes") == ([3], {"listed": 3})


def test_a_company_abroad_is_outside_every_place_and_not_unknown():
    assert found("--location", "鳥取", "--include-unknown") == ([3, 5, 4], {})
    assert sorted(found("--not-location", "鳥取", "--not-location", "大阪市")[0]) == [1, 6]


def test_companies_only_leaves_out_courts_and_temples_for_certain():
    assert found("--companies-only", "--sort", "id") == (sorted([1, 2, 3, 6], key=number), {})
    assert found("--legal-form", "宗教法人") == ([], {"legal_form": 1})


@pytest.mark.parametrize(
    "command",
    [
        ("company-grep", "見本"),
        ("company", "similar", number(1)),
    ],
)
def test_other_commands_take_the_same_filters(command):
    assert found("--where", "ランク!=A", "--not-industry", "化学", command=command)[0] == [3]


def test_own_columns_sort_group_and_export_as_numbers():
    flags = ["--where", "ランク=A|B", "--sort", "年間取引額"]
    companies = run_json("company-search", *flags)["companies"]
    assert [c["年間取引額(万円)"] for c in companies] == [15000, 1200, 90]
    groups = run_json("company-search", "--group-by", "ランク")["groups"]
    assert [tuple(group.values()) for group in groups] == [("A", 2), ("B", 1), (None, 3)]

    run("company-search", *flags, "--fields", "all", "--out", "list.xlsx")
    headings, *rows = openpyxl.load_workbook("list.xlsx").worksheets[0].values
    columns = dict(zip(headings, zip(*rows, strict=True), strict=True))
    assert len(columns) == len(headings)
    assert columns["年間取引額(万円)"] == (15000, 1200, 90)
    assert columns["顧客コード"] == ("346", "0012", "345")
    assert columns["上場区分"] == ("no", "yes", "yes")


def test_a_matched_list_can_take_own_columns(home):
    write(home / "list.csv", f"法人番号\n{number(3)}\n")
    done = run("company", "match", "list.csv", "--fields", "ランク,listed", "--output", "csv")
    [row] = csv.DictReader(done.stdout.splitlines())
    assert (row["ランク"], row["listed"]) == ("B", "no")


def test_bands_have_their_bounds_in_json():
    groups = run_json("company-search", "--group-by", "revenue")["groups"]
    assert [group["bounds"]["revenue_yen"] for group in groups] == [
        {"min": 0, "max": 10**8 - 1},
        {"min": 10**9, "max": 10**10 - 1},
        None,
    ]


def test_a_repeated_flag_drops_nothing():
    assert found("--name", "見本1", "--name", "見本2", "--sort", "name")[0] == [1, 2]
    assert run_json("company-search", "--group-by", "listed", "--group-by", "ランク")["groups"][
        0
    ] == {
        "listed": True,
        "ランク": "A",
        "count": 2,
    }
    for flag, values in (("--min-employees", (5, 9)), ("--sort", ("name", "founded"))):
        assert "one" in run("company-search", flag, values[0], flag, values[1], code=2).stderr


def test_a_header_that_was_read_as_a_field_means_the_field():
    assert found("--where", "TEL=03-1234-5678")[0] == [1]


def test_a_workbook_s_percentages_and_padded_codes_are_read_as_shown(home):
    sheet = (book := openpyxl.Workbook()).active
    for row in (["法人番号", "利益率", "店番"], [number(1), 0.125, 1], [number(2), 1.2, 20]):
        sheet.append(row)
    for _, share, code in sheet.iter_rows(min_row=2):
        share.number_format, code.number_format = "0%", "0000"
    book.save("rates.xlsx")
    run("company", "import", "rates.xlsx")
    assert found("--where", "利益率>=20%")[0] == [2]
    assert found("--where", "利益率=12.5", "--where", "店番=0001")[0] == [1]


def test_a_default_gives_way_to_a_clause_on_its_field_however_it_is_spelt(home):
    write(
        home / "personal/preferences.yaml", "default_filters: {location: 東京, where: 従業員数>5}"
    )
    flags = ["--where", "都道府県=大阪", "--max-employees", 3, "--include-unknown"]
    assert found(*flags)[0] == [2]
    assert "--no-personal" in run("company-search", "--status", "x", code=2).stderr


def test_a_default_clause_gives_way_only_to_one_on_its_field(home):
    write(home / "personal/preferences.yaml", "default_filters:\n  where: [listed=yes, ランク=A]\n")
    assert sorted(found("--where", "fiscal_month=*")[0]) == [1, 2]
    answer = run_json("company-search", "--where", "ランク=B")
    assert (answer["total"], answer["applied"]["default_filters"]) == (0, {"where": ["listed=yes"]})


def test_a_watch_keeps_its_clauses(home):
    run("company", "watch", "add", "a", "--where", "ランク=A", "--not-location", "大阪")
    [watch] = run_json("company", "watch", "list")["watches"]
    assert watch["filters"] == {"where": ["ランク=A"], "not_location": ["大阪"]}
    write(home / "crm.csv", f"法人番号,ランク\n{number(1)},B\n{number(3)},A\n")
    run("company", "import", "crm.csv")
    lines = run("company", "watch", "run", "--output", "jsonl").stdout.splitlines()
    news = [(row["change"], row["corporate_number"]) for row in map(json.loads, lines)]
    assert news == [("entered", number(3)), ("left", number(1))]


def test_favorites_and_notes_are_listed_in_json():
    run("company", "favorites", "add", number(1), "--notes", "再訪")
    [kept] = run_json("company", "favorites", "list")["companies"]
    assert (kept["corporate_number"], kept["project"], kept["notes"]) == (
        number(1),
        "default",
        "再訪",
    )
    run("company", "memory", "add", "物流は30名以上")
    layers = {layer["name"]: layer for layer in run_json("company", "memory", "list")["layers"]}
    assert [note["summary"] for note in layers["personal"]["notes"]] == ["物流は30名以上"]


def test_capital_s_unit_is_not_revenue_s(home):
    write(home / "more.csv", f"法人番号,資本金,売上高\n{number(4)},300,1500000\n")
    done = run("company", "import", "more.csv", "--capital-unit", "万円")
    [company] = run_json("company", "show", number(4))["companies"]
    assert (company["capital_yen"], company["revenue_yen"]) == (3_000_000, None)
    assert "売上高(千円)" in done.stdout
