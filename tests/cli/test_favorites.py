from concurrent.futures import ThreadPoolExecutor

import pytest

from jp_enterprise_query.search.searcher import Searcher
from tests.claude.support import call, company, personal, read, search, write
from tests.support import spawn

HANDWRITTEN = """\
# My shortlists
projects:
  outreach:  # this quarter
    companies:
      - corporate_number: {0}
        notes: "met at the fair"
      # the best lead
      - corporate_number: {1}  # call on Monday
"""


@pytest.fixture(autouse=True)
def numbers(sample, monkeypatch):
    monkeypatch.setenv("COMPANY_DATA", str(sample))
    with Searcher(sample) as searcher:
        return [best.corporate_number for best in searcher.search().companies[:6]]


def found(*arguments):
    return {row["corporate_number"] for row in search(*arguments)["companies"]}


def test_favorites_are_kept_by_project_and_serve_as_ids_and_seeds(numbers):
    company("favorites", "add", *numbers[:2], "--project", "2026", "--notes", "AI: #1")
    company("favorites", "add", numbers[2])
    [row] = search("--id", numbers[0])["companies"]
    listed = company("favorites", "list", "--project", "2026").stdout
    assert f"{numbers[0]}  {row['name']}  AI: #1" in listed
    assert found("--ids", "favorites:2026") == set(numbers[:2])
    company("similar", "--like", "favorites:2026")
    company("favorites", "remove", numbers[0])
    assert found("--ids", "favorites") == set(numbers[1:3])
    company("favorites", "remove", numbers[0], code=2)
    company("favorites", "add", "1234", code=2)


def test_handwritten_comments_survive_our_writes(numbers):
    path = write(personal("favorites.yaml"), HANDWRITTEN.format(*numbers))
    company("favorites", "add", numbers[2], "--project", "outreach")
    assert read(path).startswith(HANDWRITTEN.format(*numbers))
    company("favorites", "remove", numbers[0])
    assert f"# the best lead\n      - corporate_number: {numbers[1]}  # call on" in read(path)
    company("favorites", "remove", *numbers[1:3])
    company("favorites", "add", numbers[3], "--project", "outreach")
    assert all(words in read(path) for words in ("# My short", "# this quarter", "# the best"))
    assert found("--ids", "favorites") == {numbers[3]}


def test_concurrent_writers_lose_no_favorite(numbers):
    path = write(personal("favorites.yaml"), "# nothing but a comment\n")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda number: spawn("company", "favorites", "add", number), numbers))
    assert found("--ids", "favorites") == set(numbers)
    assert read(path).startswith("# nothing but a comment\n")


def test_a_malformed_file_is_named_and_not_overwritten(numbers):
    path = write(personal("favorites.yaml"), "projects: [")
    assert "favorites.yaml, line 1" in company("favorites", "add", numbers[0], code=2).stderr
    assert read(path) == "projects: ["


def test_preferences_apply_are_shown_and_give_way_to_flags():
    everything = search()["total"]
    write(
        personal("preferences.yaml"),
        "default_filters:\n  location: 東京都\n  max_employees: 100\n"
        "display:\n  language: ja\n  results_per_page: 3\n",
    )
    page = search()
    assert page["applied"]["location"] == ["東京都"]
    assert page["applied"]["max_employees"] == 100
    assert len(page["companies"]) == 3
    assert search("--location", "大阪")["applied"]["location"] == ["大阪府"]
    assert search("--no-personal")["total"] == everything


def test_the_blacklist_applies_is_shown_and_stops_the_search_when_broken(numbers):
    path = personal("blacklist.yaml")
    write(path, f"companies:\n- {numbers[0]}\n- corporate_number: '{numbers[1]}'\n  notes: ours\n")
    assert not found() & set(numbers[:2])
    assert "blacklist" in search()["applied"]
    write(path, f"companies:\n- {numbers[0]}\n- 7.01E+12\n")
    assert "blacklist.yaml, line 3" in call("company-search", code=2).stderr
    assert found("--no-personal") >= set(numbers)


def test_history_is_kept_by_date_until_turned_off():
    search("--location", "京都")
    write(personal("preferences.yaml"), "history: false")
    search("--location", "福岡")
    [day] = personal("history").glob("20??-??/??.md")
    assert "京都" in read(day)
    assert "福岡" not in read(day)


def test_a_history_that_cannot_be_written_does_not_fail_a_search(home):
    assert search(COMPANY_USER_DIR=write(home / "a file", "") / "personal")["total"]
