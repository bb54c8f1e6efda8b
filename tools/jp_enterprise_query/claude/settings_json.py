"""Our hooks, allow rules and writable folders in a Claude Code settings file, beside all else."""

import json
import re
import sys
from collections.abc import Collection, Iterable, Sequence
from functools import reduce
from pathlib import Path
from typing import Any

from jp_enterprise_query.claude.skill import SKILL_PATH, workspaces
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.locations import APP, expanded, personal_folder, user_cache
from jp_enterprise_query.textfiles import read_utf8, write_text

MATCHERS = {
    "PreToolUse": "Bash|PowerShell|Monitor|Grep|Read|Write|Edit|MultiEdit|WebFetch|WebSearch|Skill"
    "|mcp__.*__company_.*",
    "UserPromptSubmit": None,
    "SessionEnd": None,
    "TaskCreated": None,
    "TaskCompleted": None,
}
_ALLOW, _WRITABLE = ("permissions", "allow"), ("sandbox", "filesystem", "allowWrite")
# Nothing here changes the corpus, shared memory or the skill.
QUERIES = (
    "company-search",
    "company-grep",
    "company show",
    "company status",
    "company similar",
    "company match",
    "company changes",
    "company session",
    "company memory recall",
    "company memory list",
    "company favorites list",
    "company watch list",
)


# Where Linux and macOS keep the guards' count, the working memory and the demo.
USUAL_FOLDERS = tuple(
    f"~/{folder}/{APP}"
    for folder in (".local/share", ".cache", "Library/Application Support", "Library/Caches")
)


def portable_rules() -> list[str]:
    prefixes = ("", f"{SKILL_PATH}/tools/")
    return [f"Skill({APP})", *(f"Bash({prefix}{q} *)" for prefix in prefixes for q in QUERIES)]


def rules_for(tools: Path) -> list[str]:
    """A rule must spell a command as it is run, so each has one for every usual quoting."""
    calls = ['Bash("{}"', "Bash('{}'", *["Bash({}"] * (" " not in str(tools))]
    calls += ['PowerShell(& "{}"', "PowerShell(& '{}'"] * (sys.platform == "win32")
    return [
        f"{call.format((tools / program).as_posix())}{space}{words} *)"
        for call in calls
        for program, space, words in (query.partition(" ") for query in QUERIES)
    ]


def folders_of_this_user() -> list[str]:
    """Those that are not in a usual place."""
    usual = list(map(expanded, USUAL_FOLDERS))
    used = personal_folder(), workspaces(), user_cache()
    return [str(each) for each in used if not any(map(each.is_relative_to, usual))]


class ClaudeSettings:
    def __init__(self, path: Path) -> None:
        self.path = path
        text = read_utf8(path).strip() or "{}"
        try:
            self._data: dict[str, Any] = json.loads(text)
        except json.JSONDecodeError as error:
            raise BadRequest(
                "{path}, line {line}: not valid JSON ({problem}). Fix it first.",
                path=path,
                line=error.lineno,
                problem=error.msg,
            ) from None
        if not self._is_well_formed():
            raise BadRequest(
                "{path} has hooks or permissions of an unknown shape. Fix it first.", path=path
            )
        self._as_read = json.loads(text)

    def add_hook(self, command: str, *, in_a_shell: bool = True) -> None:
        entry = {"type": "command", "command": command, "timeout": 10}
        entry |= {} if in_a_shell else {"args": []}
        for event, matcher in MATCHERS.items():
            group = {"matcher": matcher, "hooks": [entry]} if matcher else {"hooks": [entry]}
            self._add(("hooks", event), [group])

    def allow(self, rules: Iterable[str]) -> list[str]:
        """Returns the rules that were not there already."""
        return self._add(_ALLOW, rules)

    def let_the_sandbox_write(self, paths: Iterable[str]) -> None:
        self._add(_WRITABLE, paths)

    def remove_ours(self, rules: Collection[str]) -> None:
        """Take out these rules, all that names our folders, and whatever that leaves empty."""
        for event, groups in list(self._data.get("hooks", {}).items()):
            ours = [group for group in groups if any(map(_is_ours, group.get("hooks", [])))]
            for group in ours:
                group["hooks"] = [hook for hook in group["hooks"] if not _is_ours(hook)]
            _drop(self._data, ("hooks", event), [group for group in ours if not group["hooks"]])
        allowed = self._entries(_ALLOW)
        launchers = [rule for rule in allowed if f"/skills/{APP}/tools" in str(rule)]
        _drop(self._data, _ALLOW, [*rules, *launchers])
        _drop(self._data, _WRITABLE, [*USUAL_FOLDERS, *folders_of_this_user()])

    def _entries(self, keys: Sequence[str]) -> Any:
        return reduce(lambda found, key: found.get(key, {}), keys[:-1], self._data).get(
            keys[-1], []
        )

    def _add(self, keys: Sequence[str], items: Iterable[Any]) -> list[Any]:
        if added := [item for item in items if item not in self._entries(keys)]:
            parent = reduce(lambda found, key: found.setdefault(key, {}), keys[:-1], self._data)
            parent.setdefault(keys[-1], []).extend(added)
        return added

    def _is_well_formed(self) -> bool:
        try:
            events = list(self._data.get("hooks", {}).values())
            hooks = [h for groups in events for group in groups for h in group.get("hooks", [])]
            lists = [self._entries(_ALLOW), self._entries(_WRITABLE), *events]
        except (AttributeError, TypeError):
            return False
        return all(isinstance(x, list) for x in lists) and all(isinstance(h, dict) for h in hooks)

    def save(self) -> None:
        if self._data == self._as_read:
            return
        if self._data or self.path.is_symlink():
            write_text(self.path, json.dumps(self._data, indent=2, ensure_ascii=False) + "\n")
        else:
            self.path.unlink(missing_ok=True)


def _drop(section: dict[str, Any], keys: Sequence[str], unwanted: Sequence[Any]) -> None:
    """Whatever this leaves empty goes too."""
    key, *inner = keys
    if not section.get(key):
        return
    if inner:
        _drop(section[key], inner, unwanted)
    else:
        section[key] = [item for item in section[key] if item not in unwanted]
    if not section[key]:
        del section[key]


def _is_ours(hook: dict[str, Any]) -> bool:
    return bool(
        re.search(r"""[/\\]company-hook(\.exe)?['"]?(; exit 0)?$""", str(hook.get("command")))
    )
