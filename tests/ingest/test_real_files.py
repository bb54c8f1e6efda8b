import pytest

from jp_enterprise_query import Filters, Searcher
from jp_enterprise_query.corpus.change_log import without_repeats
from tests.ingest.support import STORES, filing
from tests.support import ROOT, spawn

# These take long, and the small tests hold the two stores alike.
loose, packed = (pytest.mark.parametrize("corpus", [store], indirect=True) for store in STORES)


def check_register(corpus, *files):
    return spawn("python", ROOT / "scripts/check_register.py", corpus.root, *files, code=None)


def test_the_replay_notices_a_file_that_was_not_imported(corpus):
    corpus.register(filing(1, "2026-01-05"), filing(2, "2026-01-05"), name="old.csv")
    corpus.register(filing(1, "2026-01-06", name="新名"), filing(2, "2026-01-06", "99"))
    assert check_register(corpus, *corpus.inputs.glob("*.csv")).returncode == 0
    done = check_register(corpus, corpus.inputs / "old.csv")
    assert done.returncode == 1
    assert "name is '新名'" in done.stdout
    assert "is missing" in done.stdout


@pytest.mark.realdata
@packed
def test_a_prefecture_and_the_differences_equal_an_independent_replay(corpus, real_data):
    files = sorted(real_data.glob("nta/*.csv"), reverse=True)
    assert corpus.load(*files).rejected == 0
    done = check_register(corpus, *files)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.realdata
@packed
def test_edinet_loads_whole_and_a_second_time_changes_nothing(corpus, real_data):
    first, second = (corpus.load(real_data / "edinet/Edinetcode.zip") for _ in range(2))
    assert (first.read, first.companies, second.written) == (4044, 3598, 0)
    assert corpus.changes() == []
    with Searcher(corpus.folder) as searcher:
        assert searcher.search(Filters(location="東京")).total > 1500


@pytest.mark.realdata
@loose
def test_edinet_enriches_the_listed_companies_and_reports_their_renames(corpus, real_data):
    assert corpus.load(real_data / "listed_companies.md.xz", index=False).written == 3910
    assert "companies/23_愛知県/1180301018771.md" in corpus.contents()
    assert corpus.load(real_data / "edinet/Edinetcode.zip", index=False).merged > 1000
    changes = without_repeats(corpus.logged())
    assert {change.kind for change in changes} == {"renamed", "moved"}
    assert "株式会社ピーエス三菱" in {change.before for change in changes}


@pytest.mark.realdata
@packed
def test_an_older_list_imported_after_edinet_reports_no_renames(corpus, real_data):
    corpus.load(real_data / "edinet/Edinetcode.zip", index=False)
    assert corpus.load(real_data / "listed_companies.md.xz", index=False).merged > 1000
    assert without_repeats(corpus.logged()) == []
