import pytest

from jp_enterprise_query import Searcher
from jp_enterprise_query.index import bitmaps, frequent
from tests.search.corpora import random_corpus


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    """A Searcher and its records. The commoner words have bitmaps, and the rest only postings."""
    root = tmp_path_factory.mktemp("random")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(frequent, "MIN_ROWS", 250)
        patch.setattr(bitmaps, "ROWS_PER_BAND", 100)
        records = random_corpus(root, 2600, seed=1)
    with Searcher(root) as searcher:
        yield searcher, records
