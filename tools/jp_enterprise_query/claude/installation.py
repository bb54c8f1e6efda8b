"""Putting the skill where Claude Code finds it, upgrading it, and taking it out again.

What goes into git names no path of this machine. Those lie in the skill's local/ and in
settings.local.json, which git is told to ignore.
"""

import filecmp
import hashlib
import json
import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from jp_enterprise_query.claude import scope, settings_json
from jp_enterprise_query.claude.settings_json import ClaudeSettings
from jp_enterprise_query.claude.skill import (
    MANIFEST,
    SKILL_PATH,
    claude_home,
    data_folder,
    plugin_skill,
    skill_in_force,
    user_skill,
)
from jp_enterprise_query.corpus.migrations import upgraded_manifest
from jp_enterprise_query.errors import BadRequest, CompanyError
from jp_enterprise_query.locations import (
    APP,
    DataFolder,
    bundled_skill,
    default_data,
    relative_path,
)
from jp_enterprise_query.textfiles import append_text, back_up, read_utf8, user_lock, write_text

_FOR_GIT = {
    ".gitignore": "/local/\n/tools/*.exe\n*.bak\n",
    ".gitattributes": "* text=auto eol=lf\n",
}
_LOCAL_SETTINGS = "settings.local.json"


# These must match the commands, so an upgrade replaces them. The rest is the user's to edit.
_OURS = ("SKILL.md", "references/", "tools/")


class Report(NamedTuple):
    skill: Path
    settings: Path
    has_hooks: bool
    kept: Sequence[Path]
    backups: Sequence[Path] = ()
    data: DataFolder | None = None
    overridden: bool = False  # by the user's skill, which Claude Code prefers to a project's


class _Place:
    """A project's .claude folder, or the user's own."""

    def __init__(self, project: Path | None) -> None:
        self.claude = project / ".claude" if project else claude_home()
        self.project = None if self.claude == claude_home() else project
        self.skill = self.claude / "skills" / APP
        if self.skill.resolve() == bundled_skill().resolve():
            raise BadRequest(
                "{skill} is a link to the bundled skill. Remove the link first.", skill=self.skill
            )
        # Read everything first: a broken file must stop us before anything has changed.
        self.manifest = Manifest.of(self.skill)
        self.shared = ClaudeSettings(self.claude / "settings.json")
        self.local = ClaudeSettings(self.claude / _LOCAL_SETTINGS) if self.project else self.shared

    def remove_settings(self) -> None:
        for settings in (self.shared, self.local):
            settings.remove_ours(self.manifest.rules or ())

    def save_settings(self) -> None:
        self.shared.save()
        self.local.save()


def install(project: Path | None, data: Path | None, hooks: bool) -> Report:
    """With no project, it is for the user. Hooks once installed stay so."""
    place, commands = _Place(project), commands_folder()
    skill, manifest = place.skill, place.manifest
    scoped = skill if (skill / scope.FILE).exists() else skill_in_force(place.claude.parent)
    folder = data_folder(scoped, data)

    shared_path = _shared_data_path(place, folder.root)
    files = bundled_files() | (_FOR_GIT if place.project else {})
    files[scope.FILE] = scope.with_data_path(files[scope.FILE], shared_path)
    kept, backups = write_files(skill, files, manifest)
    if scope.declared_data_path(skill) != shared_path:  # an edited one changes by this line only
        edited = read_utf8(skill / scope.FILE)
        write_text(skill / scope.FILE, scope.with_data_path(edited, shared_path))
    scope.point_this_machine_at(skill, folder.root)
    write_text(skill / "local/commands", f"{commands.as_posix()}\n")
    copy_windows_launchers(commands, skill)

    manifest.hooks = hooks or manifest.hooks
    _register(place, commands)
    manifest.save(skill)
    overridden = bool(place.project) and (user_skill() / "SKILL.md").exists()
    return Report(skill, place.shared.path, manifest.hooks, kept, backups, folder, overridden)


def _shared_data_path(place: _Place, data: Path) -> str | None:
    """Only a folder inside the project is the same on a teammate's machine."""
    declared = scope.declared_data_path(place.skill)
    if place.project and data.is_relative_to(place.project) and data != default_data():
        if declared and not os.path.isabs(declared) and scope.Scope(place.skill).covers(data):
            return declared
        return relative_path(data, place.skill)
    was_ours = place.manifest.wrote_data_path and os.path.isabs(declared or "")
    return None if was_ours else declared


