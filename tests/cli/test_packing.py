"""company pack and unpack, and the other commands on a packed folder."""

from pathlib import Path

import pytest

from tests.support import SAMPLE, number, run, run_json

KNOWN = number(4942859575)
COMMANDS = [
    ("company-search", "--location", "東京", "--fields", "all"),
    ("company-grep", "人事 OR 物流"),
    ("company-grep", "-E", "製造|販売"),
    ("company", "show", KNOWN, "--sources"),
    ("company", "similar", KNOWN),
    ("company", "verify"),
]


@pytest.fixture(autouse=True)
def data(home, monkeypatch):
    monkeypatch.setenv("COMPANY_DATA", str(home / "data"))
    return home / "data"


def test_commands_answer_alike_before_and_after_packing(data):
    def answers():
        return [run_json(*command) for command in COMMANDS]

    companies = run_json("company", "import", SAMPLE)["companies"]
    before, paths = answers(), run("company-grep", "-l", "物流").stdout
    assert f"Packed {companies} files" in run("company", "pack").stdout
    assert list((data / "companies").iterdir()) == []
    assert (answers(), run("company-grep", "-l", "物流").stdout) == (before, paths)
    assert run_json("company", "status")["pack_bytes"] == (data / "companies.pack").stat().st_size
    assert run_json("company", "unpack") == {"unpacked": companies}
    assert "unpack" not in run("company-grep", "-l", "物流").stderr


def test_a_packed_company_s_file_is_one_command_away():
    run("company", "import", SAMPLE, "--packed")
    listed = run("company-grep", "-l", "物流")
    assert "company unpack" in listed.stderr
    assert run("company", "unpack", *listed.stdout.splitlines()).stdout == listed.stdout
    assert all(Path(path).is_file() for path in listed.stdout.splitlines())

    assert f"company unpack {KNOWN}" in run("company", "show", KNOWN, "--sources").stdout
    [file] = run_json("company", "unpack", KNOWN)["files"]
    assert KNOWN in Path(file).read_text("utf-8")
    assert "unpack" not in run("company", "show", KNOWN, "--sources").stdout


@pytest.mark.parametrize("command", ["pack", "unpack"])
def test_a_folder_without_companies_is_not_converted(data, command):
    assert "Error: " in run("company", command, code=2).stderr
    assert not data.exists()
