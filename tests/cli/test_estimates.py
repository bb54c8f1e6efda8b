"""An estimate is marked, counted and explained, can be turned off, and is never stored."""

import csv
import io
import json

import openpyxl
import pytest

from jp_enterprise_query.japanese.identifiers import check_digit
from tests.support import home_at, number, run, run_json, write_labelled

ON_REQUEST = f"{check_digit('700150000001')}700150000001"  # as a tax office gives it
COMPANIES = [
    {"name": "株式会社青葉工務店", "registered": "2024-04-01", "insured": 12},
    {"name": "株式会社若葉建設", "industry": "不動産業", "founded": "1990", "employees": 3}
    | {"registered": "2024-04-01", "insured": 80},
    {"name": "株式会社双葉組", "industry": "建設業", "registered": "2015-10-05", "insured": 0},
    {"name": "有限会社あおば", "registered": "2019-01-07"},
    {"name": "株式会社みどり", "registered": "2024-04-01", "corporate_number": ON_REQUEST},
]


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    folder = tmp_path_factory.mktemp("estimates")
    env = {"COMPANY_DATA": folder / "data", **home_at(folder)}
    run("company", "import", write_labelled(folder / "list.md", COMPANIES), env=env)
    return env


def search(env, flags):
    return run_json("company-search", *flags.split(), "--sort", "name", env=env)


def test_json_keeps_stated_keys_and_explains_each_estimate(env):
    page = search(env, "--industry 建設業")
    stated, estimated = page["companies"]
    assert (stated["industry"], stated["estimates"]) == ("建設業", {})
    assert [estimated[key] for key in ("industry", "employees", "founded")] == [None] * 3
    assert estimated["estimates"] == {
        "industry": {"value": "建設業", "basis": "name: 工務店"},
        "employees": {"value": 12, "basis": "insured"},
        "founded": {"value": "2024-04-01", "basis": "registered"},
    }
    assert (page["estimated"], page["unknown"]) == ({"industry": 1}, {"industry": 2})
    assert "Estimates (≈) stand in for the industry of 1 company" in "".join(page["notes"])


@pytest.mark.parametrize(
    ("flags", "with_estimates", "without"),
    [
        ("--industry 建設業", 2, 1),
        ("--industry 総合工事業", 1, 0),
        ("--industry 総合工事", 1, 0),
        ("--min-employees 10", 1, 0),
        ("--max-employees 5", 1, 1),
        ("--founded-after 2016", 1, 0),
        ("--founded-before 2015", 2, 1),
        ("--founded-before 2014", 1, 1),
        ("--where sector=*", 3, 2),
    ],
)
def test_stated_only_turns_them_off(env, flags, with_estimates, without):
    page, stated = search(env, flags), search(env, f"{flags} --stated-only")
    assert (page["total"], stated["total"]) == (with_estimates, without)
    assert sum(page["estimated"].values()) == with_estimates - without
    assert stated["estimated"] == {} and not any(c["estimates"] for c in stated["companies"])


def test_one_of_the_first_to_be_numbered_is_only_known_to_be_older(env):
    assert search(env, "--founded-after 2016")["unknown"] == {"founded": 2}
    older, _ = search(env, "--founded-before 2015")["companies"]
    assert older["estimates"] == {"founded": {"value": "≤2015-10", "basis": "registered"}}


def test_a_table_marks_them_and_show_gives_the_basis(env):
    table = run("company-search", "--name", "工務店", env=env).stdout
    assert "\t≈建設業\t-\t≈12\n" in table and "≈ estimated" in table
    assert "≈" not in run("company-search", "--name", "双葉", env=env).stdout
    shown = run("company", "show", number(1), env=env).stdout
    assert "≈建設業 (estimated from name: 工務店)" in shown


def test_csv_has_them_in_columns_of_their_own_and_a_workbook_in_their_field_s(env, tmp_path):
    def rows(*flags):
        text = run("company-search", "--name", "工務店", "--output", "csv", *flags, env=env).stdout
        return list(csv.DictReader(io.StringIO(text)))

    [row] = rows("--industry", "建設業")
    assert (row["industry"], row["industry_estimate"]) == ("", "建設業")
    assert rows("--industry", "建設業", "--fields", "industry,sector") == [
        {"industry": "", "sector": "≈建設業"}
    ]
    run("company-search", "--name", "工務店", "--out", tmp_path / "a.xlsx", env=env)
    cells = dict(zip(*openpyxl.load_workbook(tmp_path / "a.xlsx").active.values, strict=True))
    assert cells["従業員数"] == "≈12" and "従業員数(推定)" not in cells
    assert cells["推定の根拠"] == "名称: 工務店; 被保険者数; 法人番号指定日"
    run("company", "import", tmp_path / "a.xlsx", "--data", tmp_path / "again", env=env)
    [again] = run_json("company", "show", number(1), "--data", tmp_path / "again")["companies"]
    assert (again["industry"], again["employees"], again["founded"]) == (None, None, None)


def test_no_file_holds_one_and_status_says_how_often_they_agree(env):
    [file] = env["COMPANY_DATA"].rglob(f"{number(1)}.md")
    assert "建設業" not in file.read_text("utf-8") and "jsic" not in file.read_text("utf-8")
    status = run_json("company", "status", env=env)
    assert status["estimate_agreement"] == {"agreeing": 1, "compared": 2}
    assert (status["fill_rate"]["industry"], status["estimated"]["industry"]) == (0.4, 0.2)
    assert "for 1 of the 2 companies with both (50.0%)" in run("company", "status", env=env).stdout
    run("company", "verify", env=env)


def test_a_watch_uses_them_unless_it_was_saved_before_they_existed(home):
    env = {"COMPANY_DATA": home / "data"}
    run("company", "import", write_labelled(home / "list.md", COMPANIES[1:]), env=env)
    for name in ("new", "old"):
        run("company", "watch", "add", name, "--industry", "建設業", env=env)
    [path] = home.rglob("old.json")
    saved = json.loads(path.read_bytes())
    del saved["estimates"]
    path.write_text(json.dumps(saved))
    builder = COMPANIES[0] | {"corporate_number": number(9)}
    run("company", "import", write_labelled(home / "more.md", [builder]), env=env)
    news = run("company", "watch", "run", env=env).stdout
    assert "new: 1 entered" in news and "old" not in news
