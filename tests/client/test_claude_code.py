"""Each way of using the product, in the real client. In each, the guards must be seen to fire."""

import json
import re
import shutil

import pytest

from tests.claude.support import read, write
from tests.client.client import CLAUDE, PREFIX, Client
from tests.support import BIN, SAMPLE

APP = "jp-enterprise-query"
SKILL = "Skill", {"skill": APP}
PLUGIN_SKILL = "Skill", {"skill": f"{APP}:{APP}"}
SANDBOX = {"enabled": True, "allowUnsandboxedCommands": False, "autoAllowBashIfSandboxed": False}


def bash(line):
    return "Bash", {"command": line}


def query(words):
    """Spelt as the SKILL.md that the model was sent says."""
    program, _, rest = words.partition(" ")

    def step(model):
        tools = re.findall(r'`"(.*)/company-search" --count`', model.seen())[-1]
        return bash(f'"{tools}/{program}" {rest}')

    return step


def beside_the_skill(name):
    def step(model):
        [skill] = re.findall(r"Base directory for this skill: (.*)", model.seen())
        return "Read", {"file_path": f"{skill}/{name}"}

    return step


def limit(skill, operations):
    write(skill / "config/guards.yaml", f"daily_operations: {operations}\nmax_results: 20\n")


def turn_on_the_sandbox(client):
    path = client.home / ".claude/settings.json"
    write(
        path, json.dumps(json.loads(read(path) if path.exists() else "{}") | {"sandbox": SANDBOX})
    )


def check_the_guards(client, project, invoke=SKILL, corpus="data/companies"):
    """Under a limit of three operations, and with the hooks."""
    with client.session(project) as say:
        first = say(
            "SaaS startups in Tokyo",
            invoke,
            query("company-search --location 東京 --limit 1"),
            bash(f"grep -r AI '{corpus}'"),
            beside_the_skill("soul.md"),
        )
        second = say(
            "more",
            query('company-grep "物流　倉庫 OR AI" --limit 1'),
            query("company-search --out all.csv"),
            query("company status"),
            query("company-search --out all.csv --approved"),
        )
    assert (first.questions, first.hook_errors + second.hook_errors) == ([], [])
    _, found, scan, soul = first.results
    assert "Found: " in found and "Use the index" in scan and "Identity" in soul
    assert first.seen.count("<project-memory>\n- [team:") == 1
    found, export, status, _ = second.results
    assert "Found: " in found and "max_results (20)" in export and "daily_operations" in status
    assert ["you agree" in question for question in second.questions] == [True]
    assert not (project / "all.csv").exists()


@pytest.mark.parametrize("flags", [[], ["--user"]], ids=["project", "user"])
def test_an_installed_skill(client, project, install, flags):
    limit(install("--hooks", *flags), 3)
    check_the_guards(client, project)


def test_without_hooks_nothing_asks_but_what_lies_outside(client, project, install, tmp_path):
    limit(install(), 3)
    secret = write(tmp_path / "secret.txt", "secret")
    with client.session(project) as say:
        first = say("go", SKILL, query("company status"), ("Read", {"file_path": str(secret)}))
        second = say("more", *[query("company-search --count")] * 3)
    assert "Companies:" in first.results[1] and ["secret" in q for q in first.questions] == [True]
    assert second.questions == [] and "daily_operations" in second.results[2]


def test_a_teammates_clone(client, project, install, tmp_path):
    limit(install("--hooks"), 3)
    identity = "-c", "user.name=a", "-c", "user.email=a@example.com"
    clone = tmp_path / "同僚 の"
    for words in (["init"], ["add", "."], [*identity, "commit", "-m", "a"], ["clone", ".", clone]):
        client.run("git", *words, cwd=project)
    shutil.rmtree(project)

    with Client(tmp_path).session(clone) as say:  # who has not installed the package
        turn = say("hello", bash("ls"), SKILL, query("company status"))
    assert turn.hook_errors == [] and "Install jp-enterprise-query" in turn.results[2]

    teammate = Client(tmp_path, [BIN])
    turn_on_the_sandbox(teammate)
    check_the_guards(teammate, clone)


