"""Where a term stands in each description, and which words stand around it."""

import json
from collections.abc import Collection, Iterable
from itertools import product

import apsw
import numpy as np
from numpy.typing import NDArray
from pyroaring import BitMap

from jp_enterprise_query.index.bit_slices import Counts, as_bitmap
from jp_enterprise_query.index.layout import fts_phrase
from jp_enterprise_query.index.postings import Phrase
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.japanese.words import is_stopword

# A place is one number: the row times this, plus the words before it. The last is for the name.
_PLACES = 1 << 24
_IN_NAME = _PLACES - 1


class TermPositions:
    """Of the phrases that spell one term. Retired rows are included, as in `Postings`."""

    def __init__(self, index: Index, phrases: Collection[Phrase]) -> None:
        self._db, self._postings = index.db, index.postings
        self._db.register_fts5_function("first_place", _first_place)
        found = {phrase: self._places(phrase) for phrase in phrases}
        # Most of a common word's longer forms are only in names, and need no further look.
        self._phrases = [p for p, places in found.items() if (places % _PLACES < _IN_NAME).any()]
        rows, before = np.divmod(np.sort(np.concatenate(list(found.values()))), _PLACES)
        in_name = before == _IN_NAME
        self.named = as_bitmap(rows[in_name])
        self._rows, self._before = rows[~in_name], before[~in_name]

    def words_before(self, rows: NDArray[np.uint32]) -> NDArray[np.int64]:
        """Before the term's first place in each of these descriptions; 0 where it has none."""
        at = np.searchsorted(self._rows, rows)
        return np.where(np.append(self._rows, -1)[at] == rows, np.append(self._before, 0)[at], 0)

    def followed(self, endings: Iterable[Phrase]) -> Counts:
        """The occurrences that have one of the endings after them."""
        lasts, longer = {phrase[-1] for phrase in self._phrases}, set[Phrase]()
        for ending in endings:
            # Most never occur, which is found without reading every place of a particle.
            if not is_stopword(ending[0]):
                before = set(self._postings.preceding(lasts, ending[0]))
                possible = [phrase for phrase in self._phrases if phrase[-1] in before]
            else:
                possible = [p for p in self._phrases if self._is_ever_near(p, ending[1:])]
            longer.update(phrase + ending for phrase in possible)
        return self._postings.counts(longer)

    def near(self, words: Iterable[str], distance: int) -> BitMap:
        """The rows whose description has at most so many words between the term and a word."""
        queries = ((_near(p, (word,), distance),) for p, word in product(self._phrases, words))
        found = self._db.executemany("SELECT json_group_array(rowid) FROM docs(?)", queries)
        return BitMap.union(BitMap(), *(BitMap(json.loads(rows)) for (rows,) in found))

    def _is_ever_near(self, phrase: Phrase, other: Phrase) -> bool:
        query = "SELECT 1 FROM docs(?) LIMIT 1"
        return not other or bool(self._db.execute(query, (_near(phrase, other, 1),)).get)

    def _places(self, phrase: Phrase) -> NDArray[np.int64]:
        """At least the first in each description, and one in each name."""
        if len(phrase) == 1:
            query = f"""SELECT doc * {_PLACES} + iif(col = 'name', {_IN_NAME}, offset) AS place
                        FROM docs_instance WHERE term = ?"""
        else:
            query = f"""SELECT rowid * {_PLACES} + first_place(docs) AS place
                        FROM docs('description: ' || ?1) UNION ALL
                        SELECT rowid * {_PLACES} + {_IN_NAME} FROM docs('name: ' || ?1)
                        LIMIT -1 OFFSET 0"""  # or SQLite would flatten it, and refuse
        text = phrase[0] if len(phrase) == 1 else fts_phrase(phrase)
        listed = self._db.execute(f"SELECT group_concat(place) FROM ({query})", (text,)).get
        return np.fromstring(listed or "", np.int64, sep=",")


def _near(phrase: Phrase, other: Phrase, distance: int) -> str:
    return f"description: NEAR({fts_phrase(phrase)} {fts_phrase(other)}, {distance})"


def _first_place(match: apsw.FTS5ExtensionApi, *_: object) -> int:
    return match.phrase_column_offsets(0, 0)[0]
