"""A copy of the skill's files that people may edit, and that an upgrade brings up to date."""

import filecmp
import hashlib
import json
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from jp_enterprise_query.agent import folders
from jp_enterprise_query.agent.folders import MANIFEST
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.files.atomic import write_text
from jp_enterprise_query.files.backups import back_up
from jp_enterprise_query.files.edited import read_utf8

# These must match the commands, so an upgrade replaces them. The rest is the user's to edit.
_OURS = ("SKILL.md", "references/", "tools/")


@dataclass
class Manifest:
    """What an install wrote: how we tell our files from edited ones. It goes into git."""

    files: dict[str, str] = field(default_factory=dict)
    rules: list[str] | None = None  # that were added to the shared settings
    hooks: bool | None = None  # version 1.0 did not say, and had rules only with hooks

    @classmethod
    def of(cls, skill: Path) -> "Manifest":
        try:
            return cls(**json.loads(read_utf8(skill / MANIFEST) or "{}"))
        except (ValueError, TypeError):
            path = skill / MANIFEST
            raise BadRequest("{path} is damaged. Delete it and retry.", path=path) from None

    @property
    def is_from_version_1(self) -> bool:
        return self.hooks is None and bool(self.files)

    @property
    def has_hooks(self) -> bool:
        return self.rules is not None if self.hooks is None else self.hooks

    def save(self, skill: Path) -> None:
        write_text(skill / MANIFEST, json.dumps(vars(self), indent=2) + "\n")

    def is_edited(self, skill: Path, name: str) -> bool:
        return (skill / name).exists() and _digest(skill / name) != self.files.get(name)


def bundled_files() -> dict[str, str]:
    source = folders.bundled_skill()
    paths = (path for path in sorted(source.rglob("[!.]*")) if path.is_file())
    paths = (path for path in paths if path.suffix != ".exe")  # a plugin on Windows adds them
    files = {path.relative_to(source).as_posix(): read_utf8(path) for path in paths}
    return {name: text for name, text in files.items() if not name.startswith("templates/")}


def write_files(
    skill: Path, files: Mapping[str, str], manifest: Manifest
) -> tuple[list[Path], list[Path]]:
    """Returns the edited files that were kept, and the backups of those that were replaced."""
    kept, backups = [], []
    for name in manifest.files.keys() - files.keys():
        if not manifest.is_edited(skill, name):
            (skill / name).unlink(missing_ok=True)
        del manifest.files[name]
    for name, text in files.items():
        path = skill / name
        if name.startswith("memory/") and name in manifest.files and not path.exists():
            continue  # deleting a note is an edit too
        is_current = path.exists() and path.read_bytes() == text.encode()
        if manifest.is_edited(skill, name) and not is_current:
            if not name.startswith(_OURS):
                kept.append(path)
                continue
            backups.append(back_up(path))
        if not is_current:
            write_text(path, text)
        manifest.files[name] = _digest(path)
        if name.startswith("tools/") and not path.suffix:
            path.chmod(0o755)
    return kept, backups


def copy_windows_launchers(commands: Path, skill: Path) -> None:
    """The commands' own .exe files. A batch file would run the | and > of a query."""
    for name in ("company.exe", "company-search.exe", "company-grep.exe"):
        command, launcher = commands / name, skill / "tools" / name
        # One that is running cannot be replaced, so one that is current is left alone.
        if command.exists() and not (launcher.exists() and filecmp.cmp(command, launcher)):
            launcher.parent.mkdir(exist_ok=True)
            shutil.copyfile(command, launcher)


def prepare_plugin() -> None:
    """The plugin's settings and team memory, kept where no update or uninstall reaches."""
    skill, files = folders.plugin_skill(), bundled_files().items()
    with folders.user_lock():
        manifest = Manifest.of(skill)
        write_files(
            skill, {n: t for n, t in files if n.startswith(("config/", "memory/"))}, manifest
        )
        manifest.save(skill)


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
