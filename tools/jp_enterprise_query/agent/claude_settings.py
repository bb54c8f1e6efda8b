"""Our hooks and allow rules in a Claude Code settings file, beside all else that is there."""

import json
import re
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.files.atomic import write_text
from jp_enterprise_query.files.edited import read_utf8

_MATCHERS = {
    "PreToolUse": "Bash|Grep|Read|Write|Edit|MultiEdit|WebFetch|WebSearch|Skill",
    "UserPromptSubmit": None,
    "SessionEnd": None,
    "TaskCreated": None,
    "TaskCompleted": None,
}
# Nothing here changes the corpus, shared memory or the skill.
_ALLOWED = (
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


def allow_rules(tools: Path) -> list[str]:
    """Rules for the commands both by name and through the launchers in `tools`."""
    prefixes = ("", f"{shlex.quote(str(tools))}/")
    return [f"Bash({prefix}{command} *)" for prefix in prefixes for command in _ALLOWED]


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
        if not _well_formed(self._data):
            raise BadRequest(
                "{path} has hooks or permissions of an unknown shape. Fix it first.", path=path
            )
        self._as_read = json.loads(text)

    def add(self, hook: Path, rules: Iterable[str]) -> list[str]:
        """Register the hook and the rules. Returns the rules that were not there already."""
        for event, matcher in _MATCHERS.items():
            entry = {"type": "command", "command": shlex.quote(str(hook)), "timeout": 10}
            group = {"matcher": matcher, "hooks": [entry]} if matcher else {"hooks": [entry]}
            self._data.setdefault("hooks", {}).setdefault(event, []).append(group)
        allowed = self._data.setdefault("permissions", {}).setdefault("allow", [])
        added = [rule for rule in rules if rule not in allowed]
        allowed += added
        return added

    def remove(self, rules: Iterable[str]) -> None:
        """Take out our hooks and these rules, and whatever that leaves empty."""
        for event, groups in list(self._data.get("hooks", {}).items()):
            for group in list(groups):
                for hook in [hook for hook in group.get("hooks", []) if _is_ours(hook)]:
                    group["hooks"].remove(hook)
                    if not group["hooks"]:
                        self._drop("hooks", event, group)
        for rule in rules:
            if rule in self._data.get("permissions", {}).get("allow", []):
                self._drop("permissions", "allow", rule)

    def save(self) -> None:
        if self._data == self._as_read:
            return
        if self._data or self.path.is_symlink():
            write_text(self.path, json.dumps(self._data, indent=2, ensure_ascii=False) + "\n")
        else:
            self.path.unlink()

    def _drop(self, section: str, key: str, item: object) -> None:
        self._data[section][key].remove(item)
        if not self._data[section][key]:
            del self._data[section][key]
        if not self._data[section]:
            del self._data[section]


def _is_ours(hook: dict[str, Any]) -> bool:
    return bool(re.search(r"[/\\]company-hook'?$", str(hook.get("command"))))


def _well_formed(data: Any) -> bool:
    try:
        lists = [data.get("permissions", {}).get("allow", []), *data.get("hooks", {}).values()]
        hooks = [h for groups in lists[1:] for group in groups for h in group.get("hooks", [])]
    except (AttributeError, TypeError):
        return False
    return all(isinstance(x, list) for x in lists) and all(isinstance(h, dict) for h in hooks)
