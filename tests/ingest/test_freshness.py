"""How old the data is, and which days are missing from it."""

import lzma

import pytest

from jp_enterprise_query import Filters, Searcher
from jp_enterprise_query.japanese.dates import working_days
from tests.cli.test_faults import interrupt
from tests.ingest.support import OSAKA, TOKYO, TOTTORI, Corpus, as_csv, filing, numbered
from tests.support import run, run_json

FRIDAY, TUESDAY, WEDNESDAY, THURSDAY = "2026-01-09", "2026-01-13", "2026-01-14", "2026-01-15"


@pytest.fixture
def corpus(tmp_path):
    return Corpus(tmp_path)  # the kind of store makes no difference here


def full(corpus, day, *places):
    rows = [filing(n, "2025-12-01", place=place) for n, place in enumerate(places * 2, 1)]
    return corpus.register(*numbered(rows), name=f"00_all_{day.replace('-', '')}.csv")


def test_a_search_of_a_prefecture_that_is_not_loaded_says_so(corpus):
    full(corpus, FRIDAY, TOTTORI)
    with Searcher(corpus.folder) as searcher:
        [note] = [n for n in searcher.search(Filters(location="島根")).notes if "not loaded" in n]
        assert "--prefecture 島根県" in note
        assert not [n for n in searcher.search(Filters(location="米子")).notes if "loaded" in n]


def daily(corpus, day):
    return corpus.difference(day, filing(int(day[-2:]), day))


def status(corpus):
    return run_json("company", "status", "--data", corpus.root)


def gaps(corpus):
    with Searcher(corpus.folder) as searcher:
        return [day for gap in searcher.freshness.gaps for day in gap.days]


def test_a_weekend_and_a_holiday_are_no_gap(corpus):
    full(corpus, FRIDAY, TOKYO)
    assert (daily(corpus, TUESDAY).notes, gaps(corpus)) == ([], [])


def test_a_skipped_working_day_is_named_everywhere_until_it_is_imported(corpus):
    full(corpus, FRIDAY, TOKYO)
    assert TUESDAY in daily(corpus, WEDNESDAY).notes[0]
    assert status(corpus)["gaps"][0]["days"] == [TUESDAY]
    commands = [["company", "status"], ["company", "verify"], ["company-search"]]
    commands += [["company-grep", "見本"], ["company", "changes", "--since", FRIDAY]]
    for command in commands:
        assert (
            f"differences of {TUESDAY} are missing" in run(*command, "--data", corpus.root).stdout
        )
    daily(corpus, TUESDAY)
    assert not any("missing" in run(*command, "--data", corpus.root).stdout for command in commands)


def test_a_killed_difference_is_a_gap_after_the_next_day_s(corpus):
    full(corpus, FRIDAY, TOKYO)
    killed = corpus.inputs / "diff_20260113.csv"
    killed.write_text(as_csv(filing(n, TUESDAY) for n in range(20, 30)), "utf-8")
    moment = ("open", "/changes/", 1) if corpus.is_packed else ("os.rename", "13_東京都/", 3)
    interrupt("killed", moment, "import", killed, "--data", corpus.root)
    daily(corpus, WEDNESDAY)
    assert (gaps(corpus), len(corpus.serials()) < 13) == ([TUESDAY], True)
    corpus.load(killed)
    assert (gaps(corpus), len(corpus.serials())) == ([], 13)


def test_a_difference_with_a_rejected_row_is_incomplete(corpus):
    full(corpus, FRIDAY, TOKYO)
    corpus.difference(TUESDAY, filing(20, TUESDAY), ["2", "7.99E+12", *filing(21, TUESDAY)[2:]])
    assert gaps(corpus) == [TUESDAY]


def test_a_later_full_file_fills_a_gap_for_its_own_prefectures(corpus):
    full(corpus, FRIDAY, TOKYO, TOTTORI)
    daily(corpus, WEDNESDAY)
    full(corpus, THURSDAY, TOTTORI)
    with Searcher(corpus.folder) as searcher:
        notes = [searcher.search(Filters(location=place)).notes for place in ("鳥取", "東京", None)]
    assert ["東京都 may be missing" in "".join(each) for each in notes] == [False, True, True]
    full(corpus, THURSDAY, TOKYO)
    assert gaps(corpus) == []


