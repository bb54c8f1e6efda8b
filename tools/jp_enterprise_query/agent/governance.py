"""The one way into the data: every command runs inside `governed`.

An analyst's search pays for this module too, so what only an agent needs is imported late.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from jp_enterprise_query.agent import folders
from jp_enterprise_query.agent.personal import add_to_history
from jp_enterprise_query.errors import CompanyError, Refused
from jp_enterprise_query.files.locations import DataFolder, default_data, expanded, user_cache

if TYPE_CHECKING:
    from jp_enterprise_query.agent.guards import Guards
    from jp_enterprise_query.agent.scope import Scope

PAGE_ROWS = 100
PAGE_CHARACTERS = 25_000  # Claude Code cuts a command's output at about 30,000
_LOGGED_CHARACTERS = 500


class Call:
    """One command's data folder and limits. The command sets `result` for the log."""

    def __init__(
        self, folder: DataFolder, skill: Path | None, scope: "Scope | None", guards: "Guards | None"
    ) -> None:
        self.folder = folder
        self.result = "done"
        self.page_rows = min(PAGE_ROWS, guards.max_results) if guards else None
        self.page_characters = PAGE_CHARACTERS if guards else None
        self.synonyms = folders.skill_file(skill, "memory/synonyms.txt")
        self._scope = scope
        self._guards = guards

    def follow(self, companies: Path) -> DataFolder:
        """Take up the files that the index was built from, unless a scope names the folder."""
        companies = companies.absolute()
        if companies.is_dir() and not self._scope:
            state = companies.with_name("state")
            state = state if state.is_dir() else self.folder.state
            self.folder = DataFolder(companies, state, self.folder.db)
        return self.folder

    def allow_export(self, rows: int, approved: bool) -> None:
        if self._scope:
            self._scope.check_operation("export")
        if self._guards:
            self._guards.check_export(rows, approved)

    def allow_deletion(self, approved: bool) -> None:
        if self._guards:
            self._guards.check_deletion(approved)


@contextmanager
def governed(
    operation: str,
    command: str,
    *,
    data: Path | None = None,
    db: Path | None = None,
    demo: bool = False,
) -> Iterator[Call]:
    """Find the data, hold an agent to its scope and guards, and log the call however it ends."""
    started = time.perf_counter()
    skill = folders.skill_in_force()
    result = "interrupted"
    try:
        folder = DataFolder.at(user_cache() / "demo") if demo else data_folder(skill, data, db)
        if skill and folders.session_id():
            call = _admit(operation, folder, skill, demo)
        else:
            call = Call(folder, skill, None, None)
        try:
            yield call
        finally:
            result = call.result
    except (CompanyError, OSError) as error:
        if not isinstance(error, BrokenPipeError):
            result = f"{'refused' if isinstance(error, Refused) else 'failed'}: {error}"
        raise
    except KeyboardInterrupt:
        result = "interrupted"
        raise
    finally:
        _log(operation, _one_line(command), _one_line(result), started, skill)


def require(operation: str) -> None:
    """Hold an agent to its scope in work that reads no companies, and so is not counted."""
    if folders.session_id() and (skill := folders.skill_in_force()):
        _scope_of(skill).check_operation(operation)


def data_folder(skill: Path | None, data: Path | None = None, db: Path | None = None) -> DataFolder:
    """The folder named by the flag, else the environment, else scope.yaml, else the default."""
    root = data or folders.named_folder("COMPANY_DATA")
    if skill is None:
        return DataFolder.at(root or default_data(), db)
    scope = _scope_of(skill)
    if root and not scope.covers(expanded(root)):
        return DataFolder.at(root, db)
    return DataFolder.at(scope.folder.root, db or scope.folder.db)


def _scope_of(skill: Path) -> "Scope":
    from jp_enterprise_query.agent.scope import Scope

    return Scope(skill)


def _admit(operation: str, folder: DataFolder, skill: Path, demo: bool) -> Call:
    from jp_enterprise_query.agent.guards import Guards

    scope, guards = None if demo else _scope_of(skill), Guards(skill)
    if scope:
        scope.check_operation(operation)
        scope.check_folder(folder)
    guards.admit()
    return Call(folder, skill, scope, guards)


def _log(operation: str, command: str, result: str, started: float, skill: Path | None) -> None:
    """A log that cannot be written never costs the user an answer."""
    milliseconds = round((time.perf_counter() - started) * 1000)
    with suppress(OSError, CompanyError):
        add_to_history(command, result)
    if identifier := folders.session_id():
        from jp_enterprise_query.agent.session import Session

        with suppress(OSError, CompanyError):
            Session(identifier, skill).record(operation, command, result, milliseconds)


def _one_line(text: str) -> str:
    text = "".join(c if c.isprintable() else " " for c in text[: _LOGGED_CHARACTERS + 1])
    return text if len(text) <= _LOGGED_CHARACTERS else f"{text[:-1]}…"
