"""A folder that has lost something says so, and what it advises makes it whole again."""

import os
import random
import re
import shutil
from contextlib import closing
from unittest.mock import patch

import apsw
import pytest

from jp_enterprise_query import BadRequest, Searcher
from jp_enterprise_query.corpus import pack as pack_module
from jp_enterprise_query.corpus.change_log import ChangeLog
from jp_enterprise_query.corpus.pack import PAGE_BYTES
from jp_enterprise_query.ingest.packing import pack, unpack, unpack_all
from jp_enterprise_query.ingest.recovery import readable_files
from tests.cli.test_fetch import fetch, mirror  # noqa: F401
from tests.ingest.support import OSAKA, TOKYO, Corpus, filing, numbered
from tests.support import number, run, run_json

HERE, MOVED = ({"住所": "".join(place), "従業員数": 35} for place in (TOKYO, OSAKA))
COMPANIES = 200
ACCEPT = "company verify --accept-loss"


def company(corpus, *words, **options):
    return run("company", *words, "--data", corpus.root, **options)


def report(corpus, *words, **options):
    return run_json("company", *words, "--data", corpus.root, **options)


def commands_in(*texts):
    return re.findall(r"`(company [a-z -]+)`", " ".join(texts))


def named_by_status(corpus):
    return commands_in(*report(corpus, "status")["notes"])


def named_by_verify(corpus):
    done = company(corpus, "verify", code=None)
    assert done.returncode
    return commands_in(done.stderr)


def follow(corpus, command):
    company(corpus, *command.split()[1:])
    company(corpus, "verify")


def sql(path, statement):
    with closing(apsw.Connection(str(path))) as db:
        return db.execute(statement).fetchall()


def copy_of(corpus, place):
    shutil.copytree(corpus.inputs, place)
    return Corpus(place, "packed")


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """It has a dictionary, documents that fill more than a page, and pages that were freed."""
    corpus, chance = Corpus(tmp_path_factory.mktemp("large"), "packed"), random.Random(0)
    texts = (chance.randbytes(9000 if n % 100 == 50 else 40).hex() for n in range(COMPANIES))
    with patch.object(pack_module, "_FEWEST_SAMPLES", 100):
        corpus.labelled(*(HERE | {"備考": text} for text in texts))
    corpus.labelled(*[MOVED | {"備考": "なし"}] * 60)
    return corpus


def test_every_document_whose_bytes_are_left_is_read_whatever_page_is_damaged(large, tmp_path):
    whole, documents, chance = large.folder.pack.read_bytes(), large.contents(), random.Random(0)
    stamps = {stamp for (stamp,) in sql(large.folder.db, "SELECT stamp FROM companies")}
    rows = sql(large.folder.pack, "SELECT zstd FROM documents")
    # A row starts up to 24 bytes before its frame. One that spans pages is not found whole.
    spans = [(at - 24, at + len(frame)) for (frame,) in rows if (at := whole.rfind(frame)) > 0]
    assert sql(large.folder.pack, "SELECT id FROM dictionaries")
    size, path = len(whole), tmp_path / "companies.pack"
    holes = [(page, page + PAGE_BYTES) for page in range(0, size, PAGE_BYTES)]
    holes += [(page + 4000, page + 4100) for page, _ in holes[::3]]
    holes += [(size - 2 * PAGE_BYTES, size), (size - 10_000, size)]
    for start, end in holes:
        filling = chance.choice([bytes, chance.randbytes])(end - start) if end < size else b""
        path.write_bytes(whole[:start] + filling + whole[end:])
        found = {f"companies/{file}": data for file, data in readable_files(path, stamps) if data}
        assert found.items() <= documents.items()
        assert len(found) >= sum(last <= start or first >= end for first, last in spans), start
    assert len(spans) > 190 and list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("has_index", [True, False])
def test_a_cut_pack_is_saved_its_loss_counted_and_imports_bring_back_the_rest(
    large, tmp_path, has_index
):
    corpus = copy_of(large, tmp_path / "cut")
    [(frame,)] = sql(corpus.folder.pack, "SELECT zstd FROM documents ORDER BY id DESC LIMIT 1")
    os.truncate(corpus.folder.pack, corpus.folder.pack.read_bytes().rindex(frame))
    if has_index:
        assert "company unpack" in named_by_status(corpus)
    else:
        corpus.folder.db.unlink()
    said = company(corpus, "unpack", code=1).stderr
    saved = {path.stem for path in corpus.folder.companies.rglob("*.md")}
    assert 100 < len(saved) < COMPANIES and f"{len(saved)} now have" in said
    if has_index:
        lost = (corpus.folder.state / "lost.txt").read_text().split()
        assert sorted([*saved, *lost]) == sorted(map(number, range(1, COMPANIES + 1)))
        assert f"{len(lost)} could not" in said
    corpus.folder.pack.unlink()
    assert corpus.build().companies == len(saved)
    assert [gap["file"] for gap in report(corpus, "status")["gaps"]] == ["list.md"]
    assert corpus.labelled(*[HERE] * COMPANIES).companies == COMPANIES
    assert report(corpus, "status")["gaps"] == []


