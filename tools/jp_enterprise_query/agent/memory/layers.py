"""The three places where notes live: the team's, the project's and the user's own."""

from dataclasses import dataclass
from pathlib import Path

from jp_enterprise_query.agent import folders
from jp_enterprise_query.agent.scope import Scope
from jp_enterprise_query.errors import BadRequest

_PROJECT_FOLDER = "company-memory"


@dataclass(frozen=True)
class Layer:
    name: str
    folder: Path

    @property
    def index(self) -> Path:
        return self.folder / "MEMORY.md"

    @property
    def notes(self) -> Path:
        return self.folder / "notes.md"

    @property
    def read_only(self) -> bool:
        return self.folder.resolve().is_relative_to(folders.bundled_skill().resolve())


def project_root(start: Path | None = None) -> Path:
    """The nearest folder with a repository, the skill or project memory; else where we stand."""
    start = start or Path.cwd()
    for folder in (start, *start.parents):
        if folder == Path.home():  # its .claude is the user's, not a project's
            break
        if any((folder / mark).exists() for mark in (_PROJECT_FOLDER, folders.SKILL_PATH, ".git")):
            return folder
    return start


def layers(start: Path | None = None, *, for_an_agent: bool = False) -> list[Layer]:
    """From the most shared to the most personal. There is a team layer only with a skill."""
    skill = folders.skill_in_force(start, for_an_agent=for_an_agent)
    return [
        *([Layer("team", Scope(skill).team_memory)] if skill else []),
        Layer("project", project_root(start) / _PROJECT_FOLDER),
        Layer("personal", folders.personal_folder()),
    ]


def writable_layer(name: str) -> Layer:
    layer = next((layer for layer in layers() if layer.name == name), None)
    if layer is None or layer.read_only:
        raise BadRequest("Team memory needs an installed skill. Run `company skill install`.")
    return layer
