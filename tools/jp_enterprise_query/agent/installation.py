"""Putting the skill where Claude Code finds it, upgrading it, and taking it out again.

What goes into git names no path of this machine. Those lie in the skill's local/ and in
settings.local.json, which git is told to ignore.
"""

import os
import shlex
import shutil
import sys
import sysconfig
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from jp_enterprise_query.agent import claude_settings, folders, scope
from jp_enterprise_query.agent.claude_settings import ClaudeSettings
from jp_enterprise_query.agent.folders import MANIFEST
from jp_enterprise_query.agent.governance import data_folder
from jp_enterprise_query.agent.skill_files import (
    Manifest,
    bundled_files,
    copy_windows_launchers,
    write_files,
)
from jp_enterprise_query.errors import BadRequest, CompanyError
from jp_enterprise_query.files.atomic import append_text, write_text
from jp_enterprise_query.files.backups import back_up
from jp_enterprise_query.files.edited import read_utf8
from jp_enterprise_query.files.locations import APP, DataFolder, default_data, relative_path

_FOR_GIT = {
    ".gitignore": "/local/\n/tools/*.exe\n*.bak\n",
    ".gitattributes": "* text=auto eol=lf\n",
}
_LOCAL_SETTINGS = "settings.local.json"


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
        self.claude = project / ".claude" if project else folders.claude_home()
        self.project = None if self.claude == folders.claude_home() else project
        self.skill = self.claude / "skills" / APP
        if self.skill.resolve() == folders.bundled_skill().resolve():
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
    scoped = skill if (skill / scope.FILE).exists() else folders.skill_in_force(place.claude.parent)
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

    manifest.hooks = hooks or manifest.has_hooks
    _register(place, commands)
    manifest.save(skill)
    overridden = bool(place.project) and (folders.user_skill() / "SKILL.md").exists()
    return Report(skill, place.shared.path, manifest.hooks, kept, backups, folder, overridden)


def _shared_data_path(place: _Place, data: Path) -> str | None:
    """Only a folder inside the project is the same on a teammate's machine."""
    declared = scope.declared_data_path(place.skill)
    if place.project and data.is_relative_to(place.project) and data != default_data():
        if declared and not os.path.isabs(declared) and scope.Scope(place.skill).covers(data):
            return declared
        return relative_path(data, place.skill)
    was_ours = place.manifest.is_from_version_1 and os.path.isabs(declared or "")
    return None if was_ours else declared


def _register(place: _Place, commands: Path) -> None:
    shared, tools = place.shared, place.skill / "tools"
    place.remove_settings()
    place.manifest.rules = shared.allow(claude_settings.portable_rules())
    place.local.allow(claude_settings.rules_for(tools))
    shared.let_the_sandbox_write(claude_settings.USUAL_FOLDERS)
    place.local.let_the_sandbox_write(claude_settings.folders_of_this_user())
    if place.manifest.hooks:
        _add_hooks(place, commands)
    place.save_settings()
    ignored = place.claude / ".gitignore"
    if place.project and _LOCAL_SETTINGS not in read_utf8(ignored):
        append_text(ignored, f"{_LOCAL_SETTINGS}\n")


def _add_hooks(place: _Place, commands: Path) -> None:
    if place.project:
        # Where PowerShell runs this and finds no sh, it must not fail on every prompt.
        launcher = f"$CLAUDE_PROJECT_DIR/{folders.SKILL_PATH}/tools/company-hook"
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
            "Nothing was installed in {skill}. Check the folder, or --user.", skill=skill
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
    return Report(skill, place.shared.path, manifest.has_hooks, kept)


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
