import os
import shutil

import apsw
import pytest

from jp_enterprise_query import NoIndex
from tests.support import number


@pytest.fixture
def corpus(corpus):
    corpus.labelled(*[{"従業員数": 35, "事業内容": "部品の製造"}] * 4)
    return corpus


def test_a_build_reads_only_the_files_added_changed_or_removed(corpus):
    assert corpus.build().indexed == 0
    corpus.edit(1, "部品", "家具")
    corpus.file(2).unlink()
    added = f"---\ncorporate_number: {number(9)}\nname: 手書き\n---\n家具の販売\n"
    (corpus.folder.companies / "memo.md").write_text(added, "utf-8")
    assert len(corpus.problems()) == 3
    built = corpus.build()
    assert (built.indexed, built.removed, built.rebuilt) == (2, 1, False)
    assert (corpus.serials("家具"), corpus.serials("部品")) == ([1, 9], [3, 4])
    assert corpus.problems() == []


def test_an_edit_that_keeps_size_and_time_is_seen(corpus):
    before = corpus.file(1).stat()
    corpus.edit(1, "employees: 35", "employees: 36")
    os.utime(corpus.file(1), ns=(before.st_atime_ns, before.st_mtime_ns))
    corpus.build()
    assert corpus[1]["employees"] == 36


def test_an_import_indexes_just_what_it_touched(corpus):
    corpus.edit(1, "部品", "家具")
    corpus.edit(3, "部品", "家具")
    corpus.labelled({}, {"事業内容": "家具"})
    assert corpus.serials("家具") == [1, 2]


def test_a_broken_file_is_named_and_does_not_stop_the_build(corpus):
    corpus.edit(1, "employees: 35", "employees：35")
    line = corpus.file(1).read_text("utf-8").split("\n").index("employees：35") + 1
    [problem] = corpus.build(rebuild=True).problems
    assert (problem.file, problem.line) == (f"99_その他/{number(1)}.md", line)
    assert corpus.serials() == [2, 3, 4]


@pytest.mark.parametrize("rebuild", [False, True])
def test_a_copy_of_a_file_is_reported_and_the_original_wins(corpus, rebuild):
    shutil.copy(corpus.file(1), corpus.folder.companies / "00 copy.md")
    corpus.edit(1, "employees: 35", "employees: 36")
    [problem] = corpus.build(rebuild=rebuild).problems
    assert (problem.file, corpus[1]["employees"]) == ("00 copy.md", 36)


def test_a_ten_megabyte_body_is_indexed(corpus):
    corpus.edit(1, "部品の製造", ("=" * 60 + " " * 939 + "\n") * 10_000 + "家具")
    assert corpus.build().problems == ()
    assert corpus.serials("家具") == [1]


@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_truncated_index_is_refused_and_a_build_replaces_it(corpus, kept):
    os.truncate(corpus.folder.db, int(corpus.folder.db.stat().st_size * kept))
    with pytest.raises(NoIndex, match="company build"):
        corpus.problems()
    assert corpus.build().rebuilt
    assert corpus.serials() == [1, 2, 3, 4]


def test_an_update_of_a_damaged_index_names_the_rebuild_and_keeps_the_import(corpus):
    db = apsw.Connection(str(corpus.folder.db))
    db.execute("UPDATE bitmaps SET rows = x'00' WHERE field = 'status'")
    db.close()
    with pytest.raises(NoIndex, match="--rebuild"):
        corpus.labelled({"従業員数": 36})
    corpus.build(rebuild=True)
    assert corpus[1]["employees"] == 36


def test_dr_score_is_the_input_s_or_else_counts_what_is_known(corpus):
    corpus.labelled({"dr_score": 87.5})
    assert (corpus[1]["dr_score"], corpus[2]["dr_score"]) == (87.5, 15 + 25)
    assert "dr_score" not in corpus.file(2).read_text("utf-8")
