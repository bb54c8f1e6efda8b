import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests.support import SAMPLE, home_at

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

SHARED = Path(__file__).parents[2] / "shared"


@pytest.fixture(scope="session", autouse=True)
def no_settings_from_the_shell():
    for name in list(os.environ):
        if name.startswith(("COMPANY_", "CLAUDE_", "XDG_")):
            del os.environ[name]


@pytest.fixture(scope="session", autouse=True)
def compiled_once():
    """Where bytecode is turned off, each command would spend most of its time compiling."""
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture(scope="session")
def homes(tmp_path_factory):
    return tmp_path_factory.mktemp("homes")


@pytest.fixture(autouse=True)
def home(homes, monkeypatch):
    """Every test has an empty home folder, and runs in it."""
    folder = Path(tempfile.mkdtemp(dir=homes))  # mktemp would list all the earlier ones
    for name, value in home_at(folder).items():
        monkeypatch.setenv(name, str(value))
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture(scope="session")
def real_data():
    if not (SHARED / "data").is_dir():
        pytest.skip("the public data is not in ../shared/data")
    return SHARED / "data"


@pytest.fixture(scope="session")
def sample(tmp_path_factory):
    """A data folder with the fictional sample imported. Tests share it, so they only read it."""
    from jp_enterprise_query.ingest.importer import import_files
    from jp_enterprise_query.locations import DataFolder

    folder = DataFolder.at(tmp_path_factory.mktemp("sample"))
    import_files(folder, [SAMPLE])
    return folder.root
