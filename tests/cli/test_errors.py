"""What the search commands do with a bad request or a bad index."""

import random
import shlex
import shutil

import apsw
import pytest

from jp_enterprise_query import BadRequest, Filters, NoIndex, Searcher, View
from tests.support import run


@pytest.fixture
def db(sample, tmp_path):
    return shutil.copy(sample / "enterprises.db", tmp_path / "enterprises.db")


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("company-search --max-emp 50", "--max-employees"),
        ("company-search --min-employees 50 --max-employees 10", "Swap"),
        ("company-search --founded-after 2020 --founded-before 2010", "Swap"),
        ("company-search --founded-after 2020-13", "2015-04"),
        ("company-search --founded-after ''", "2015-04"),
        ("company-search --min-capital たくさん", "1億"),
        ("company-search --location 府中市", "広島県府中市"),
        ("company-search --funding-stage 'Series Z'", "Series A"),
        ("company-search --sort height", "employees"),
        ("company-search --sort score", "dr_score"),
        ("company-search --name '\udc80'", "UTF-8"),
        ("company watch add mine -E", "query"),
        ("company-search --group-by height", "prefecture"),
        ("company-search --group-by ''", "prefecture"),
        ("company-search --fields name,height", "employees"),
        ("company-search --id 123", "--name"),
        ("company-search --ids nowhere.csv", "nowhere.csv"),
        ("company-search --all --limit 5", "Drop one"),
        ("company-search --output xlsx", "--out"),
        ("company-grep 'NOT 受託'", "only excludes"),
        ("company-grep -E '(a'", "-F"),
        ("company-grep -E -F a", "Choose one"),
        ("company-grep -F '\udc80'", "UTF-8"),
        ("company-grep 開発 --max-emp 50", "--max-employees"),
        ("company-grep --locaton", "--location"),
        ("company-grep AI 開発", "uote"),
    ],
    ids=ascii,
)
def test_a_bad_request_is_a_short_error_that_says_what_to_do(sample, line, advice):
    done = run(*shlex.split(line), "--data", sample, code=2)
    assert advice in done.stderr and done.stdout == "" and len(done.stderr.splitlines()) <= 4


def test_no_hits_is_no_error(sample):
    assert run("company-grep", "潜水艦", "--data", sample).stdout.endswith("Found: 0 companies\n")


def test_a_missing_index_is_not_created(tmp_path):
    assert "company import" in run("company-search", "--data", tmp_path / "no", code=3).stderr
    assert "company import" in run("company-grep", "a", "--data", tmp_path, code=3).stderr
    assert "company import" in run("company-search", "--data", "~nobody0/d", code=3).stderr
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "spoil",
    [
        lambda data: b"",
        lambda data: b"not a database" * 100,
        lambda data: data[: len(data) // 2],
        "PRAGMA user_version = 999",
        "UPDATE meta SET value = '\"other\"' WHERE key = 'tokenizer'",
        "UPDATE bitmaps SET rows = x'ff00ff00ff'",
        "UPDATE texts SET zstd = x'00'",
        "DELETE FROM texts",
        "DROP TABLE forms",
    ],
    ids=lambda spoil: spoil if isinstance(spoil, str) else "bytes",
)
def test_a_damaged_or_outdated_index_says_to_rebuild_and_is_left_as_it_is(db, spoil):
    if isinstance(spoil, str):
        apsw.Connection(str(db)).execute(spoil).connection.close()
    else:
        db.write_bytes(spoil(db.read_bytes()))
    before = db.read_bytes()
    done = run("company-grep", "開発", "--data", db.parent, code=3)
    assert "`company build" in done.stderr and db.read_bytes() == before


def test_random_damage_gives_an_answer_or_the_advice_to_rebuild(db):
    chance, sound, answered = random.Random(0), db.read_bytes(), 0
    for _ in range(150):
        spoilt = bytearray(sound)
        for start in chance.choices(range(len(sound) - 8), k=chance.choice([1, 10, 40])):
            spoilt[start : start + 8] = chance.randbytes(8)
        db.write_bytes(spoilt)
        try:
            with Searcher(db.parent) as searcher:
                searcher.search(Filters(max_employees=50), View(sort="prefecture"))
                searcher.search(Filters(name="テック"), View(group_by=("city", "founded")))
                searcher.grep("開発 OR コンサル", view=View(limit=3))
                searcher.grep("開発", view=View(limit=3), mode="literal")
        except (NoIndex, BadRequest):
            continue
        answered += 1
    assert 0 < answered < 150


def test_a_query_changes_nothing_in_the_data_folder(db):
    before = db.read_bytes(), db.stat().st_mtime_ns
    run("company-search", "--name", "テック", "--data", db.parent)
    run("company-grep", "--any", "介護の記録", "--data", db.parent)
    assert (db.read_bytes(), db.stat().st_mtime_ns) == before and [*db.parent.iterdir()] == [db]
