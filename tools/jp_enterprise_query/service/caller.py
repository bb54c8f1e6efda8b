"""Who is asking, of which data, and what scope.yaml and guards.yaml let them do.

An analyst's search pays for this module too, so what only an agent needs is imported late.
"""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from jp_enterprise_query.claude.skill import data_folder, session_id, skill_in_force
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.locations import DataFolder, user_cache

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


class Data(NamedTuple):
    """Without any of these, it is the folder of COMPANY_DATA, of scope.yaml, or the default."""

    data: Path | None = None
    db: Path | None = None
    demo: bool = False


class Caller(NamedTuple):
    """One with both a session and a skill is an agent, under that skill's scope and guards."""

    data: Data = Data()
    session: str | None = None
    skill: Path | None = None
    is_a_server: bool = False  # then the user chose `data`, and the agent reads no working files
    keeps_history: bool = True  # a browser has its own

    @classmethod
    def from_environment(cls, data: Data) -> "Caller":
        return cls(data, session_id(), skill_in_force())

    @property
    def is_a_model(self) -> bool:
        """Then what it is sent leaves the machine, whether or not a skill governs it."""
        return bool(self.session or self.is_a_server)

    def folder(self) -> DataFolder:
        data, db, demo = self.data
        if demo and (data or db):
            raise BadRequest("<demo> has its own data. Drop either it or <data>.")
        return DataFolder.at(user_cache() / "demo") if demo else data_folder(self.skill, data, db)

    def require(self, operation: str) -> None:
        """Hold an agent to its scope, without counting anything."""
        if self.session and self.skill:
            from jp_enterprise_query.claude.scope import Scope

            Scope(self.skill).check_operation(operation)

    def admit(self, operation: str, folder: DataFolder) -> Limits:
        """Count an agent's request, or refuse it. The demo is outside any scope."""
        if not (self.session and self.skill):
            return Limits()
        from jp_enterprise_query.claude.guards import Guards
        from jp_enterprise_query.claude.scope import Scope

        # A server's folder is the user's choice, unless scope.yaml names another.
        scope = None if self.data.demo else Scope(self.skill, folder if self.is_a_server else None)
        guards = Guards(self.skill)
        if scope:
            scope.check_operation(operation)
            scope.check_folder(folder)
        guards.admit()
        return Limits(scope, guards)
