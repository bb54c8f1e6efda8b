import pytest

from tests.ingest.support import Corpus


@pytest.fixture
def corpus(tmp_path):
    return Corpus(tmp_path)