def _register(place: _Place, commands: Path) -> None:
    shared, tools = place.shared, place.skill / "tools"
    place.remove_settings()
    place.manifest.rules = shared.allow(settings_json.portable_rules())
    place.local.allow(settings_json.rules_for(tools))
    shared.let_the_sandbox_write(settings_json.USUAL_FOLDERS)
    place.local.let_the_sandbox_write(settings_json.folders_of_this_user())
    if place.manifest.hooks:
        _add_hooks(place, commands)
    place.save_settings()
    ignored = place.claude / ".gitignore"
    if place.project and _LOCAL_SETTINGS not in read_utf8(ignored):
        append_text(ignored, f"{_LOCAL_SETTINGS}\n")


def _add_hooks(place: _Place, commands: Path) -> None:
    if place.project:
        # Where PowerShell runs this and finds no sh, it must not fail on every prompt.
        launcher = f"$CLAUDE_PROJECT_DIR/{SKILL_PATH}/tools/company-hook"
        place.shared.add_hook(f'sh "{launcher}"; exit 0')
    if sys.platform == "win32":
        place.local.add_hook(str(commands / "company-hook.exe"), in_a_shell=False)
    elif not place.project:
        place.local.add_hook(f"sh {shlex.quote(str(place.skill / 'tools/company-hook'))}")


def uninstall(project: Path | None) -> Report:
    place = _Place(project)
    skill, manifest = place.skill, place.manifest
    if not (skill / MANIFEST).exists():
        raise BadRequest(
            "Nothing was installed in {skill}. Check the folder, or <user>.", skill=skill
        )
    place.remove_settings()
    place.save_settings()
    ignored = place.claude / ".gitignore"
    if read_utf8(ignored).split() == [_LOCAL_SETTINGS] and not place.local.path.exists():
        ignored.unlink()
    for name in manifest.files:
        if manifest.is_edited(skill, name):
            if name != "SKILL.md":
                continue
            back_up(skill / name)  # under its own name it would keep the skill alive
        (skill / name).unlink(missing_ok=True)
    (skill / MANIFEST).unlink()
    shutil.rmtree(skill / "local", ignore_errors=True)
    for launcher in skill.glob("tools/company*.exe"):
        with suppress(PermissionError):  # the one that is running
            launcher.unlink()
    kept = sorted(path for path in skill.rglob("*") if path.is_file())
    for folder in (*sorted(skill.rglob("*"), reverse=True), skill, *skill.parents[:2]):
        with suppress(OSError):
            folder.rmdir()
    return Report(skill, place.shared.path, manifest.hooks, kept)


def commands_folder() -> Path:
    """Where this installation's console scripts are, on the PATH or not."""
    candidates = (
        sysconfig.get_path("scripts"),
        sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user")),
        os.path.dirname(shutil.which("company-hook") or ""),
    )
    for folder in candidates:
        if folder and shutil.which("company-hook", path=folder):
            return Path(folder)
    raise CompanyError("company-hook is not installed beside this Python. Reinstall the package.")


@dataclass
class Manifest:
    """What an install wrote: how we tell our files from edited ones. It goes into git."""

    files: dict[str, str] = field(default_factory=dict)
    rules: list[str] | None = None  # that were added to the shared settings
    hooks: bool = False
    wrote_data_path: bool = False  # then the absolute one in scope.yaml is not the user's

    @classmethod
    def of(cls, skill: Path) -> "Manifest":
        try:
            return cls(**upgraded_manifest(json.loads(read_utf8(skill / MANIFEST) or "{}")))
        except (ValueError, TypeError):
            path = skill / MANIFEST
            raise BadRequest("{path} is damaged. Delete it and retry.", path=path) from None

    def save(self, skill: Path) -> None:
        saved = {"files": self.files, "rules": self.rules, "hooks": self.hooks}
        write_text(skill / MANIFEST, json.dumps(saved, indent=2) + "\n")

    def is_edited(self, skill: Path, name: str) -> bool:
        return (skill / name).exists() and _digest(skill / name) != self.files.get(name)


def bundled_files() -> dict[str, str]:
    source = bundled_skill()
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
    skill, files = plugin_skill(), bundled_files().items()
    with user_lock():
        manifest = Manifest.of(skill)
        write_files(
            skill, {n: t for n, t in files if n.startswith(("config/", "memory/"))}, manifest
        )
        manifest.save(skill)


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
