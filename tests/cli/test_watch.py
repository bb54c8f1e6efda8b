import csv
import json
import lzma
import os
import time
from itertools import islice
from pathlib import Path

import openpyxl
import pytest

from jp_enterprise_query.ingest.importer import import_files
from jp_enterprise_query.locations import DataFolder
from tests.claude.support import company, enter_project, personal, read, write
from tests.ingest.support import TOTTORI, as_csv, filing
from tests.support import number, write_labelled

TOKYO, OSAKA = "東京都港区赤坂1-1", "大阪府大阪市北区梅田1-1"


@pytest.fixture(autouse=True)
def data(home, monkeypatch):
    monkeypatch.setenv("COMPANY_DATA", str(home / "data"))
    return home / "data"


def load(*addresses):
    rows = [{"address": address, "description": "人工知能の開発"} for address in addresses]
    import_files(DataFolder.at(Path.home() / "data"), [write_labelled(Path("raw.md"), rows)])


def changes(**options):
    lines = company("watch", "run", "--output", "jsonl", **options).stdout.splitlines()
    return [
        (row["watch"], row["change"], row["corporate_number"]) for row in map(json.loads, lines)
    ]


def test_a_run_reports_who_entered_and_left_once_and_from_anywhere():
    load(TOKYO, TOKYO, OSAKA)
    assert "Found: 2" in company("watch", "add", "ai", "AI", "--location", "東京").stdout
    assert company("watch", "list").stdout == "ai: query=AI; location=東京\n"
    assert changes() == []
    load(TOKYO, OSAKA, TOKYO, TOKYO)
    write(personal("blacklist.yaml"), f"- {number(1)}\n- {number(4)}")
    assert company("watch", "run", cwd="/", COMPANY_DATA="").stdout == (
        "ai: 1 entered, 1 left, 1 now\n"
        f"entered  {number(3)}  株式会社見本3  東京都  港区\n"
        f"left  {number(2)}  株式会社見本2  大阪府  大阪市北区\n"
    )
    assert company("watch", "run").stdout == ""
    company("watch", "add", "ai", code=2)
    company("watch", "remove", "ai")
    assert not list(personal("watches").iterdir())


def test_a_run_opens_the_index_only_when_something_could_have_changed():
    load(TOKYO, OSAKA)
    company("watch", "add", "mine", "--location", "東京")
    company("watch", "run")
    [history] = personal("history").rglob("*.md")
    calls = read(history)
    company("watch", "run")
    assert read(history) == calls
    saved = personal("watches/mine.json")
    write(saved, read(saved).replace("東京", "大阪"))
    assert changes() == [("mine", "entered", number(2)), ("mine", "left", number(1))]


def test_a_broken_watch_is_named_and_the_others_still_run():
    load(TOKYO)
    company("watch", "add", "good")
    text = read(personal("watches/good.json")).replace("{}", '{"min_employees": "few"}')
    broken = write(personal("watches/bad.json"), text)
    load(TOKYO, TOKYO)
    done = company("watch", "run", code=2)
    assert "bad.json" in done.stderr
    assert number(2) in done.stdout
    assert read(broken) == text
    company("watch", "add", "../outside", code=2)


def test_an_agent_gets_a_page_of_the_news_and_a_file_with_all_of_it(home, data, monkeypatch):
    write(enter_project(home, monkeypatch, data) / "config/guards.yaml", "max_results: 2")
    load(TOKYO)
    company("watch", "add", "all")
    load(*[TOKYO] * 4)
    assert len(changes(COMPANY_SESSION_ID="s1")) == 2
    assert len(read(personal("watches/all.txt")).splitlines()) == 3


@pytest.mark.realdata
def test_a_watch_on_tokyo_reports_what_a_real_daily_difference_did(real_data):
    with lzma.open(real_data / "nta/register_20251231.csv.xz", "rt", encoding="utf-8") as lines:
        register = write("register.csv", "".join(islice(lines, 500)))
    difference = real_data / "nta/diff_20260105.csv"
    current = {}

    def open_in_tokyo(path, encoding):
        for row in csv.reader(path.read_text(encoding).splitlines()):
            if row[2] == "99" or row[23] == "1":
                current[row[1]] = row
        return {n for n, r in current.items() if r[9] == "東京都" and not r[18] and r[29] != "1"}

    before, after = open_in_tokyo(register, "utf-8"), open_in_tokyo(difference, "cp932")
    company("import", register)
    company("watch", "add", "tokyo", "--location", "東京")
    company("import", difference)
    assert after - before
    assert [row for row in changes() if row[1] in ("entered", "left")] == [
        *(("tokyo", "entered", n) for n in sorted(after - before)),
        *(("tokyo", "left", n) for n in sorted(before - after)),
    ]


