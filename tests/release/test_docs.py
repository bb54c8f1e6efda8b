"""The docs are run: every ```sh and ```python block of a page, in order, in an empty folder."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.support import BIN, ROOT, needs_posix, run, spawn

PAGES = [*ROOT.glob("README*.md"), *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.fixture
def checkout(home):
    shutil.copytree(ROOT / "data/sample", home / "data/sample")

    path = f"{BIN}{os.pathsep}{os.environ['PATH']}"
    return {"cwd": home, "env": {**os.environ, "PATH": path, "COMPANY_DATA": str(home / "data")}}


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p, "sh")], ids=lambda page: page.name)
def test_every_command_of_a_page_works(page, checkout):
    needs_posix("bash")
    (checkout["cwd"] / "scripts").symlink_to(ROOT / "scripts")
    # make and pip are run by CI itself and by the test of the wheel.
    lines = "".join(blocks(page, "sh")).splitlines()
    script = "\n".join(line for line in lines if not re.match(r"make |pip |uv |\. ", line))
    done = subprocess.run(["bash", "-exc", script], capture_output=True, text=True, **checkout)
    assert done.returncode == 0, done.stderr[-2000:]
    assert "Found: 0 companies" not in done.stdout


def test_the_python_example_finds_companies(checkout):
    [code] = blocks(ROOT / "docs/architecture.md", "python")
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, **checkout)
    assert int(done.stdout.split()[0]) > 0, done.stderr


def test_the_readme_shows_what_its_example_prints():
    [shown] = blocks(ROOT / "README.md", "console")
    command, *lines = shown.splitlines()
    done = run(*shlex.split(command.removeprefix("$ ")))
    assert re.findall(r"^\d{13}|^Found.*", done.stdout, re.M) == re.findall(
        r"^\d{13}|^Found.*", "\n".join(lines), re.M
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_is_current_and_every_command_has_an_example():
    printed = spawn("python", ROOT / "scripts/make_reference.py").stdout
    assert printed == (ROOT / "docs/reference.md").read_text("utf-8"), "run: make reference"
    for section in printed.partition("## Shared flags")[0].split("\n### ")[1:]:
        assert f"```text\n{section.splitlines()[0]}" in section


@pytest.mark.parametrize(
    ("command", "typed", "offered"),
    [
        ("company", "imp", "import"),
        ("company-search", "--loc", "--location"),
        ("company-grep", "--no-syn", "--no-synonyms"),
    ],
)
def test_the_shell_completes_commands_and_flags(command, typed, offered):
    variable = f"_{command.upper().replace('-', '_')}_COMPLETE"
    env = {variable: "complete_bash", "COMP_WORDS": f"{command} {typed}", "COMP_CWORD": 1}
    assert run(command, env=env).stdout.split() == [offered]
