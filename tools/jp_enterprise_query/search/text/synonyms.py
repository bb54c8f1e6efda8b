"""Words that mean strictly the same, from a file with one group a line: `AI = 人工知能`."""

from pathlib import Path

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.files.edited import NotText, decode
from jp_enterprise_query.japanese.words import plain_spelling, squeeze


class Synonyms:
    def __init__(self, path: Path | None = None) -> None:
        self._groups: dict[str, list[str]] = {}
        for number, line in enumerate(_lines(path) if path else (), 1):
            if not (line := line.strip()) or line.startswith("#"):
                continue
            group = [word.strip() for word in line.replace("＝", "=").split("=")]
            if len(group) < 2 or not all(group):
                raise BadRequest(
                    "{path}:{number}: expected `word = word`. Fix it, or use --no-synonyms.",
                    path=path,
                    number=number,
                )
            for word in group:
                self._groups.setdefault(_key(word), []).extend(group)

    def of(self, term: str) -> list[str]:
        key = _key(term)
        return list(dict.fromkeys(word for word in self._groups.get(key, ()) if _key(word) != key))


def _key(word: str) -> str:
    return plain_spelling(squeeze(word) or word)


def _lines(path: Path) -> list[str]:
    try:
        return decode(path.read_bytes()).split("\n")
    except NotText as error:
        raise BadRequest(
            "{path}:{line}: {error}. Save it as UTF-8, or use --no-synonyms.",
            path=path,
            line=error.line,
            error=error,
        ) from None
