"""The folder of Markdown files. A file is named by its path within that folder."""

import os
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from jp_enterprise_query.corpus.document import Document, parse, render
from jp_enterprise_query.corpus.front_matter import BrokenFile
from jp_enterprise_query.files.atomic import replacing
from jp_enterprise_query.japanese.municipalities import folder_name

MAX_FILE_BYTES = 16 * 2**20
_TEMPORARY = ".draft-"


class TooLarge(ValueError):
    """A file was not written, because it could not have been read again."""


@dataclass(frozen=True)
class Problem:
    """Something wrong with one file."""

    file: str
    line: int
    reason: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.reason}"


def usual_file(number: str, prefecture: str | None) -> str:
    return f"{folder_name(prefecture)}/{number}.md"


def number_in_name(file: str) -> str | None:
    name = file.rpartition("/")[2]
    return name[:13] if len(name) == 16 and name.isascii() and name[:13].isdigit() else None


class Store:
    # Plain strings and `os`, as pathlib would cost more than the system calls do.

    def __init__(self, companies: Path) -> None:
        self._root = f"{companies}/"

    def folders(self, folder: str = "") -> Iterator[tuple[str, list[str]]]:
        """Each folder, with the names of its Markdown files. Hidden ones are editors' and git's."""
        names = [name for name in os.listdir(self._root + folder) if name[0] != "."]
        yield folder, [name for name in names if name.endswith(".md")]
        for name in sorted(name for name in names if not name.endswith(".md")):
            path = self._root + folder + name
            if os.path.isdir(path) and not (folder and os.path.islink(path)):
                yield from self.folders(f"{folder}{name}/")

    def files(self) -> Iterator[str]:
        return (folder + name for folder, names in self.folders() for name in names)

    def exists(self, file: str) -> bool:
        return os.access(self._root + file, os.F_OK)

    def stamp(self, file: str) -> int:
        """A number that changes when the file does; 0 if it is gone."""
        try:
            stat = os.stat(self._root + file)
        except OSError:
            return 0
        # ctime catches an edit that keeps both the size and the modification time.
        name = zlib.crc32(file.encode(errors="surrogatepass"))
        return hash((name, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns))

    def read(self, file: str, guess: Callable[[bytes], Document | None] | None = None) -> Document:
        """Raises BrokenFile. A guess that renders to the very same bytes saves parsing them."""
        try:
            with open(self._root + file, "rb", buffering=0) as opened:
                if os.fstat(opened.fileno()).st_size > MAX_FILE_BYTES:
                    raise BrokenFile(1, f"the file is over {MAX_FILE_BYTES >> 20} MB")
                data = opened.readall()
        except OSError as error:
            raise BrokenFile(1, f"the file cannot be read: {error.strerror}") from None
        document = guess(data) if guess else None
        if not (document and render(document).encode() == data):
            document = parse(data)
        if number_in_name(file) not in (None, document.values["corporate_number"]):
            raise BrokenFile(2, "corporate_number differs from the file's name")
        return document

    def examine(self, file: str) -> tuple[Document | None, list[Problem]]:
        """A file's document, unless it is broken, and all that is wrong with it."""
        try:
            document = self.read(file)
        except BrokenFile as error:
            return None, [Problem(file, error.line, error.reason)]
        return document, [Problem(file, each.line, each.reason) for each in document.warnings]

    def write(self, file: str, document: Document) -> None:
        """Replace a file whole. A writer that is killed leaves a temporary file to be cleared."""
        if len(data := render(document).encode()) > MAX_FILE_BYTES:
            raise TooLarge(f"the company's file would be over {MAX_FILE_BYTES >> 20} MB")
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
        os.replace(temporary, self._root + file)

    def move(self, file: str, to: str) -> None:
        os.makedirs(os.path.dirname(self._root + to), exist_ok=True)
        os.replace(self._root + file, self._root + to)

    def remove(self, file: str) -> None:
        os.unlink(self._root + file)

    def copy(self, file: str, into: Path) -> None:
        """Keep a copy outside the corpus, never over an earlier one."""
        path = Path(self._root + file)
        into.mkdir(parents=True, exist_ok=True)
        copy, serial = into / path.name, 1
        while copy.exists():
            copy, serial = into / f"{path.stem}-{serial + 1}.md", serial + 1
        with replacing(copy) as temporary:
            temporary.write_bytes(path.read_bytes())

    def clear_temporary_files(self) -> None:
        root = Path(self._root)
        for folder in [root, *filter(Path.is_dir, root.iterdir())]:
            for name in os.listdir(folder):
                if name.startswith(_TEMPORARY):
                    (folder / name).unlink(missing_ok=True)
