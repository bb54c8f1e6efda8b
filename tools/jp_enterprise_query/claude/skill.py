"""Where the agent's side keeps things, and which skill and session are in force."""

import os
from pathlib import Path

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.locations import (
    APP,
    DataFolder,
    bundled_skill,
    default_data,
    expanded,
    named_folder,
    user_home,
)

SKILL_PATH = f".claude/skills/{APP}"
MANIFEST = ".installed.json"  # in an installed skill


def session_id() -> str | None:
    """The agent's session, or None in an analyst's shell and in batch jobs."""
    return os.environ.get("COMPANY_SESSION_ID") or os.environ.get("CLAUDE_CODE_SESSION_ID") or None


def claude_home() -> Path:
    return named_folder("CLAUDE_CONFIG_DIR") or Path.home() / ".claude"


def user_skill() -> Path:
    return claude_home() / "skills" / APP


def plugin_skill() -> Path:
    """The plugin's own folder goes with an update, so what people edit lies here."""
    return user_home() / "plugin"


def skill_in_force(start: Path | None = None, *, for_an_agent: bool = False) -> Path | None:
    """The skill that is named, else an installed one, else the plugin's.

    Claude Code loads the user's skill rather than the project's. A shell takes the nearest.
    """
    if named := named_folder("COMPANY_SKILL_DIR"):
        if not named.is_dir():
            raise BadRequest("COMPANY_SKILL_DIR names {path}, which is not a folder.", path=named)
        return named
    start = start or Path.cwd()
    above = (start, *start.parents, os.environ.get("CLAUDE_PROJECT_DIR"))
    installed = [f"{folder}/{SKILL_PATH}" for folder in above if folder]
    installed.insert(0 if for_an_agent or session_id() else len(installed), str(user_skill()))
    for skill in (*installed, f"{Path.home()}/{SKILL_PATH}"):
        if os.path.isfile(f"{skill}/SKILL.md"):
            return Path(skill)
    return plugin_skill() if plugin_skill().is_dir() else named_folder("COMPANY_DEFAULT_SKILL")


def skill_file(skill: Path | None, relative: str) -> Path:
    """A file of the skill, or the bundled one where the skill lacks it."""
    if skill and (skill / relative).is_file():
        return skill / relative
    return bundled_skill() / relative


def workspaces() -> Path:
    return named_folder("COMPANY_WORKSPACES") or user_home() / "workspaces"


def data_folder(skill: Path | None, data: Path | None = None, db: Path | None = None) -> DataFolder:
    """The folder named by the flag, else the environment, else scope.yaml, else the default."""
    root = data or named_folder("COMPANY_DATA")
    if skill is None:
        return DataFolder.at(root or default_data(), db)
    from jp_enterprise_query.claude.scope import Scope  # an analyst's search reads no YAML

    scope = Scope(skill)
    if root and not scope.covers(expanded(root)):
        return DataFolder.at(root, db)
    return DataFolder.at(scope.folder.root, db or scope.folder.db)
