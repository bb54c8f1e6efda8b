"""The companies' documents, whether they are loose files or lie in the pack.

Either kind is found by its number, and goes by the name of its file. A loose file wins over its
packed copy, and in a packed folder new companies go to the pack.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from pathlib import Path

from jp_enterprise_query.corpus.document import Document, parse, render
from jp_enterprise_query.corpus.front_matter import BrokenFile
from jp_enterprise_query.corpus.loose import (
    MAX_FILE_BYTES,
    NUMBER_SLICE,
    Inventory,
    LooseFiles,
    is_filed,
    number_in_name,
)
from jp_enterprise_query.corpus.pack import Pack
from jp_enterprise_query.locations import pack_beside
from jp_enterprise_query.messages import Message
from jp_enterprise_query.textfiles import replacing


class TooLarge(ValueError):
    """A file was not written, because it could not have been read again."""


@dataclass(frozen=True)
class Problem:
    """Something wrong with one file."""

    file: str
    line: int
    reason: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: " + self.reason


class Store:
    def __init__(self, companies: Path) -> None:
        self.loose = LooseFiles(companies)
        self.pack = Pack(path) if (path := pack_beside(companies)).exists() else None

    @cached_property
    def inventory(self) -> Inventory:
        return Inventory(self.loose)

    def is_empty(self) -> bool:
        return self.inventory.is_empty() and not any(self.packed_stamps())

    def find(self, number: str, likely_prefecture: str | None = None) -> str | None:
        file = self.inventory.find(number, likely_prefecture)
        return file or (self.pack.find(number) if self.pack else None)

    def files(self) -> Iterator[str]:
        return chain(self.loose.files(), (file for file, _ in self.packed_stamps()))

    def stamps(self) -> Iterator[tuple[str, int]]:
        """Every file with its stamp."""
        loose = ((file, self.loose.stamp(file)) for file in self.loose.files())
        return chain(loose, self.packed_stamps())

    def packed_stamps(self) -> Iterator[tuple[str, int]]:
        """Of the companies that have no loose file."""
        if self.pack:
            find = Inventory(self.loose).find  # anew, since workers may have moved files
            yield from (each for each in self.pack.stamps() if not find(each[0][NUMBER_SLICE]))

    def batch(self, numbers: Iterable[str]) -> AbstractContextManager[None]:
        """The context for every write. Naming the companies beforehand speeds up reading them."""
        return self.pack.batch(numbers) if self.pack else nullcontext()

    def _holder(self, file: str) -> LooseFiles | Pack:
        """Where a file lies, or would if it were written."""
        if not (self.pack and is_filed(file)):
            return self.loose
        is_loose = self.inventory.may_have(file[NUMBER_SLICE]) and self.loose.exists(file)
        return self.loose if is_loose else self.pack

    def exists(self, file: str) -> bool:
        if isinstance(holder := self._holder(file), Pack):
            return holder.find(file[NUMBER_SLICE]) == file
        return holder.exists(file)

    def stamp(self, file: str) -> int:
        """A number that changes when the file does; 0 if it is gone."""
        return self._holder(file).stamp(file)

    def read(self, file: str, guess: Callable[[bytes], Document | None] | None = None) -> Document:
        """Raises BrokenFile. A guess that renders to the very same bytes saves parsing them."""
        if (holder := self._holder(file)) is self.pack and not self.exists(file):
            holder = self.loose  # which says that there is no such file
        data = holder.read(file)
        document = guess(data) if guess else None
        if not (document and render(document).encode() == data):
            document = parse(data)
        if number_in_name(file) not in (None, document.values["corporate_number"]):
            raise BrokenFile(2, Message("corporate_number differs from the file's name"))
        return document

    def read_bytes(self, file: str) -> bytes:
        """Raises BrokenFile."""
        return self._holder(file).read(file)

    def examine(self, file: str) -> tuple[Document | None, list[Problem]]:
        """A file's document, unless it is broken, and all that is wrong with it."""
        try:
            document = self.read(file)
        except BrokenFile as error:
            return None, [Problem(file, error.line, error.reason)]
        return document, [Problem(file, each.line, each.reason) for each in document.warnings]

    def write(self, file: str, document: Document) -> int:
        """Returns the new stamp, as `move` does."""
        if len(data := render(document).encode()) > MAX_FILE_BYTES:
            raise TooLarge(
                Message("the company's file would be over {limit} MB", limit=MAX_FILE_BYTES >> 20)
            )
        (holder := self._holder(file)).write(file, data)
        if holder is self.loose:
            self.inventory.add(number := str(document.values["corporate_number"]), file)
            # Or deleting the loose file would bring back what imports have since replaced.
            if self.pack and (copy := self.pack.find(number)):
                self.pack.write(copy, data)
        return holder.stamp(file)

    def move(self, file: str, to: str) -> int:
        (holder := self._holder(file)).move(file, to)
        if holder is self.loose:
            self.inventory.add(to[NUMBER_SLICE], to)
        return holder.stamp(to)

    def remove(self, number: str, file: str) -> None:
        if self._holder(file) is self.loose:
            self.loose.remove(file)
        if self.pack and (copy := self.pack.find(number)):
            self.pack.remove(copy)

    def copy(self, file: str, into: Path) -> None:
        """Keep a copy outside the corpus, never over an earlier one."""
        into.mkdir(parents=True, exist_ok=True)
        copy = first = into / Path(file).name
        serial = 1
        while copy.exists():
            serial += 1
            copy = into / f"{first.stem}-{serial}.md"
        with replacing(copy) as temporary:
            temporary.write_bytes(self.read_bytes(file))
