import json
import sys
from pathlib import Path

import pytest

from jp_enterprise_query.claude.session import Session
from tests.claude.support import (
    call,
    enter_project,
    hook,
    personal,
    read,
    working,
    write,
)
from tests.support import ROOT


@pytest.fixture(autouse=True)
def skill(home, monkeypatch):
    folder = enter_project(home, monkeypatch)
    Path("data/companies").mkdir(parents=True)
    return folder


def before(tool, session="s1", **given):
    answer = hook("PreToolUse", session, tool_name=tool, tool_input=given)
    return json.loads(answer)["hookSpecificOutput"] if answer else None


def permission(tool, session="s1", **given):
    answer = before(tool, session, **given)
    return answer and answer["permissionDecision"]


def use_the_skill():
    assert before("Skill", skill="jp-enterprise-query") is None


def record_a_call():
    Session("s1").record("search", "company-search --location 東京", "128 companies", 8)


def test_a_scan_of_the_corpus_is_denied_and_the_right_command_named():
    for answer in (
        before("Bash", command="grep -r AI data/companies"),
        before("Grep", pattern="AI", path=str(Path("data/companies").absolute())),
    ):
        assert answer["hookEventName"] == "PreToolUse"
        assert answer["permissionDecision"] == "deny"
        assert "company-grep" in answer["permissionDecisionReason"]


def test_unrelated_work_is_left_alone_and_leaves_no_trace(home):
    assert before("Grep", pattern="TODO") is None
    assert before("Write", file_path="README.md") is None
    assert before("WebFetch", url="https://example.com") is None
    assert hook("UserPromptSubmit", prompt="SaaS startup") == ""
    assert not (home / ".local").exists()


def test_the_web_needs_approval_once_the_skill_is_in_use(skill):
    use_the_skill()
    assert permission("WebFetch", url="https://example.com") == "ask"
    assert permission("WebFetch", "other", url="https://example.com") is None
    write(skill / "config/guards.yaml", "require_approval: [batch_delete]")
    assert permission("WebFetch", url="https://example.com") is None


def test_a_sixth_step_asks_until_the_user_speaks():
    assert permission("Bash", command="company-search --count; " * 4) is None
    assert permission("Bash", command="company session show; ls; company-grep --help") is None
    assert [permission("Bash", command="company-grep AI") for _ in range(3)] == [None, "ask", "ask"]
    hook("UserPromptSubmit", prompt="go on")
    assert permission("Bash", command="company-grep AI") is None


def test_an_approved_step_starts_a_new_run():
    assert permission("Bash", command="company-search --count; " * 6) == "ask"
    record_a_call()
    assert permission("Bash", command="company-grep AI") is None


def test_team_memory_is_gated_until_its_conventions_are_read_in_that_session(skill):
    note = str(skill / "memory/pitfalls/new.md")
    assert permission("Write", file_path=str(personal("strategies/mine.md"))) is None
    before("Read", file_path=str(skill / "memory/MEMORY.md"))
    assert permission("Write", file_path=note) == "ask"
    before("Read", file_path=str(skill / "memory/conventions.md"))
    assert permission("Edit", file_path=note) is None
    assert permission("Edit", "other", file_path=note) == "ask"


def test_a_prompt_recalls_notes_and_logs_figures_but_no_text():
    write(personal("notes.md"), "- Zebra accounts belong to the Osaka office\n")
    use_the_skill()
    block = hook("UserPromptSubmit", prompt="zebra")
    assert block.startswith("<project-memory>\n- [personal:notes.md:1] Zebra accounts")
    assert hook("UserPromptSubmit", prompt="giraffe") == ""
    write(personal("preferences.yaml"), "recall: False")
    assert hook("UserPromptSubmit", prompt="zebra") == ""

    logged = [(e["count"], e["characters"], e["skipped"]) for e in Session("s1").events("recall")]
    assert logged == [(1, len(block) - 1, None), (0, 0, "low_relevance"), (0, 0, "switch_off")]
    assert "zebra" not in read(working("session.jsonl")).lower()


def test_the_first_requests_notes_come_once_the_skill_is_invoked():
    write(personal("notes.md"), "- Zebra accounts belong to the Osaka office\n")
    for session, prompts in (("s1", ["zebra"]), ("s2", ["zebra", "giraffe"])):
        assert [hook("UserPromptSubmit", session, prompt=text) for text in prompts][-1] == ""
    assert before("Read", file_path="README.md") is None
    assert "Zebra accounts" in before("Skill", skill="jp-enterprise-query")["additionalContext"]
    assert before("Skill", skill="jp-enterprise-query") is None
    assert before("Skill", "s2", skill="jp-enterprise-query") is None


def test_two_hooks_count_one_step_and_recall_once():
    call = {"tool_name": "Monitor", "tool_input": {"command": "company-grep AI"}}
    hook("PreToolUse", tool_use_id="a", **call), hook("PreToolUse", tool_use_id="a", **call)
    assert Session("s1").steps_in_a_row() == 1
    blocks = [hook("UserPromptSubmit", prompt="SaaS startup", prompt_id="p") for _ in range(2)]
    assert list(map(bool, blocks)) == [True, False]


def test_a_plan_is_kept_for_continue_but_not_through_clear():
    call("company", "session", "plan", "Kansai", COMPANY_SESSION_ID="s1")
    hook("SessionEnd", reason="other")
    assert "Kansai" in read(working("plan.md"))
    hook("SessionEnd", reason="clear")
    assert not working("plan.md").exists()


def test_recall_fails_open(skill):
    write(personal("notes.md"), "- zebra\n")
    write(personal("preferences.yaml"), "recall: [")
    assert "zebra" in hook("UserPromptSubmit", prompt="/jp-enterprise-query zebra")
    write(skill / "config/scope.yaml", "[")
    assert hook("UserPromptSubmit", prompt="zebra") == ""
    assert Session("s1").events("recall")[-1]["skipped"] == "query_failed"


def test_the_end_of_a_session_cleans_up_except_on_resume_and_consolidates_once():
    record_a_call()
    hook("SessionEnd", reason="resume")
    assert working("plan.md").exists()
    record_a_call()
    hook("SessionEnd", reason="clear")
    hook("SessionEnd", reason="other")
    assert not working("").parent.exists()
    assert ["search 1." in line for line in read(personal("HISTORY.md")).splitlines()] == [True] * 2


@pytest.mark.parametrize(
    "payload",
    ["", "[]", '{"session_id": "s1", "hook_event_name": "PreToolUse", "tool_input": 3}'],
)
def test_a_payload_that_cannot_be_read_abstains(payload):
    assert call("company-hook", "--unknown", stdin=payload).stdout == ""


def test_the_script_applies_task_events_to_the_plan_in_any_order():
    def send(event, task, subject):
        payload = {"session_id": "s1", "hook_event_name": event, "task_id": task}
        script = ROOT / "scripts/sync_task_state.py"
        call(sys.executable, script, stdin=json.dumps(payload | {"task_subject": subject}))

    send("TaskCreated", "12", "Osaka")
    send("TaskCompleted", "1", "東京 | HR")
    hook("TaskCreated", task_id="1", task_subject="東京 | HR")
    active = read(working("plan.md")).partition("## Watching")[0]
    rows = [line.split(" | ")[:2] for line in active.splitlines() if line.startswith("| #")]
    assert rows == [["| #12 Osaka", "pending"], ["| #1 東京 \\| HR", "completed"]]
