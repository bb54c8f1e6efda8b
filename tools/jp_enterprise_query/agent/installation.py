"""Putting the skill where Claude Code finds it, upgrading it, and taking it out again."""

import hashlib
import json
import os
import re
import shlex
import shutil
import sys
import sysconfig
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from jp_enterprise_query.agent import folders
from jp_enterprise_query.agent.backups import back_up
from jp_enterprise_query.agent.claude_settings import ClaudeSettings, allow_rules
from jp_enterprise_query.agent.governance import data_folder
from jp_enterprise_query.agent.scope import Scope
from jp_enterprise_query.errors import BadRequest, CompanyError
from jp_enterprise_query.files.atomic import write_text
from jp_enterprise_query.files.edited import read_utf8
from jp_enterprise_query.files.locations import DataFolder

_MANIFEST = ".installed.json"
_SCOPE = "config/scope.yaml"
# These must match the commands, so an upgrade replaces them. The rest is the user's to edit.
_OURS = ("SKILL.md", "references/", "tools/")


@dataclass
class Report:
    skill: Path
    data: DataFolder | None = None
    settings: Path | None = None
    kept: list[Path] = field(default_factory=list)
    backups: list[Path] = field(default_factory=list)


@dataclass
class _Manifest:
    """What an install wrote: how we tell our files from edited ones."""

    files: dict[str, str] = field(default_factory=dict)
    rules: list[str] | None = None  # None without --hooks

    @classmethod
    def of(cls, skill: Path) -> "_Manifest":
        try:
            return cls(**json.loads(read_utf8(skill / _MANIFEST) or "{}"))
        except (ValueError, TypeError):
            raise BadRequest(
                "{path} is damaged. Delete it and retry.", path=skill / _MANIFEST
            ) from None

    def is_edited(self, skill: Path, name: str) -> bool:
        return (skill / name).exists() and _digest(skill / name) != self.files.get(name)


def install(base: Path, data: Path | None, hooks: bool) -> Report:
    """Install under `base`, a project or the home folder. Hooks once installed stay so."""
    skill, commands = _skill_under(base), _commands_folder()
    # Read everything first: a broken file must stop us before anything has changed.
    manifest = _Manifest.of(skill)
    hooks = hooks or manifest.rules is not None
    settings = _settings_under(base) if hooks else None
    scoped = skill if (skill / _SCOPE).exists() else folders.skill_in_force(base)
    report = Report(skill, folder := data_folder(scoped, data))

    _write_files(_render(skill, commands, folder.root), manifest, report)
    if not Scope(skill).covers(folder.root):  # an edited scope.yaml changes by this line only
        write_text(skill / _SCOPE, _pointed_at(read_utf8(skill / _SCOPE), folder.root))
    if settings:
        settings.remove(manifest.rules or ())
        manifest.rules = settings.add(commands / "company-hook", allow_rules(skill / "tools"))
        settings.save()
        report.settings = settings.path
    write_text(skill / _MANIFEST, json.dumps(vars(manifest), indent=2) + "\n")
    return report


def _write_files(files: dict[str, str], manifest: _Manifest, report: Report) -> None:
    skill = report.skill
    for name in manifest.files.keys() - files.keys():
        if not manifest.is_edited(skill, name):
            (skill / name).unlink(missing_ok=True)
        del manifest.files[name]
    for name, text in files.items():
        path = skill / name
        if name.startswith("memory/") and name in manifest.files and not path.exists():
            continue  # deleting a note is an edit too
        if manifest.is_edited(skill, name) and path.read_bytes() != text.encode():
            if not name.startswith(_OURS):
                report.kept.append(path)
                continue
            report.backups.append(back_up(path))
        write_text(path, text)
        manifest.files[name] = _digest(path)
        if name.startswith("tools/"):
            path.chmod(0o755)


def uninstall(base: Path) -> Report:
    skill = _skill_under(base)
    if not (skill / _MANIFEST).exists():
        raise BadRequest(
            "Nothing was installed in {skill}. Check the folder, or --user.", skill=skill
        )
    manifest, report = _Manifest.of(skill), Report(skill)
    if manifest.rules is not None:
        settings = _settings_under(base)
        settings.remove(manifest.rules)
        settings.save()
        report.settings = settings.path
    for name in manifest.files:
        if manifest.is_edited(skill, name):
            if name != "SKILL.md":
                continue
            back_up(skill / name)  # under its own name it would keep the skill alive
        (skill / name).unlink(missing_ok=True)
    (skill / _MANIFEST).unlink()
    report.kept = sorted(path for path in skill.rglob("*") if path.is_file())
    for folder in (*sorted(skill.rglob("*"), reverse=True), skill, *skill.parents[:2]):
        with suppress(OSError):
            folder.rmdir()
    return report


def _skill_under(base: Path) -> Path:
    skill = base / folders.SKILL_PATH
    if skill.resolve() == folders.bundled_skill().resolve():
        raise BadRequest(
            "{skill} is a link to the bundled skill. Remove the link first.", skill=skill
        )
    return skill


def _settings_under(base: Path) -> ClaudeSettings:
    return ClaudeSettings(base / ".claude/settings.json")


def _commands_folder() -> Path:
    """Where this installation's console scripts are, on the PATH or not."""
    candidates = (
        sysconfig.get_path("scripts"),
        os.path.dirname(os.path.realpath(sys.argv[0])),
        os.path.dirname(shutil.which("company-hook") or ""),
    )
    for folder in candidates:
        if folder and shutil.which("company-hook", path=folder):
            return Path(folder)
    raise CompanyError("company-hook is not installed beside this Python. Reinstall the package.")


def _render(skill: Path, commands: Path, data: Path) -> dict[str, str]:
    """The bundled files, with this machine's paths filled in."""
    source = folders.bundled_skill()
    paths = (path for path in sorted(source.rglob("[!.]*")) if path.is_file())
    files = {path.relative_to(source).as_posix(): read_utf8(path) for path in paths}
    files = {name: text for name, text in files.items() if not name.startswith("templates/")}
    files[_SCOPE] = _pointed_at(files[_SCOPE], data)
    tools = shlex.quote(str(skill / "tools"))
    files["SKILL.md"] = files["SKILL.md"].replace("THIS_SKILL/tools", tools)
    for name in files:
        if name.startswith("tools/"):
            line = f"commands={shlex.quote(str(commands))}"
            files[name] = files[name].replace('commands="$skill/../../tools"', line)
    return files


def _pointed_at(scope: str, data: Path) -> str:
    """scope.yaml with only its data_path changed, in the form that is read without PyYAML."""
    setting = "data_path: '{}'".format(os.path.normpath(data).replace("'", "''"))
    value = r"""(?:'(?:[^']|'')*'|"[^"]*"|.*?)(?= +#|$)"""
    for start in ("^data_path: *", "^# data_path: *"):
        if found := re.search(start + value, scope, re.MULTILINE):
            return scope[: found.start()] + setting + scope[found.end() :]
    return f"{scope.rstrip()}\n{setting}\n"


def _digest(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()
