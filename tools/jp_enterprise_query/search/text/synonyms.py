"""Words for the same thing: a team's own, and the bundled tables of equivalent nouns."""

import re
from functools import cache, lru_cache
from pathlib import Path

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.japanese.words import plain_spelling, squeeze
from jp_enterprise_query.locations import bundled
from jp_enterprise_query.textfiles import NotText, decode


class Synonyms:
    """Without a team's file, there are none at all."""

    def __init__(self, path: Path | None = None) -> None:
        self._groups: dict[str, list[str]] = {}
        self._has_table = path is not None
        for number, line in enumerate(_lines(path) if path else (), 1):
            if not (line := line.strip()) or line.startswith("#"):
                continue
            group = [word.strip() for word in line.replace("＝", "=").split("=")]
            if len(group) < 2 or not all(group):
                raise BadRequest(
                    "{path}:{number}: expected `word = word`. Fix it, or use <no_synonyms>.",
                    path=path,
                    number=number,
                )
            for word in group:
                self._groups.setdefault(_key(word), []).extend(group)

    def of(self, term: str) -> list[str]:
        """The team's."""
        key = _key(term)
        return list(dict.fromkeys(word for word in self._groups.get(key, ()) if _key(word) != key))

    def sure(self, term: str) -> list[str]:
        """The table's, where they may add matches."""
        return self._in_table(term)[0]

    def loose(self, term: str) -> list[str]:
        """The table's others, which only bring related companies."""
        return self._in_table(term)[1]

    def has(self, term: str) -> bool:
        return bool(self.of(term) or self.sure(term))

    def _in_table(self, term: str) -> tuple[list[str], list[str]]:
        return _equivalents(fold_text(term)) if self._has_table else ([], [])


@lru_cache(maxsize=1024)
def _equivalents(word: str) -> tuple[list[str], list[str]]:
    """The tables are searched as they are, since parsing them would take longer than a query."""
    (table, lowered), sure, loose = _tables(), list[str](), list[str]()
    for form in (word, f"{word}ー")[: 1 + (len(word) > 2)] if word.isalnum() else ():
        at = 0
        while (at := lowered.find(form.encode(), at)) >= 0:
            start, at = table.rfind(b"\n", 0, at) + 1, table.index(b"\n", at)
            line = table[start:at].decode()
            if form in re.split(r"[\s?~]", line.lower()):
                for cell in line.split("\t"):
                    others = [w for w in cell.split() if w[0] not in "?~" and w.lower() != form]
                    (sure if form in re.split("[ ~]", cell.lower()) else loose).extend(others)
    return list(dict.fromkeys(sure)), [each for each in dict.fromkeys(loose) if each not in sure]


@cache
def _tables() -> tuple[bytes, bytes]:
    """Without their headers; and the same in lower case."""
    files = (bundled(f"data/{name}.tsv").read_bytes() for name in ("trade_terms", "equivalents"))
    table = b"".join(file.replace(b"\r", b"").partition(b"\n\n")[2] for file in files)
    return table, table.lower()


def _key(word: str) -> str:
    return word and plain_spelling(squeeze(word) or word)


def _lines(path: Path) -> list[str]:
    try:
        return decode(path.read_bytes()).split("\n")
    except NotText as error:
        raise BadRequest(
            "{path}:{line}: {error}. Save it as UTF-8, or use <no_synonyms>.",
            path=path,
            line=error.line,
            error=error,
        ) from None
