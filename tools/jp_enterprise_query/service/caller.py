"""Who is asking, and of which data."""

from pathlib import Path
from typing import NamedTuple

from jp_enterprise_query.claude.governance import data_folder
from jp_enterprise_query.claude.skill import session_id, skill_in_force
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.locations import DataFolder, user_cache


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
    on_terminal: bool = False  # then CSV loses the characters that a terminal would obey
    reads_utf8: bool = True  # else JSON is escaped to ASCII
    system_language: str = "en"  # for a table on a terminal, if no language is asked for
    is_a_server: bool = False  # then the user chose `data`, and the agent reads no working files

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
            raise BadRequest("--demo has its own data. Drop either it or --data.")
        return DataFolder.at(user_cache() / "demo") if demo else data_folder(self.skill, data, db)
