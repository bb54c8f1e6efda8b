"""Whether a shell command would walk the corpus, edit it or delete much of it."""

import os
import re
from itertools import dropwhile
from pathlib import Path

from jp_enterprise_query.claude.shell import Command
from jp_enterprise_query.locations import pack_beside

_GREPS = ("grep", "egrep", "fgrep")
_WALKERS = ("rg", "ag", "ack", "fd")  # recursive without being asked
_REMOVERS = ("rm", "mv", "unlink", "shred", "trash")
_WRITING_SQL = re.compile(r"(?i)\b(?:insert|update|delete|replace|drop|alter)\b")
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
    """One company's file is no bulk, but any file of state/ or the pack is the only copy."""
    state = corpus.with_name("state")
    if command.program == "find" and command.has("-delete", "rm"):
        return walks(command, corpus, from_above=True) or _finds_in(command, state)
    if command.program not in _REMOVERS:
        return False
    words = command.operands[:-1] if command.program == "mv" else command.operands
    targets = list(map(command.path, words))
    if any(_reaches(t, state) or pack_beside(corpus).match(str(t)) for t in targets):
        return True
    inside = [target for target in targets if target.is_relative_to(corpus)]
    if len(inside) > 1 or any(_is_pattern(target) or not target.suffix for target in inside):
        return True
    takes_folders = command.program == "mv" or command.has("-r", "-R", "--recursive")
    return takes_folders and any(_holds(target, corpus) for target in targets)


def edits(command: Command, corpus: Path) -> bool:
    """Whether it writes to a company's file, to the pack or to state/."""
    kept = corpus, corpus.with_name("state"), pack_beside(corpus)
    if command.program == "find" and command.has("-exec", "-execdir"):
        after = list(dropwhile(lambda word: not word.startswith("-exec"), command.arguments))[1:]
        run = (
            Command(os.path.basename(after[0]), (*after[1:], "{}"), command.folder)
            if after
            else None
        )
        return bool(run and written_by(run)) and any(_finds_in(command, each) for each in kept)
    return any(_reaches(target, each) for target in written_by(command) for each in kept)


def written_by(command: Command) -> list[Path]:
    targets = list(command.written)
    is_in_place = command.program in ("sed", "perl", "ruby", "awk", "gawk") and any(
        re.match(r"-[A-Za-z]*i|--in-place", word) for word in command.arguments
    )
    if is_in_place or command.program in ("tee", "touch", "truncate"):
        targets += command.operands
    elif command.program in ("cp", "mv", "ln", "rsync"):
        targets += command.operands[-1:]
    elif command.program == "sqlite3" and _WRITING_SQL.search(" ".join(command.operands[1:])):
        targets += command.operands[:1]
    return list(map(command.path, targets))


def _reaches(target: Path, kept: Path) -> bool:
    """Whether a path or a pattern names this file or folder, or something in it."""
    head = Path(*target.parts[: len(kept.parts)])
    return target.is_relative_to(kept) or (
        len(head.parts) == len(kept.parts) and kept.match(str(head))
    )


def _finds_in(command: Command, kept: Path) -> bool:
    roots = map(command.path, _searched(command))
    return any(
        _reaches(r, kept) or (_holds(r, kept) and kept.exists() and not _narrowed(command))
        for r in roots
    )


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
