"""The wheel, unpacked far from the checkout, carries all that it needs."""

import json
import sqlite3
import zipfile

import pytest

from jp_enterprise_query.locations import user_home
from tests.support import ROOT, SAMPLE, spawn


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel") / "置き場 with spaces"
    spawn("python", "-m", "hatchling", "build", "-t", "wheel", "-d", folder, cwd=ROOT)
    [wheel] = folder.glob("*.whl")
    zipfile.ZipFile(wheel).extractall(folder)
    return folder


def command(installed, module, *arguments):
    code = (
        f"import jp_enterprise_query.cli.{module} as cli;"
        f"assert cli.__file__.startswith({str(installed)!r}); cli.main()"
    )
    return spawn("python", "-c", code, *arguments, env={"PYTHONPATH": installed})


def test_the_wheel_carries_every_table_and_the_whole_skill(installed):
    shipped = installed / "jp_enterprise_query/bundled"
    wanted = [*ROOT.glob("data/*.*ml"), *ROOT.glob("data/*.tsv"), *ROOT.glob("skill/**/*.*")]
    assert [path for path in wanted if not (shipped / path.relative_to(ROOT)).exists()] == []


def test_an_installed_copy_keeps_its_data_in_the_users_folder(installed):
    command(installed, "company", "import", SAMPLE)
    found = command(installed, "grep", "人工知能", "--location", "Tokyo", "--output", "json")
    assert json.loads(found.stdout)["total"] > 0

    # The standard library's SQLite is older than the one that wrote the file.
    db = sqlite3.connect(user_home() / "data/enterprises.db")
    matching = "SELECT count(*) FROM docs JOIN companies ON id = docs.rowid WHERE docs MATCH '物流'"
    assert db.execute(matching).fetchone()[0] > 0
    db.close()


def test_the_wheel_speaks_japanese(installed):
    assert "架空" in command(installed, "search", "--demo", "--lang", "ja").stdout


def test_the_skill_installs_from_the_wheel(installed, home):
    command(installed, "company", "skill", "install", "--data", home / "data")
    assert (home / ".claude/skills/jp-enterprise-query/working/plan.md").is_file()
