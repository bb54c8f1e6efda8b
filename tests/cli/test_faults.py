"""Faults that really happen, to real processes."""

import os
import shutil
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from jp_enterprise_query import Searcher
from jp_enterprise_query.corpus.store import Store
from jp_enterprise_query.index.ownership import sole_writer
from jp_enterprise_query.ingest.packing import pack, unpack_all
from tests.cli.forked import heed_permissions, limit_file_size, run_forked, signal_at
from tests.ingest.support import STORES, Corpus, as_csv, filing
from tests.support import BIN, ROOT, needs_posix, run, spawn, write_labelled

OLD, NEW = list(range(1, 6)), list(range(1, 21))

STAGES = {
    "logging changes": ("open", "/changes/", 1),
    "writing a file": ("os.rename", ".draft-", 3),
    "moving a file": ("os.rename", "13_東京都/", 2),
    "copying the index": ("shutil.copyfile", "enterprises.db", 1),
    "publishing the index": ("os.rename", "enterprises.db", 1),
    "logging the import": ("open", "imports.jsonl", 2),
}
CONVERSIONS = {
    "making the pack": ("pack", "os.rename", "companies.pack", 1),
    "removing packed files": ("pack", "os.remove", ".md", 3),
    "publishing the packed index": ("pack", *STAGES["publishing the index"]),
    "writing unpacked files": ("unpack", *STAGES["writing a file"]),
    "removing the pack": ("unpack", "os.remove", "companies.pack", 1),
}


@pytest.fixture(params=STORES)
def corpus(tmp_path, request):
    """A packed one has files unpacked too, so that an import writes to both."""
    corpus = Corpus(tmp_path, request.param)
    corpus.labelled(*[{"住所": "東京都港区芝1-1", "事業内容": "部品"}] * len(OLD))
    for serial in OLD[:3]:
        corpus.file(serial)
    corpus.build()
    write_update(corpus)
    return corpus


def write_update(corpus, rows=None, padding=0):
    row = {"住所": "大阪府堺市堺区南瓦町3-1", "事業内容": "家具", "備考": "x" * padding}
    write_labelled(corpus.inputs / "list.md", [row] * (rows or len(NEW)))


def importing(corpus):
    return "import", corpus.inputs / "list.md", "--data", corpus.root


def interrupt(how, stage, *command):
    done = run_forked(partial(signal_at, how, *stage), "company", *command)
    assert abs(done.returncode) == (130 if how == "ctrl-c" else 9), done.stderr


def assert_intact(corpus):
    """Every file is whole, and the index is in the old state or the new."""
    store = Store(corpus.folder.companies)
    assert not any(store.read(file).has_edits() for file in store.files())
    assert (corpus.serials("部品"), corpus.serials("家具")) in [(OLD, []), ([], NEW)]


def assert_finished(corpus):
    assert corpus.problems() == []
    assert list(corpus.root.rglob("*draft*")) == []


@pytest.mark.parametrize("how", ["killed", "ctrl-c"])
@pytest.mark.parametrize("stage", STAGES)
def test_an_interrupted_import_loses_nothing_and_is_finished_by_the_next(corpus, stage, how):
    interrupt(how, STAGES[stage], *importing(corpus))
    assert_intact(corpus)
    corpus.load(corpus.inputs / "list.md")
    assert_finished(corpus)
    assert corpus.serials("家具", location="大阪") == NEW
    assert corpus.changes() == [(n, "moved" if n in OLD else "new") for n in NEW]


@pytest.mark.parametrize("how", ["killed", "ctrl-c"])
@pytest.mark.parametrize("stage", [("open", ".md", 3), STAGES["publishing the index"]])
def test_an_interrupted_rebuild_leaves_the_last_good_index(corpus, stage, how):
    before = corpus.folder.db.read_bytes()
    interrupt(how, stage, "build", "--rebuild", "--data", corpus.root)
    assert corpus.folder.db.read_bytes() == before
    corpus.build(rebuild=True)
    assert_finished(corpus)


@pytest.mark.parametrize("how", ["killed", "ctrl-c"])
@pytest.mark.parametrize("stage", CONVERSIONS)
def test_an_interrupted_conversion_loses_nothing_and_goes_on_or_back(tmp_path, stage, how):
    command, *moment = CONVERSIONS[stage]
    corpus = Corpus(tmp_path, "packed" if command == "unpack" else "loose")
    corpus.labelled(*[{"住所": "東京都港区芝1-1", "事業内容": "部品"}] * len(OLD))
    before = corpus.contents()
    interrupt(how, moment, command, "--data", corpus.root)
    assert before.items() <= corpus.contents().items()
    assert corpus.serials("部品") == OLD
    shutil.copytree(corpus.root, (twin := Corpus(tmp_path / "twin")).root)
    # A copy's files have other stamps, so the original goes one way after a kill, else the other.
    packed, unpacked = (corpus, twin) if how == "killed" else (twin, corpus)
    for each, finish, loose in ((packed, pack, 0), (unpacked, unpack_all, len(OLD))):
        finish(each.folder)
        assert each.contents() == before
        assert len([*each.folder.companies.rglob("*.md")]) == loose
        assert loose or not list(each.root.glob("*.tmp"))
        assert_finished(each)


