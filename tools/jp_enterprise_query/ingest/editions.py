"""An edition: all the files of one source and date. In its scope, it replaces what came before.

A scope is a prefecture of the register, a service of the providers, or else the whole source. Only
the newest whole edition of a scope says who has left, so the order of imports does not show.
"""

import csv
import gzip
import json
import re
from base64 import b64decode, b64encode
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cached_property, partial
from itertools import chain, groupby
from pathlib import Path
from typing import NamedTuple

from pyroaring import BitMap64

from jp_enterprise_query.corpus.document import Document
from jp_enterprise_query.corpus.front_matter import BrokenFile
from jp_enterprise_query.corpus.loose import number_in_name
from jp_enterprise_query.corpus.store import Store
from jp_enterprise_query.ingest.import_log import is_whole, parts_of
from jp_enterprise_query.ingest.records import Edition, RowReader, compare_editions
from jp_enterprise_query.ingest.sources import source_named
from jp_enterprise_query.ingest.sources.source import Source
from jp_enterprise_query.japanese.identifiers import number_in
from jp_enterprise_query.japanese.municipalities import PREFECTURES, folder_name
from jp_enterprise_query.messages import Message, counted
from jp_enterprise_query.tables.rows import Row
from jp_enterprise_query.textfiles import replace, write_text

_MOST_LEAVING = 100  # more may leave at once only up to the share that their source allows
_MOST_PAST_THE_END = 10
_COPY = re.compile(r" ?\(\d+\)")  # how a browser names a second download


@dataclass(eq=False)
class Listing:
    edition: Edition
    numbers: dict[str, BitMap64] = field(default_factory=partial(defaultdict, BitMap64))  # by scope
    unnumbered: int = 0  # rows whose company cannot be told
    is_sorted: bool = True  # by number
    has_all_parts: bool = False  # whoever fetched its edition knows so, however few they are
    is_replaced: bool = False  # by a changed file, so that it only tells who may have left
    is_settled: bool = False  # those that it lacks have been updated


class Listings(dict[str, list[Listing]]):
    """By source. Each is read when it is first needed."""

    def __init__(self, state: Path) -> None:
        self.folder = state / "listed"

    def __missing__(self, source: str) -> list[Listing]:
        self[source] = []
        with suppress(OSError, ValueError, TypeError, KeyError):  # then nothing lapses this once
            for saved in json.loads((self.folder / f"{source}.json").read_bytes()):
                numbers = {scope: decoded(its) for scope, its in saved["numbers"].items()}
                read = {"edition": Edition(**saved["edition"]), "numbers": numbers}
                self[source].append(Listing(**saved | read))
        return self[source]

    def save(self, source: str) -> None:
        """A file that no longer counts in any scope goes."""
        self[source] = files = [each for each in self[source] if each.numbers]
        saved = [
            vars(each)
            | {"edition": asdict(each.edition)}
            | {
                "numbers": {
                    s: b64encode(its.serialize()).decode() for s, its in each.numbers.items()
                }
            }
            for each in files
        ]
        write_text(self.folder / f"{source}.json", json.dumps(saved, ensure_ascii=False) + "\n")
        for path in {*self.folder.glob(f"{source}-*.csv.gz")} - {*map(self._rows_file, files)}:
            path.unlink()

    def keeping_rows(
        self, listing: Listing, rows: Iterable[tuple[RowReader, Row]]
    ) -> Iterator[tuple[RowReader, Row]]:
        """Pass a file's rows on, and keep them: a company's others may be in another part."""
        self.folder.mkdir(parents=True, exist_ok=True)
        with gzip.open(draft := self.folder / "rows.tmp", "wt", 1, "utf-8", "replace", "") as file:
            kept = csv.writer(file)
            for reader, row in rows:
                if not row.problem:
                    kept.writerow(row.cells)
                yield reader, row
        replace(draft, self._rows_file(listing))

    def kept_rows(self, listing: Listing) -> Iterator[Row]:
        """They have no line, since they were counted when their file was imported."""
        path = self._rows_file(listing)
        with suppress(FileNotFoundError), gzip.open(path, "rt", 1, "utf-8", newline="") as file:
            yield from (Row(0, cells, "", None) for cells in csv.reader(file))

    def _rows_file(self, listing: Listing) -> Path:
        return self.folder / f"{listing.edition.source}-{listing.edition.checksum:08x}.csv.gz"


def decoded(numbers: str) -> BitMap64:
    return BitMap64.deserialize(b64decode(numbers))


class Absent(NamedTuple):
    """The companies that an edition does not list."""

    source: str
    date: str
    scope: str
    numbers: BitMap64
    only_repairs: bool = False  # they are looked at, but have left nothing


