"""Documents as loose files, each found by its number: companies/13_東京都/<number>.md."""

import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pyroaring import BitMap

from jp_enterprise_query import textfiles
from jp_enterprise_query.corpus.document import parse
from jp_enterprise_query.corpus.front_matter import BrokenFile
from jp_enterprise_query.errors import cause_of
from jp_enterprise_query.japanese.municipalities import PREFECTURES, folder_name
from jp_enterprise_query.messages import Message

FOLDERS = {int(folder[:2]): folder for folder in map(folder_name, [*PREFECTURES, None])}  # by code
NUMBER_SLICE = slice(-16, -3)  # the corporate number in a path that ends in <number>.md
_BY_PREFECTURE: dict[object, str] = {name: folder_name(name) for name in PREFECTURES}
_ELSEWHERE = folder_name(None)
_FILED = re.compile(rf"(?:{'|'.join(FOLDERS.values())})/[0-9]{{13}}\.md")


MAX_FILE_BYTES = 16 * 2**20
_TEMPORARY = ".draft-"


def usual_file(number: str, prefecture: object) -> str:
    return f"{_BY_PREFECTURE.get(prefecture, _ELSEWHERE)}/{number}.md"


def number_in_name(file: str) -> str | None:
    name = file.rpartition("/")[2]
    return name[:13] if len(name) == 16 and name.isascii() and name[:13].isdigit() else None


def is_filed(file: str) -> bool:
    """Whether it is named by a number and lies in a prefecture's folder, as a packed one must."""
    return bool(_FILED.fullmatch(file))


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
        textfiles.replace(temporary, self._root + file)

    def move(self, file: str, to: str) -> None:
        os.makedirs(os.path.dirname(self._root + to), exist_ok=True)
        textfiles.replace(self._root + file, self._root + to)

    def remove(self, file: str) -> None:
        textfiles.remove(self._root + file)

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
                textfiles.flush(self._root + file)

    def clear_temporary_files(self) -> None:
        root = Path(self._root)
        for folder in [root, *filter(Path.is_dir, root.iterdir())] if root.is_dir() else ():
            for name in os.listdir(folder):
                if name.startswith(_TEMPORARY):
                    (folder / name).unlink(missing_ok=True)


class Inventory:
    """A bitmap of hashed numbers for each folder, which saves trying all 48 on disk."""

    def __init__(self, loose: LooseFiles) -> None:
        self._loose = loose
        self._maybe_in = {folder: BitMap() for folder in FOLDERS.values()}
        self._strays: dict[str, str] = {}  # files that someone renamed, or moved elsewhere
        for folder, names in loose.folders():
            if folder.rstrip("/") in self._maybe_in:
                numbers = list(map(number_in_name, names))
                self._maybe_in[folder.rstrip("/")].update([_bitmap_key(n) for n in numbers if n])
                names = [name for name, number in zip(names, numbers, strict=True) if not number]
            for file in (folder + name for name in names):
                if number := number_of(loose, file):
                    self._strays[number] = min(file, self._strays.get(number, file))
        self._maybe_here = BitMap.union(*self._maybe_in.values())

    def is_empty(self) -> bool:
        return not (self._maybe_here or self._strays)

    def may_have(self, number: str) -> bool:
        return number in self._strays or bool(
            self._maybe_here and _bitmap_key(number) in self._maybe_here
        )

    def find(self, number: str, likely_prefecture: str | None = None) -> str | None:
        if self._maybe_here and (key := _bitmap_key(number)) in self._maybe_here:
            for folder in (folder_name(likely_prefecture), *self._maybe_in):
                if key in self._maybe_in[folder]:
                    file = f"{folder}/{number}.md"
                    if self._loose.exists(file):
                        return file
        stray = self._strays.get(number)
        return stray if stray and self._loose.exists(stray) else None

    def add(self, number: str, file: str) -> None:
        self._maybe_here.add(key := _bitmap_key(number))
        if (its := self._maybe_in.get(file.partition("/")[0])) is not None:
            its.add(key)


def number_of(loose: LooseFiles, file: str) -> str | None:
    """The number in a file's name, or else in its text."""
    with suppress(BrokenFile):  # a build reports it
        return number_in_name(file) or str(parse(loose.read(file)).values["corporate_number"])
    return None


def _bitmap_key(number: str) -> int:
    return int(number) % 2**26  # a wider one would leave the bitmaps sparse, large and slow
