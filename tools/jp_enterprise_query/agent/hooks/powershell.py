"""A PowerShell command line as the POSIX commands that do the same, which the rules know."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from jp_enterprise_query.agent.hooks import shell
from jp_enterprise_query.agent.hooks.shell import Command

_COUNTERPARTS = {
    "grep": "select-string sls findstr",
    "ls": "get-childitem gci dir ls",
    "cat": "get-content gc type",
    "rm": "remove-item ri rm del erase rd rmdir",
    "mv": "move-item mi mv move",
    "cp": "copy-item cpi cp copy",
    "tee": "set-content add-content ac clear-content clc out-file tee-object",
    "curl": "invoke-webrequest iwr invoke-restmethod irm",
}
_PROGRAMS = {name: program for program, names in _COUNTERPARTS.items() for name in names.split()}
# PowerShell takes typographic quotes for plain ones, and \ is no escape.
_PLAIN = re.compile(r"""& (?P<words>[^\u2018-\u201e]*)""")


def plain_words(line: str) -> list[str]:
    """The words of a line that calls one program and does nothing more, or else none."""
    call = _PLAIN.fullmatch(line)
    return shell.plain_words(call["words"].replace("\\", "/")) if call else []


def commands_in(line: str, folder: Path) -> Iterator[Command]:
    line = re.sub(r"`\r?\n", " ", line).replace("\\", "/")
    line = re.sub(r"(?i)\b(?:set|push)-location\b", "cd", line)
    for command in shell.commands_in(line, folder):
        program = _PROGRAMS.get(command.program.lower())
        yield _translated(command, program) if program else command


def _translated(command: Command, program: str) -> Command:
    is_recursive = any(re.fullmatch(r"(?i)-r(ec\w*)?|/s", word) for word in command.arguments)
    words = [word for word in command.arguments if not re.fullmatch(r"/\w", word)]
    pattern = _take(words, "-pattern")
    names = [word for name in _take(words, "-filter", "-include") for word in ("-name", name)]
    _take(words, "-value", "-encoding")
    operands = [word for word in words if not word.startswith("-")]
    if program == "ls" and is_recursive:
        return replace(command, program="find", arguments=(*operands, *names))
    return replace(
        command, program=program, arguments=(*["-r"] * is_recursive, *pattern, *operands)
    )


def _take(words: list[str], *parameters: str) -> list[str]:
    """Remove these parameters from the words, and return their values."""
    values = []
    for position in reversed(range(len(words) - 1)):
        if words[position].lower() in parameters:
            values += words[position + 1 : position + 2]
            del words[position : position + 2]
    return values