class Editions:
    """The editions that a folder has, while one import adds to them."""

    def __init__(self, state: Path, notes: list[str]) -> None:
        self.kept, self._notes = Listings(state), notes
        self._new: dict[str, list[Listing]] = defaultdict(list)  # of this import, by source
        self._obsolete: list[tuple[Listing, str]] = []  # in a scope, once it has been settled

    def enter(self, listing: Listing) -> None:
        """For a file that has been read."""
        source = source_named(listing.edition.source)
        self._new[source.name].append(listing)
        if source.keeps_listings and not listing.edition.is_difference:
            for other in self.kept[source.name]:
                other.is_replaced |= self._replaces(listing, other)
            self.kept[source.name].append(listing)
            self.kept.save(source.name)

    def siblings(self, listing: Listing) -> list[Listing]:
        """The other files of its edition."""
        same = (
            f for f in self.kept[listing.edition.source] if f.edition.name == listing.edition.name
        )
        return [each for each in same if each is not listing and not each.is_replaced]

    def rows_in_siblings(self, listing: Listing) -> Iterator[tuple[int, Row]]:
        """What the edition's other files have for the companies that this one touches."""
        replaced = (each for each in self.kept[listing.edition.source] if each.is_replaced)
        touched = listing.numbers[""].union(*(each.numbers[""] for each in replaced))
        for row in chain.from_iterable(map(self.kept.kept_rows, self.siblings(listing))):
            if (number := int(number_in(row.cells[0]) or 0)) in touched:
                yield number, row

    def superseded(self, listing: Listing) -> dict[str, BitMap64]:
        """By scope, those of its companies on which a newer edition has the last word."""
        source, found = source_named(listing.edition.source), defaultdict[str, BitMap64](BitMap64)
        for scope, numbers in listing.numbers.items() if source.replaces else ():
            for date, files in self._newest_first(source, scope):
                if compare_editions(date, listing.edition.name) > 0:
                    listed = _union(files, scope)
                    doubt = _on_files(source, files) or _on_size(
                        source, files, listed, numbers - listed
                    )
                    found[scope] |= numbers & listed if doubt else numbers
        return found

    def absent(self, store: Store, was_empty: bool) -> Iterator[Absent]:
        """Who has left the sources of this import. Call `settle` once they have been updated."""
        if was_empty and sum(map(len, self._new.values())) == 1:
            return  # its one file lists all that is stored
        stored = _Stored(store)
        for source in filter(lambda each: each.keeps_listings, map(source_named, self._new)):
            unsettled = (each for each in self.kept[source.name] if not each.is_settled)
            files = [*self._new[source.name], *unsettled]
            for scope in sorted({scope for each in files for scope in each.numbers}):
                yield from self._absent_in(source, scope, stored)

    def settle(self) -> None:
        for listing, scope in self._obsolete:
            listing.numbers.pop(scope, None)
        for source in self._new:
            if not all(each.is_settled and each.numbers for each in self.kept[source]):
                for each in self.kept[source]:
                    each.is_settled = True
                self.kept.save(source)

    def pruned(self, store: Store) -> Iterator[tuple[str, dict[int, Document]]]:
        """By source, the companies that this import's files lack, taken as one whole edition."""
        stored = _Stored(store)
        for name, files in self._new.items():
            source, listed = source_named(name), _union(files)
            doubt = _on_files(source, files, self.kept[name], is_pruning=True)
            gone = {} if doubt else stored.covered(source, files, stored.anywhere - listed)
            leaving = BitMap64(n for n, its in gone.items() if suppliers(its) == [name])
            if doubt := doubt or _on_size(source, files, listed, leaving):
                self._notes.append(Message("Nothing of {source} was pruned: ", source=name) + doubt)
            else:
                yield name, gone

    def _replaces(self, new: Listing, old: Listing) -> bool:
        """Whether a file of the same date is an earlier self, rather than another part."""
        ours, theirs = new.edition, old.edition
        if ours.name != theirs.name or new.numbers.keys().isdisjoint(old.numbers):
            return False
        if ours.part and source_named(ours.source).parts > 1:
            return ours.part == theirs.part
        is_same = _COPY.sub("", ours.file) == _COPY.sub("", theirs.file)
        # Files with no date are known to belong together only if they are imported together.
        is_alone = not (ours.date or ours.part or old in self._new[ours.source])
        return is_same or is_alone or 0 != ours.checksum == theirs.checksum

    def _newest_first(self, source: Source, scope: str) -> Iterator[tuple[str, list[Listing]]]:
        """Each edition that has this scope, with its date and its files."""
        files = [each for each in self.kept[source.name] if not each.is_replaced]

        def date_of(file: Listing) -> str:
            if not source.has_history:
                return file.edition.name
            parts = parts_of(file.edition, [each.edition for each in files])
            return max(each.as_of for each in parts or [file.edition])

        having = (each for each in files if scope in each.numbers)
        for date, its in groupby(sorted(having, key=date_of, reverse=True), date_of):
            found = list(its)
            parts = (f for f in files if f.edition.part and date_of(f) == date and f not in found)
            yield date, [*found, *(f for f in parts if _is_a_part_of(f, found))]

    def _absent_in(self, source: Source, scope: str, stored: "_Stored") -> Iterator[Absent]:
        every = [*self.kept[source.name], *self._new[source.name]]
        listed, newer = BitMap64(), []
        for date, files in self._newest_first(source, scope):
            newer += files
            listed |= _union(files) if source.has_history else _union(files, scope)
            older = [f for f in every if f not in newer and not _is_later(f, date)]
            gone, is_new = _union(older, scope), not all(each.is_settled for each in files)
            if is_new and (source.has_history or source.covers_everyone):
                gone |= stored.within(scope) if source.has_history else stored.anywhere
            gone -= listed
            if not (doubt := _on_files(source, files)) and source.has_history:
                gone = BitMap64(stored.covered(source, files, gone))
            leaving = gone & _union(older, scope) if source.covers_everyone else gone
            if not (doubt := doubt or _on_size(source, files, _union(files, scope), leaving)):
                self._obsolete += ((each, scope) for each in older)
                yield from (
                    [Absent(source.name, date, scope, gone)] if gone and source.replaces else ()
                )
                return
            note = f"{source.name}: " + doubt + Message(" What it lacks was left as it is.")
            if gone and is_new and source.replaces and note not in self._notes:
                self._notes.append(note)


