import json
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from pathlib import Path

import pytest

from tests.claude.support import (
    call,
    company,
    enter_project,
    personal,
    read,
    search,
    working,
    write,
)
from tests.support import ON_WINDOWS, needs_posix, spawn


@pytest.fixture(autouse=True)
def config(home, monkeypatch, sample):
    skill = enter_project(home, monkeypatch, sample)
    monkeypatch.setenv("CLAUDE_CODE_SESSION_ID", "s1")
    return skill / "config"


def refusal(*arguments, **variables):
    done = call(*arguments, code=4, **variables)
    assert not done.stdout
    return done.stderr


def test_another_operation_or_folder_is_refused_by_name(config, home, sample):
    assert "allowed_operations" in refusal("company", "build")
    assert "data_path" in refusal("company-search", "--data", home)
    assert "data_path" in refusal("company-search", COMPANY_DATA=home)
    if not ON_WINDOWS:
        (home / "link").symlink_to(sample)
        assert search("--data", home / "link")["total"]
    write(config / "scope.yaml", f"data_path: {sample}\nallowed_operations: [search]")
    assert "grep is not" in refusal("company-grep", "AI")
    assert "export is not" in refusal("company-search", "--out", "list.csv")
    assert "remember is not" in refusal("company", "memory", "add", "a fact")
    assert "remember is not" in refusal("company", "watch", "add", "a", "--demo")
    assert "remember is not" in refusal("company", "favorites", "add", "9994942859575", "--demo")


def test_an_analyst_gets_the_data_folder_and_no_limits(config, monkeypatch):
    monkeypatch.delenv("CLAUDE_CODE_SESSION_ID")
    write(config / "guards.yaml", "max_results: 1\ndaily_operations: 1")
    assert len(search("--all")["companies"]) > 100
    call("company-search", "--out", "all.csv")
    assert not working("").exists()


def test_a_broken_file_is_an_error_and_not_an_absence_of_limits(config):
    write(config / "guards.yaml", "\nmax_result: 5")
    assert "guards.yaml, line 2" in call("company-search", code=2).stderr


def test_twenty_parallel_callers_get_exactly_ten_answers_and_an_intact_log(config):
    write(config / "guards.yaml", "rate_limit: 10/hour")  # a minute may pass on a busy machine
    with ThreadPoolExecutor(20) as pool:
        done = list(pool.map(lambda _: spawn("company-search", "--count", code=None), range(20)))
    assert sorted(each.returncode for each in done) == [0] * 10 + [4] * 10
    assert (
        sum(bool(re.search(r"rate_limit.*Retry in \d+ s", each.stderr, re.S)) for each in done)
        == 10
    )
    entry = r"### [\d:]+ - search\n- Action: `company-search --count`\n- Result: (.*)\n- Duration: "
    results = re.findall(entry, read(working("changelog.md")))
    assert sorted(result.startswith("refused") for result in results) == [False] * 10 + [True] * 10
    assert len([json.loads(line) for line in read(working("session.jsonl")).splitlines()]) == 21
    assert "| 10 | 100 |" in read(working("budget.md"))


def test_the_daily_count_outlives_a_session_but_not_the_day(config):
    write(config / "guards.yaml", "daily_operations: 1\nrate_limit: 1/minute")
    earlier = [datetime.now() - timedelta(days=days) for days in (5, 1)]
    write(personal("usage.log"), "\n".join(time.isoformat() for time in earlier))
    search()
    company("session", "end")
    assert re.search("daily_operations.*00:00", refusal("company-search", COMPANY_SESSION_ID="s2"))
    assert search(COMPANY_USER_DIR="another-user", COMPANY_SESSION_ID="s3")["total"]


def test_a_bulk_match_is_one_operation():
    call("company-search", "--out", "list.csv")
    company("match", "list.csv", "--out", "matched.csv")
    assert len(read(personal("usage.log")).split()) == 2


def test_pages_stay_within_an_agents_output_and_join_up():
    everyone = search("--location", "東京", "--all", CLAUDE_CODE_SESSION_ID="")["companies"]
    seen, offset = [], 0
    while offset is not None:
        flags = ("--location", "東京", "--limit", 500, "--offset", offset, "--output", "json")
        text = call("company-search", *flags).stdout
        page = json.loads(text)
        assert len(text) < 25_000
        assert len(page["companies"]) <= 100
        seen, offset = seen + page["companies"], page["next_offset"]
    assert seen == everyone


def test_the_plain_table_costs_at_most_half_the_json():
    table = call("company-search").stdout
    assert len(table) <= len(call("company-search", "--output", "json").stdout) / 2


def test_a_large_export_needs_approval(config):
    write(config / "guards.yaml", "max_results: 20")
    assert "--approved" in refusal("company-search", "--out", "all.csv")
    assert not Path("all.csv").exists()
    call("company-search", "--out", "some.csv", "--limit", 20)
    call("company-search", "--out", "all.csv", "--approved")
    assert len(read("all.csv").splitlines()) > 100


def test_slices_of_an_export_add_up_and_none_is_suggested(config):
    write(config / "guards.yaml", "max_results: 20")
    told = call("company-search", "--out", "a.csv", "--limit", 15).stderr
    assert "Rows 1-15 of" in told and "--offset" not in told
    assert "max_results" in refusal(
        "company-search", "--out", "b.csv", "--limit", 15, "--offset", 15
    )


def test_the_guards_count_in_tmpdir_where_a_sandbox_keeps_them_from_their_folder(config, home):
    write(config / "guards.yaml", "daily_operations: 1")
    needs_posix("the Bash sandbox")
    closed = {"COMPANY_USER_DIR": "/sys/closed"}  # even to root
    assert "cannot keep their count" in call("company-search", code=1, TMPDIR="", **closed).stderr
    assert search(TMPDIR=home, **closed)["total"]
    assert "daily_operations" in refusal("company-search", TMPDIR=home, **closed)


def test_governing_imports_nothing_heavy():
    script = (
        "import sys; from jp_enterprise_query.service import caller, searches, service\n"
        "service.Service(caller.Caller.from_environment(caller.Data())).run(searches.search())\n"
        "print(*sys.modules)"
    )
    loaded = set(call(sys.executable, "-c", script).stdout.split())
    needs_posix("fcntl")
    assert not loaded & {"filelock", "asyncio", "logging", "uuid", "numpy"}
