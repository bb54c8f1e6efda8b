"""Documents as files in the folder of companies."""

import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from jp_enterprise_query.corpus.front_matter import BrokenFile
from jp_enterprise_query.errors import cause_of
from jp_enterprise_query.files import atomic
from jp_enterprise_query.wording import Message

MAX_FILE_BYTES = 16 * 2**20
_TEMPORARY = ".draft-"


class LooseFiles:
    # Plain strings and `os`, as pathlib would cost more than the system calls do.

    def __init__(self, companies: Path) -> None:
        self._root = f"{companies}/"

    def folders(self, folder: str = "") -> Iterator[tuple[str, list[str]]]:
        """Each folder, with the names of its Markdown files. Hidden ones are editors' and git's."""
        if not os.path.isdir(self._root + folder):
            return
        names = [name for name in os.listdir(self._root + folder) if name[0] != "."]
        yield folder, [name for name in names if name.endswith(".md")]
        for name in sorted(name for name in names if not name.endswith(".md")):
            if not (folder and os.path.islink(self._root + folder + name)):
                yield from self.folders(f"{folder}{name}/")

    def files(self) -> Iterator[str]:
        return (folder + name for folder, names in self.folders() for name in names)

    def exists(self, file: str) -> bool:
        return os.access(self._root + file, os.F_OK)

    def stamp(self, file: str) -> int:
        try:
            stat = os.stat(self._root + file)
        except OSError:
            return 0
        # ctime catches an edit that keeps the size and the modification time, but not on Windows.
        name = zlib.crc32(file.encode(errors="surrogatepass"))
        return hash((name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))

    def read(self, file: str) -> bytes:
        try:
            with open(self._root + file, "rb", buffering=0) as opened:
                if os.fstat(opened.fileno()).st_size > MAX_FILE_BYTES:
                    raise BrokenFile(
                        1, Message("the file is over {limit} MB", limit=MAX_FILE_BYTES >> 20)
                    )
                return opened.readall()
        except OSError as error:
            raise BrokenFile(
                1, Message("the file cannot be read: {cause}", cause=cause_of(error))
            ) from None

    def write(self, file: str, data: bytes) -> None:
        """Replace a file whole. A writer that is killed leaves a temporary file to be cleared."""
        temporary = f"{self._root}{file.rpartition('/')[0]}/{_TEMPORARY}{os.getpid()}"
        flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC | getattr(os, "O_BINARY", 0)
        try:
            descriptor = os.open(temporary, flags, 0o666)
        except FileNotFoundError:
            os.makedirs(os.path.dirname(temporary), exist_ok=True)
            descriptor = os.open(temporary, flags, 0o666)
        try:
            while data:
                data = data[os.write(descriptor, data) :]
        finally:
            os.close(descriptor)
        atomic.replace(temporary, self._root + file)

    def move(self, file: str, to: str) -> None:
        os.makedirs(os.path.dirname(self._root + to), exist_ok=True)
        atomic.replace(self._root + file, self._root + to)

    def remove(self, file: str) -> None:
        atomic.remove(self._root + file)

    def remove_if_empty(self, folder: str) -> None:
        with suppress(OSError):
            os.rmdir(self._root + folder)

    def flush(self) -> None:
        """Wait until every file is on the disk."""
        if sys.platform != "win32":
            os.sync()
            return
        for file in self.files():
            with suppress(PermissionError):  # a person's, which is read-only or being edited
                atomic.flush(self._root + file)

    def clear_temporary_files(self) -> None:
        root = Path(self._root)
        for folder in [root, *filter(Path.is_dir, root.iterdir())] if root.is_dir() else ():
            for name in os.listdir(folder):
                if name.startswith(_TEMPORARY):
                    (folder / name).unlink(missing_ok=True)
