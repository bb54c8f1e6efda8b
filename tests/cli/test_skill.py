import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from jp_enterprise_query.claude import installation
from jp_enterprise_query.claude.scope import Scope
from jp_enterprise_query.claude.settings_json import MATCHERS
from jp_enterprise_query.claude.skill import plugin_skill, skill_in_force
from jp_enterprise_query.locations import bundled_skill
from tests.claude.support import call, company, hook, read, write
from tests.support import BIN, ON_WINDOWS, ROOT, needs_posix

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
    for skill in (bundled_skill(), SKILL):
        call(
            "python",
            "-X",
            "utf8",
            "-c",
            "from skills_ref.cli import main; main()",
            "validate",
            skill,
        )
    for page in SKILL.rglob("*.md"):
        for link in re.findall(r"\]\(([^)#]+)", read(page)):
            assert (page.parent / link).exists(), (page, link)


def test_the_path_in_skill_md_reaches_the_commands_from_anywhere(sample):
    needs_posix("a shell")
    company("skill", "install", "--data", sample)
    page = read(SKILL / "SKILL.md").replace("${CLAUDE_SKILL_DIR}", str(SKILL.absolute()))
    [line] = re.findall(r'`([^`]*/company-search" --count)`', page)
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
    command, env = ours["hooks"][0]["command"], {**os.environ, "CLAUDE_PROJECT_DIR": str(project)}
    sent = json.dumps(payload).encode()
    assert ON_WINDOWS or b"deny" in subprocess.check_output(
        command, shell=True, input=sent, env=env
    )

    company("skill", "uninstall")
    assert json.loads(read(SETTINGS)) == THEIRS
    assert list(Path(".claude").iterdir()) == [SETTINGS]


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
        patch.setattr(installation, "bundled_skill", lambda: older)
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


def test_a_data_folder_in_the_project_is_shared_and_any_other_is_this_machines(project):
    company("skill", "install")
    scope = write(SKILL / "config/scope.yaml", "# mine\ndata_path: /old # why\ndb_path: /x.db\n")
    company("skill", "install", "--data", "new")
    shared = "# mine\ndata_path: '../../../new' # why\ndb_path: /x.db\n"
    assert read(scope) == shared
    for flags in (["--data", elsewhere := project.with_name("elsewhere")], []):
        company("skill", "install", *flags)
        assert (read(scope), Scope(project / SKILL).folder.root) == (shared, elsewhere)
    write(scope, "data_path: /edited")
    assert Scope(project / SKILL).folder.root == Path("/edited").absolute()


def for_git():
    if not shutil.which("git"):
        pytest.skip("it needs git")
    subprocess.run(["git", "init", "-q"], check=True)
    listed = subprocess.check_output(["git", "ls-files", "-z", "--others", "--exclude-standard"])
    return {name: read(name) for name in listed.decode().split("\0") if name}


def test_what_is_left_for_git_names_no_path_and_a_teammate_changes_none_of_it(home, sample):
    company("skill", "install", "--hooks", "--data", sample)
    shared = for_git()
    assert str(SETTINGS) in shared and len(shared) > 20
    assert [
        n for n, text in shared.items() if any(str(p) in text for p in (home, sample, BIN))
    ] == []

    clone = home / "clone"
    for name, text in shared.items():
        write(clone / name, text)
    company("skill", "install", "--data", home / "theirs", cwd=clone)
    assert {name: read(clone / name) for name in shared} == shared


@pytest.mark.parametrize(
    "release", sorted((ROOT / "tests/release/skills").iterdir()), ids=lambda p: p.name
)
def test_an_install_of_a_release_is_upgraded_with_its_edits(project, release):
    needs_posix("an install that was made on POSIX")
    subprocess.run(["tar", "-xzf", release], check=True)
    old_data = Scope(project / SKILL).folder.root
    for name in ("config/scope.yaml", "config/guards.yaml", "memory/synonyms.txt", "SKILL.md"):
        write(SKILL / name, read(SKILL / name) + "# mine\n")
    write(SETTINGS, json.dumps(json.loads(read(SETTINGS)) | {"model": "theirs"}))

    company("skill", "install")
    for name in ("config/scope.yaml", "config/guards.yaml", "memory/synonyms.txt", "SKILL.md.bak"):
        assert read(SKILL / name).endswith("# mine\n")
    assert Scope(project / SKILL).folder.root == old_data
    assert [name for name, text in for_git().items() if str(old_data.parent) in text] == []
    settings = json.loads(read(SETTINGS))
    assert settings["model"] == "theirs" and len(settings["hooks"]["PreToolUse"]) == 1


def test_an_agent_is_under_the_users_skill_and_a_shell_under_the_nearest(
    home, project, monkeypatch
):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "moved"))
    company("skill", "install", "--user")
    assert "instead" in company("skill", "install").stdout
    assert skill_in_force() == project / SKILL
    assert skill_in_force(for_an_agent=True) == home / "moved/skills/jp-enterprise-query"


def test_the_plugin_has_the_hooks_and_the_version_of_an_install():
    manifest, hooks = (
        json.loads(read(ROOT / f".claude-plugin/{n}.json")) for n in ("plugin", "hooks")
    )
    matchers = {event: group.get("matcher") for event, [group] in hooks["hooks"].items()}
    assert matchers == {"SessionStart": None, **MATCHERS}
    version = company("--version").stdout.strip()
    assert manifest["version"] == version and f'"{version}"' in read(bundled_skill() / "SKILL.md")


def test_the_plugins_settings_lie_outside_it_and_keep_their_edits(monkeypatch):
    needs_posix("a shell")
    launcher = bundled_skill() / "tools/company"
    assert "allowed_operations" in call(launcher, "build", code=4, COMPANY_SESSION_ID="s").stderr

    monkeypatch.setenv("CLAUDE_PLUGIN_ROOT", str(ROOT))
    hook("SessionStart")
    scope = write(plugin_skill() / "config/scope.yaml", "allowed_operations: [grep]")
    hook("SessionStart")
    assert str(scope) in call(launcher, "status", code=4, COMPANY_SESSION_ID="s").stderr


def test_uninstall_removes_what_it_wrote_and_keeps_what_was_edited(home):
    company("skill", "install", "--user", "--hooks")
    edited = write(home / SKILL / "config/guards.yaml", "max_results: 5")
    company("skill", "uninstall", code=2)
    company("skill", "uninstall", "--user")
    assert [path for path in home.rglob("*") if path.is_file()] == [edited]
