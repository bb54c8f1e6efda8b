"""Where the agent's side keeps things, and which skill and session are in force."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.files.locations import APP, bundled, expanded, user_home

SKILL_PATH = f".claude/skills/{APP}"


def session_id() -> str | None:
    """The agent's session, or None in an analyst's shell and in batch jobs."""
    return os.environ.get("COMPANY_SESSION_ID") or os.environ.get("CLAUDE_CODE_SESSION_ID") or None


def bundled_skill() -> Path:
    return bundled(f"skill/{APP}")


def skill_in_force(start: Path | None = None) -> Path | None:
    """The skill that is named, else the nearest installed one, else the user's."""
    if named := named_folder("COMPANY_SKILL_DIR"):
        if not named.is_dir():
            raise BadRequest("COMPANY_SKILL_DIR names {path}, which is not a folder.", path=named)
        return named
    start = start or Path.cwd()
    for folder in (start, *start.parents, os.environ.get("CLAUDE_PROJECT_DIR"), Path.home()):
        if folder and os.path.isfile(f"{folder}/{SKILL_PATH}/SKILL.md"):
            return Path(folder, SKILL_PATH)
    return None


def skill_file(skill: Path | None, relative: str) -> Path:
    """A file of the skill, or the bundled one where the skill lacks it."""
    if skill and (skill / relative).is_file():
        return skill / relative
    return bundled_skill() / relative


def personal_folder() -> Path:
    return named_folder("COMPANY_USER_DIR") or user_home() / "personal"


def workspaces() -> Path:
    return named_folder("COMPANY_WORKSPACES") or user_home() / "workspaces"


def named_folder(variable: str) -> Path | None:
    value = os.environ.get(variable)
    return expanded(value).absolute() if value else None


def make_private(folder: Path) -> Path:
    """Create a folder that only its owner can enter. One that exists is left as it is."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


@contextmanager
def user_lock() -> Iterator[None]:
    """Take turns with this user's other processes. Hold it briefly, and never twice."""
    path = make_private(personal_folder()) / ".lock"
    if sys.platform == "win32":
        import filelock

        with filelock.FileLock(path):
            yield
    else:
        import fcntl  # filelock loads asyncio, which makes an agent's search half as long again

        with path.open("a") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            yield
