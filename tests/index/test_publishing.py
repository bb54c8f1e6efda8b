"""Publishing while a program has the index open, which Windows makes hard."""

import os
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from jp_enterprise_query import Searcher
from jp_enterprise_query.index.publishing import newest
from tests.ingest.support import Corpus
from tests.support import ON_WINDOWS, run


@pytest.fixture
def corpus(tmp_path):
    corpus = Corpus(tmp_path, "loose")
    corpus.labelled({})
    return corpus


@pytest.fixture
def holding(monkeypatch):
    """Keep a file open in SQLite. Elsewhere than on Windows, its refusals are imitated."""
    held = []

    def refusing(change):
        def attempt(*paths):
            if set(map(Path, paths)) & set(held):
                raise PermissionError(paths[-1])
            change(*paths)

        return attempt

    for name in () if ON_WINDOWS else ("replace", "unlink"):
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))

    @contextmanager
    def hold(path):
        with closing(sqlite3.connect(path)) as db:
            held.append(path)
            yield lambda: db.execute("SELECT count(*) FROM companies").fetchone()[0]
            held.remove(path)

    return hold


def index_files(corpus):
    return [path.name for path in corpus.root.glob("enterprises*")]


def test_searches_use_the_new_index_while_another_program_keeps_the_old(corpus, holding):
    with holding(corpus.folder.db) as count:
        for companies in (2, 3):
            assert corpus.labelled(*[{}] * companies).companies == companies
            assert (len(corpus.serials()), count()) == (companies, 1)
        assert len(list(newest(corpus.folder.db).parent.iterdir())) == 1
        assert "Another program" in run("company", "status", "--data", corpus.root).stdout
        assert corpus.problems() == []
    assert not corpus.build().rebuilt
    assert index_files(corpus) == ["enterprises.db"]
    with holding(corpus.folder.db) as count:
        assert count() == 3


def test_an_index_that_waits_and_is_open_never_hides_a_later_one(corpus, holding):
    with holding(corpus.folder.db):
        corpus.labelled({}, {})
    with holding(newest(corpus.folder.db)):
        corpus.labelled({}, {}, {})
        assert corpus.serials() == [1, 2, 3]
    corpus.build()
    assert (corpus.serials(), index_files(corpus)) == ([1, 2, 3], ["enterprises.db"])


def test_a_watch_sees_an_index_that_waits(corpus, holding):
    run("company", "watch", "add", "all", "--data", corpus.root)
    with holding(corpus.folder.db):
        corpus.labelled({}, {})
        assert "1 entered" in run("company", "watch", "run").stdout


def test_removing_the_index_starts_afresh_whatever_waits(corpus, holding):
    with holding(corpus.folder.db):
        corpus.labelled({}, {})
    corpus.folder.db.unlink()
    assert corpus.build().rebuilt
    assert (corpus.serials(), index_files(corpus)) == ([1, 2], ["enterprises.db"])


def test_a_command_succeeds_while_a_searcher_is_open(corpus):
    with Searcher(corpus.folder) as searcher:
        done = run("company", "build", "--rebuild", "--data", corpus.root)
        assert ("Another program" in done.stderr) == ON_WINDOWS
        assert searcher.search().total == 1