@pytest.mark.parametrize("file", ["/changes/", "withdrawn.tsv"])
def test_a_withdrawal_is_reported_though_its_first_import_was_killed(tmp_path, file):
    corpus = Corpus(tmp_path)
    corpus.register(filing(1, "2026-01-05"), filing(2, "2026-01-05"))
    difference = corpus.inputs / "diff_20260106.csv"
    difference.write_text(as_csv([filing(1, "2026-01-06", "99")]), "utf-8")
    interrupt("killed", ("open", file, 1), "import", difference, "--data", corpus.root)
    corpus.load(difference)
    assert corpus.serials() == [2]
    assert "withdrawn" in {change.kind for change in corpus.logged()}


def test_a_build_tidies_up_after_a_killed_import(corpus):
    interrupt("killed", STAGES["writing a file"], *importing(corpus))
    assert "not indexed yet" in run("company", "status", "--data", corpus.root).stdout
    corpus.build()
    assert_finished(corpus)


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
def test_a_worker_s_death_is_explained_and_costs_nothing(corpus, monkeypatch):
    write_update(corpus, 600, padding=400)
    raw = (corpus.inputs / "list.md").read_bytes()
    command = [BIN / "company", "import", "-", "--data", corpus.root]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        # More than a pipe holds: once it is written, the import is reading and has its workers.
        process.stdin.write(raw)
        process.stdin.flush()
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
        workers = [n for n in children if b"spawn_main" in Path(f"/proc/{n}/cmdline").read_bytes()]
        os.kill(int(workers[0]), signal.SIGKILL)
        _, errors = process.communicate()
    assert process.returncode == 1
    assert errors.decode().splitlines()[-1].startswith("Error: A worker process died")
    assert_intact(corpus)
    monkeypatch.setattr("jp_enterprise_query.index.workers.worker_count", lambda: 0)  # for speed
    assert corpus.load(corpus.inputs / "list.md").companies == 600
    assert_finished(corpus)


@pytest.mark.parametrize(
    ("room", "command"), [(100, "import"), (2000, "import"), (50_000, "import"), (50_000, "build")]
)
def test_a_full_disk_is_explained_and_costs_nothing(corpus, room, command):
    needs_posix("a limit on the size of files")
    write_update(corpus, padding=3000)
    rebuilding = "build", "--rebuild", "--data", corpus.root
    arguments = importing(corpus) if command == "import" else rebuilding
    done = run_forked(partial(limit_file_size, room), "company", *arguments)
    assert done.returncode == 1 and "disk space" in done.stderr
    assert_intact(corpus)
    assert list(corpus.root.rglob("*draft*")) == []
    assert corpus.load(corpus.inputs / "list.md").companies == len(NEW)
    assert_finished(corpus)
    assert len(corpus.changes()) == len(NEW)


def test_a_second_writer_is_told_to_wait_while_searches_go_on(corpus):
    with sole_writer(corpus.folder):
        for command in [importing(corpus), ("build", "--data", corpus.root)]:
            assert "Another import or build" in run("company", *command, code=1).stderr
        assert corpus.serials() == OLD


def test_an_open_searcher_keeps_its_state_through_an_update(corpus):
    with Searcher(corpus.folder) as searcher:
        corpus.load(corpus.inputs / "list.md")
        assert (searcher.grep("部品").total, searcher.grep("家具").total) == (len(OLD), 0)
    assert corpus.serials("家具") == NEW


def test_a_read_only_folder_can_be_searched_but_not_written(corpus):
    needs_posix("chmod")
    if os.geteuid() == 0 and sys.platform != "linux":
        pytest.skip("root cannot be made to heed permissions here")

    def attempt(command, *arguments):
        return run_forked(heed_permissions, command, *arguments, "--data", corpus.root)

    subprocess.run(["chmod", "-R", "a-w", corpus.root], check=True)
    try:
        assert attempt("company-grep", "部品", "--count").stdout == f"{len(OLD)}\n"
        assert attempt("company", "verify").returncode == 0
        refused = attempt("company", "build", "--rebuild")
    finally:
        subprocess.run(["chmod", "-R", "u+w", corpus.root], check=True)
    assert refused.returncode == 1
    assert refused.stderr.startswith("Error: ")
    assert "Permission denied" in refused.stderr


def test_killed_writers_end_as_undisturbed_ones_and_no_search_fails():
    flags = "--kills=8", "--searchers=2", "--companies=30"
    done = spawn("python", ROOT / "scripts/stress_kills.py", *flags)
    assert "8 kills" in done.stdout and " 0 failed" in done.stdout
