"""The layers of memory that are in force, and the rules file through which an editor loads them."""

import hashlib
import os
import re
from collections.abc import Sequence
from pathlib import Path

from jp_enterprise_query.claude.scope import Scope
from jp_enterprise_query.claude.skill import SKILL_PATH, skill_in_force
from jp_enterprise_query.errors import BadRequest, CompanyError
from jp_enterprise_query.locations import APP, personal_folder
from jp_enterprise_query.messages import Message
from jp_enterprise_query.personal.notes import Layer
from jp_enterprise_query.textfiles import back_up, read_utf8, write_text

_PROJECT_FOLDER = "company-memory"


TARGETS = {"claude": f".claude/rules/{APP}.md", "cursor": f".cursor/rules/{APP}.mdc"}

_CURSOR_HEADER = "---\ndescription: Memory for Japanese company search\nalwaysApply: true\n---\n\n"
_SEAL = "<!-- Written by `company memory apply`: edit the sources, not this file. {} -->\n"


def project_root(start: Path | None = None) -> Path:
    """The nearest folder with a repository, the skill or project memory; else where we stand."""
    start = start or Path.cwd()
    for folder in (start, *start.parents):
        if folder == Path.home():  # its .claude is the user's, not a project's
            break
        if any((folder / mark).exists() for mark in (_PROJECT_FOLDER, SKILL_PATH, ".git")):
            return folder
    return start


def layers(start: Path | None = None, *, for_an_agent: bool = False) -> list[Layer]:
    """From the most shared to the most personal. There is a team layer only with a skill."""
    skill = skill_in_force(start, for_an_agent=for_an_agent)
    return [
        *([Layer("team", Scope(skill).team_memory)] if skill else []),
        Layer("project", project_root(start) / _PROJECT_FOLDER),
        Layer("personal", personal_folder()),
    ]


def writable_layer(name: str) -> Layer:
    layer = next((layer for layer in layers() if layer.name == name), None)
    if layer is None or layer.read_only:
        raise BadRequest("Team memory needs an installed skill. Run `company skill install`.")
    return layer


def apply_rules(targets: Sequence[str], force: bool) -> list[str]:
    """Write each target (an editor's name or a path), or none of them. Says what was done."""
    root = project_root()
    paths = [root / TARGETS[t] if t in TARGETS else Path(t).absolute() for t in targets or TARGETS]
    rules = _rules(root)
    foreign = [path for path in paths if path.exists() and not _is_sealed(path)]
    if rules and foreign and not force:
        raise CompanyError(
            "{path} was not written by this command, or has been edited since. Move its text into "
            "a memory layer, or add <force> to replace it and keep a backup.",
            path=foreign[0],
        )
    done: list[str] = []
    for path in paths:
        if rules:
            if path in foreign:
                done.append(Message("Kept a backup: {path}", path=back_up(path)))
            write_text(path, _sealed(_CURSOR_HEADER + rules if path.suffix == ".mdc" else rules))
            done.append(Message("Wrote {path}", path=path))
        elif path.exists() and path not in foreign:
            path.unlink()
            done.append(Message("Removed {path}, since its layers are empty now.", path=path))
    return done


def _rules(root: Path) -> str:
    text = ""
    for layer in layers():
        if layer.name == "personal":  # a rules file is shared through the repository
            continue
        parts = [
            f"<!-- Source: {_shown(path, root)} -->\n{content}\n\n"
            for path in (layer.index, layer.notes)
            if (content := read_utf8(path).strip())
        ]
        if parts:
            text += f"# Company search memory (scope: {layer.name})\n{''.join(parts)}"
            text += f"Paths in this section start at `{_shown(layer.folder, root)}/`.\n\n"
    return text


def _shown(path: Path, root: Path) -> str:
    path = Path(os.path.normpath(path))
    return (path.relative_to(root) if path.is_relative_to(root) else path).as_posix()


def _sealed(text: str) -> str:
    return text + _SEAL.format(hashlib.sha256(text.encode()).hexdigest()[:16])


def _is_sealed(path: Path) -> bool:
    """Whether the last line still vouches for the rest."""
    if path.is_dir():
        raise BadRequest("{path} is a folder. Give <target> claude, cursor or a file.", path=path)
    text = path.read_bytes().decode(errors="replace").replace("\r\n", "\n")
    return text == _sealed(re.sub(r".*\n\Z", "", text))
