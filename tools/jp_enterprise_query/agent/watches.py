"""Saved searches, and who entered or left each result since it was last run.

A watch is watches/NAME.json. Beside it, NAME.last holds a stamp and then the last result.
"""

import hashlib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from jp_enterprise_query.agent.folders import personal_folder, user_lock
from jp_enterprise_query.agent.personal import load_personal
from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.files.atomic import write_text
from jp_enterprise_query.files.edited import read_utf8
from jp_enterprise_query.files.locations import file_edition
from jp_enterprise_query.search.filters.declaration import Filters
from jp_enterprise_query.search.page import View
from jp_enterprise_query.search.searcher import Mode, Searcher

_EVERY_ROW = View(limit=None, excerpts=False, advice=False)


@dataclass(frozen=True)
class Watch:
    """It names its own data and synonyms, since cron runs far from any scope.yaml."""

    name: str
    filters: Filters
    data: str
    db: str
    demo: bool = False
    query: str | None = None
    mode: Mode = "query"
    synonyms: str | None = None
    use_blacklist: bool = True

    def to_json(self) -> dict[str, Any]:
        """All but its name, which is its file's."""
        saved = vars(self) | {"filters": self.filters.to_json()}
        saved["estimates"] = not self.filters.stated_only
        return {key: value for key, value in saved.items() if key != "name"}

    def blacklist(self) -> frozenset[str]:
        return load_personal().blacklist if self.use_blacklist else frozenset()

    def stamp(self) -> str:
        """All that the result depends on."""
        files = [file_edition(Path(file)) for file in (self.db, self.synonyms) if file]
        return hashlib.sha256(repr((self, files, sorted(self.blacklist()))).encode()).hexdigest()


@dataclass(frozen=True)
class News:
    watch: Watch
    numbers: Sequence[str]
    entered: Sequence[Company]
    left: Sequence[Company]


def watch_names() -> list[str]:
    return sorted(path.stem for path in (personal_folder() / "watches").glob("*.json"))


def watch_file(name: str, suffix: str = "json") -> Path:
    if not re.fullmatch(r"\w[\w .-]{0,59}", name):
        raise BadRequest(f"{name!r} cannot name a watch. Use letters, digits and hyphens.")
    return personal_folder() / "watches" / f"{name}.{suffix}"


def read_watch(name: str) -> Watch:
    path = _existing(name)
    try:
        saved = json.loads(read_utf8(path))
        filters = saved.pop("filters", {})
        _check_types(saved)
        # One that does not say was saved before estimates, which would all come as news.
        if not saved.pop("estimates", False):
            filters = {**filters, "stated_only": True}
        return Watch(name, Filters.from_json(filters), **saved)
    except (ValueError, TypeError, AttributeError, BadRequest) as error:
        raise BadRequest(
            f"{path} is not a watch ({str(error).rstrip('.')}). Fix it or remove it."
        ) from None


def add_watch(watch: Watch, searcher: Searcher) -> int:
    """Save a watch with its present result, whose size is returned."""
    path, numbers = watch_file(watch.name), _result(watch, searcher)
    with user_lock():
        if path.exists():
            raise BadRequest(f"There is a watch called {watch.name}. Remove it, or rename this.")
        # No stamp: an import may have ended since the searcher was opened.
        remember(watch, "", numbers)
        write_text(path, json.dumps(watch.to_json(), ensure_ascii=False, indent=2) + "\n")
    return len(numbers)


def remove_watch(name: str) -> None:
    with user_lock():
        _existing(name).unlink()
        for suffix in ("last", "txt"):
            watch_file(name, suffix).unlink(missing_ok=True)


def last_stamp(watch: Watch) -> str:
    try:
        with watch_file(watch.name, "last").open(encoding="ascii", errors="replace") as last:
            return last.readline().strip()
    except FileNotFoundError:
        return ""


def find_news(watch: Watch, searcher: Searcher) -> News:
    """The difference from the last result. A watch written by hand starts with none."""
    # When the last company of a watched category leaves, that is news rather than a typo.
    lenient = replace(watch, filters=replace(watch.filters, lenient=True))
    path, numbers = watch_file(watch.name, "last"), _result(lenient, searcher)
    lines = read_utf8(path).splitlines()[1:]
    if not all(len(line) == 13 and line.isdigit() for line in lines):
        raise BadRequest(f"{path} is damaged. Delete it to start the watch afresh.")
    now = set(numbers)
    before = set(lines) - watch.blacklist() if path.exists() else now
    entered, left = (_companies(searcher, side) for side in (now - before, before - now))
    return News(watch, numbers, entered, left)


def remember(watch: Watch, stamp: str, numbers: Sequence[str]) -> None:
    write_text(watch_file(watch.name, "last"), "\n".join((stamp, *numbers)) + "\n")


def _existing(name: str) -> Path:
    if not (path := watch_file(name)).exists():
        raise BadRequest(f"There is no watch called {name}. See `company watch list`.")
    return path


def _result(watch: Watch, searcher: Searcher) -> list[str]:
    filters = replace(watch.filters, blacklist=tuple(watch.blacklist()) or None)
    if watch.query is None:
        page = searcher.search(filters, _EVERY_ROW)
    else:
        view = replace(_EVERY_ROW, sort="dr_score")  # any order will do, and relevance is dear
        synonyms = Path(watch.synonyms) if watch.synonyms else None
        page = searcher.grep(watch.query, filters, view, mode=watch.mode, synonyms=synonyms)
    return sorted(hit.company.corporate_number for hit in page.hits)


def _companies(searcher: Searcher, numbers: set[str]) -> list[Company]:
    found = searcher.search(Filters(ids=tuple(numbers)), _EVERY_ROW).companies
    known = {company.corporate_number: company for company in found}
    # Of a withdrawn number, nothing else remains.
    return [known.get(n) or Company({"corporate_number": n}) for n in sorted(numbers)]


def _check_types(saved: Mapping[str, Any]) -> None:
    for key, value in saved.items():
        kind = bool if key in ("demo", "use_blacklist", "estimates") else str
        if type(value) is not kind and not (value is None and key in ("query", "synonyms")):
            raise ValueError(f"{key} cannot be {value!r}")
