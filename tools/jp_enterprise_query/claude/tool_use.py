"""PreToolUse: deny a scan of the corpus, ask where the user should decide, allow our queries."""

import os
import re
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from jp_enterprise_query.claude import corpus_use
from jp_enterprise_query.claude.guards import Guards
from jp_enterprise_query.claude.scope import Scope
from jp_enterprise_query.claude.session import Session
from jp_enterprise_query.claude.settings_json import QUERIES
from jp_enterprise_query.claude.shell import (
    Command,
    commands_in,
    commands_in_powershell,
    plain_powershell_words,
    plain_words,
    resolve,
)
from jp_enterprise_query.claude.skill import data_folder
from jp_enterprise_query.locations import APP
from jp_enterprise_query.messages import Message, joined

_OURS = ("company", "company-search", "company-grep")
_BOOKKEEPING = ("session", "memory", "favorites", "skill")
_SERVED = ("search", "grep", "show", "similar", "match", "changes", "status")  # by `company mcp`
_READERS = ("cat", "head", "tail", "less", "bat")
_SHELLS = {"Bash": commands_in, "Monitor": commands_in, "PowerShell": commands_in_powershell}
_PLAIN_WORDS = {"Bash": plain_words, "PowerShell": plain_powershell_words}


class Decision(NamedTuple):
    permission: str  # deny, ask or allow
    reason: str


_OURS_TO_ALLOW = Decision("allow", Message("The skill's scope and guards apply."))


def decide(
    tool: str,
    given: Mapping[str, Any],
    folder: Path,
    skill: Path,
    session: Session,
    call: str | None = None,
) -> Decision | None:
    """`call` identifies this use of the tool."""
    if tool == "Skill" and given.get("skill") in (APP, f"{APP}:{APP}"):
        with session.writing():  # which puts the skill in use
            return None if given["skill"] == APP else _OURS_TO_ALLOW  # a plugin has no allow rules
    rules = _Rules(skill, session)
    commands = _as_commands(tool, given, folder)
    for command in commands:
        if rules.scans(command):
            return Decision(
                "deny",
                Message(
                    "This would read every company file under {corpus}. Use the index: "
                    '`company-grep "WORDS"` for text (-E for a regex, -l for paths), '
                    "`company-search` for fields, `company show NUMBER` for one company. They are "
                    "in {skill}/tools. To search other files, name their folder.",
                    corpus=rules.corpus,
                    skill=skill,
                ),
            )
    for command in commands:
        rules.notice_reading(command)
    questions = [
        question
        for command in commands
        for rule in (
            rules.deletion,
            rules.editing,
            rules.approval,
            rules.web,
            rules.limits,
            rules.team_memory,
        )
        if (question := rule(command))
    ]
    if question := rules.steps(sum(map(_is_step, commands)), call):
        questions.append(question)
    if questions:
        return Decision("ask", joined(dict.fromkeys(questions), " "))
    words = _PLAIN_WORDS[tool](given["command"]) if tool in _PLAIN_WORDS else []
    return _OURS_TO_ALLOW if words and _is_a_query(words, folder, skill) else None


def _is_a_query(words: list[str], folder: Path, skill: Path) -> bool:
    """A launcher, however its path is spelt. An allow rule knows only a few spellings."""
    skills = [skill]
    if plugin := os.environ.get("CLAUDE_PLUGIN_ROOT"):
        skills.append(Path(plugin, "skill", APP))
    program = resolve(folder, words[0]) if "/" in words[0] else folder
    typed = " ".join([program.name.removesuffix(".exe"), *words[1:], ""])
    return (
        any(program.parent == (each / "tools").resolve() for each in skills)
        and typed.startswith(tuple(f"{query} " for query in QUERIES))
        and "--install-completion" not in words
    )


def _as_commands(tool: str, given: Mapping[str, Any], folder: Path) -> list[Command]:
    """Any tool call as the shell commands that do the same, so that each rule is written once."""
    if tool in _SHELLS:
        return list(_SHELLS[tool](given.get("command") or "", folder))
    if found := re.fullmatch(r"mcp__.*__company_(\w+)", tool):
        flags = [f"--{name}" for name in ("approved", "out", "force") if given.get(name)]
        return [Command("company", (found[1], *flags), folder)] * (found[1] in _SERVED)
    if tool == "Grep":
        filters = [f"--{key}={given[key]}" for key in ("glob", "type") if given.get(key)]
        return [Command("rg", (*filters, "PATTERN", given.get("path") or "."), folder)]
    if tool == "Read":
        return [Command("cat", (given["file_path"],), folder)]
    if tool in ("Write", "Edit", "MultiEdit"):
        return [Command("tee", (given["file_path"],), folder)]
    if tool in ("WebFetch", "WebSearch"):
        return [Command("curl", (), folder)]
    return []


