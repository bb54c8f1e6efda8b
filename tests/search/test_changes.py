"""The layers of changes, against reading the whole log."""

import random
from collections import Counter
from functools import partial

import pytest

from jp_enterprise_query import Filters, NoIndex, Searcher, View
from jp_enterprise_query.corpus.change_log import KINDS, Change, ChangeLog, without_repeats
from jp_enterprise_query.corpus.fields import texts
from jp_enterprise_query.index import layers
from tests.ingest.support import OSAKA, TOKYO, TOTTORI, Corpus, filing, numbered
from tests.support import number

COMPANIES = 60
DAYS = [f"2026-{month:02}-{day:02}" for month in (1, 2, 3) for day in (5, 6, 20)]


@pytest.fixture
def corpus(tmp_path):
    corpus = Corpus(tmp_path)
    corpus.labelled(*({"住所": "".join((TOKYO, OSAKA)[n % 2])} for n in range(COMPANIES)))
    return corpus


def log_at_random(corpus, chance, count):
    """With few days and values to choose from, many are repeats."""
    ChangeLog(corpus.folder.state).append(
        Change(
            chance.choice(DAYS),
            chance.choice(KINDS[:3] * 3 + KINDS),
            number(int(chance.triangular(1, COMPANIES + 5, 1))),
            chance.choice(DAYS),
            "register",
            *chance.choices([None, "甲", "乙"], k=2),
        )
        for _ in range(count)
    )


def check(corpus, chance):
    """Returns how many changes were compared."""
    compared = 0
    with Searcher(corpus.folder) as searcher:
        for _ in range(25):
            since, kinds = chance.choice(DAYS), chance.sample(KINDS, chance.choice([0, 0, 1, 3]))
            filters = Filters(location=chance.choice([(), "大阪"]), include_closed=True)
            companies = searcher.search(filters, View(limit=None)).companies
            here = {company.corporate_number: company["prefecture"] for company in companies}
            until = chance.choice([None, *(day for day in DAYS if day >= since)])
            expected = without_repeats(
                change
                for change in corpus.logged()
                if change.date >= since
                and change.kind in (kinds or KINDS)
                and change.corporate_number in here
            )
            expected = [change for change in expected if change.date <= (until or "9")]
            ask = partial(searcher.changes, since, filters, kinds=kinds, until=until)
            groups = ask(View(limit=0, group_by=("month", "kind"))).groups
            assert {(g["month"], g["kind"]): g["count"] for g in groups} == Counter(
                (change.date[:7], change.kind) for change in expected
            )
            groups = ask(View(limit=0, group_by=("prefecture", "kind"))).groups
            assert {(g["prefecture"], g["kind"]): g["count"] for g in groups} == Counter(
                (here[change.corporate_number], change.kind) for change in expected
            )
            view = View(limit=chance.choice([1, 7, 500]), offset=chance.choice([0, 0, 10]))
            page = ask(view)
            found = [(h.company.corporate_number, h.details["change"]) for h in page.hits]
            wanted = [(change.corporate_number, change.kind) for change in expected]
            assert (page.total, found) == (len(wanted), wanted[view.offset :][: view.limit])
            compared += len(found)
    return compared


@pytest.mark.parametrize("seed", range(3))
def test_pages_and_totals_equal_a_reading_of_the_log(corpus, monkeypatch, seed):
    monkeypatch.setattr(layers, "MOST_LAYERS", 6)
    chance, compared = random.Random(seed), Counter()
    for count in (120, 10, 60):
        log_at_random(corpus, chance, count)
        compared["not yet indexed"] += check(corpus, chance)
        corpus.labelled(*[{"事業内容": str(count)}] * 9)  # which gives these companies new rows
        compared["indexed"] += check(corpus, chance)
    assert min(compared.values()) > 200


def test_a_log_that_was_edited_is_read_as_it_is_now(corpus):
    chance = random.Random(0)
    log_at_random(corpus, chance, 100)
    corpus.build()
    first, second, _ = sorted(corpus.folder.state.glob("changes/*.jsonl"))
    first.unlink()
    second.write_bytes(b"".join(second.read_bytes().splitlines(keepends=True)[3:]))
    assert check(corpus, chance)
    corpus.build()
    assert check(corpus, chance)


def test_an_edit_that_keeps_the_log_s_size_and_end_names_the_file(corpus):
    log = ChangeLog(corpus.folder.state)
    log.append(Change(DAYS[0], "new", number(n), DAYS[0], "register") for n in range(1, 30))
    corpus.build()
    [file] = corpus.folder.state.glob("changes/*.jsonl")
    file.write_bytes(file.read_bytes().replace(number(1).encode(), number(40).encode()))
    with pytest.raises(NoIndex, match=r"2026-01\.jsonl was edited.*--rebuild"):
        corpus.changes()


def test_the_record_ends_on_the_date_of_the_prefectures_that_are_named(tmp_path):
    corpus, old, new = Corpus(tmp_path), "2026-01-09", "2026-07-31"
    for serial, (place, day) in enumerate([(TOKYO, old), (TOTTORI, new)], 1):
        rows = numbered([filing(serial, "2025-12-01", place=place)])
        corpus.register(*rows, name=f"00_all_{day.replace('-', '')}.csv")
    ends = [
        ({}, old),
        ({"location": "鳥取市"}, new),
        ({"where": "prefecture=鳥取"}, new),
        ({"location": ("東京", "鳥取")}, old),
        ({"location": ("東京", "鳥取"), "where": "city=鳥取市"}, new),
        ({"not_location": "鳥取"}, old),
        ({"location": "沖縄"}, old),
    ]
    with Searcher(corpus.folder) as searcher:
        for filters, end in ends:
            assert searcher.changes(old, Filters(**filters)).applied["covers"]["to"] == end, filters
        notes = searcher.changes("2026-03-01", Filters(location="東京")).notes
    assert any(f"ends on {old}, before 2026-03-01" in note for note in notes)


def test_advice_that_would_read_too_much_does_not_fail_an_empty_result(tmp_path, monkeypatch):
    corpus = Corpus(tmp_path)
    corpus.labelled(*[{"事業内容": "物流"}] * 3)
    ChangeLog(corpus.folder.state).append([Change(DAYS[0], "new", number(1), DAYS[0], "register")])
    monkeypatch.setattr(texts, "MOST_BODIES", 1)
    with Searcher(corpus.folder) as searcher:
        totals = [
            searcher.changes(DAYS[0], Filters(where=f"description~{word}")).total
            for word in ("物流", "宇宙")
        ]
    assert totals == [1, 0]
