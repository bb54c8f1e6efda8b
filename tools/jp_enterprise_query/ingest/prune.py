"""Removing the companies that a source no longer lists."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from jp_enterprise_query.corpus.document import Document
from jp_enterprise_query.corpus.file_names import number_in_name
from jp_enterprise_query.corpus.front_matter import BrokenFile
from jp_enterprise_query.corpus.store import Store
from jp_enterprise_query.ingest.jobs import Listing
from jp_enterprise_query.ingest.ledger import is_whole
from jp_enterprise_query.ingest.records import Edition
from jp_enterprise_query.ingest.sources import source_named
from jp_enterprise_query.portions import portions
from jp_enterprise_query.wording import Message

# A full file of a source with history lacks only the few that were withdrawn or moved away.
_MOST_MISSING, _MOST_MISSING_SHARE = 100, 0.05
_MOST_PAST_THE_END = 10
_FILES_AT_A_TIME = 500_000


class Pruning:
    """What the imported files no longer list, and why they may not say so."""

    def __init__(self, store: Store, listings: Sequence[Listing], known: Sequence[Edition]) -> None:
        self._store, self._listings = store, listings
        editions = [listing.edition for listing in listings]
        partial = [each for each in editions if not is_whole(each, editions, known)]
        self._editions = {
            source: [each for each in editions if each.source == source]
            for source in {each.source for each in editions} - {each.source for each in partial}
        }
        self.objections = [
            Message(
                "Nothing of {source} was pruned: {file} is only a part of the whole file. Give all "
                "of its parts, unedited, in one command.",
                source=each.source,
                file=each.file,
            )
            for each in partial[:1]
        ]
        self.files: list[str] = []
        found = list(self._missing())
        for source in self._editions:
            missing = [(file, number) for file, number, of in found if of == source]
            if source_named(source).has_history and self._is_cut_short(source, missing):
                self.objections.append(
                    Message(
                        "Nothing of {source} was pruned: {count:,} companies are missing, so the "
                        "file is probably cut short, or only a part of the whole file.",
                        source=source,
                        count=len(missing),
                    )
                )
            elif len(missing) > len(self._numbers(source)) and self._is_numbered_copy(source):
                self.objections.append(
                    Message(
                        "Nothing of {source} was pruned: most of its companies are missing, so the "
                        "number in brackets may mark a part. If the file is whole, remove that "
                        "number.",
                        source=source,
                    )
                )
            else:
                self.files += (file for file, _ in missing)
        unnumbered = sum(listing.unnumbered for listing in listings)
        self.is_allowed = not unnumbered
        if unnumbered:
            self.objections.append(
                Message(
                    "Nothing was pruned: {unnumbered:,} rejected rows have no readable number, so "
                    "their companies would look missing. Fix those rows first.",
                    unnumbered=unnumbered,
                )
            )

    def _numbers(self, source: str | None = None) -> np.ndarray:
        listings = (each for each in self._listings if source in (None, each.edition.source))
        return np.concatenate([np.array(each.numbers, np.int64) for each in listings])

    def _missing(self) -> Iterator[tuple[str, int, str]]:
        """The file, number and source of each company that one source alone supplied, and lacks."""
        listed = np.sort(self._numbers())
        for files in portions(self._store.files(), _FILES_AT_A_TIME) if self._editions else ():
            numbers = np.array([int(number_in_name(file) or 0) for file in files], np.int64)
            for position in np.flatnonzero(~np.isin(numbers, listed)):
                with suppress(BrokenFile):
                    document = self._store.read(file := files[position])
                    number = int(str(document.values["corporate_number"]))
                    if self._is_covered(document) and (numbers[position] or number not in listed):
                        yield file, number, _suppliers(document)[0]

    def _is_covered(self, document: Document) -> bool:
        match _suppliers(document):
            case [source] if source in self._editions:
                return source_named(source).would_list(self._editions[source], document)
        return False

    def _is_numbered_copy(self, source: str) -> bool:
        return any(re.search(r"\(\d+\)", each.file) for each in self._editions[source])

    def _is_cut_short(self, source: str, missing: Sequence[tuple[str, int]]) -> bool:
        """Nothing marks a first part that was renamed, or a download that broke off at a line."""
        listed = self._numbers(source)
        if len(missing) > max(_MOST_MISSING, _MOST_MISSING_SHARE * len(listed)):
            return True
        is_sorted = len(listed) > _MOST_PAST_THE_END and bool(np.all(np.diff(listed) >= 0))
        return is_sorted and sum(number > listed[-1] for _, number in missing) > _MOST_PAST_THE_END


def _suppliers(document: Document) -> list[str]:
    """A source that only adds to companies keeps none here."""
    return [name for name in document.provenance.sources if source_named(name).creates_companies]
