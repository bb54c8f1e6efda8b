"""Where a caller's data is, and what scope.yaml and guards.yaml let an agent do with it.

An analyst's search pays for this module too, so what only an agent needs is imported late.
"""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from jp_enterprise_query.claude.skill import session_id, skill_in_force
from jp_enterprise_query.locations import DataFolder, default_data, expanded, named_folder

if TYPE_CHECKING:
    from jp_enterprise_query.claude.guards import Guards
    from jp_enterprise_query.claude.scope import Scope

PAGE_ROWS = 100
PAGE_CHARACTERS = 25_000  # Claude Code cuts a command's output at about 30,000


class Limits(NamedTuple):
    """What holds for one admitted request. An analyst has neither scope nor guards."""

    scope: "Scope | None" = None
    guards: "Guards | None" = None

    @property
    def page_rows(self) -> int | None:
        return min(PAGE_ROWS, self.guards.max_results) if self.guards else None

    @property
    def page_characters(self) -> int | None:
        return PAGE_CHARACTERS if self.guards else None

    def check_export(self, rows: int, approved: bool) -> None:
        if self.scope:
            self.scope.check_operation("export")
        if self.guards:
            self.guards.check_export(rows, approved)

    def check_approval(self, action: str, approved: bool) -> None:
        if self.guards:
            self.guards.check_approval(action, approved)


def admit(skill: Path, operation: str, folder: DataFolder | None, is_the_users: bool) -> Limits:
    """Count an agent's request, or refuse it. The demo has no `folder`, and so no scope.

    One that the user chose is the scope, unless scope.yaml names another.
    """
    from jp_enterprise_query.claude.guards import Guards

    scope = _scope_of(skill, folder if is_the_users else None) if folder else None
    guards = Guards(skill)
    if scope and folder:
        scope.check_operation(operation)
        scope.check_folder(folder)
    guards.admit()
    return Limits(scope, guards)


def require(operation: str) -> None:
    """Hold an agent to its scope in work that reads no companies, and so is not counted."""
    if session_id() and (skill := skill_in_force()):
        require_of(skill, operation)


def require_of(skill: Path, operation: str) -> None:
    _scope_of(skill).check_operation(operation)


def data_folder(skill: Path | None, data: Path | None = None, db: Path | None = None) -> DataFolder:
    """The folder named by the flag, else the environment, else scope.yaml, else the default."""
    root = data or named_folder("COMPANY_DATA")
    if skill is None:
        return DataFolder.at(root or default_data(), db)
    scope = _scope_of(skill)
    if root and not scope.covers(expanded(root)):
        return DataFolder.at(root, db)
    return DataFolder.at(scope.folder.root, db or scope.folder.db)


def _scope_of(skill: Path, default: DataFolder | None = None) -> "Scope":
    from jp_enterprise_query.claude.scope import Scope

    return Scope(skill, default)
