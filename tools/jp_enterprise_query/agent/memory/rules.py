"""The team and project layers as a rules file, which an editor loads into every conversation."""

import hashlib
import os
import re
from collections.abc import Sequence
from pathlib import Path

from jp_enterprise_query.agent.memory.layers import layers, project_root
from jp_enterprise_query.errors import BadRequest, CompanyError
from jp_enterprise_query.files.atomic import write_text
from jp_enterprise_query.files.backups import back_up
from jp_enterprise_query.files.edited import read_utf8
from jp_enterprise_query.files.locations import APP
from jp_enterprise_query.wording import Message

TARGETS = {"claude": f".claude/rules/{APP}.md", "cursor": f".cursor/rules/{APP}.mdc"}

_CURSOR_HEADER = "---\ndescription: Memory for Japanese company search\nalwaysApply: true\n---\n\n"
_SEAL = "<!-- Written by `company memory apply`: edit the sources, not this file. {} -->\n"


def apply_rules(targets: Sequence[str], force: bool) -> list[str]:
    """Write each target (an editor's name or a path), or none of them. Says what was done."""
    root = project_root()
    paths = [root / TARGETS[t] if t in TARGETS else Path(t).absolute() for t in targets or TARGETS]
    rules = _rules(root)
    foreign = [path for path in paths if path.exists() and not _is_sealed(path)]
    if rules and foreign and not force:
        raise CompanyError(
            "{path} was not written by this command, or has been edited since. Move its text into "
            "a memory layer, or add --force to replace it and keep a backup.",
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
        raise BadRequest("{path} is a folder. Give --target claude, cursor or a file.", path=path)
    text = path.read_bytes().decode(errors="replace").replace("\r\n", "\n")
    return text == _sealed(re.sub(r".*\n\Z", "", text))
