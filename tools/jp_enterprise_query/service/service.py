"""The one way in. A request is admitted, answered from the newest index, and logged."""

import gc
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Concatenate, Generic, NamedTuple, ParamSpec, Self, TypeVar

from jp_enterprise_query.errors import CompanyError, Refused
from jp_enterprise_query.index.publishing import newest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.locations import file_edition
from jp_enterprise_query.personal.preferences import add_to_history
from jp_enterprise_query.service.caller import Caller
from jp_enterprise_query.service.context import Context

_LOGGED_CHARACTERS = 500
_TURN = threading.Lock()

Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


class Request(NamedTuple, Generic[Result]):
    answer: Callable[[Context], Result]
    # What scope.yaml must allow. With none it reads no companies, and is not counted or logged.
    operation: str | None = None
    remembers: bool = False  # it keeps something, which scope.yaml must allow too


def request(
    operation: str | None = None, *, remembers: bool = False
) -> Callable[
    [Callable[Concatenate[Context, Arguments], Result]], Callable[Arguments, Request[Result]]
]:
    """Calling the decorated function then gives a request, for `Service.run` to answer."""

    def decorate(answer: Any) -> Any:
        return lambda *arguments, **named: Request(
            lambda context: answer(context, *arguments, **named), operation, remembers
        )

    return decorate


def plain_request(
    work: Callable[Arguments, Result], *, remembers: bool = False
) -> Callable[Arguments, Request[Result]]:
    """Of work that needs nothing of the context."""
    return lambda *arguments, **named: Request(lambda _: work(*arguments, **named), None, remembers)


class Service:
    """It may be kept for many requests. Settings are read anew for each."""

    def __init__(self, caller: Caller) -> None:
        self.caller = caller
        self._open: Index | None = None

    def run(self, request: Request[Result], command: str = "") -> Result:
        """`command` is the request as its caller put it, for the log and for a workbook."""
        started, outcome, operation = time.perf_counter(), "interrupted", request.operation
        try:
            with Context(self.caller, command, self._newest) as context:
                if request.remembers:  # what is kept is the user's own, even with the demo
                    self.caller.require("remember")
                if operation:
                    context.limits = self.caller.admit(operation, context.folder)
                result = request.answer(context)
            outcome = context.outcome
        except (CompanyError, OSError) as error:
            outcome = f"{'refused' if isinstance(error, Refused) else 'failed'}: {error}"
            raise
        finally:
            if operation:
                self._log(operation, _one_line(command or operation), _one_line(outcome), started)
        return result

    @contextmanager
    def turn(self) -> Iterator[Self]:
        """A server's requests, and the reading of their answers, share the index and MeCab."""
        with _TURN:
            try:
                yield self
            finally:
                if self._open and sys.platform == "win32":  # an import cannot replace an open index
                    self._open.close()
                    self._open = None

    def _newest(self, path: Path) -> Index:
        """An index that was replaced stays open for the answers that still read it."""
        if self._open is None or self._open.edition != (path, file_edition(newest(path))):
            was_open, self._open = self._open is not None, Index(path)
            if was_open:
                gc.collect()  # the last one's bitmaps and pages are held by a cycle
        return self._open

    def _log(self, operation: str, command: str, outcome: str, started: float) -> None:
        """A log that cannot be written never costs the user an answer."""
        milliseconds = round((time.perf_counter() - started) * 1000)
        if self.caller.keeps_history:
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
