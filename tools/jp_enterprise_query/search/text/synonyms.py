"""Words for the same thing: a team's own, and the bundled table of equivalent nouns."""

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
    """The table is searched as it is, since parsing it would take longer than a query does."""
    table, sure, loose = _table(), list[str](), list[str]()
    for form in (word, f"{word}ー")[: 1 + (len(word) > 2)] if word.isalnum() else ():
        at = 0
        while (at := table.find(form.encode(), at)) >= 0:
            start, at = table.rfind(b"\n", 0, at) + 1, table.index(b"\n", at)
            cells = [cell.split(" ") for cell in table[start:at].decode().split("\t")]
            if any(form in cell or cell == [f"?{form}"] for cell in cells):
                for cell in (cell for cell in cells if cell[0][0] != "?"):
                    (sure if form in cell else loose).extend(w for w in cell if w != form)
    return sure, loose


@cache
def _table() -> bytes:
    return bundled("data/equivalents.tsv").read_bytes().partition(b"\n\n")[2]


def _key(word: str) -> str:
    return plain_spelling(squeeze(word) or word)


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
