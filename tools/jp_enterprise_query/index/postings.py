"""Which rows hold a word, a pair of words or a phrase, and how often.

Frequent terms have their counts ready as bitmaps. The rest are read from FTS5.
"""

import json
from collections.abc import Iterable, Sequence

import apsw
from pyroaring import BitMap

from jp_enterprise_query.index.layout import JOINT, NAME_WEIGHT, TIMES, fts_phrase
from jp_enterprise_query.index.sliced import Counts
from jp_enterprise_query.japanese.words import is_stopword

Phrase = tuple[str, ...]

_IN_NAME = " || ',' || ".join(["doc"] * NAME_WEIGHT)
_SAME_PAIR = f"term BETWEEN value AND value || '{TIMES}~'"  # with any count
_LAST_CHARACTER = "\U0010ffff"


class Postings:
    """Retired rows are still in here, so callers mask what they get with the live rows."""

    def __init__(self, db: apsw.Connection) -> None:
        self._db = db
        db.register_fts5_function("weighted_count", _weighted_count)

    def counts(self, phrases: Iterable[Phrase]) -> Counts:
        """The occurrences of all these phrases together."""
        wanted = set(phrases)
        parts = self._stored(wanted)
        occurrences: list[int] = []
        words, pairs = [], []
        for phrase in wanted - parts.keys():
            if len(phrase) == 1:
                words.append(phrase[0])
            elif len(phrase) == 2 and not any(map(is_stopword, phrase)):
                pairs.append(JOINT.join(phrase))
            else:
                occurrences += self._phrase_occurrences(phrase)
        for terms, list_terms in ((words, list_words), (pairs, list_pairs)):
            if terms:
                occurrences += json.loads(f"[{list_terms(self._db, terms)}]")
        if not parts:
            return Counts.of(occurrences)
        first, *others = parts.values()
        return sum([*others, Counts.of(occurrences)] if occurrences else others, first)

    def occurrences(self, phrase: Phrase, from_row: int = 0) -> list[int]:
        """The row of every occurrence of any phrase, found the slow way."""
        found = self._db.execute(
            "SELECT rowid, weighted_count(docs) FROM docs(?) WHERE rowid >= ?",
            (fts_phrase(phrase), from_row),
        )
        return [row for row, count in found for _ in range(count)]

    def _phrase_occurrences(self, phrase: Phrase) -> list[int]:
        """The same, counting only where need be: a row with 連結 once has 連結子会社 once."""
        stored = self._stored({(word,) for word in phrase})
        if len(stored) < len(set(phrase)):  # a rare word makes a rare phrase
            return self.occurrences(phrase)
        repeated = BitMap.intersection(*(BitMap.union(BitMap(), *c.bits) for c in stored.values()))
        mask = bytearray(repeated.max() + 1 if repeated else 1)
        for row in repeated:
            mask[row] = 1
        once, counted = self._db.execute(
            """SELECT json_group_array(id) FILTER (WHERE count = 1),
                      json_group_array(json_array(id, count)) FILTER (WHERE count > 1)
               FROM (SELECT rowid AS id,
                            iif(substr(?, rowid + 1, 1) = x'01', weighted_count(docs), 1) AS count
                     FROM docs(?) LIMIT -1 OFFSET 0)  -- or SQLite would flatten it, and refuse""",
            (mask, fts_phrase(phrase)),
        ).get
        return [*json.loads(once), *(row for row, n in json.loads(counted) for _ in range(n))]

    def preceding(self, words: Iterable[str], word: str) -> list[str]:
        """Those of `words` that are ever followed by `word`."""
        found = self._db.execute(
            f"""SELECT value FROM json_each(?)
                WHERE EXISTS (SELECT 1 FROM pairs_instance WHERE {_SAME_PAIR})""",
            (json.dumps([before + JOINT + word for before in words]),),
        )
        return [pair[: -len(word) - 1] for (pair,) in found]

    def following(self, word: str, start: str) -> list[str]:
        """The words that ever follow `word` and begin with `start`."""
        first = word + JOINT + start
        found = self._db.execute(
            "SELECT term FROM pairs_row WHERE term BETWEEN ? AND ?",
            (first, first + _LAST_CHARACTER),
        )
        return list({pair[len(word) + 1 :].partition(TIMES)[0] for (pair,) in found})

    def _stored(self, phrases: set[Phrase]) -> dict[Phrase, Counts]:
        found = self._db.execute(
            "SELECT term, counts FROM json_each(?) CROSS JOIN frequent ON term = value",
            (json.dumps(list(map(" ".join, phrases))),),
        )
        return {tuple(term.split(" ")): Counts.from_bytes(data) for term, data in found}


def list_words(db: apsw.Connection, words: Sequence[str]) -> str:
    """The row of every occurrence, with commas between. One in a name is repeated by its weight."""
    listed = db.execute(
        f"""SELECT group_concat(iif(col = 'name', {_IN_NAME}, doc))
            FROM json_each(?) CROSS JOIN docs_instance ON term = value""",
        (json.dumps(words),),
    )
    return listed.get or ""


def list_pairs(db: apsw.Connection, pairs: Sequence[str]) -> str:
    """The same for pairs of words."""
    by_count = db.execute(
        f"""SELECT substr(term, length(value) + 2), group_concat(doc)
            FROM json_each(?) CROSS JOIN pairs_instance ON {_SAME_PAIR} GROUP BY 1""",
        (json.dumps(pairs),),
    )
    return ",".join(rows for count, rows in by_count for _ in range(int(count or 1)))


def _weighted_count(match: apsw.FTS5ExtensionApi, *_: object) -> int:
    in_description, in_name = match.phrase_locations(0)
    return len(in_description) + NAME_WEIGHT * len(in_name)
