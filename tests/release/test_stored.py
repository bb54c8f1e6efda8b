"""What each released format stored still opens whole. A folder under stored/ is never rewritten."""

import shutil
from functools import partial
from itertools import count
from pathlib import Path

import pytest

from jp_enterprise_query.corpus.document import parse, render
from tests.cli.forked import run_forked, signal_at
from tests.ingest.official import table
from tests.ingest.support import as_csv, filing
from tests.support import needs_posix, number, run, run_json, write_labelled

STORED = Path(__file__).with_name("stored")
OLDER = [STORED / "format-1", STORED / "format-2"]
EDITED, RENAMED, MERGED, WITHDRAWN, BLACKLISTED = map(number, range(1, 6))


@pytest.fixture(params=sorted(STORED.iterdir()), ids=lambda p: p.name)
def as_released(request, tmp_path, monkeypatch):
    folder = Path(shutil.copytree(request.param, tmp_path / "stored"))
    for watch in (folder / "personal/watches").glob("*.json"):
        watch.write_text(watch.read_text("utf-8").replace("/STORED", folder.as_posix()), "utf-8")
    monkeypatch.setenv("COMPANY_DATA", str(folder / "data"))
    monkeypatch.setenv("COMPANY_USER_DIR", str(folder / "personal"))
    return folder


@pytest.fixture
def stored(as_released):
    run("company", "build")
    return as_released


def everything():
    flags = ["--no-personal", "--include-closed", "--fields", "all"]
    return run_json("company-search", *flags)["companies"]


@pytest.mark.parametrize("as_released", OLDER, indirect=True, ids=lambda p: p.name)
@pytest.mark.parametrize("upgrade", [["build"], ["import", "list.md"]], ids=lambda its: its[0])
def test_an_older_index_is_refused_until_a_writer_rebuilds_it(as_released, upgrade):
    write_labelled(Path("list.md"), [{}])
    assert "company build" in run("company-search", code=3).stderr
    run("company", *upgrade)
    assert len(everything()) == 4
    assert run_json("company-grep", "コンサル OR 電池", "--no-personal")["total"] == 2
    assert run_json("company-search", "--no-personal", "--where", "memo=再訪")["total"] == 1
    run("company", "verify")


def test_an_older_index_is_not_replaced_by_another_folders(as_released):
    other = ["--data", "other", "--db", as_released / "data/enterprises.db"]
    refused = run(
        "company", "import", write_labelled(Path("a.md"), [{}]), *other, "--lang", "en", code=2
    )
    assert "is the index of" in refused.stderr


@pytest.mark.parametrize("as_released", OLDER, indirect=True, ids=lambda p: p.name)
def test_a_kill_at_any_write_of_the_migration_spoils_nothing(as_released):
    needs_posix("SIGKILL")

    def upgraded(data):
        run("company", "build", "--data", data)
        run("company", "verify", "--data", data)
        status = run_json("company", "status", "--data", data)
        found = run_json("company-search", "--data", data, "--include-closed", "--fields", "all")
        return found, status["sources"], status["gaps"]

    whole = upgraded(shutil.copytree(as_released / "data", "whole"))
    for write in count(1):
        data = Path(shutil.copytree(as_released / "data", f"killed-{write}")).absolute()
        kill = partial(signal_at, "kill", "os.rename", "", write)
        if not run_forked(kill, "company", "build", "--data", data).returncode:
            break
        assert upgraded(data) == whole
    assert write > 4


@pytest.mark.parametrize("as_released", OLDER, indirect=True, ids=lambda p: p.name)
def test_a_key_of_ones_own_that_became_a_field_moves_under_extra(as_released):
    [file] = as_released.glob(f"data/companies/*/{EDITED}.md")
    text = file.read_text("utf-8").replace("memo:", "listed: 来年に検討\nmemo:")
    file.write_text(text, "utf-8")
    run("company", "build")
    run("company", "verify")
    assert run_json("company", "show", EDITED)["companies"][0]["extra"]["listed"] == "来年に検討"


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


@pytest.mark.parametrize("as_released", [STORED / "format-2", STORED / "format-3"], indirect=True)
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


@pytest.mark.parametrize("as_released", [STORED / "format-3"], indirect=True)
def test_accounts_sites_and_a_saved_list_s_choices_are_remembered(stored):
    [company] = run_json("company", "show", RENAMED)["companies"]
    assert (company["extra"]["ランク"], company["sites"]) == (["A", "B"], ["食堂わかば"])
    for listed in ("list:顧客.csv", stored / "matched.xlsx"):
        found = run_json("company-search", "--ids", listed, "--no-personal")["companies"]
        assert {each["corporate_number"] for each in found} == {EDITED, RENAMED}


def test_an_old_copy_of_a_field_stays_until_its_source_changes_the_value():
    def imported(phone):
        run("company", "import", write_labelled(Path("a.md"), [{"TEL": phone}]), "--data", "d")
        return run_json("company", "show", number(1), "--data", "d")["companies"][0]["extra"]

    imported("03-1234-5678")
    [file] = Path("d/companies").glob("*/*.md")
    document = parse(file.read_bytes())
    document.set("extra.TEL", "03-1234-5678", document.origin("phone"))
    file.write_bytes(render(document).encode())
    assert imported("03-1234-5678") == {"TEL": "03-1234-5678"}
    assert not imported("03-1234-0000")