def test_a_watch_follows_its_synonyms_however_the_file_is_saved(home, monkeypatch, data):
    load(TOKYO)
    synonyms = enter_project(home, monkeypatch, data) / "memory/synonyms.txt"
    assert "Found: 0" in company("watch", "add", "ml", "深層学習").stdout
    assert changes() == []
    write(synonyms, "深層学習 = 人工知能\r\n".encode("cp932"))
    assert changes() == [("ml", "entered", number(1))]


def test_the_last_company_to_leave_a_category_is_news(data):
    def staged(stage):
        import_files(data, write_labelled(Path("raw.md"), [{"funding_stage": stage}]))

    staged("Series A")
    company("watch", "add", "early", "--funding-stage", "Series A")
    staged("Series B")
    assert changes() == [("early", "left", number(1))]


def publish(name, *filings):
    company("import", write(name, as_csv(filings)))


@pytest.fixture
def customers():
    publish("all_20251226.csv", *(filing(serial, "2025-12-26") for serial in range(1, 5)))
    rows = "".join(f"{number(serial)},{serial}課\n" for serial in range(1, 4))
    company("watch", "add", "mine", "--ids", write("crm.csv", "法人番号,担当\n" + rows))
    publish(
        "diff_20260105.csv",
        filing(1, "2026-01-05", "11", name="株式会社新見本"),
        filing(2, "2026-01-05", "12", TOTTORI),
        filing(3, "2026-01-05", "21", closed="2026-01-04", cause="01"),
        filing(4, "2026-01-05", "11", name="株式会社他人"),
    )
    return [
        ("mine", "closed", number(3)),
        ("mine", "moved", number(2)),
        ("mine", "renamed", number(1)),
    ]


def test_what_happened_to_a_list_is_news_once_for_an_agent_and_once_for_cron(customers):
    for reader in ({"COMPANY_SESSION_ID": "s1"}, {}):
        assert changes(**reader) == customers
        company("build", "--rebuild")
        assert changes(**reader) == []


def test_an_event_that_is_logged_again_is_no_news(customers, data):
    assert changes() == customers
    log = data / "state/changes/2026-01.jsonl"
    write(log, read(log) * 2)
    publish("diff_20260106.csv", filing(1, "2026-01-06", "12", TOTTORI, name="株式会社新見本"))
    assert changes() == [("mine", "moved", number(1))]


def test_a_loss_from_another_month_of_the_log_is_warned_of_and_hides_no_news(customers, data):
    assert changes() == customers
    (data / "state/changes/2026-01.jsonl").unlink()
    publish("diff_20260202.csv", filing(1, "2026-02-02", "12", TOTTORI, name="株式会社新見本"))
    done = company("watch", "run")
    assert f"moved  {number(1)}" in done.stdout and "--accept-loss" in done.stderr


def test_a_digest_has_the_owner_and_uses_up_the_news_only_when_it_is_written(customers):
    company("import", write("rank.csv", f"法人番号,ランク\n{number(1)},A\n"))
    company("watch", "run", "--out", write("news.xlsx", "mine"), code=2)
    company("watch", "run", "--out", "news.xlsx", "--force")
    header, *rows = openpyxl.load_workbook("news.xlsx").active.values
    assert header[-4:] == ("変更前", "変更後", "担当", "ランク")
    assert rows[-1][-4:] == ("株式会社見本1", "株式会社新見本", "1課", "A")
    assert (len(rows), changes()) == (3, [])


def test_adding_a_watch_says_which_rows_it_will_not_follow():
    load(TOKYO)
    done = company("watch", "add", "mine", "--ids", write("crm.csv", "会社名\n株式会社まぼろし\n"))
    assert "1 row of crm.csv could not be resolved" in done.stderr


def test_stale_data_is_warned_of_even_when_nothing_has_changed(customers):
    for _ in range(2):
        assert "stale: it dates from 2026-01-05" in company("watch", "run").stderr


def test_a_watch_of_a_current_prefecture_is_not_stale_for_another_ones_age():
    today = time.strftime("%Y%m%d")
    old = write("13_tokyo_all_20260105.csv", as_csv([filing(1, "2026-01-05")]))
    new = write(f"31_tottori_all_{today}.csv", as_csv([filing(2, "2026-01-05", place=TOTTORI)]))
    company("import", old, new)
    for name, place in (("current", "鳥取"), ("old", "東京")):
        company("watch", "add", name, "--location", place)
        assert ("stale" in company("watch", "run", name).stderr) == (name == "old")


