"""Finding a company's file by its number alone, wherever it was last filed."""

from contextlib import suppress

from pyroaring import BitMap

from jp_enterprise_query.corpus.front_matter import BrokenFile
from jp_enterprise_query.corpus.store import Store, number_in_name
from jp_enterprise_query.japanese.municipalities import PREFECTURES, folder_name

_FOLDERS = [*map(folder_name, PREFECTURES), folder_name(None)]


class Inventory:
    """It keeps two bytes a company: enough to tell its folder without asking the disk 48 times."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._maybe_in = {folder: BitMap() for folder in _FOLDERS}
        self._strays: dict[str, str] = {}  # files that someone renamed, or moved elsewhere
        for folder, names in store.folders():
            if folder.rstrip("/") in _FOLDERS:
                numbers = list(map(number_in_name, names))
                self._maybe_in[folder.rstrip("/")].update([_short(n) for n in numbers if n])
                names = [name for name, number in zip(names, numbers, strict=True) if not number]
            for name in names:
                self._add_stray(folder + name)
        self._maybe_here = BitMap.union(*self._maybe_in.values())

    def _add_stray(self, file: str) -> None:
        with suppress(BrokenFile):  # a build reports it
            number = number_in_name(file) or str(self._store.read(file).values["corporate_number"])
            self._strays[number] = min(file, self._strays.get(number, file))

    def is_empty(self) -> bool:
        return not (self._maybe_here or self._strays)

    def find(self, number: str, likely_prefecture: str | None) -> str | None:
        if (short := _short(number)) in self._maybe_here:
            for folder in (folder_name(likely_prefecture), *_FOLDERS):
                if short in self._maybe_in[folder] and self._store.exists(
                    file := f"{folder}/{number}.md"
                ):
                    return file
        stray = self._strays.get(number)
        return stray if stray and self._store.exists(stray) else None

    def add(self, number: str, file: str) -> None:
        self._maybe_here.add(short := _short(number))
        if (its := self._maybe_in.get(file.partition("/")[0])) is not None:
            its.add(short)


def _short(number: str) -> int:
    return int(number) % 2**26  # a wider one would leave the bitmaps sparse, large and slow
