"""The indexed words, found by any part of them that a search term may stand for."""

import json
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import apsw

from jp_enterprise_query.index.layout import fts_phrase
from jp_enterprise_query.japanese.words import (
    NEGATIONS,
    is_kana,
    is_latin,
    is_proper_noun,
    plain_spelling,
)

_LONGEST_ENDING = 30  # characters; MeCab's longest words are about this
_WORD = "iif(word = '', form, word)"  # a word's own spelling is not stored twice
_ACCENTED = {
    each[0]: each for each in ("aàáâãäåā", "cç", "eèéêëē", "iìíîïī", "nñ", "oòóôõöō", "uùúûüū")
}


class Found(NamedTuple):
    word: str
    starts_inside: bool
    ends_inside: bool


class Vocabulary:
    """`forms` holds each word's spellings, and their endings wherever a term may start."""

    def __init__(self, db: apsw.Connection) -> None:
        self._db = db

    def spelt(self, forms: set[str]) -> dict[str, list[str]]:
        """The whole words that have each of these spellings."""
        words: dict[str, list[str]] = {}
        for form, word in self._db.execute(
            f"""SELECT form, {_WORD}
                FROM json_each(?) CROSS JOIN forms ON form = value AND inside = 0""",
            (json.dumps(list(forms)),),
        ):
            words.setdefault(form, []).append(word)
        return words

    def ending_with(self, text: str) -> list[str]:
        found = self._db.execute("SELECT word FROM forms WHERE form = ? AND inside = 1", (text,))
        return [word for (word,) in found]

    def containing(self, text: str) -> list[Found]:
        found = self._db.execute(
            f"SELECT {_WORD}, inside, form != ?1 FROM forms WHERE form BETWEEN ?1 AND ?1 || ?2",
            (text, "\U0010ffff"),
        )
        return list(map(Found._make, found))

    def holding(self, texts: set[str]) -> set[str]:
        """Those of the texts that are a word, or a part of one that a term may match."""
        found = self._db.execute(
            """SELECT value FROM json_each(?)
               WHERE EXISTS (SELECT 1 FROM forms WHERE form BETWEEN value AND value || ?)""",
            (json.dumps(list(texts)), "\U0010ffff"),
        )
        return {text for (text,) in found}

    def with_accents(self, word: str) -> list[str]:
        """The words that are this one with accents on any of its letters."""
        letters = [_ACCENTED.get(letter, letter) for letter in word]
        found = self._db.execute(
            """SELECT form FROM json_each(?) CROSS JOIN forms
               ON form BETWEEN value AND value || ? AND form GLOB ? AND inside = 0""",
            (
                json.dumps(list(map("".join, product(*letters[:3])))),  # so that few rows are read
                "\U0010ffff",
                "".join(f"[{options}]" for options in letters),
            ),
        )
        return [form for (form,) in found if form != word]

    def with_a_hyphen(self, word: str) -> list[str]:
        """The ways in which some text has this word with a hyphen inside."""
        halves = [(word[:cut], "-", word[cut:]) for cut in range(1, len(word))]
        query = "SELECT 1 FROM docs(?) LIMIT 1"
        return ["".join(h) for h in halves if self._db.execute(query, (fts_phrase(h),)).get]

    def with_letters(self, letters: str) -> list[str]:
        """Every word in which this run of ASCII letters may lie."""
        # The last letter may have taken an accent, and MeCab chops up a run of over 24.
        pattern = f"*{letters[:-1]}[{letters[-1]}\u00c0-\u1eff]*"
        starts = [("", "ぁ"), *((negation, f"{negation}ぁ") for negation in NEGATIONS)]
        found = self._db.executemany(
            f"""SELECT {_WORD} FROM forms WHERE form BETWEEN ? AND ?
               AND (form GLOB ? OR length(form) >= 24)""",
            [(*span, pattern) for span in starts],
        )
        return [word for (word,) in found]

    def with_kanji(self, kanji: set[str]) -> list[list[str]]:
        """For each of these characters, every word that has it."""
        found = self._db.execute(
            f"SELECT {_WORD} FROM forms WHERE inside = 0 AND form GLOB ?",
            (f"*[{''.join(kanji)}]*",),
        )
        words = {word for (word,) in found}
        return [[word for word in words if character in word] for character in kanji]

    def gather(self, words: set[str]) -> None:
        """Into a table, so that SQLite does the sorting and memory stays small."""
        known = self.spelt(words)
        new = (word for word in words if word not in known.get(word, ()))
        self._db.execute("CREATE TEMP TABLE IF NOT EXISTS new_forms (form, inside, word)")
        self._db.executemany(
            "INSERT INTO new_forms VALUES (?, ?, ?)", (row for word in new for row in _forms(word))
        )

    def add_gathered(self) -> None:
        self.gather(set())
        self._db.execute(
            """INSERT OR IGNORE INTO forms SELECT * FROM new_forms ORDER BY 1, 2, 3;
               DROP TABLE new_forms"""
        )


def _forms(word: str) -> Iterator[tuple[str, int, str]]:
    # 京都 is not in 東京, nor is AI in HAIR.
    is_closed = len(word) == 1 or is_latin(word[0]) or is_proper_noun(word)
    for form in {word, plain_spelling(word)}:
        yield form, 0, "" if form == word else word
        for start in () if is_closed else range(max(1, len(form) - _LONGEST_ENDING), len(form)):
            ending = form[start:]
            if form[start - 1] not in NEGATIONS and not (len(ending) == 1 and is_kana(ending)):
                yield ending, 1, word
