"""Putting a finished index in its place, even while a program has the last one open.

Windows does not replace an open file. There the new index waits in a folder beside it, where our
readers find it, until a later writer can move it in. The highest number that waits is the newest
index: none is moved in while an older one still waits.
"""

import os
from contextlib import suppress
from pathlib import Path

from jp_enterprise_query import textfiles
from jp_enterprise_query.messages import Message


def newest(db: Path) -> Path:
    """The file to read. Removing `db` is how people start afresh, so then nothing counts."""
    waiting = _waiting(db)
    return waiting[-1] if waiting and db.exists() else db


def publish(finished: Path, db: Path) -> None:
    if not (waiting := _waiting(db)):
        with suppress(PermissionError):
            textfiles.replace(finished, db)
            return
    _folder(db).mkdir(exist_ok=True)
    textfiles.replace(finished, _folder(db) / f"{int(waiting[-1].stem) + 1 if waiting else 1}.db")
    if waiting:
        move_in(db)


def move_in(db: Path) -> None:
    """Replace `db` with the newest index that waits, unless a program is in the way."""
    if not (waiting := _waiting(db)):
        return
    with suppress(PermissionError):
        for older in waiting[:-1]:
            textfiles.remove(older)
        textfiles.replace(waiting[-1], db)
    with suppress(OSError):
        _folder(db).rmdir()


def notes_on_waiting(db: Path) -> list[str]:
    if newest(db) == db:
        return []
    return [
        Message(
            "Another program had {index} open, so that file still holds the earlier index. "
            "Searches use the new one. Close that program and run `company build` to replace it.",
            index=db,
        )
    ]


def _folder(db: Path) -> Path:
    return Path(f"{db}.waiting")


def _waiting(db: Path) -> list[Path]:
    """Oldest first."""
    try:
        stems = [name.removesuffix(".db") for name in os.listdir(_folder(db))]
    except OSError:
        return []
    return [_folder(db) / f"{stem}.db" for stem in sorted(filter(str.isdecimal, stems), key=int)]