def test_a_company_whose_file_is_broken_has_not_left(data):
    load(TOKYO, TOKYO)
    company("watch", "add", "all")
    first, second = sorted(data.glob("companies/*/*.md"))
    text = read(first)
    write(first, "---\nname: [\n")
    second.unlink()
    company("build", code=None)
    done = company("watch", "run")
    assert first.stem in done.stderr and first.stem not in done.stdout
    assert f"left  {second.stem}" in done.stdout
    write(first, text)
    company("build")
    assert changes() == []


def test_a_last_run_of_the_first_release_gets_the_changes_published_since(customers):
    last = personal("watches/mine.last")
    write(last, "stamp\n" + read(last).partition("\n")[2])
    os.utime(last, (0, time.mktime((2026, 1, 2, 0, 0, 0, 0, 0, -1))))
    assert changes() == customers


def rename(serial):
    rows = [{"corporate_number": number(serial), "name": f"株式会社改名{serial}"}]
    import_files(DataFolder.at(Path.home() / "data"), [write_labelled(Path("raw.md"), rows)])


def test_a_watch_on_favorites_follows_them():
    load(TOKYO, TOKYO, TOKYO)
    company("favorites", "add", number(1))
    company("watch", "add", "mine", "--ids", "favorites", "--id", number(3))
    company("favorites", "add", number(2))
    company("favorites", "remove", number(1))
    for serial in (1, 2, 3):
        rename(serial)
    assert {(what, n) for _, what, n in changes()} == {
        ("entered", number(2)),
        ("left", number(1)),
        ("renamed", number(2)),
        ("renamed", number(3)),
    }
    assert changes() == []


def test_a_watch_follows_its_files_from_anywhere_and_outlives_them():
    load(TOKYO, TOKYO, TOKYO)
    Path("mine.csv").write_text(f"法人番号,担当\n{number(1)},一課\n", "utf-8")
    Path("others.txt").write_text(number(3))
    company("watch", "add", "mine", "--ids", "mine.csv")
    company("watch", "add", "rest", "--exclude", "others.txt")
    Path("mine.csv").write_text(
        f"法人番号,担当\n{number(1)},一課\n{number(2)},二課\n{number(2)},三課\n", "utf-8"
    )
    Path("others.txt").write_text(f"{number(2)}\n{number(3)}\n")
    rename(2)
    company("watch", "run", "--out", Path("news.csv").absolute(), cwd="/")
    rows = list(csv.DictReader(Path("news.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["watch"], row["change"], row["担当"]) for row in rows] == [
        ("mine", "entered", "二課; 三課"),
        ("mine", "renamed", "二課; 三課"),
        ("rest", "left", ""),
    ]
    Path("mine.csv").unlink()
    rename(1)
    done = company("watch", "run", "mine")
    assert "改名1" in done.stdout and "mine.csv" in done.stderr


@pytest.mark.parametrize("flags", [[], ["--own-business"]], ids=["query", "own"])
def test_wider_rules_for_matching_are_no_news(flags):
    def load_texts(*texts):
        rows = [{"address": TOKYO, "description": text} for text in texts]
        import_files(DataFolder.at(Path.home() / "data"), [write_labelled(Path("raw.md"), rows)])

    load_texts("金型製造", "金型の製造")
    company("watch", "add", "dies", "金型製造", *flags)
    last = personal("watches/dies.last")  # as it was when only the phrase matched
    write(last, read(last).replace(', "rules": 3', "").replace(f"{number(2)}\n", ""))
    load_texts("金型製造", "金型の製造", "金型製造の工場")
    assert changes() == [("dies", "entered", number(3))]
    load_texts("金型製造", "金型の製造", "金型製造の工場", "金型を製造する")
    assert changes() == [("dies", "entered", number(4))]


def test_wider_rules_for_names_are_no_news():
    def load_names(*names):
        rows = [{"address": TOKYO, "name": name} for name in names]
        import_files(DataFolder.at(Path.home() / "data"), [write_labelled(Path("raw.md"), rows)])

    load_names("青葉信金サービス", "青葉信用金庫")
    company("watch", "add", "banks", "--name", "信金")
    last = personal("watches/banks.last")
    write(last, read(last).replace('"rules": 3', '"rules": 2').replace(f"{number(2)}\n", ""))
    load_names("青葉信金サービス", "青葉信用金庫", "若葉信用金庫")
    assert changes() == [("banks", "entered", number(3))]
