"""A copy of what a person wrote, made before we replace it."""

import hashlib
import os
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

from jp_enterprise_query.files.atomic import write_text
from jp_enterprise_query.files.locations import user_cache


def back_up(path: Path, *, keep_suffix: bool = False) -> Path:
    """Copy a file to NAME.bak, or NAME.2.bak and so on: an earlier backup is never replaced.

    With `keep_suffix` it is list.bak.xlsx, which Excel still opens.
    """
    stem, suffix = (path.stem, path.suffix) if keep_suffix else (path.name, "")
    names = (f"{stem}{f'.{n}' * (n > 1)}.bak{suffix}" for n in count(1))
    backup = next(each for each in map(path.with_name, names) if not os.path.lexists(each))
    backup.touch(0o600)  # until it has the original's permissions
    shutil.copy2(path, backup)
    return backup


def mark_as_ours(path: Path, made_from: str) -> None:
    """Remember an output, so that a job that writes it again each night piles up no backups."""
    with suppress(OSError):
        write_text(_mark_of(path), _digest(path, made_from))


def is_ours(path: Path, made_from: str) -> bool:
    """Whether we made this file from the same input, and nobody has saved it since."""
    with suppress(OSError):
        return _mark_of(path).read_bytes() == _digest(path, made_from).encode()
    return False


def _mark_of(path: Path) -> Path:
    return user_cache() / "outputs" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()


def _digest(path: Path, made_from: str) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha256(os.fsencode(made_from))).hexdigest()
