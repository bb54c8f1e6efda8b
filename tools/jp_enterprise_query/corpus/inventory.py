"""Finding a company's loose file by its number alone, wherever it was last filed."""

from contextlib import suppress

from pyroaring import BitMap

from jp_enterprise_query.corpus.document import parse
from jp_enterprise_query.corpus.file_names import FOLDERS, number_in_name
from jp_enterprise_query.corpus.front_matter import BrokenFile
from jp_enterprise_query.corpus.loose import LooseFiles
from jp_enterprise_query.japanese.municipalities import folder_name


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
