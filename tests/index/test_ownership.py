"""An index belongs to one corpus."""

import shutil

import pytest

from jp_enterprise_query import Searcher
from tests.ingest.support import Corpus
from tests.support import run, write_labelled


@pytest.fixture
def theirs(tmp_path):
    corpus = Corpus(tmp_path / "theirs")
    corpus.labelled({}, {}, {})
    return corpus


@pytest.fixture
def one(tmp_path):
    return write_labelled(tmp_path / "one.md", [{"従業員数": 1}])


@pytest.mark.parametrize("has_files", [False, True])
@pytest.mark.parametrize("command", ["import", "build", "rebuild"])
def test_another_corpus_s_index_is_never_replaced(theirs, one, tmp_path, command, has_files):
    ours = Corpus(tmp_path / "ours")
    ours.load(one, index=False) if has_files else ours.folder.companies.mkdir(parents=True)
    before = theirs.folder.db.read_bytes(), ours.contents()
    words = {"import": ["import", one], "build": ["build"], "rebuild": ["build", "--rebuild"]}
    done = run("company", *words[command], "--data", ours.root, "--db", theirs.folder.db, code=2)
    assert str(theirs.folder.companies) in done.stderr
    assert (theirs.folder.db.read_bytes(), ours.contents()) == before


def test_an_index_that_was_copied_without_its_files_is_not_emptied(theirs, one, tmp_path):
    (copy := tmp_path / "copy").mkdir()
    shutil.copy(theirs.folder.db, copy)
    assert "holds 3 companies" in run("company", "import", one, "--data", copy, code=2).stderr
    with Searcher(copy) as searcher:
        assert searcher.search().total == 3


def test_a_folder_that_was_moved_keeps_its_index(theirs, tmp_path):
    theirs.inputs.rename(tmp_path / "moved")
    moved = Corpus(tmp_path / "moved")
    assert moved.labelled({}, {}, {}, {}).companies == 4
    assert moved.problems() == []


def test_a_second_index_catches_up_with_what_it_missed(theirs, one, tmp_path):
    elsewhere = "--data", theirs.root, "--db", tmp_path / "second.db"
    run("company", "build", *elsewhere)
    theirs.labelled({}, {}, {}, {})
    assert "holds 4 companies" in run("company", "import", one, *elsewhere).stdout
    run("company", "verify", *elsewhere)
