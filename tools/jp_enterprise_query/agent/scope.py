"""scope.yaml: which data an agent may use, and what it may do with it."""

from pathlib import Path

from jp_enterprise_query.agent.settings import read_settings
from jp_enterprise_query.errors import Refused
from jp_enterprise_query.files.locations import DataFolder, default_data

OPERATIONS = ("search", "grep", "read", "similar", "match", "export", "remember", "import")
_KEYS = ("data_path", "db_path", "allowed_operations", "team_memory")


class Scope:
    """The scope of one skill. Its paths are relative to the skill's folder."""

    def __init__(self, skill: Path) -> None:
        self.path = skill / "config/scope.yaml"
        settings = read_settings(self.path, _KEYS)
        self.folder = DataFolder.at(
            settings["data_path"].location(skill) or default_data(),
            settings["db_path"].location(skill),
        )
        self.team_memory = settings["team_memory"].location(skill) or skill / "memory"
        harmless = () if "allowed_operations" in settings.mapping() else {*OPERATIONS} - {"import"}
        self.operations = settings["allowed_operations"].choices(OPERATIONS, default=harmless)

    def covers(self, root: Path) -> bool:
        return root.resolve() == self.folder.root.resolve()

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
                "{folder} is not the data_path of {path}. Leave out --data and COMPANY_DATA to use "
                "{allowed}.",
                folder=folder.root,
                path=self.path,
                allowed=self.folder.root,
            )
        if folder.db.resolve() != self.folder.db.resolve():
            raise Refused(
                "{index} is not the db_path of {path}. Leave out --db to use {allowed}.",
                index=folder.db,
                path=self.path,
                allowed=self.folder.db,
            )
