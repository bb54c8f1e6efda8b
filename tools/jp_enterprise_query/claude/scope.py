"""scope.yaml: which data an agent may use, and what it may do with it."""

import os
import re
from pathlib import Path

from jp_enterprise_query.errors import Refused
from jp_enterprise_query.locations import DataFolder, default_data
from jp_enterprise_query.personal.yaml_files import read_settings
from jp_enterprise_query.textfiles import write_text

OPERATIONS = ("search", "grep", "read", "similar", "match", "export", "remember", "import")
FILE, _LOCAL_FILE = "config/scope.yaml", "local/scope.yaml"
_KEYS = ("data_path", "db_path", "allowed_operations", "team_memory")


class Scope:
    """The scope of one skill. Its paths are relative to the skill's folder."""

    def __init__(self, skill: Path, default: DataFolder | None = None) -> None:
        self.path = skill / FILE
        settings = read_settings(self.path, _KEYS)
        local = read_settings(skill / _LOCAL_FILE, ("data_path", "instead_of"))
        # An edit of the shared file is the later word.
        is_current = local["instead_of"].text() == settings["data_path"].text()
        root = (is_current and local["data_path"].location(skill)) or settings[
            "data_path"
        ].location(skill)
        db = settings["db_path"].location(skill)
        self.folder = (
            default if default and not (root or db) else DataFolder.at(root or default_data(), db)
        )
        self.team_memory = settings["team_memory"].location(skill) or skill / "memory"
        harmless = () if "allowed_operations" in settings.mapping() else {*OPERATIONS} - {"import"}
        self.operations = settings["allowed_operations"].choices(OPERATIONS, default=harmless)

    def covers(self, root: Path) -> bool:
        return _is_same(root, self.folder.root)

    def check_operation(self, operation: str) -> None:
        if operation not in self.operations:
            raise Refused(
                "{operation} is not among the allowed_operations of {path}. The user can add it "
                "there, or run the command in their own shell.",
                operation=operation,
                path=self.path,
            )

    def check_folder(self, folder: DataFolder) -> None:
        if not self.covers(folder.root):
            raise Refused(
                "{folder} is not the data_path of {path}. Leave out <data> and COMPANY_DATA to "
                "use {allowed}.",
                folder=folder.root,
                path=self.path,
                allowed=self.folder.root,
            )
        if not _is_same(folder.db, self.folder.db):
            raise Refused(
                "{index} is not the db_path of {path}. Leave out <db> to use {allowed}.",
                index=folder.db,
                path=self.path,
                allowed=self.folder.db,
            )


def _is_same(path: Path, other: Path) -> bool:
    return path == other or path.resolve() == other.resolve()


def declared_data_path(skill: Path) -> str | None:
    return read_settings(skill / FILE, _KEYS)["data_path"].text()


def with_data_path(text: str, path: str | None) -> str:
    """The text of scope.yaml with only its data_path changed."""
    value = r"""(?:'(?:[^']|'')*'|"[^"]*"|.*?)(?= +#|$)"""
    if path is None:
        return re.sub(f"(?m)^data_path: *{value}", "# data_path: ../../../data", text)
    for start in ("^data_path: *", "^# data_path: *"):
        if found := re.search(start + value, text, re.MULTILINE):
            return text[: found.start()] + _line("data_path", path) + text[found.end() :]
    return f"{text.rstrip()}\n{_line('data_path', path)}\n"


def point_this_machine_at(skill: Path, root: Path) -> None:
    lines = [_line("data_path", os.path.normpath(root))]
    if declared := declared_data_path(skill):
        lines.append(_line("instead_of", declared))
    (skill / _LOCAL_FILE).unlink(missing_ok=True)
    if not (declared and Scope(skill).covers(root)):
        write_text(skill / _LOCAL_FILE, "\n".join(lines) + "\n")


def _line(key: str, text: str) -> str:
    return "{}: '{}'".format(key, text.replace("'", "''"))
