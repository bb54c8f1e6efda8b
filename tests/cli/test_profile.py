"""`company show` as a person reads it, and how much an answer says beside its rows."""

from pathlib import Path

import pytest

from tests.ingest.support import Corpus, filing
from tests.support import number, run, run_json

FACTS = {
    "電話番号": "0857228111",
    "証券コード": "72030",
    "従業員数": 1200,
    "事業内容": "家具の製造。" * 900,
}


@pytest.fixture
def corpus(tmp_path, monkeypatch):
    corpus = Corpus(tmp_path)
    corpus.register(*(filing(serial, "2025-12-01") for serial in range(1, 40)))
    corpus.labelled(FACTS | {"企業名": "朝霧木工株式会社", "備考": "紹介", "Number": number(7)})
    monkeypatch.setenv("COMPANY_DATA", str(corpus.root))
    return corpus


def test_a_profile_gives_each_fact_once_as_people_write_it(corpus):
    shown = run("company", "show", "7203").stdout
    for fact in ("0857-22-8111", "code 7203\n", "1,200", "紹介", "2025-12-01", "朝霧木工"):
        assert shown.count(fact) == 1, fact
    assert "家具の製造。" in shown and len(shown) <= 1500
    assert not any(word in shown for word in ("dr_score", "seed", ".md", "72030"))
    assert "電話番号" in run("company", "show", "7203", "--lang", "ja").stdout
    Path("shown.txt").write_text(shown, "utf-8")
    assert run("company-search", "--ids", "shown.txt", "-c").stdout == "1\n"


def test_an_estimated_headcount_is_written_as_a_stated_one_is(corpus):
    corpus.labelled({}, {"被保険者数": 3400})
    assert "≈3,400" in run("company", "show", number(2)).stdout


def test_many_own_columns_do_not_lengthen_a_profile(corpus):
    corpus.labelled({f"列{n}": "長い記録。" * 99 for n in range(80)})
    shown = run("company", "show", number(1)).stdout
    assert len(shown) <= 1500 and "more of your columns" in shown
    assert len(run_json("company", "show", number(1))["companies"][0]["extra"]) >= 80


def test_programs_still_get_the_stored_values(corpus):
    [company] = run_json("company", "show", "朝霧木工")["companies"]
    assert (company["phone"], company["securities_code"]) == ("0857228111", "72030")
    assert (company["former_names"], company["also_known_as"]) == (None, ["朝霧木工株式会社"])


def test_similar_and_favorites_take_a_name(corpus):
    assert number(1) in run("company", "favorites", "add", "朝霧木工").stdout
    assert run_json("company", "similar", "見本12")["applied"]["taken"]["見本12"]["by"] == "name"
    assert "無関係" in run("company", "favorites", "add", "無関係", code=2).stderr


def test_notes_past_two_leave_their_counts_under_applied():
    flags = ("物流", "--max-employees", 300, "--industry", "運輸業", "--min-capital", 1, "--demo")
    lines = run("company-grep", *flags).stdout.splitlines()
    assert sum(line.startswith("Note:") for line in lines) <= 2
    assert "unknown" in "".join(lines)


def test_closed_companies_and_the_date_are_told_without_a_note(corpus):
    corpus.difference("2025-12-02", filing(2, "2025-12-02", "21", closed="2025-12-02", cause="01"))
    page = run_json("company-search")
    assert (page["closed"], page["data_date"], page["notes"]) == (1, "2025-12-02", [])
    assert "Applied: closed_left_out=1; data_date=2025-12-02" in run("company-search").stdout


@pytest.mark.parametrize(
    ("typed", "fix"),
    [
        ("company-search トヨタ", "--name トヨタ"),
        ("company-search --prefecture 東京", "--location"),
        ("company-grep --name トヨタ", "company-search"),
        ("company grep 物流", "company-grep"),
        ("company トヨタ", "company show トヨタ"),
    ],
)
def test_a_mistake_names_the_likely_fix(typed, fix):
    assert fix in run(*typed.split(), code=2).stderr


def test_help_puts_the_everyday_flags_first_and_cuts_no_line():
    flags = [
        w
        for w in run("company-search", "--help").stdout.partition("Options:")[2].split()
        if w[:2] == "--"
    ]
    assert flags[0] == "--location" and flags.index("--out") < flags.index("--funding-stage")
    for group in ("", "favorites", "watch", "memory", "session", "skill"):
        assert "...\n" not in run("company", *group.split(), "-h").stdout.partition("Commands:")[2]
