"""One answer for each of Claude Code's events. An empty answer abstains."""

import os
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from jp_enterprise_query.claude.session import Session
from jp_enterprise_query.claude.skill import plugin_skill, skill_in_force
from jp_enterprise_query.errors import CompanyError
from jp_enterprise_query.locations import APP, make_private, personal_folder, user_cache
from jp_enterprise_query.personal.preferences import switched_on
from jp_enterprise_query.textfiles import write_text

Payload = Mapping[str, Any]


def answer(payload: Payload) -> str | Payload:
    event = payload["hook_event_name"]
    is_the_plugin = "CLAUDE_PLUGIN_ROOT" in os.environ
    if is_the_plugin and (event == "SessionStart" or not plugin_skill().is_dir()):
        from jp_enterprise_query.claude.installation import prepare_plugin

        prepare_plugin()
    session = _session(payload)
    if event == "PreToolUse" and session.skill:
        return _before_tool(payload, session.skill, session)
    if event == "UserPromptSubmit" and session.skill:
        return _on_prompt(payload, session)
    if event == "SessionEnd":
        take(session)
        # `claude --continue` may follow any exit but these.
        reason = payload.get("reason")
        may_go_on = reason not in ("clear", "logout") and session.has_a_plan()
        session.end(keep_folder=may_go_on or reason == "resume")
    elif session.started:
        apply_task(payload)
    return ""


def apply_task(payload: Payload) -> str:
    """Mirror TaskCreated and TaskCompleted in the session's plan."""
    from jp_enterprise_query.claude.session import sync_task

    event = payload["hook_event_name"]
    if event in ("TaskCreated", "TaskCompleted"):
        task, subject = str(payload["task_id"]), payload.get("task_subject") or ""
        sync_task(_session(payload), task, subject, completed=event == "TaskCompleted")
    return ""


def _folder(payload: Payload) -> Path:
    return Path(payload.get("cwd") or ".").resolve()


def _session(payload: Payload) -> Session:
    # The same order as the commands use, so that both mean the same folder.
    identifier = os.environ.get("COMPANY_SESSION_ID") or payload["session_id"]
    return Session(identifier, skill_in_force(_folder(payload), for_an_agent=True))


def _before_tool(payload: Payload, skill: Path, session: Session) -> Payload:
    from jp_enterprise_query.claude.tool_use import decide

    tool, given = payload["tool_name"], payload["tool_input"]
    output: dict[str, str] = {}
    if decision := decide(
        tool, given, _folder(payload), skill, session, payload.get("tool_use_id")
    ):
        output["permissionDecision"], output["permissionDecisionReason"] = decision
    if session.started and (block := take(session)):
        output["additionalContext"] = block
        with session.writing():
            session.add_event(
                "recall", count=block.count("\n") - 1, characters=len(block), ms=0, skipped=None
            )
    return output and {"hookSpecificOutput": {"hookEventName": "PreToolUse", **output}}


def _on_prompt(payload: Payload, session: Session) -> str:
    prompt, is_invoked = re.subn(f"^/{APP}(:{APP})?", "", payload.get("prompt") or "")
    if not (session.started or is_invoked):
        hold(session, _recall(prompt, _folder(payload))[0])
        return ""
    with session.writing():
        if not session.is_new("prompt", identifier := payload.get("prompt_id")):
            return ""
        session.add_event("prompt", id=identifier)
    take(session)
    started = time.perf_counter()
    block, count, reason = _recall(prompt, _folder(payload))
    milliseconds = round((time.perf_counter() - started) * 1000)
    with session.writing():
        session.add_event(
            "recall", count=count, characters=len(block), ms=milliseconds, skipped=reason
        )
    return block


def _recall(prompt: str, folder: Path) -> tuple[str, int, str | None]:
    from jp_enterprise_query.claude.memory import layers
    from jp_enterprise_query.personal.notes import read_notes
    from jp_enterprise_query.personal.recall import recall

    with suppress(CompanyError):  # a switch that cannot be read is on
        if not switched_on("recall", personal_folder()):
            return "", 0, "switch_off"
    try:
        found = recall(prompt, read_notes(layers(folder, for_an_agent=True))[0])
    except Exception:  # no fault in the notes may cost the user a prompt
        return "", 0, "query_failed"
    return found.block, found.count, found.reason


def hold(session: Session, block: str) -> None:
    if block:
        make_private(_path(session).parent)
        write_text(_path(session), block)
    else:
        take(session)


def take(session: Session) -> str:
    with suppress(FileNotFoundError):
        block = _path(session).read_text("utf-8")
        _path(session).unlink()  # of two hooks, only one succeeds
        return block
    return ""


def _path(session: Session) -> Path:
    return user_cache() / "recalled" / session.name
