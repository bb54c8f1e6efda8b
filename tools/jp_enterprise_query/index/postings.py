"""Which rows hold a word, a pair of words or a phrase, and how often.

Frequent terms have their counts ready as bitmaps. The rest are read from FTS5.
"""

import json
from array import array
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from functools import cache
from itertools import dropwhile, pairwise, repeat, takewhile

import apsw
from pyroaring import BitMap

from jp_enterprise_query.index.bit_slices import Counts
from jp_enterprise_query.index.layout import JOINT, NAME_WEIGHT, OWN, OWN_LEVELS, TIMES, fts_phrase
from jp_enterprise_query.japanese.words import is_stopword

Phrase = tuple[str, ...]
Span = tuple[int, int]

_IN_NAME = " || ',' || ".join(["doc"] * NAME_WEIGHT)
_SAME_PAIR = f"term BETWEEN value AND value || '{TIMES}~'"  # with any count
_LAST_CHARACTER = "\U0010ffff"
_NAME_PLACE = 1 << 24
_FEW_ROWS = 20  # which are looked at sooner than their words are counted
_FEW_LOOKUPS = 500  # which take less time than a scan of a frequent term
_LOOKUP_COST = 25  # rows that FTS5 scans in the time of finding one


class Postings:
    """Retired rows are still in here, so callers mask what they get with the live rows."""

    def __init__(self, db: apsw.Connection) -> None:
        self._db = db
        db.register_fts5_function("weighted_count", _weighted_count)
        db.register_fts5_function("starts", _starts)

    def counts(self, phrases: Iterable[Phrase]) -> Counts:
        """The occurrences of all these phrases together."""
        wanted = set(phrases)
        stored = self._stored(wanted)
        parts, words, pairs = [], [], []
        of_pair = cache(lambda pair: self.counts([pair]))  # long phrases share most of theirs
        for phrase in wanted - stored.keys():
            if len(phrase) == 1:
                words.append(phrase[0])
            elif any(map(is_stopword, phrase)):
                parts.append(Counts.of(self._phrase_occurrences(phrase)))
            elif len(phrase) == 2:
                pairs.append(JOINT.join(phrase))
            else:
                parts.append(self._from_pairs(phrase, list(map(of_pair, pairwise(phrase)))))
        if words:
            parts.append(Counts.of(json.loads(f"[{list_words(self._db, words)}]")))
        for times, rows in _pairs_by_count(self._db, pairs) if pairs else ():
            parts.append(Counts.each(BitMap(json.loads(f"[{rows}]")), times))
        # The smallest first, so that each large one is added only once.
        parts = sorted([*parts, *stored.values()], key=lambda part: len(part.known))
        return sum(parts, Counts(BitMap(), ()))

    def _from_pairs(self, phrase: Phrase, pairs: Sequence[Counts]) -> Counts:
        """A phrase's counts from those of its pairs, looking at positions only where in doubt.

        In a row where every 子 is followed by 会社, 連結子会社 occurs as often as 連結子 does.
        """
        counts, *others = pairs
        possible = BitMap.intersection(counts.known, *(each.known for each in others))
        middles = [(word,) for word in phrase[1:-1]]
        stored = self._stored(set(middles)) if len(possible) > _FEW_ROWS else {}
        counts = counts.within(possible)
        for word, pair in zip(middles, others, strict=True):
            middle = stored.get(word, Counts.of(()))  # listing a rare one costs more than it saves
            followed, preceded = middle.equalling(pair), middle.equalling(counts)
            # A row that is in neither set is in doubt, and stays out from here on.
            counts = counts.within(followed) + pair.within(preceded - followed)
        doubtful = possible - counts.known
        if len(doubtful) > max(_FEW_ROWS, len(possible) // _LOOKUP_COST):
            return Counts.of(self._phrase_occurrences(phrase))
        found = self._db.executemany(
            "SELECT rowid, weighted_count(docs) FROM docs(?) WHERE rowid = ?",
            zip(repeat(fts_phrase(phrase)), doubtful),
        )
        return counts + Counts.of(row for row, count in found for _ in range(count))

    def own_business(self, phrases: Iterable[Phrase]) -> Counts:
        """How clearly these name each described company's business, from 1 up.

        A longer phrase is judged by its last pair of words, since what follows that decides.
        """
        endings = ([*takewhile(_is_content, dropwhile(is_stopword, reversed(p)))] for p in phrases)
        return self.counts((OWN, JOINT.join(words[1::-1])) for words in endings if words)

    def places(
        self, phrases: Collection[Phrase], rows: BitMap, guide: Collection[Phrase] = ()
    ) -> dict[int, list[Span]]:
        """Where the phrases start and end in these rows. A name lies far past its description.

        Every row has one of the phrases of `guide`, by which FTS5 skips most other rows.
        """
        places: dict[int, list[Span]] = defaultdict(list)
        if not rows:
            return places
        stored, mask = self._stored(set(phrases)), _as_mask(rows)
        rare = {phrase for phrase in phrases if len(phrase) == 1 and phrase not in stored}
        for row, at in self._db.execute(
            f"""SELECT doc, offset + iif(col = 'name', {_NAME_PLACE}, 0)
                FROM json_each(?) CROSS JOIN docs_instance ON term = value
                WHERE substr(?, doc + 1, 1) = x'01'""",
            (json.dumps([word for (word,) in rare]), mask),
        ):
            places[row].append((at, at + 1))
        query = "SELECT rowid, starts(docs) FROM docs(?) WHERE rowid"
        guided = f" AND ({' OR '.join(map(fts_phrase, guide))})" if guide else ""
        for phrase in set(phrases) - rare:
            text = fts_phrase(phrase)
            if phrase in stored and len(few := stored[phrase].known & rows) < _FEW_LOOKUPS:
                found = self._db.executemany(f"{query} = ?", zip(repeat(text), few))
            else:
                masked = f"{query} BETWEEN ? AND ? AND substr(?, rowid + 1, 1) = x'01'"
                text += guided * (phrase in stored and phrase not in guide)
                found = self._db.execute(masked, (text, rows[0], rows[-1], mask))
            for row, starts in found:
                places[row] += [(at, at + len(phrase)) for at in array("I", starts)]
        return places

    def near(self, groups: Iterable[tuple[Sequence[Phrase], int]]) -> BitMap:
        """The rows that have each group's phrases, in any order, within so many words."""
        nears = (f"NEAR({' '.join(map(fts_phrase, its))}, {reach})" for its, reach in groups)
        return self._matching(" AND ".join(nears))

    def _matching(self, query: str) -> BitMap:
        listed = self._db.execute("SELECT json_group_array(rowid) FROM docs(?)", (query,)).get
        return BitMap(json.loads(listed))

    def rows(self, phrase: Phrase) -> BitMap:
        """Those of `counts`, found far sooner where long texts repeat it."""
        if stored := self._stored({phrase}):
            return stored[phrase].known
        return self._matching(fts_phrase(phrase))

    def has(self, phrase: Phrase) -> bool:
        return bool(self._db.execute("SELECT 1 FROM docs(?) LIMIT 1", (fts_phrase(phrase),)).get)

    def occurrences(self, phrase: Phrase, from_row: int = 0) -> list[int]:
        """The row of every occurrence of any phrase, found the slow way."""
        if phrase[0] == OWN:
            term, more = JOINT.join(phrase), range(2, OWN_LEVELS + 1)
            terms = enumerate([term, *(f"{term}{TIMES}{level}" for level in more)], 1)
            found = self._db.executemany(
                "SELECT rowid, ? FROM pairs(?) WHERE rowid >= ?",
                [(level, fts_phrase([each]), from_row) for level, each in terms],
            )
        else:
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
        once, counted = self._db.execute(
            """SELECT json_group_array(id) FILTER (WHERE count = 1),
                      json_group_array(json_array(id, count)) FILTER (WHERE count > 1)
               FROM (SELECT rowid AS id,
                            iif(substr(?, rowid + 1, 1) = x'01', weighted_count(docs), 1) AS count
                     FROM docs(?) LIMIT -1 OFFSET 0)  -- or SQLite would flatten it, and refuse""",
            (_as_mask(repeated), fts_phrase(phrase)),
        ).get
        return [*json.loads(once), *(row for row, n in json.loads(counted) for _ in range(n))]

    def preceding(self, words: Iterable[str], word: str, *, prefix: bool = False) -> list[str]:
        """Those of `words` that are ever followed by `word`, or by one that starts with it."""
        found = self._db.execute(
            """SELECT value FROM json_each(?) WHERE EXISTS
               (SELECT 1 FROM pairs_instance WHERE term BETWEEN value AND value || ?)""",
            (
                json.dumps([before + JOINT + word for before in words]),
                _LAST_CHARACTER if prefix else f"{TIMES}~",
            ),
        )
        return [pair[: -len(word) - 1] for (pair,) in found]

    def following(self, word: str, start: str) -> list[str]:
        """The words that ever follow `word` and begin with `start`."""
        first = f"{word} {start}"
        query = "SELECT term FROM frequent WHERE term BETWEEN ? AND ? ORDER BY term"
        frequent = [term for (term,) in self._db.execute(query, (first, first + _LAST_CHARACTER))]
        # FTS5 counts the rows of each term that it passes, so it is made to skip the frequent.
        edges = [first, *(edge for term in frequent for edge in (term, f"{term}{TIMES}~"))]
        edges = [edge.replace(" ", JOINT) for edge in (*edges, first + _LAST_CHARACTER)]
        found = self._db.executemany(
            "SELECT term FROM pairs_row WHERE term >= ? AND term <= ?",
            [(low, _just_below(high)) for low, high in zip(edges[::2], edges[1::2], strict=True)],
        )
        pairs = [*frequent, *(pair for (pair,) in found)]
        return list({pair[len(word) + 1 :].partition(TIMES)[0] for pair in pairs})

    def _stored(self, phrases: set[Phrase]) -> dict[Phrase, Counts]:
        found = self._db.execute(
            "SELECT term, counts FROM json_each(?) CROSS JOIN frequent ON term = value",
            (json.dumps(list(map(" ".join, phrases))),),
        )
        return {tuple(term.split(" ")): Counts.from_bytes(data) for term, data in found}


def _is_content(word: str) -> bool:
    return not is_stopword(word)


def _as_mask(rows: BitMap) -> bytearray:
    mask = bytearray(rows.max() + 1 if rows else 1)
    for row in rows:
        mask[row] = 1
    return mask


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
    return ",".join(rows for times, rows in _pairs_by_count(db, pairs) for _ in range(times))


def _pairs_by_count(db: apsw.Connection, pairs: Sequence[str]) -> list[tuple[int, str]]:
    """For each pair, each count that it has in some rows, and those rows."""
    found = db.execute(
        f"""SELECT substr(pair, length(value) + 2),
                   (SELECT group_concat(doc) FROM pairs_instance WHERE term = pair)
            FROM (SELECT value, term AS pair
                  FROM json_each(?) CROSS JOIN pairs_row ON {_SAME_PAIR})""",
        (json.dumps(pairs),),
    )
    return [(int(times or 1), rows) for times, rows in found]


def _just_below(term: str) -> str:
    """FTS5 takes < for <=."""
    return term[:-1] + chr(ord(term[-1]) - 1) + _LAST_CHARACTER


def _weighted_count(match: apsw.FTS5ExtensionApi, *_: object) -> int:
    in_description, in_name = match.phrase_locations(0)
    return len(in_description) + NAME_WEIGHT * len(in_name)


def _starts(match: apsw.FTS5ExtensionApi, *_: object) -> bytes:
    in_description, in_name = match.phrase_locations(0)
    return array("I", in_description + [_NAME_PLACE + at for at in in_name]).tobytes()
