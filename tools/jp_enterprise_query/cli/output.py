"""Putting a request to the service, and printing its answer."""

import sys
from collections.abc import Mapping
from itertools import islice

from jp_enterprise_query.cli.app import command_line, tell, write
from jp_enterprise_query.cli.language import language_of
from jp_enterprise_query.personal.preferences import system_language
from jp_enterprise_query.service.caller import Caller, Data
from jp_enterprise_query.service.output.answer import Answer
from jp_enterprise_query.service.output.formats import dumps
from jp_enterprise_query.service.service import Request, Result_co, Service


def caller(data: Data) -> Caller:
    this = Caller.from_environment(data)
    this = this._replace(on_terminal=sys.stdout.isatty(), reads_utf8=_stdout_is_utf8())
    return this._replace(system_language=system_language()) if this.on_terminal else this


def ask(request: Request[Result_co], data: Data) -> Result_co:
    return Service(caller(data)).run(request, command_line())


def print_answer(answer: Answer) -> None:
    if answer.table and sys.stdout.isatty():
        from jp_enterprise_query.cli.terminal import show_on_terminal

        show_on_terminal(answer.page, answer.table)
    else:
        parts = iter(answer.text)
        while text := "".join(islice(parts, 1000)):
            write(text)
    for line in answer.remarks:
        tell(line)


def print_json(value: Mapping[str, object]) -> None:
    language = language_of(sys.stdout)._replace(translates_labels=False)
    write(dumps(language.say_all(value), _stdout_is_utf8()) + "\n")


def _stdout_is_utf8() -> bool:
    return str(sys.stdout.encoding).lower().replace("-", "") == "utf8"
