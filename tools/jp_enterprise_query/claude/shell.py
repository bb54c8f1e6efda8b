"""The programs that a line of Bash or PowerShell would run, read well enough to advise on them."""

import os
import re
import shlex
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

_TOKEN = re.compile(
    r"""(?P<comment>\#.*)
      | (?P<redirect>[0-9&]?(?:>>?|<+)&?)
      | (?P<separator>\|\||&&|[;&|()`\n])
      | (?P<word>(?:'[^']*'|"(?>(?:\\[\s\S]|[^"\\])*)"|\\.|[^\s;&|()<>`'"\\])+)""",
    re.VERBOSE,
)
_HERE_DOCUMENT = re.compile(r"(?<!<)<<-? ?['\"]?(\w+)['\"]?(.*)\n(?:.*\n)*?\t*\1$", re.MULTILINE)
# What may stand before a program: assignments, keywords, and wrappers with their options.
_PREFIX = re.compile(
    r"\w+=.*|-.*|[\d.]+[smh]?|[!{]|if|then|else|elif|while|until|do"
    r"|command|env|exec|nice|nohup|sudo|time|timeout|xargs|uv|run",
    re.DOTALL,
)


# Words that a shell only unquotes: it expands, redirects and runs nothing in them.
_PLAIN = re.compile(r"""(?:'[^']*'|"[^"$`\\!]*"|[ 0-9A-Za-z_./:,=+@%-]|[^\0-\x7f“”‘’„])*""")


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
_PLAIN_CALL = re.compile(r"""& (?P<words>[^\u2018-\u201e]*)""")


@dataclass(frozen=True)
class Command:
    program: str
    arguments: tuple[str, ...]
    folder: Path
    piped: bool = False  # it reads another command's output
    written: tuple[str, ...] = ()  # the targets of > and >>

    @property
    def operands(self) -> list[str]:
        return [word for word in self.arguments if not word.startswith("-")]

    def has(self, *options: str) -> bool:
        """Whether any of the options is given. `-r` is also found in `-rn`."""
        given = {word.partition("=")[0] for word in self.arguments}
        letters = "".join(word for word in self.arguments if re.fullmatch(r"-[A-Za-z]+\d*", word))
        return any(o in given or (o == f"-{o[-1]}" and o[-1] in letters) for o in options)

    def value_of(self, option: str) -> str | None:
        words = [part for word in self.arguments for part in word.split("=", 1)]
        return next((value for name, value in pairwise(words) if name == option), None)

    def path(self, word: str) -> Path:
        return resolve(self.folder, os.path.expandvars(word))


def resolve(folder: Path, name: str) -> Path:
    if sys.platform == "win32":
        name = re.sub(r"^/([A-Za-z])/", r"\1:/", name)  # as Git Bash spells a drive
    return Path(os.path.realpath(folder / os.path.expanduser(name)))


def plain_words(line: str) -> list[str]:
    """The words of a line that is one command and nothing more, or else none."""
    return shlex.split(line) if _PLAIN.fullmatch(line) else []


def commands_in(line: str, folder: Path) -> list[Command]:
    commands: list[Command] = []
    words: list[str] = []
    written: list[str] = []
    piped, redirect = False, ""
    for token in _TOKEN.finditer(_HERE_DOCUMENT.sub(r"\2", line).replace("\\\n", " ") + "\n"):
        if token["redirect"]:
            redirect = token["redirect"]
        elif token["word"]:
            word = "".join(shlex.split(token["word"]))
            if redirect.endswith(">"):
                written.append(word)
            elif not redirect and (words or not _PREFIX.fullmatch(word)):
                words.append(word)
            redirect = ""
        elif token["separator"]:
            if words:
                name = os.path.basename(words[0]).removesuffix(".exe")
                command = Command(name, tuple(words[1:]), folder, piped, tuple(written))
                if name in ("cd", "pushd"):
                    folder = command.path(next(iter(command.operands), "~"))
                elif name in ("sh", "bash", "zsh") and command.has("-c") and command.operands:
                    commands += commands_in(command.operands[0], folder)
                else:
                    commands.append(command)
            words, written, piped = [], [], token["separator"] == "|"
    return commands


def plain_powershell_words(line: str) -> list[str]:
    """The words of a line that calls one program and does nothing more, or else none."""
    call = _PLAIN_CALL.fullmatch(line)
    return plain_words(call["words"].replace("\\", "/")) if call else []


def commands_in_powershell(line: str, folder: Path) -> Iterator[Command]:
    line = re.sub(r"`\r?\n", " ", line).replace("\\", "/")
    line = re.sub(r"(?i)\b(?:set|push)-location\b", "cd", line)
    for command in commands_in(line, folder):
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