class _Rules:
    """Each rule gives the question to put to the user, or None."""

    def __init__(self, skill: Path, session: Session) -> None:
        self._skill = skill.resolve()
        self._session = session
        self._scope = Scope(skill)
        self._team = resolve(skill, str(self._scope.team_memory))
        self._conventions = self._team / "conventions.md"
        self.corpus = data_folder(skill).companies.resolve()

    @cached_property
    def _guards(self) -> Guards:
        return Guards(self._skill)

    def scans(self, command: Command) -> bool:
        walks = corpus_use.walks(command, self.corpus, from_above=self._session.started)
        changes = (corpus_use.deletes, corpus_use.edits)
        return walks and not any(change(command, self.corpus) for change in changes)

    def notice_reading(self, command: Command) -> None:
        read = {command.path(word) for word in command.operands if command.program in _READERS}
        if read & {self._conventions, self._skill / "SKILL.md"}:
            with self._session.writing():
                if self._conventions in read:
                    self._session.add_event("conventions")

    def deletion(self, command: Command) -> str | None:
        prunes = command.program == "company" and command.has("--prune") and command.has("--yes")
        deletes = prunes or corpus_use.deletes(command, self.corpus)
        if deletes and "batch_delete" in self._guards.require_approval:
            return Message("This deletes company data in bulk (batch_delete in guards.yaml).")
        return None

    def editing(self, command: Command) -> str | None:
        if corpus_use.edits(command, self.corpus) and "import" not in self._scope.operations:
            return Message("This edits the company data in place, which scope.yaml does not allow.")
        return None

    def approval(self, command: Command) -> str | None:
        if command.program not in _OURS:
            return None
        if command.has("--approved"):
            return Message(
                "--approved says that you agree to go past a limit in guards.yaml. Do you?"
            )
        if command.has("--out") and command.has("--force"):
            return Message("This export replaces a file, if there is one of that name.")
        return None

    def web(self, command: Command) -> str | None:
        fetches = command.program in ("curl", "wget") and self._session.started
        if command.program == "company" and command.operands[:1] == ["fetch"]:
            fetches = not command.has("--help", "-h")
        if fetches and "web_fetch" in self._guards.require_approval:
            return Message(
                "Company search works offline; this uses the web (web_fetch in guards.yaml)."
            )
        return None

    def limits(self, command: Command) -> str | None:
        reinstalls = command.program == "company" and command.operands[:1] == ["skill"]
        rewrites = any(
            _writes(command, self._skill / name) for name in ("config", "local", "tools")
        )
        if rewrites or (reinstalls and not command.has("--help")):
            return Message("This may change the scope or guards that the agent works under.")
        return None

    def team_memory(self, command: Command) -> str | None:
        if not (_remembers_for_team(command) or _writes(command, self._team)):
            return None
        if self._session.events("conventions"):
            return None
        return Message(
            "This changes team memory, and {path} has not been read yet.", path=self._conventions
        )

    def steps(self, new: int, call: str | None) -> str | None:
        if not new:
            return None
        with self._session.writing():
            for _ in range(new if self._session.is_new("step", call) else 0):
                self._session.add_event("step", id=call)
            limit = self._guards.automatic_steps
            if self._session.steps_in_a_row() <= limit:
                return None
            self._session.add_event("question")
        return Message(
            "More than {limit} queries in a row (automatic_steps in guards.yaml). Go on?",
            limit=limit,
        )


def _is_step(command: Command) -> bool:
    if command.program not in _OURS or command.has("--help", "--version"):
        return False
    return command.program != "company" or next(iter(command.operands), "skill") not in _BOOKKEEPING


def _writes(command: Command, folder: Path) -> bool:
    removed = map(command.path, command.operands if command.program in ("rm", "mv") else ())
    return any(path.is_relative_to(folder) for path in (*corpus_use.written_by(command), *removed))


def _remembers_for_team(command: Command) -> bool:
    if command.program != "company" or command.has("--help"):
        return False
    action, layer = command.operands[:2], command.value_of("--layer")
    if action == ["memory", "init"]:
        return layer in ("team", None)
    return action == ["memory", "add"] and layer == "team"
