import json
import re
import subprocess
from pathlib import Path

import pytest

from jp_enterprise_query.agent import folders, installation
from jp_enterprise_query.agent.scope import Scope
from tests.agent.support import call, company, read, write

SKILL = Path(".claude/skills/jp-enterprise-query")
SETTINGS = Path(".claude/settings.json")
THEIRS = {
    "model": "theirs",
    "permissions": {"allow": ["Bash(ls *)", "Bash(company-search *)"], "deny": ["Read(.env)"]},
    "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "x"}]}]},
}


@pytest.fixture(autouse=True)
def project(home, monkeypatch):
    folder = home / "営業 team's"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


def test_the_bundled_and_the_installed_skill_are_valid_and_their_links_lead_somewhere():
    assert "start a new" in company("skill", "install").stdout
    for skill in (folders.bundled_skill(), SKILL):
        call("agentskills", "validate", skill)
    for page in SKILL.rglob("*.md"):
        for link in re.findall(r"\]\(([^)#]+)", read(page)):
            assert (page.parent / link).exists(), (page, link)


def test_the_path_in_skill_md_reaches_the_commands_from_anywhere(sample):
    company("skill", "install", "--data", sample)
    [line] = re.findall(r"`([^`]*/company-search --count)`", read(SKILL / "SKILL.md"))
    counted = call("/bin/sh", "-c", line, cwd="/", PATH="/usr/bin:/bin").stdout
    assert counted == call("company-search", "--count", "--data", sample).stdout


def test_hooks_are_merged_once_work_as_written_and_come_out_again(project):
    write(SETTINGS, json.dumps(THEIRS))
    company("skill", "install", "--hooks", "--data", "data")
    merged = json.loads(read(SETTINGS))
    company("skill", "install")
    assert json.loads(read(SETTINGS)) == merged
    assert not any(
        "import" in rule or "company *" in rule for rule in merged["permissions"]["allow"]
    )

    theirs, ours = merged["hooks"]["PreToolUse"]
    assert [theirs] == THEIRS["hooks"]["PreToolUse"]
    payload = {"session_id": "s1", "cwd": str(project), "hook_event_name": "PreToolUse"}
    payload |= {"tool_name": "Bash", "tool_input": {"command": "rg AI data/companies"}}
    command = ours["hooks"][0]["command"]
    assert b"deny" in subprocess.check_output(
        command, shell=True, input=json.dumps(payload).encode()
    )

    company("skill", "uninstall")
    assert json.loads(read(SETTINGS)) == THEIRS


def test_broken_settings_stop_the_install_untouched():
    write(SETTINGS, '{\n"hooks": ')
    assert "settings.json, line 2" in company("skill", "install", "--hooks", code=2).stderr
    assert read(SETTINGS) == '{\n"hooks": '
    assert not SKILL.exists()


def test_an_upgrade_brings_new_files_and_keeps_edits(home, project, monkeypatch):
    older = home / "older"
    for name in ("SKILL.md", "soul.md", "config/guards.yaml", "references/gone.md"):
        write(older / name, "# older\n")
    for name in ("config/scope.yaml", "memory/synonyms.txt", "memory/conventions.md"):
        write(older / name, "# older\n")
    with monkeypatch.context() as patch:
        patch.setattr(folders, "bundled_skill", lambda: older)
        installation.install(project, Path("data"), hooks=False)
    for name in ("SKILL.md", "config/guards.yaml", "memory/synonyms.txt"):
        write(SKILL / name, "# mine\n")
    (SKILL / "memory/conventions.md").unlink()

    company("skill", "install")
    for name in ("SKILL.md.bak", "config/guards.yaml", "memory/synonyms.txt"):
        assert read(SKILL / name) == "# mine\n"
    assert "Identity" in read(SKILL / "soul.md")
    assert not (SKILL / "references/gone.md").exists()
    assert not (SKILL / "memory/conventions.md").exists()
    assert Scope(project / SKILL).folder.root == project / "data"


def test_a_new_data_folder_changes_one_line_of_an_edited_scope(project):
    company("skill", "install")
    scope = write(SKILL / "config/scope.yaml", "# mine\ndata_path: /old # why\ndb_path: /x.db\n")
    company("skill", "install", "--data", "/new")
    assert read(scope) == "# mine\ndata_path: '/new' # why\ndb_path: /x.db\n"


def test_uninstall_removes_what_it_wrote_and_keeps_what_was_edited(home):
    company("skill", "install", "--user", "--hooks")
    edited = write(home / SKILL / "config/guards.yaml", "max_results: 5")
    company("skill", "uninstall", code=2)
    company("skill", "uninstall", "--user")
    assert [path for path in home.rglob("*") if path.is_file()] == [edited]
