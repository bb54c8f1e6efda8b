"""What each released format stored still opens whole. A folder under stored/ is never rewritten."""

import shutil
from pathlib import Path

import pytest

from tests.ingest.official import table
from tests.ingest.support import as_csv, filing
from tests.support import number, run, run_json, write_labelled

STORED = Path(__file__).with_name("stored")
EDITED, RENAMED, MERGED, WITHDRAWN, BLACKLISTED = map(number, range(1, 6))


@pytest.fixture(params=sorted(STORED.iterdir()), ids=lambda p: p.name)
def stored(request, tmp_path, monkeypatch):
    folder = Path(shutil.copytree(request.param, tmp_path / "stored"))
    for watch in (folder / "personal/watches").glob("*.json"):
        watch.write_text(watch.read_text("utf-8").replace("/STORED", folder.as_posix()), "utf-8")
    monkeypatch.setenv("COMPANY_DATA", str(folder / "data"))
    monkeypatch.setenv("COMPANY_USER_DIR", str(folder / "personal"))
    return folder


def everything():
    flags = ["--no-personal", "--include-closed", "--fields", "all"]
    return run_json("company-search", *flags)["companies"]


def test_the_index_answers_and_agrees_with_a_rebuild(stored):
    def answers():
        return everything(), run_json("company-grep", "コンサル OR 電池", "--no-personal")

    before = answers()
    assert (len(before[0]), before[1]["total"]) == (4, 2)
    run("company", "verify")
    run("company", "build", "--rebuild")
    assert answers() == before


def test_every_field_is_read(stored):
    [company] = run_json("company", "show", EDITED)["companies"]
    assert company["employees"] == 40
    assert company["postal_code"] == "0600001"
    assert company["extra"] == {"担当メモ": "展示会で名刺交換", "設立日": "非公開", "memo": "再訪"}
    assert run_json("company-search", "--name", "旧見本", "--no-personal")["total"] == 1


def test_hand_edits_withdrawals_and_changes_are_remembered(stored):
    rows = [{"従業員数": 12, "資本金": 5_000_000}, {"corporate_number": WITHDRAWN}]
    summary = run_json("company", "import", write_labelled(stored / "list.md", rows))
    assert (summary["merged"], summary["conflicts"], summary["skipped"]) == (1, 1, 1)
    [file] = stored.glob(f"data/companies/*/{EDITED}.md")
    assert "# 電話で確認\nemployees: 40\ncapital_yen: 5000000\n" in file.read_text("utf-8")

    changes = run_json("company", "changes", "--since", "2026-01-01", "--no-personal")["companies"]
    found = {(change["corporate_number"], change["change"]) for change in changes}
    assert found >= {(RENAMED, "renamed"), (MERGED, "merged")}


def test_personal_files_still_apply(stored):
    found = run_json("company-search")
    assert [company["corporate_number"] for company in found["companies"]] == [RENAMED]
    assert found["applied"]["blacklist"]["excluded"] == 1
    assert "見積を依頼済み" in run("company", "favorites", "list").stdout
    assert "30名以上" in run("company", "memory", "recall", "物流の見込み客").stdout

    rows = [{"corporate_number": number(9), "住所": "東京都港区芝1-1"}]
    run("company", "import", write_labelled(stored / "more.md", rows))
    reported = run("company", "watch", "run").stdout
    assert number(9) in reported
    assert RENAMED not in reported


@pytest.mark.parametrize("stored", [STORED / "format-1"], indirect=True)
def test_an_index_without_estimates_says_so_where_a_value_is_unknown(stored):
    search = ("company-search", "--no-personal", "--lang", "en")
    assert "has no estimates" in run(*search, "--founded-after", "2000").stdout
    assert "has no estimates" not in run(*search).stdout


@pytest.mark.parametrize("stored", [STORED / "format-1"], indirect=True)
def test_an_old_index_asks_for_a_build_only_for_what_is_new(stored):
    search = ("company-search", "--no-personal", "--where")
    for where, code in (("listed=yes", 3), ("memo=再訪", 2)):
        assert "company build" in run(*search, where, code=code).stderr
    run("company", "build")
    assert run_json(*search, "memo=再訪")["total"] == 1


@pytest.mark.parametrize("stored", [STORED / "format-2"], indirect=True)
def test_the_pack_the_ledger_and_a_watch_s_own_columns_are_remembered(stored):
    assert [gap["days"] for gap in run_json("company", "status")["gaps"]] == [["2026-01-06"]]
    assert run_json("company", "show", RENAMED)["companies"][0]["certifications"]
    (stored / "Hyoshojoho.csv").write_text(as_csv(table("Hyoshojoho", (1, {}))), "utf-8")
    (stored / "diff_20260108.csv").write_text(as_csv([filing(2, "2026-01-08", "12")]), "utf-8")
    run("company", "import", "Hyoshojoho.csv", "diff_20260108.csv", cwd=stored)
    assert not run_json("company", "show", RENAMED)["companies"][0]["certifications"]
    run("company", "watch", "run", "customers", "--out", "news.csv")
    assert "一課" in Path("news.csv").read_text("utf-8")
    assert run_json("company", "unpack") == {"unpacked": 3}
    run("company", "verify")
