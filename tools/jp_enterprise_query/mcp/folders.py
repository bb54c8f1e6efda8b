"""The only folders whose files the server reads and writes."""

import os
from collections.abc import Callable, Sequence
from pathlib import Path

from jp_enterprise_query.errors import Refused
from jp_enterprise_query.locations import DataFolder, expanded


class NamedFolders:
    def __init__(self, folders: Sequence[Path], data: Callable[[], DataFolder]) -> None:
        self._folders = [Path(os.path.realpath(expanded(folder))) for folder in folders]
        self._data = data

    def file(self, name: str) -> Path:
        """A relative name is in the first folder that has it, or else in the first of all."""
        if not self._folders:
            raise Refused(
                "This server may use no files. The user can name a folder for them, by adding "
                "--folder DIR to `company mcp` in the client's configuration."
            )
        paths = [Path(os.path.realpath(folder / expanded(name))) for folder in self._folders]
        path = next(filter(os.path.exists, paths), paths[0])
        inside = [path.relative_to(f) for f in self._folders if path.is_relative_to(f)]
        # Hidden folders hold settings, among them the guards and the client's permissions.
        if not any(all(part[0] != "." for part in each.parts) for each in inside):
            raise Refused(
                "{name} is hidden, or outside the folders that the user has named: {folders}.",
                name=name,
                folders=", ".join(map(str, self._folders)),
            )
        return path

    def new_file(self, name: str) -> Path:
        path, data = self.file(name), self._data()
        if any(
            path.is_relative_to(each.resolve()) for each in (data.companies, data.state, data.raw)
        ):
            raise Refused("{name} is among the company data. Write it elsewhere.", name=name)
        return path

    def list_named(self, name: str) -> str:
        is_favorites = name.partition(":")[0] == "favorites" and not os.path.isfile(name)
        return name if is_favorites else str(self.file(name))
