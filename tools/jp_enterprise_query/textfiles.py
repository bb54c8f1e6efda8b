"""Small files that people edit: reading them, replacing them whole, and backing them up."""

import os
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from itertools import count
from pathlib import Path

from jp_enterprise_query.errors import BadRequest, cause_of
from jp_enterprise_query.locations import make_private, personal_folder, user_cache
from jp_enterprise_query.messages import Message

_ENCODINGS = ["utf_8", "cp932", "euc_jp", "iso2022_jp", "utf_16", "utf_32"]
# Windows neither replaces nor removes an open file. A search or a virus scanner soon lets go.
_PAUSES = (0.01, 0.05, 0.2, 0.5, 1, 1) if sys.platform == "win32" else ()


class NotText(ValueError):
    """The bytes are in no encoding that is read."""

    def __init__(self, data: bytes) -> None:
        super().__init__(Message("the text is not UTF-8, cp932 or UTF-16"))
        self.line = data.decode(errors="replace").partition("\ufffd")[0].count("\n") + 1


def encoding_of(sample: bytes) -> str | None:
    """Of some whole characters. None if they are damaged, or in an encoding that is not read."""
    from charset_normalizer import from_bytes  # which a search does not load

    # At its default threshold it turns down a third of short Japanese tables, for mixed scripts.
    found = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=2).best()
    return found.encoding if found else None


def decode(data: bytes) -> str:
    """The text, however an editor saved it, with every line ending in LF."""
    try:
        text = data.decode()  # as we wrote it: a build reads a million of these
    except UnicodeDecodeError:
        if not (encoding := encoding_of(data)):
            raise NotText(data) from None
        text = data.decode(encoding)
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_utf8(path: Path) -> str:
    """The text of a file that we may add to, or nothing if it does not exist."""
    try:
        return path.read_bytes().decode().removeprefix("\ufeff").replace("\r\n", "\n")
    except (FileNotFoundError, NotADirectoryError):
        return ""
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise BadRequest(
            "{path}, line {line}: not UTF-8. Save the file as UTF-8.", path=path, line=line
        ) from None
    except OSError as error:
        raise BadRequest(
            "{path} cannot be read: {cause}.", path=path, cause=cause_of(error)
        ) from None


def replace(source: Path | str, target: Path | str) -> None:
    """A file that is replaced keeps its permissions."""
    if sys.platform != "win32" and os.access(target, os.F_OK):  # faster than a failing stat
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
    turn: AbstractContextManager[None] = nullcontext()
    if sys.platform == "win32":  # it seeks to the end and then writes, so two could collide
        import tempfile

        turn = locked(Path(tempfile.gettempdir(), "jp-enterprise-query-append.lock"))
    with turn, path.open("ab+", buffering=0) as file:
        if file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            if file.read(1) != b"\n":  # a full disk or an editor left the last line open
                data = b"\n" + data
        while data:
            data = data[file.write(data) :]


@contextmanager
def locked(path: Path, if_taken: Exception | None = None) -> Iterator[None]:
    """Wait for this lock, or raise `if_taken`. The system lets go of it when its holder dies."""
    with ExitStack() as stack:
        try:
            if sys.platform == "win32":
                from filelock import FileLock

                stack.enter_context(FileLock(path, timeout=0 if if_taken else -1))
            else:
                import fcntl  # filelock loads asyncio, which makes a search half as long again

                how = fcntl.LOCK_EX | (fcntl.LOCK_NB if if_taken else 0)
                fcntl.flock(stack.enter_context(path.open("a")), how)
        except (BlockingIOError, TimeoutError) as error:
            raise if_taken or error from None
        yield


def user_lock(folder: Path | None = None) -> AbstractContextManager[None]:
    """Take turns with this user's other processes. Hold it briefly, and never twice."""
    return locked(make_private(folder or personal_folder()) / ".lock")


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
    import hashlib  # 3 ms that a search can spare

    return user_cache() / "outputs" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()


def _digest(path: Path, made_from: str) -> str:
    import hashlib

    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.sha256(os.fsencode(made_from))).hexdigest()
