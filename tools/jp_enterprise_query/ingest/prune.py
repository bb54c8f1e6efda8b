"""Removing the companies that a source no longer lists."""

from array import array
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from jp_enterprise_query.corpus.document import Document
from jp_enterprise_query.corpus.front_matter import BrokenFile
from jp_enterprise_query.corpus.sources import REGISTER
from jp_enterprise_query.corpus.store import Store, number_in_name


class Coverage:
    """What the imported files listed, and so what their silence can speak for."""

    def __init__(self) -> None:
        self.numbers = array("q")
        self.unreadable = 0  # rows whose company cannot be told, and might be pruned by mistake
        self._places: dict[str, set[str | None]] = defaultdict(set)
        self._register_date = ""

    def add(self, covered: set[tuple[str, str | None, str]]) -> None:
        for source, prefecture, date in covered:
            self._places[source].add(prefecture)
            if source == REGISTER:
                self._register_date = max(self._register_date, date)

    def missing(self, store: Store) -> Iterator[tuple[str, Document]]:
        """The files of companies that these sources alone supplied, and no longer list."""
        listed = np.sort(np.frombuffer(self.numbers, np.int64))
        for folder, names in store.folders():
            numbers = np.array([int(number_in_name(name) or 0) for name in names], np.int64)
            for position in np.flatnonzero(~np.isin(numbers, listed)):
                with suppress(BrokenFile):
                    document = store.read(file := folder + names[position])
                    number = int(str(document.values["corporate_number"]))
                    if self._covers(document) and (numbers[position] or number not in listed):
                        yield file, document

    def _covers(self, document: Document) -> bool:
        if len(document.sources) != 1:
            return False
        [(source, date)] = document.sources.items()
        places = self._places.get(source, set())
        if source == REGISTER:  # it comes by prefecture, and cannot know of later corporations
            return document.prefecture in places and date <= self._register_date
        return document.prefecture in places or len(places - {None}) > 1