class _Stored:
    """The companies that the folder has."""

    def __init__(self, store: Store) -> None:
        self._store = store

    @cached_property
    def _by_folder(self) -> dict[str, BitMap64]:
        found: dict[str, BitMap64] = defaultdict(BitMap64)
        for file in self._store.files():
            if number := number_in_name(file) or self._number_in(file):
                found[file.partition("/")[0]].add(int(number))
        return found

    def _number_in(self, file: str) -> str | None:
        with suppress(BrokenFile):
            return str(self._store.read(file).values["corporate_number"])
        return None

    @property
    def anywhere(self) -> BitMap64:
        return BitMap64().union(*self._by_folder.values())

    def within(self, prefecture: str) -> BitMap64:
        return self._by_folder[folder_name(prefecture if prefecture in PREFECTURES else None)]

    def covered(
        self, source: Source, files: Sequence[Listing], among: BitMap64
    ) -> dict[int, Document]:
        """Those that the source has given, and that these files would list if it still had them."""
        found: dict[int, Document] = {}
        editions = [each.edition for each in files]
        for number in among:
            with suppress(BrokenFile):  # a build reports one that is broken rather than gone
                document = self._store.read(self._store.find(f"{number:013}") or "")
                if source.name in document.provenance.sources and source.would_list(
                    editions, document
                ):
                    found[number] = document
        return found


def suppliers(document: Document) -> list[str]:
    """A source that only adds to companies does not protect one from pruning."""
    return [name for name in document.provenance.sources if source_named(name).creates_companies]


def _union(files: Iterable[Listing], scope: str | None = None) -> BitMap64:
    found = (its for each in files for of, its in each.numbers.items() if scope in (None, of))
    return BitMap64().union(*found)


def _is_a_part_of(file: Listing, others: Sequence[Listing]) -> bool:
    return bool(parts_of(file.edition, [each.edition for each in others]))


def _is_later(file: Listing, date: str) -> bool:
    return file.edition.is_difference and compare_editions(file.edition.as_of, date) > 0


def _on_files(
    source: Source,
    files: Sequence[Listing],
    known: Sequence[Listing] = (),
    *,
    is_pruning: bool = False,
) -> str:
    """Why these files are no whole edition, if they show that themselves."""
    editions = [each.edition for each in files]
    if source.parts > 1:
        if len(files) < source.parts and not any(each.has_all_parts for each in files):
            return Message(
                "Only {count} of this edition's {parts} parts are in.",
                count=len(files),
                parts=source.parts,
            )
    elif partial := [e for e in editions if not is_whole(e, editions, [f.edition for f in known])]:
        return Message(
            "{file} is only a part of the whole file. Give all of its parts, unedited, in one "
            "command.",
            file=partial[0].file,
        )
    share = 0 if is_pruning else source.most_unnumbered
    if unnumbered := sum(f.unnumbered for f in files if f.unnumbered > share * f.edition.rows):
        return Message(
            "It has {rows} with no readable number, whose companies would look missing.",
            rows=counted(unnumbered, "row"),
        )
    return ""


def _on_size(source: Source, files: Sequence[Listing], listed: BitMap64, gone: BitMap64) -> str:
    """Nothing marks a first part that was renamed, or a download that broke off at a line."""
    if source.is_a_list:
        is_a_copy = any(_COPY.search(each.edition.file) for each in files)
        if is_a_copy and len(gone) > len(listed):
            return Message(
                "Most of its companies are missing, so the number in brackets may mark a part. If "
                "the file is whole, remove that number."
            )
        return ""
    is_sorted = (
        source.has_history and len(listed) > _MOST_PAST_THE_END and all(f.is_sorted for f in files)
    )
    past_the_end = len(gone) - gone.rank(_union(files).max()) if is_sorted else 0
    if (
        len(gone) > max(_MOST_LEAVING, source.most_leaving * len(listed))
        or past_the_end > _MOST_PAST_THE_END
    ):
        return Message(
            "It lacks {companies}, and may be only a part, or cut short.",
            companies=counted(len(gone), "company"),
        )
    return ""
