"""The one way in. A request is admitted, answered from the newest index, and logged."""

import time
from contextlib import suppress
from pathlib import Path
from typing import Protocol, TypeVar

from jp_enterprise_query.claude.governance import Limits, admit, require_of
from jp_enterprise_query.errors import CompanyError, Refused
from jp_enterprise_query.index.publishing import newest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.locations import file_edition
from jp_enterprise_query.personal.preferences import add_to_history
from jp_enterprise_query.service.caller import Caller
from jp_enterprise_query.service.context import RequestContext

_LOGGED_CHARACTERS = 500

Result_co = TypeVar("Result_co", covariant=True)


class Request(Protocol[Result_co]):
    @property
    def operation(self) -> str:
        """What scope.yaml must allow. A request that keeps something also sets `remembers`."""

    def answer(self, context: RequestContext) -> Result_co: ...


class Service:
    """It may be kept for many requests. Settings are read anew for each."""

    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self._open: tuple[object, Index] | None = None

    def run(self, request: Request[Result_co], command: str = "") -> Result_co:
        """`command` is the request as its caller put it, for the log and for a workbook."""
        caller, started = self.caller, time.perf_counter()
        command, outcome = command or repr(request), "interrupted"
        try:
            folder, limits = caller.folder(), Limits()
            if caller.session and caller.skill:
                # What is kept is the user's own, so the scope holds for it even with the demo.
                if getattr(request, "remembers", False):
                    require_of(caller.skill, "remember")
                scoped = None if caller.data.demo else folder
                limits = admit(caller.skill, request.operation, scoped, caller.is_a_server)
            with RequestContext(caller, command, folder, limits, self._newest) as context:
                result = request.answer(context)
            outcome = context.outcome
        except (CompanyError, OSError) as error:
            outcome = f"{'refused' if isinstance(error, Refused) else 'failed'}: {error}"
            raise
        finally:
            self._log(request.operation, _one_line(command), _one_line(outcome), started)
        return result

    def close(self) -> None:
        """Let go of the index, which ends the answers that still read it. A request reopens it."""
        if self._open:
            self._open[1].close()
            self._open = None

    def _newest(self, path: Path) -> Index:
        """An index that was replaced stays open for the answers that still read it."""
        edition = path, file_edition(newest(path))  # before it is opened, so no import is missed
        if self._open is None or self._open[0] != edition:
            self._open = edition, Index(path)
        return self._open[1]

    def _log(self, operation: str, command: str, outcome: str, started: float) -> None:
        """A log that cannot be written never costs the user an answer."""
        milliseconds = round((time.perf_counter() - started) * 1000)
        with suppress(OSError, CompanyError):
            add_to_history(command, outcome)
        if self.caller.session:
            from jp_enterprise_query.claude.session import Session

            with suppress(OSError, CompanyError):
                session = Session(self.caller.session, self.caller.skill)
                has_budget = not self.caller.is_a_server
                session.record(operation, command, outcome, milliseconds, with_budget=has_budget)


def _one_line(text: str) -> str:
    text = "".join(c if c.isprintable() else " " for c in text[: _LOGGED_CHARACTERS + 1])
    return text if len(text) <= _LOGGED_CHARACTERS else f"{text[:-1]}…"
