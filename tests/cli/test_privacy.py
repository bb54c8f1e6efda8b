"""What a user records about customers stays theirs: in files, for a model, and on the disk."""

import os
import stat
from pathlib import Path

import openpyxl
import pytest

from tests.ingest.support import as_csv
from tests.support import needs_posix, number, run, run_json, write_labelled

AGENT = {"COMPANY_SESSION_ID": "s1"}
CRM = [
    ["法人番号", "会社名", "担当者名", "TEL", "メモ"],
    [number(1), "株式会社見本1", "秘密太郎", "090-1111-2222", "秘密の値引き"],
    ["", "株式会社秘密商事", "", "", ""],
]


@pytest.fixture(autouse=True)
def data(home, monkeypatch):
    monkeypatch.setenv("COMPANY_DATA", str(home / "data"))
    rows = [{"住所": "東京都港区芝1-1", "業種": "卸売業", "電話番号": "03-1234-5678"}] * 3
    Path("crm.csv").write_text(as_csv([["", "株式会社秘密工業"], *CRM]), "utf-8")
    run("company", "import", write_labelled(Path("raw.md"), rows), "crm.csv")
    return home / "data"


def mode(path):
    return stat.S_IMODE(os.stat(path).st_mode)


@pytest.mark.parametrize(
    "line",
    [
        "company-search --exclude crm.csv",
        "company-search --ids crm.csv",
        "company-search --group-by industry --compare crm.csv",
        "company-search --where メモ!=なし --include-unknown --fields name",
        "company similar --like crm.csv",
    ],
)
def test_a_workbook_for_others_names_no_customer_and_has_no_own_value(line):
    run(*line.split(), "--out", "leads.xlsx")
    book = openpyxl.load_workbook("leads.xlsx")
    assert "秘密" not in str([[*sheet.values] for sheet in book])
    assert "見本1" not in str([*book["検索条件"].values])


@pytest.mark.parametrize(
    "line",
    [
        f"company show {number(1)}",
        f"company show {number(1)} --sources",
        f"company show {number(1)} --output json",
        "company-search --fields all --output csv",
        "company-grep 見本 --fields all --output jsonl",
        "company match crm.csv",
        "company match crm.csv --output json",
    ],
)
def test_a_person_gets_own_columns_where_a_model_does_not(line):
    assert "秘密太郎" in run(*line.split()).stdout
    sent = run(*line.split(), env=AGENT)
    assert number(1) in sent.stdout
    assert not any(text in sent.stdout + sent.stderr for text in CRM[1][2:])


def test_a_model_gets_the_own_column_that_it_names():
    shown = run_json("company", "show", number(1), "--fields", "TEL,phone", env=AGENT)
    assert shown["companies"] == [{"TEL": "090-1111-2222", "phone": "03-1234-5678"}]
    run("company", "match", "crm.csv", "--out", "matched.csv", env=AGENT)
    assert "秘密の値引き" in Path("matched.csv").read_text("utf-8")


@pytest.mark.parametrize("kept", [0o600, 0o640])
def test_a_replaced_file_keeps_its_mode(data, kept):
    needs_posix("permissions")
    exports = [("company-search", "--out", name, "--force") for name in ("a.csv", "a.xlsx")]
    for export in exports:
        run(*export)
    files = ["a.csv", "a.xlsx", data / "enterprises.db", data / "state/freshness.json"]
    for file in (*files, *data.glob("companies/*/*.md")):
        os.chmod(file, kept)
    run(
        "company",
        "import",
        write_labelled(Path("raw.md"), [{"住所": "大阪府堺市"}, {"従業員数": 5}]),
    )
    run("company", "build", "--rebuild")
    for export in exports:
        run(*export)
    assert {mode(file) for file in (*files, *data.glob("companies/*/*.md"))} == {kept}


def test_a_new_data_folder_is_its_owners_alone_and_one_that_was_made_stays_as_it_is(data):
    needs_posix("permissions")
    Path("shared").mkdir()
    Path("shared").chmod(0o755)
    run("company", "import", "raw.md", "--packed", "--data", "shared")
    assert (mode(data), mode("shared")) == (0o700, 0o755)
    assert mode("shared/enterprises.db") == mode("shared/companies.pack") == mode("raw.md")