@pytest.fixture(scope="module")
def two_days(tmp_path_factory):
    """A backup, and the folder after one more difference."""
    place = tmp_path_factory.mktemp("two_days")
    corpus = Corpus(place / "now", "packed")
    rows = numbered([filing(serial, "2025-12-01") for serial in (1, 2, 3)])
    corpus.register(*rows, name="13_tokyo_all_20260105.csv")
    backup = copy_of(corpus, place / "backup")
    rows = numbered([filing(1, "2026-01-06", "12", OSAKA), filing(4, "2026-01-06")])
    corpus.difference("2026-01-06", *rows)
    return backup, corpus


@pytest.fixture
def backup(two_days):
    return two_days[0]


@pytest.fixture
def corpus(two_days, tmp_path):
    return copy_of(two_days[1], tmp_path / "copy")


@pytest.mark.parametrize("loss", ["older", "missing"])
def test_a_pack_that_lacks_an_import_stops_every_writer_until_that_is_accepted(
    corpus, backup, loss
):
    documents, changes = corpus.contents(), corpus.changes()
    corpus.folder.pack.unlink()
    if loss == "older":
        shutil.copy(backup.folder.pack, corpus.folder.pack)
    for attempt in (
        corpus.build,
        lambda: corpus.build(rebuild=True),
        lambda: corpus.labelled({}),
        lambda: corpus.labelled({}, index=False),
        lambda: pack(corpus.folder),
        lambda: unpack(corpus.folder, [number(1)]),
        lambda: unpack_all(corpus.folder),
    ):
        with pytest.raises(BadRequest, match=f"companies.pack is {loss}"):
            attempt()
    assert corpus.serials() == [1, 2, 3, 4]
    assert named_by_status(corpus)[-1] == named_by_verify(corpus)[-1] == ACCEPT

    follow(corpus, ACCEPT)
    assert corpus.serials() == ([1, 2, 3] if loss == "older" else [])
    gaps = report(corpus, "status")["gaps"]
    assert ["2026-01-06"] in [gap["days"] for gap in gaps]
    corpus.load(*sorted(corpus.inputs.glob("*.csv")))
    assert (corpus.contents(), corpus.changes(), corpus.problems()) == (documents, changes, [])
    assert report(corpus, "status")["notes"] == []


def test_an_older_pack_is_noticed_without_the_index_and_after_a_convert(corpus):
    older = corpus.folder.pack.read_bytes()
    corpus.labelled({"corporate_number": number(9)}, index=False)
    corpus.folder.pack.write_bytes(older)
    corpus.folder.db.unlink()
    with pytest.raises(BadRequest, match="older"):
        corpus.build()


def test_without_a_revision_on_record_a_smaller_pack_is_older(corpus, backup, large):
    size = large.folder.pack.stat().st_size
    (corpus.folder.state / "last_pack").write_text(f"1 {size} 1")
    with pytest.raises(BadRequest, match="older"):
        corpus.build()
    shutil.copy(large.folder.pack, corpus.folder.pack)
    assert named_by_status(corpus) == []


@pytest.mark.parametrize("how", ["over the folder", "in place of it"])
def test_a_whole_backup_is_restored_under_the_newer_index(corpus, backup, how):
    if how == "in place of it":
        shutil.rmtree(corpus.folder.state)
    shutil.copytree(backup.folder.state, corpus.folder.state, dirs_exist_ok=True)
    shutil.copy(backup.folder.pack, corpus.folder.pack)
    assert named_by_verify(corpus) == ["company build"]
    follow(corpus, "company build")
    assert (corpus.serials(location="東京"), report(corpus, "status")["notes"]) == ([1, 2, 3], [])


def test_the_newer_pack_put_back_ends_the_refusal(corpus, backup):
    newer = corpus.folder.pack.read_bytes()
    shutil.copy(backup.folder.pack, corpus.folder.pack)
    company(corpus, "build", code=2)
    corpus.folder.pack.write_bytes(newer)
    sql(corpus.folder.pack, "VACUUM")  # as a backup by SQLite has other bytes
    assert corpus.build().companies == 4


def alter(path):
    """As a failing disk does, which changes neither its size nor its time."""
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"2026-01-06", bytes(10), 1))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


LOG_DAMAGE = {
    "deleted": lambda path: shutil.rmtree(path.parent),
    "cut": lambda path: os.truncate(path, path.stat().st_size - 30),
    "cut at a line": lambda path: path.write_bytes(path.read_bytes().splitlines(True)[0]),
}


