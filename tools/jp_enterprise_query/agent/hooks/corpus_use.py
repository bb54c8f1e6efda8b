"""Whether a shell command would walk the corpus or delete much of it."""

import re
from pathlib import Path

from jp_enterprise_query.agent.hooks.shell import Command
from jp_enterprise_query.files.locations import pack_beside

_GREPS = ("grep", "egrep", "fgrep")
_WALKERS = ("rg", "ag", "ack", "fd")  # recursive without being asked
_TAKES_A_VALUE = re.compile(
    r"-[A-Za-z]*[ef]|-[ABCMTdgjmt]"
    r"|--(regexp|file|i?glob|type|include|exclude|exclude-dir|max-count|max-depth|context)"
)
# Options that keep a walk from above out of the company files.
_SKIPS_FOLDERS = re.compile(r"-(-exclude-dir|prune|-?max-?depth)\b| '?!\S*(data|companies)")
_PICKS_FILES = re.compile(r"(?:--include|--i?glob|--type|-i?name| -g| -t)[= ]?(\S+)")


def walks(command: Command, corpus: Path, from_above: bool) -> bool:
    """`from_above` also counts a walk that starts in a folder around the data folder."""
    recursive = command.program not in _GREPS or command.has(
        "-r", "-R", "--recursive", "--dereference-recursive"
    )
    for root in map(command.path, _searched(command)):
        if root.is_relative_to(corpus):
            if _is_pattern(root) or (recursive and not root.suffix):
                return True
        elif recursive and _holds(root, corpus) and corpus.is_dir():
            aimed = root.is_relative_to(corpus.parent) and root != command.folder
            if (aimed or from_above) and not _narrowed(command):
                return True
    return False


def deletes(command: Command, corpus: Path) -> bool:
    if command.program == "find" and command.has("-delete", "rm"):
        return walks(command, corpus, from_above=True)
    if command.program != "rm":
        return False
    targets = [command.path(word) for word in command.operands]
    if any(pack_beside(corpus).match(str(target)) for target in targets):
        return True
    inside = [target for target in targets if target.is_relative_to(corpus)]
    if len(inside) > 1 or any(_is_pattern(target) or not target.suffix for target in inside):
        return True
    return command.has("-r", "-R", "--recursive") and any(_holds(t, corpus) for t in targets)


def _searched(command: Command) -> list[str]:
    """The files and folders that a search program is given, or takes by default."""
    if command.program == "find":
        words = [word for word in command.arguments if word not in ("-H", "-L", "-P")]
        end = next((i for i, word in enumerate(words) if word[:1] in "-!("), len(words))
        return words[:end] or ["."]
    if command.program not in _GREPS + _WALKERS:
        return []
    operands = [
        word
        for before, word in zip(("", *command.arguments), command.arguments, strict=False)
        if not word.startswith("-") and not _TAKES_A_VALUE.fullmatch(before)
    ]
    paths = operands if command.has("-e", "-f", "--regexp", "--file", "--files") else operands[1:]
    return paths or ([] if command.piped and command.program in _WALKERS else ["."])


def _narrowed(command: Command) -> bool:
    line = " " + " ".join(command.arguments)
    picked = [name for name in _PICKS_FILES.findall(line) if name not in ("f", "d", "ype")]
    markdown = any(re.search(r"\bmd\b|markdown|^\*$|\d{13}", name) for name in picked)
    return bool(_SKIPS_FOLDERS.search(line)) or (bool(picked) and not markdown)


def _holds(path: Path, corpus: Path) -> bool:
    return any(folder.match(str(path)) for folder in (corpus, *corpus.parents))


def _is_pattern(path: Path) -> bool:
    return "*" in str(path) or "?" in str(path)