def test_a_part_of_a_full_file_is_a_gap_until_the_rest_arrives(corpus):
    rows = numbered([filing(n, f"2025-12-0{n}") for n in range(1, 5)])
    [note] = corpus.register(*rows[2:], name="13_tokyo_all_20260109_02.csv").notes
    assert "other parts" in note
    assert corpus.register(*rows[:2], name="13_tokyo_all_20260109_01.csv").notes == []


def test_importing_a_list_does_not_make_the_register_look_current(corpus):
    full(corpus, FRIDAY, TOKYO)
    corpus.edinet((1, "見本", "港区芝1-1", "1", ""))
    corpus.labelled({"従業員数": 3})
    found = status(corpus)
    assert found["data_date"] == FRIDAY
    as_of = {source: dates["as_of"] for source, dates in found["source_dates"].items()}
    assert as_of == {"register": FRIDAY, "edinet": "2026-10-05", "file:list": None}


@pytest.mark.parametrize(("listed", "date"), [(1, None), (3, "2020-04-01")])
def test_a_dated_list_dates_the_folder_only_if_it_has_much_of_it(corpus, listed, date):
    corpus.labelled(*[{"従業員数": 3}] * 4)
    corpus.labelled(*[{"資本金": "1億円"}] * listed, name="bought_2020-04-01.md")
    with Searcher(corpus.folder) as searcher:
        assert searcher.search().data_date == date


def test_one_prefecture_s_new_file_does_not_date_the_others(corpus):
    full(corpus, FRIDAY, TOKYO, OSAKA)
    full(corpus, "2026-07-31", TOTTORI)
    assert status(corpus)["data_date"] == FRIDAY
    assert "2026-07-31 for 鳥取県" in run("company", "status", "--data", corpus.root).stdout


def test_changes_says_which_period_it_covers(corpus):
    full(corpus, FRIDAY, TOKYO)
    daily(corpus, TUESDAY)
    with Searcher(corpus.folder) as searcher:
        late, early = (searcher.changes(since) for since in ("2026-11-01", "2020-01-01"))
    assert (late.total, late.applied["covers"]) == (0, {"from": FRIDAY, "to": TUESDAY})
    assert f"ends on {TUESDAY}, before 2026-11-01" in late.notes[-1]
    assert any(f"starts on {FRIDAY}" in note for note in early.notes)


def test_the_record_of_a_prefecture_that_was_added_later_starts_later(corpus):
    added = "2026-07-31"
    full(corpus, FRIDAY, TOKYO)
    rows = numbered([filing(9, "2025-12-01", place=TOTTORI)])
    corpus.register(*rows, name="31_tottori_all_20260731.csv")
    with Searcher(corpus.folder) as searcher:
        tokyo, tottori, both = (
            searcher.changes("2026-03-01", Filters(location=place))
            for place in ("東京", "鳥取", None)
        )
    starts = [page.applied["covers"]["from"] for page in (tokyo, tottori, both)]
    assert starts == [FRIDAY, added, added]
    assert "starts on" not in "".join(tokyo.notes)
    assert f"starts on {added}." in "".join(tottori.notes)
    assert f"starts on {FRIDAY} for 東京都, {added} for 鳥取県." in "".join(both.notes)


def test_the_new_year_and_golden_week_have_no_working_days():
    assert list(working_days("2025-12-25", "2026-01-05")) == ["2025-12-26", "2026-01-05"]
    assert list(working_days("2026-05-01", "2026-05-07")) == ["2026-05-07"]


@pytest.mark.realdata
def test_the_working_days_are_those_on_which_the_register_was_updated(real_data):
    with lzma.open(real_data / "nta/register_20251231.csv.xz") as lines:
        every = {line.split(b",", 5)[4] for line in lines}
    days = {day.decode() for day in every if day > b"2022"}
    assert sorted(days) == list(working_days("2021-12-31", max(days)))


def test_a_difference_with_rows_filtered_out_leaves_its_day_missing(corpus):
    full(corpus, FRIDAY, TOKYO)
    daily(corpus, WEDNESDAY)
    rows = numbered([filing(serial, TUESDAY) for serial in range(20, 29)])
    corpus.difference(TUESDAY, *rows[::3])
    assert gaps(corpus) == [TUESDAY]
    corpus.difference(TUESDAY, *rows)
    assert gaps(corpus) == []