def test_the_sandbox(client, project, install):
    limit(install("--hooks"), 3)
    turn_on_the_sandbox(client)
    check_the_guards(client, project)
    assert len(read(client.home / f".local/share/{APP}/personal/usage.log").split()) == 3
    with client.session(project) as say:
        assert "Read-only" in say("is it on?", bash("touch ../outside"), allow=True).results[0]


def test_the_users_skill_governs_the_hook_as_it_does_the_client(client, project, install):
    client.env["CLAUDE_CONFIG_DIR"] = str(config := client.home / "elsewhere")
    write(install("--hooks") / "config/guards.yaml", "automatic_steps: 1")
    install("--hooks", "--user")
    write(config / f"skills/{APP}/config/guards.yaml", "automatic_steps: 2")
    with client.session(project) as say:
        turn = say("SaaS startups", SKILL, *[query("company-search --count")] * 3)
    assert f"{config}/skills" in turn.seen and turn.seen.count("<project-memory>\n- [team:") == 1
    assert [result.isdecimal() for result in turn.results[1:]] == [True, True, False]
    assert ["More than 2 queries" in question for question in turn.questions] == [True]


def test_the_plan_outlives_an_exit(client, project, install):
    install("--hooks")
    with client.session(project) as say:
        say("plan", SKILL, query("company session plan 'Leads in Kansai'"))
    with client.session(project, "--continue") as say:
        assert "Leads in Kansai" in say("go on", query("company session show")).results[0]


def test_the_plugin(home, project, marketplace, tmp_path):
    offline = {"UV_OFFLINE": 1, "UV_CACHE_DIR": PREFIX / "uv-cache"}
    client = Client(home, [PREFIX / "uv/bin"], CLAUDE_CODE_TMPDIR=tmp_path, **offline)
    kept = home / f".local/share/{APP}"

    def plugin(*words):
        client.run(CLAUDE, "plugin", *words, cwd=project)

    plugin("validate", marketplace, "--strict")
    plugin("marketplace", "add", marketplace)
    plugin("install", f"{APP}@{APP}")
    with client.session(project) as say:
        assert "no index" in say("hello", PLUGIN_SKILL, query("company status")).results[1]
    client.run(marketplace / f"skill/{APP}/tools/company", "import", SAMPLE, cwd=project)
    limit(kept / "plugin", 4)

    manifest = marketplace / ".claude-plugin/plugin.json"
    write(manifest, json.dumps(json.loads(read(manifest)) | {"version": "99.0.0"}))
    plugin("update", f"{APP}@{APP}")
    turn_on_the_sandbox(client)
    check_the_guards(client, project, PLUGIN_SKILL, kept / "data/companies")

    plugin("uninstall", f"{APP}@{APP}")
    assert not [*home.glob(".claude/plugins/data/*/venv")]
    assert (kept / "data/enterprises.db").exists()
    assert "max_results: 20" in read(kept / "plugin/config/guards.yaml")


def test_a_plugin_that_cannot_be_installed_blocks_nothing(home, project, marketplace):
    client = Client(home, [PREFIX / "uv/bin"], UV_OFFLINE=1)
    client.run(CLAUDE, "plugin", "marketplace", "add", marketplace, cwd=project)
    client.run(CLAUDE, "plugin", "install", f"{APP}@{APP}", cwd=project)
    with client.session(project) as say:
        turn = say("hello", bash("ls"))
    assert turn.results == ["data"] and "could not be installed" in turn.hook_errors[0]["stderr"]


def test_the_server(client, project, install):
    limit(install("--hooks"), 2)
    printed = client.run(BIN / "company", "mcp", "--folder", ".", "--print-config", cwd=project)
    config = write(client.home / "mcp.json", printed)

    def tool(name, **given):
        return f"mcp__{APP}__company_{name}", given

    with client.session(project, "--mcp-config", config, "--allowedTools", f"mcp__{APP}") as say:
        turn = say(
            "companies",
            tool("grep", query="物流", location=["東京"]),
            tool("search", out="all.csv"),
            tool("search", ids=["/etc/hostname"]),
            tool("status"),
            tool("search", out="all.csv", approved=True),
        )
    found, export, outside, status, _ = turn.results
    assert "Found: " in found and "max_results" in export and "outside the folders" in outside
    assert "daily_operations" in status
    assert ["you agree" in question for question in turn.questions] == [True]
