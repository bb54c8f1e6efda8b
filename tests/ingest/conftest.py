import pytest

from tests.ingest.support import STORES, Corpus


@pytest.fixture(params=STORES)
def corpus(tmp_path, request):
    return Corpus(tmp_path, request.param)
