"""What Windows does differently. `make test-windows` runs these there."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.claude.support import call, company, read, write
from tests.support import BIN, ON_WINDOWS, ROOT, number, run, run_json, write_labelled

windows_only = pytest.mark.skipif(not ON_WINDOWS, reason="it needs Windows")
SKILL = Path(".claude/skills/jp-enterprise-query")
ROWS = [{"name": "株式会社𠮷田", "事業内容": "物流センター"}, {"事業内容": "物流"}]


def test_wildcards_name_files_to_import_but_stay_text_in_a_query():
    for serial, row in enumerate(ROWS, 1):
        write_labelled(Path(f"物流[{serial}].md"), [row | {"corporate_number": number(serial)}])
    assert run_json("company", "import", "物流[?].md", "--data", "data")["companies"] == 2
    found = run_json("company-grep", "物流*", "--data", "data")
    assert (found["applied"]["query"], found["total"]) == ("物流*", 2)
    assert "does not exist" in run("company", "import", "*.csv", "--data", "data", code=2).stderr


def test_a_pipe_gets_utf8_and_csv_s_own_line_ends():
    run("company", "import", write_labelled(Path("a.md"), ROWS), "--data", "data")
    sent = subprocess.check_output([BIN / "company-search", "--data", "data", "--output", "csv"])
    assert "𠮷田".encode() in sent and b"\r\r" not in sent


def test_no_line_is_lost_when_processes_append_at_once():
    script = (
        "import pathlib, sys; from jp_enterprise_query.textfiles import append_text\n"
        "print(flush=True); input()\n"
        "for n in range(300): append_text(pathlib.Path('log'), f'{sys.argv[1]} {n}\\n')"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", script, name], **pipes) for name in "abc"]
    for writer in writers:
        writer.stdout.readline()
    for writer in writers:
        writer.stdin.write(b"\n")
        writer.stdin.flush()
    for writer in writers:
        writer.communicate()
    assert len(set(filter(None, read("log").splitlines()))) == 900


@windows_only
@pytest.mark.parametrize("place", ["another drive", "a share"])
def test_the_data_and_the_index_may_lie_far_from_the_project(place, home):
    far = os.environ.get("TEST_SHARE") if place == "a share" else ROOT / "tests"
    if not far or Path(far).drive == home.drive:
        pytest.skip(f"there is no {place}")
    raw = write_labelled(Path("a.md"), ROWS)
    with tempfile.TemporaryDirectory(prefix="営業 #1 ", dir=far) as data:
        for where in (["--data", data], ["--data", "near", "--db", f"{data}/far.db"]):
            run("company", "import", raw, "--packed", *where)
            assert run_json("company-grep", "物流", *where)["total"] == 2
            run("company", "verify", *where)
        company("skill", "install", "--data", data)
        assert call("company-search", "--count", COMPANY_SESSION_ID="s").stdout == "2\n"


@windows_only
def test_a_file_that_excel_has_open_is_kept_and_the_cause_is_named(sample):
    with write("~list.csv", "mine").open():
        done = run("company-search", "--data", sample, "--out", "~list.csv", "--force", code=1)
    assert "~list.csv: " in done.stderr and "has it open" in done.stderr
    assert [read(path) for path in Path().glob("~list*")] == ["mine"]


@windows_only
def test_a_tilde_is_the_home_folder(sample, home):
    run("company-search", "--data", sample, "--out", "~\\list.csv")
    assert (home / "list.csv").exists()


@windows_only
def test_the_skill_and_its_hooks_need_no_shell(home, sample, monkeypatch):
    project = home / "営業 & co"
    project.mkdir()
    monkeypatch.chdir(project)
    company("skill", "install", "--hooks", "--data", sample)
    write(SKILL / "config/scope.yaml", "allowed_operations: [search]")
    tools, agent = project / SKILL / "tools", {"cwd": home, "COMPANY_SESSION_ID": "s"}
    found = call(tools / "company-search.exe", "--where", "employees>=1", "--count", **agent)
    assert int(found.stdout) > 0
    assert "grep is not" in call(tools / "company-grep.exe", "AI", code=4, **agent).stderr

    [group] = json.loads(read(".claude/settings.local.json"))["hooks"]["PreToolUse"]
    [hook] = group["hooks"]
    payload = {"session_id": "s", "cwd": str(project), "hook_event_name": "PreToolUse"}
    for line, answer in [
        (f'& "{tools}\\company-search" --count', "allow"),
        (f"Select-String AI {sample}\\companies\\*\\*.md", "deny"),
    ]:
        sent = json.dumps(payload | {"tool_name": "PowerShell", "tool_input": {"command": line}})
        assert f'"{answer}"' in call(hook["command"], *hook["args"], stdin=sent).stdout

    shutil.rmtree(SKILL / "config")
    company("skill", "uninstall")
    assert list(project.iterdir()) == []
