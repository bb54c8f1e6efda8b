import os
import stat
from concurrent.futures import ThreadPoolExecutor

import pytest

from jp_enterprise_query.claude.session import Session
from jp_enterprise_query.claude.skill import workspaces
from tests.claude.support import company, personal, read, working, write
from tests.support import ON_WINDOWS, spawn


@pytest.fixture(autouse=True)
def in_a_session(monkeypatch):
    monkeypatch.setenv("COMPANY_SESSION_ID", "s1")


def record(session="s1", command="company-grep AI"):
    Session(session).record("grep", command, "7 companies", 8)


def test_a_task_moves_between_active_and_watching_and_other_text_stays():
    company("session", "plan", "HR Tech", "--notes", "about 50")
    write(working("plan.md"), read(working("plan.md")) + "\nA thought of my own.\n")
    company("session", "plan", "HR Tech", "--status", "completed")
    company("session", "plan", "Contacts")
    company("session", "plan", "Contacts", "--watching", "the user confirms")
    active, watching = company("session").stdout.split("## Watching")
    assert "| HR Tech | completed |" in active
    assert "| about 50 |" in active
    assert "Contacts" not in active
    assert "| Contacts | the user confirms |" in watching
    assert "A thought of my own." in watching


def test_concurrent_writers_lose_no_task():
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda n: spawn("company", "session", "plan", f"task {n}"), range(6)))
    assert read(working("plan.md")).count("| task ") == 6


def test_a_saved_plan_and_log_outlive_the_session():
    record()
    company("session", "plan", "HR Tech")
    company("session", "save", "plan", "--name", "hr")
    company("session", "save", "log")
    record(command="company-grep DX")
    company("session", "save", "log")
    company("session", "end")
    assert not working("").parent.exists()
    assert "HR Tech" in read(personal("saved_plans/hr.md"))
    [log] = personal("history").glob("*.md")
    assert [read(log).count(word) for word in ("AI", "DX")] == [1, 1]
    company("session", "save", "plan", "--name", "../hr", code=2)


def test_ending_twice_at_once_gives_one_history_entry():
    record()
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: spawn("company", "session", "end"), range(2)))
    [entry] = read(personal("HISTORY.md")).splitlines()
    assert entry.startswith("[20")
    assert entry.endswith("Session s1: grep 1. `company-grep AI` → 7 companies")


def test_an_id_stays_in_its_root_and_in_a_private_folder_of_its_own():
    identifiers = ["../a", "..", "/a", "a", "長" * 300]
    for identifier in identifiers:
        record(identifier)
    made = list(workspaces().iterdir())
    assert len(made) == len(identifiers)
    assert {path.name for path in workspaces().parent.iterdir()} == {"workspaces", "personal"}
    assert ON_WINDOWS or {stat.S_IMODE(folder.stat().st_mode) for folder in made} == {0o700}


def test_a_stale_session_expires_into_its_owners_history(home, monkeypatch):
    monkeypatch.setenv("COMPANY_WORKSPACES", str(home / "app/workspaces"))
    monkeypatch.setenv("COMPANY_USER_DIR", str(home / "app/users/1"))
    record("old")
    record("recent")
    hosts = write(home / "app/workspaces/old/upload.csv", "")
    write(working("plan.md", "old"), "- call back\n")
    os.utime(working("session.jsonl", "old"), (0, 0))
    company("session", "show", COMPANY_USER_DIR=home / "app/users/2")
    assert not working("", "old").exists()
    assert working("", "recent").exists()
    assert hosts.exists()
    assert "Session old" in read(home / "app/users/1/HISTORY.md")
    assert read(home / "app/users/1/saved_plans/old.md") == "- call back\n"


def test_outside_a_session_the_error_says_how_to_name_one():
    assert "COMPANY_SESSION_ID" in company("session", code=2, COMPANY_SESSION_ID="").stderr