def log_of(corpus):
    return corpus.folder.state / "changes/2026-01.jsonl"


def named_by_changes(corpus, since="2026-01"):
    with Searcher(corpus.folder) as searcher:
        return commands_in(*searcher.changes(since).notes)


@pytest.mark.parametrize("damage", LOG_DAMAGE)
def test_a_loss_from_the_log_shows_through_later_writers_until_it_is_accepted(corpus, damage):
    LOG_DAMAGE[damage](log_of(corpus))
    assert named_by_verify(corpus) == named_by_changes(corpus) == [ACCEPT]
    corpus.difference("2026-01-07", *numbered([filing(n, "2026-01-07") for n in range(5, 20)]))
    corpus.folder.db.unlink()
    corpus.build()
    assert named_by_verify(corpus) == named_by_status(corpus) == [ACCEPT]
    assert (named_by_changes(corpus), named_by_changes(corpus, "2026-02")) == ([ACCEPT], [])
    follow(corpus, ACCEPT)
    assert (named_by_status(corpus), len(corpus.serials())) == ([], 19)
    assert "2026-01 were lost" in report(corpus, "changes", "--since", "2026")["notes"][0]


def test_a_log_that_is_put_back_is_whole_again(corpus):
    whole, changes = log_of(corpus).read_bytes(), corpus.changes()
    alter(log_of(corpus))
    assert named_by_verify(corpus) == [ACCEPT]
    log_of(corpus).unlink()
    corpus.build()
    log_of(corpus).write_bytes(whole)
    assert (corpus.changes(), corpus.problems(), named_by_status(corpus)) == (changes, [], [])


def test_the_index_shows_a_loss_from_a_log_that_has_no_checksums(corpus):
    (corpus.folder.state / "changes.checksums.json").unlink()
    log_of(corpus).unlink()
    assert named_by_changes(corpus) == [ACCEPT]
    corpus.build(rebuild=True)
    assert named_by_verify(corpus) == [ACCEPT]


@pytest.mark.parametrize("was_cut", [False, True])
def test_a_retraction_is_no_loss_though_nothing_follows_it_and_it_hides_none(corpus, was_cut):
    if was_cut:
        LOG_DAMAGE["cut"](log_of(corpus))
    ChangeLog(corpus.folder.state).retract(lambda its: its.corporate_number == number(1))
    assert named_by_status(corpus) == [ACCEPT] * was_cut
    corpus.build()
    assert len(corpus.problems()) == was_cut


@pytest.mark.parametrize(
    "change",
    [
        "name = '別の名'",
        "employees = 'many'",
        "prefecture = '沖縄県'",
        "corporate_number = '1'",
        "extra = '{'",
        "extra = '[1]'",
        "former_names = 5",
        "name = '別の名', stamp = NULL",
    ],
)
def test_the_command_that_verify_names_fixes_a_bad_value_in_the_index(corpus, change):
    sql(corpus.folder.db, f"UPDATE companies SET {change} WHERE corporate_number = '{number(2)}'")
    [command] = named_by_verify(corpus)
    follow(corpus, command)
    assert corpus[2].name == "株式会社見本2"


def test_verify_names_the_quick_build_for_edits_and_what_must_come_before_it(corpus):
    corpus.edit(2, "見本2", "手直し")
    assert named_by_verify(corpus) == ["company build"]
    follow(corpus, "company build")
    copy = shutil.copy(corpus.file(2), corpus.folder.companies / "写し.md")
    assert "remove" in report(corpus, "verify", code=1)["advice"][0]
    copy.unlink()
    corpus.folder.unindexed.touch()
    [command] = named_by_status(corpus)
    follow(corpus, command)
    assert (named_by_status(corpus), corpus[2].name) == ([], "株式会社手直し")


def test_a_damaged_pack_is_not_accepted_as_it_is(corpus):
    sql(corpus.folder.pack, "UPDATE documents SET zstd = x'00'")
    assert commands_in(company(corpus, *ACCEPT.split()[1:], code=1).stderr)[-1] == "company unpack"
    assert corpus.serials() == [1, 2, 3, 4]


def test_fetch_brings_back_what_a_damaged_pack_lost(mirror, home):  # noqa: F811
    corpus = Corpus(home)
    fetch()
    serials = corpus.serials()
    sql(corpus.folder.pack, "UPDATE documents SET zstd = x'00' WHERE id / 10 % 2")
    company(corpus, "unpack", code=1)
    corpus.folder.pack.unlink()
    fetch()
    assert (corpus.serials(), corpus[1]["edinet_code"], corpus.problems()) == (serials, "E1", [])
    assert report(corpus, "status")["gaps"] == []
