"""Writes that a reader sees whole or not at all."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from pathlib import Path

# Windows neither replaces nor removes an open file. A search or a virus scanner soon lets go.
_PAUSES = (0.01, 0.05, 0.2, 0.5, 1, 1) if sys.platform == "win32" else ()


def replace(source: Path | str, target: Path | str) -> None:
    """A file that is replaced keeps its permissions."""
    if sys.platform != "win32":
        with suppress(FileNotFoundError):
            os.chmod(source, os.stat(target).st_mode)
    _patiently(os.replace, source, target)


def remove(path: Path | str) -> None:
    _patiently(os.unlink, path)


def _patiently(change: Callable[..., None], *paths: Path | str) -> None:
    for pause in _PAUSES:
        with suppress(PermissionError):
            change(*paths)
            return
        time.sleep(pause)
    change(*paths)


def flush(path: Path | str) -> None:
    """Wait until the file is on the disk."""
    with open(path, "rb+") as written:
        os.fsync(written.fileno())


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path beside `path`, and rename that file over it if all goes well."""
    path = path.resolve() if path.is_symlink() else path
    temporary = path.with_name(f"{path.name}.{os.getpid()}.tmp")
    try:
        if path.exists():
            temporary.touch(0o600)  # until it takes that file's permissions
        yield temporary
        flush(temporary)
        replace(temporary, path)
    finally:
        temporary.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as temporary:
        temporary.write_bytes(text.encode())


def append_text(path: Path, text: str) -> None:
    """Add lines in one write, so that concurrent writers never interleave."""
    path.parent.mkdir(parents=True, exist_ok=True)
    data = text.encode(errors="backslashreplace")
    with _turn_to_append(), path.open("ab+", buffering=0) as file:
        if file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":  # a full disk or an editor left the last line open
                data = b"\n" + data
        while data:
            data = data[file.write(data) :]


def _turn_to_append() -> AbstractContextManager[object]:
    """Windows seeks to the end and then writes, so two processes could write the same bytes."""
    if sys.platform != "win32":
        return nullcontext()
    import tempfile

    from filelock import FileLock

    return FileLock(Path(tempfile.gettempdir(), "jp-enterprise-query-append.lock"))
