import json
from pathlib import Path

import pytest

from tests.ingest.support import OSAKA, Corpus, filing
from tests.support import number, run, run_json


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    corpus = Corpus(tmp_path)
    corpus.register(*(filing(serial, "2025-12-01") for serial in range(1, 5)))
    closing = filing(2, "2026-01-06", "21", closed="2026-01-02", cause="01")
    corpus.difference("2026-01-06", filing(1, "2026-01-05", "12", OSAKA), closing)
    monkeypatch.setenv("COMPANY_DATA", str(corpus.root))
    return corpus


def test_show_with_sources_gives_every_field_the_file_and_the_description(corpus):
    corpus.labelled({"備考": "紹介", "事業内容": "家具の製造"})
    shown = run("company", "show", number(1), number(9), "--sources").stdout
    for part in [
        "".join(OSAKA),
        "備考: 紹介",
        "家具の製造",
        str(corpus.file(1)),
        "not in the index",
    ]:
        assert part in shown
    [closed] = run_json("company", "show", number(2))["companies"]
    assert (closed["closed"], closed["employees"]) == ("2026-01-02", None)


def test_changes_come_newest_first_with_what_changed(corpus):
    closed, moved = run_json("company", "changes", "--since", "2026-01")["companies"]
    assert (closed["change"], closed["date"]) == ("closed", "2026-01-06")
    assert (moved["before"][:3], moved["after"]) == ("東京都", "".join(OSAKA))
    assert "Found: 1 change" in run("company", "changes", "--since=2025", "--kind=moved").stdout


def test_changes_can_be_kept_to_one_s_own_list(corpus):
    Path("mine.csv").write_text(f"法人番号,メモ\n{number(2)},契約中\n{number(3)},商談中\n", "utf-8")
    done = run("company", "changes", "--since=2026-01-01", "--ids=mine.csv", "--output=csv")
    _, row = done.stdout.splitlines()
    assert number(2) in row


@pytest.mark.parametrize("flags", [["--since=someday"], ["--since=2026", "--kind=sold"]])
def test_a_request_for_changes_that_cannot_be_read_is_an_error(corpus, flags):
    assert flags[-1].partition("=")[0] in run("company", "changes", *flags, code=2).stderr


def test_status_gives_sources_data_date_and_fill_rates(corpus):
    status = run_json("company", "status")
    assert (status["companies"], status["open"], status["data_date"]) == (4, 3, "2026-01-06")
    assert (status["fill_rate"]["address"], status["fill_rate"]["closed"]) == (1, 0.25)
    assert "国税庁法人番号公表サイト" in run("company", "status").stdout


def test_verify_names_each_difference_until_a_build_removes_it(corpus):
    corpus.edit(1, "status: seed", "status: crawled")
    corpus.file(2).unlink()
    problems = json.loads(run("company", "verify", "--output=json", code=1).stdout)["problems"]
    reasons = {problem["reason"] for problem in problems}
    assert reasons == {"the index differs in status", "in the index, but no such file"}
    assert "Indexed 1 file and removed 1" in run("company", "build").stdout
    assert "0 problems" in run("company", "verify").stdout


def test_verify_finds_a_damaged_page(corpus):
    with corpus.folder.db.open("rb+") as index:
        index.seek(-16384, 2)
        index.write(b"\xaa" * 16384)
    assert "company build --rebuild" in run("company", "verify", code=3).stderr


def test_status_without_an_index_creates_nothing():
    assert "company import" in run("company", "status", "--data", "none", code=3).stderr
    assert not Path("none").exists()
