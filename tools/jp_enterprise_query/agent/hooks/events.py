"""One answer for each of Claude Code's events. An empty answer abstains."""

import json
import os
import time
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from jp_enterprise_query.agent import folders
from jp_enterprise_query.agent.personal import switched_on
from jp_enterprise_query.agent.session import Session
from jp_enterprise_query.errors import CompanyError
from jp_enterprise_query.files.locations import APP
from jp_enterprise_query.wording import Language

Payload = Mapping[str, Any]


def answer(payload: Payload) -> str:
    event, session = payload["hook_event_name"], _session(payload)
    if event == "PreToolUse" and session.skill:
        return _before_tool(payload, session.skill, session)
    if event == "UserPromptSubmit" and session.skill:
        return _on_prompt(payload, session)
    if event == "SessionEnd":
        session.end(keep_folder=payload.get("reason") == "resume")
    elif session.started:
        apply_task(payload)
    return ""


def apply_task(payload: Payload) -> str:
    """Mirror TaskCreated and TaskCompleted in the session's plan."""
    from jp_enterprise_query.agent.plan import sync_task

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
    return Session(identifier, folders.skill_in_force(_folder(payload)))


def _before_tool(payload: Payload, skill: Path, session: Session) -> str:
    from jp_enterprise_query.agent.hooks.tool_use import decide
    from jp_enterprise_query.agent.language import chosen_language

    tool, given = payload["tool_name"], payload["tool_input"]
    decision = decide(tool, given, _folder(payload), skill, session)
    if decision is None:
        return ""
    output = {
        "hookEventName": "PreToolUse",
        "permissionDecision": decision.permission,
        "permissionDecisionReason": Language(chosen_language() == "ja").say(decision.reason),
    }
    return json.dumps({"hookSpecificOutput": output})


def _on_prompt(payload: Payload, session: Session) -> str:
    prompt = payload.get("prompt") or ""
    if not session.started and not prompt.startswith(f"/{APP}"):
        return ""
    with session.writing():
        session.add_event("prompt")
    started = time.perf_counter()
    try:
        block, count, reason = _recall(prompt.removeprefix(f"/{APP}"), _folder(payload))
    except Exception:  # no fault in the notes may cost the user a prompt
        block, count, reason = "", 0, "query_failed"
    milliseconds = round((time.perf_counter() - started) * 1000)
    with session.writing():
        session.add_event(
            "recall", count=count, characters=len(block), ms=milliseconds, skipped=reason
        )
    return block


def _recall(prompt: str, folder: Path) -> tuple[str, int, str | None]:
    from jp_enterprise_query.agent.memory.layers import layers
    from jp_enterprise_query.agent.memory.notes import read_notes
    from jp_enterprise_query.agent.memory.recall import recall

    with suppress(CompanyError):  # a switch that cannot be read is on
        if not switched_on("recall", folders.personal_folder()):
            return "", 0, "switch_off"
    notes, _ = read_notes(layers(folder))
    found = recall(prompt, notes)
    return found.block, found.count, found.reason
