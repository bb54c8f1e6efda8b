"""Removing the companies that a source no longer lists."""

import re
from array import array
from collections.abc import Sequence
from contextlib import suppress
from itertools import chain, pairwise

from pyroaring import BitMap64

from jp_enterprise_query.corpus.document import Document
from jp_enterprise_query.corpus.file_names import number_in_name
from jp_enterprise_query.corpus.front_matter import BrokenFile
from jp_enterprise_query.corpus.store import Store
from jp_enterprise_query.ingest.jobs import Listing
from jp_enterprise_query.ingest.ledger import is_whole
from jp_enterprise_query.ingest.records import Edition
from jp_enterprise_query.ingest.sources import source_named
from jp_enterprise_query.wording import Message

# A full file of a source with history lacks only the few that were withdrawn or moved away.
_MOST_MISSING, _MOST_MISSING_SHARE = 100, 0.05
_MOST_PAST_THE_END = 10


class Pruning:
    """The files of the companies that an import no longer lists, and the reasons to keep any."""

    def __init__(self, store: Store, listings: Sequence[Listing], known: Sequence[Edition]) -> None:
        self._store, self._listings = store, listings
        editions = [listing.edition for listing in listings]
        partial = [each for each in editions if not is_whole(each, editions, known)]
        self._editions: dict[str, list[Edition]] = {}  # of the sources whose files are whole
        for edition in editions:
            if not any(each.source == edition.source for each in partial):
                self._editions.setdefault(edition.source, []).append(edition)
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
        for source, missing in self._missing().items():
            if objection := self._objection(source, list(missing.values())):
                self.objections.append(objection)
            else:
                self.files += missing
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

    def _missing(self) -> dict[str, dict[str, int]]:
        """By source and file, the number of each company that it alone supplied, and now lacks."""
        listed = BitMap64(chain.from_iterable(listing.numbers for listing in self._listings))
        missing: dict[str, dict[str, int]] = {source: {} for source in self._editions}
        for file in self._store.files() if missing else ():
            if int(number_in_name(file) or 0) in listed:
                continue
            with suppress(BrokenFile):
                document = self._store.read(file)
                number = int(str(document.values["corporate_number"]))
                if number not in listed and self._is_covered(document):
                    missing[_suppliers(document)[0]][file] = number
        return missing

    def _is_covered(self, document: Document) -> bool:
        match _suppliers(document):
            case [source] if source in self._editions:
                return source_named(source).would_list(self._editions[source], document)
        return False

    def _objection(self, source: str, missing: Sequence[int]) -> Message | None:
        listings = (each for each in self._listings if each.edition.source == source)
        listed = array("q", chain.from_iterable(each.numbers for each in listings))
        if source_named(source).has_history and _is_cut_short(listed, missing):
            return Message(
                "Nothing of {source} was pruned: {count:,} companies are missing, so the file is "
                "probably cut short, or only a part of the whole file.",
                source=source,
                count=len(missing),
            )
        is_numbered_copy = any(re.search(r"\(\d+\)", each.file) for each in self._editions[source])
        if is_numbered_copy and len(missing) > len(listed):
            return Message(
                "Nothing of {source} was pruned: most of its companies are missing, so the number "
                "in brackets may mark a part. If the file is whole, remove that number.",
                source=source,
            )
        return None


def _is_cut_short(listed: Sequence[int], missing: Sequence[int]) -> bool:
    """Nothing marks a first part that was renamed, or a download that broke off at a line."""
    if len(missing) > max(_MOST_MISSING, _MOST_MISSING_SHARE * len(listed)):
        return True
    is_sorted = len(listed) > _MOST_PAST_THE_END and all(a <= b for a, b in pairwise(listed))
    return is_sorted and sum(number > listed[-1] for number in missing) > _MOST_PAST_THE_END


def _suppliers(document: Document) -> list[str]:
    """A source that only adds to companies does not protect one from pruning."""
    return [name for name in document.provenance.sources if source_named(name).creates_companies]
