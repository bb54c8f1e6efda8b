import shutil
import subprocess

import pytest

from tests.client.client import Client
from tests.support import BIN, ROOT


@pytest.fixture
def project(home, sample):
    """It holds the data, and its name is one that a shell must quote."""
    folder = home / "営業 (2026)"
    shutil.copytree(sample, folder / "data")
    return folder


@pytest.fixture
def client(home):
    """The commands are not on its PATH."""
    client = Client(home)
    yield client
    client.model.shutdown()


@pytest.fixture
def install(client, project):
    def install(*flags):
        client.run(BIN / "company", "skill", "install", "--data", "data", *flags, cwd=project)
        return (
            client.home if "--user" in flags else project
        ) / ".claude/skills/jp-enterprise-query"

    return install


@pytest.fixture
def marketplace(home):
    """The repository as a user would clone it, with the changes that are not committed yet."""
    command = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(command, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file() and not name.startswith("tests/"):
            (home / "market" / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy2(ROOT / name, home / "market" / name)
    return home / "market"
