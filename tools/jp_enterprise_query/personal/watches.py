"""Saved searches.

A watch is watches/NAME.json. NAME.last is its last run, NAME.agent an agent's, and NAME.cells has
the user's own columns of its --ids list. Those, and the numbers in its filters, are as they were
when it was added, and stand in for a list that can no longer be read.
"""

import hashlib
import json
import re
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from jp_enterprise_query.corpus.change_log import Change, ChangeLog, Marks, without_repeats
from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.migrations import upgraded_run, upgraded_watch
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.publishing import newest
from jp_enterprise_query.locations import file_edition, personal_folder
from jp_enterprise_query.messages import Message
from jp_enterprise_query.personal.favorites import favorites_file
from jp_enterprise_query.personal.preferences import load_personal
from jp_enterprise_query.search.clause import Clause, as_tuple
from jp_enterprise_query.search.filters import Filters
from jp_enterprise_query.search.page import View
from jp_enterprise_query.search.searcher import Mode, Searcher
from jp_enterprise_query.textfiles import read_utf8, user_lock, write_text

Cells = Mapping[str, Mapping[str, str]]  # by corporate number and heading


# By which words and names are matched. It rises when the same search would find other companies.
RULES, _WORDS_SINCE, _NAMES_SINCE = 3, 2, 3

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
    lists: Mapping[str, list[str]] = field(default_factory=dict)  # read at each run; by flag

    def to_json(self) -> dict[str, Any]:
        """All but its name, which is its file's."""
        saved = vars(self) | {"filters": self.filters.to_json()}
        saved["estimates"] = not self.filters.stated_only
        return {key: value for key, value in saved.items() if key != "name"}

    def blacklist(self) -> frozenset[str]:
        return load_personal().blacklist if self.use_blacklist else frozenset()

    def stamp(self) -> str:
        """All that the result depends on."""
        paths = [str(newest(Path(self.db))), self.synonyms, *chain(*self.lists.values())]
        paths += [str(favorites_file())] if self.lists else []
        if any(source.startswith("list:") for source in chain(*self.lists.values())):
            paths += map(str, sorted((personal_folder() / "lists").glob("*/list.json")))
        files = [file_edition(Path(file)) for file in paths if file]
        return hashlib.sha256(repr((self, files, sorted(self.blacklist()))).encode()).hexdigest()


def watch_names() -> list[str]:
    return sorted(path.stem for path in (personal_folder() / "watches").glob("*.json"))


def watch_file(name: str, suffix: str = "json") -> Path:
    if not re.fullmatch(r"\w[\w .-]{0,59}", name):
        raise BadRequest(
            "{name!r} cannot name a watch. Use letters, digits and hyphens.", name=name
        )
    return personal_folder() / "watches" / f"{name}.{suffix}"


def read_watch(name: str) -> Watch:
    path = _existing(name)
    try:
        saved = upgraded_watch(json.loads(read_utf8(path)))
        filters = saved.pop("filters", {})
        _check_types(saved)
        if not saved.pop("estimates"):
            filters = {**filters, "stated_only": True}
        return Watch(name, Filters.from_json(filters), **saved)
    except (ValueError, TypeError, AttributeError, BadRequest) as error:
        raise BadRequest(
            "{path} is not a watch. Fix it or remove it.\n{error}",
            path=path,
            error=error,
        ) from None


def add_watch(watch: Watch, first_run: str, cells: Cells) -> None:
    path = watch_file(watch.name)
    with user_lock():
        if path.exists():
            raise BadRequest(
                "There is a watch called {name}. Remove it, or rename this.", name=watch.name
            )
        write_text(watch_file(watch.name, "last"), first_run)
        if cells:
            write_text(watch_file(watch.name, "cells"), json.dumps(cells, ensure_ascii=False))
        write_text(path, json.dumps(watch.to_json(), ensure_ascii=False, indent=2) + "\n")


def remove_watch(name: str) -> None:
    with user_lock():
        _existing(name).unlink()
        for suffix in ("last", "agent", "cells", "txt"):
            watch_file(name, suffix).unlink(missing_ok=True)


def read_cells(watch: Watch) -> Cells:
    path = watch_file(watch.name, "cells")
    try:
        return {n: dict(cells) for n, cells in json.loads(read_utf8(path) or "{}").items()}
    except (ValueError, TypeError, AttributeError):
        raise BadRequest(
            "{path} is damaged. Delete it, or add the watch again.", path=path
        ) from None


def _existing(name: str) -> Path:
    if not (path := watch_file(name)).exists():
        raise BadRequest("There is no watch called {name}. See `company watch list`.", name=name)
    return path


def _check_types(saved: Mapping[str, Any]) -> None:
    for key, value in saved.items():
        if key == "lists":
            is_sound = all(
                type(its) is list and {*map(type, its)} <= {str} for its in value.values()
            )
        else:
            kind = bool if key in ("demo", "use_blacklist", "estimates") else str
            is_sound = type(value) is kind or (value is None and key in ("query", "synonyms"))
        if not is_sound:
            raise ValueError(Message("{key} cannot be {value!r}", key=key, value=value))


class Run(NamedTuple):
    """In its file, a line with the stamp and the rest as JSON, and then the numbers."""

    stamp: str
    numbers: Sequence[str]
    day: str
    log: Marks | None = None  # how far the log of changes went, if that is known
    data_date: str | None = None
    rules: int = RULES

    @classmethod
    def read(cls, path: Path) -> "Run | None":
        if not path.exists():
            return None
        first, *numbers = read_utf8(path).splitlines() or [""]
        stamp, _, more = first.partition(" ")
        try:
            if all(len(line) == 13 and line.isdigit() for line in numbers):
                return cls(stamp, numbers, **upgraded_run(json.loads(more or "{}"), path))
        except (ValueError, TypeError):
            pass
        raise BadRequest("{path} is damaged. Delete it to start the watch afresh.", path=path)

    def __str__(self) -> str:
        more = json.dumps({key: getattr(self, key) for key in self._fields[2:]})
        return "\n".join((f"{self.stamp} {more}", *self.numbers)) + "\n"


@dataclass(frozen=True)
class News:
    run: Run
    entered: Sequence[str]
    left: Sequence[str]
    changes: Sequence[Change]  # of those that were in the last result, or are in its list
    companies: Mapping[str, Company]  # all of these, by number
    unjudged: Sequence[str]  # since their files are broken


def run_now(watch: Watch, searcher: Searcher, stamp: str) -> Run:
    filters = replace(watch.filters, blacklist=tuple(watch.blacklist()) or None)
    if watch.query is None:
        page = searcher.search(filters, _EVERY_ROW)
    else:
        view = replace(_EVERY_ROW, sort="dr_score")  # any order will do, and relevance is dear
        synonyms = Path(watch.synonyms) if watch.synonyms else None
        page = searcher.grep(watch.query, filters, view, mode=watch.mode, synonyms=synonyms)
    numbers = sorted(hit.company.corporate_number for hit in page.hits)
    marks, today = ChangeLog(searcher.folder.state).marks(), time.strftime("%Y-%m-%d")
    return Run(stamp, numbers, today, marks, page.data_date or searcher.freshness.data_date)


def find_news(watch: Watch, searcher: Searcher, stamp: str, last: Run | None) -> News:
    """A watch written by hand has no last run, and starts with no news."""
    # When the last company of a watched category leaves, that is news rather than a typo.
    watch = replace(watch, filters=replace(watch.filters, lenient=True))
    run, log = run_now(watch, searcher, stamp), ChangeLog(searcher.folder.state)
    last = last or run
    before, now = set(last.numbers) - watch.blacklist(), set(run.numbers)
    if (then := _as_it_matched(watch, last.rules)) != watch:  # the difference is no news
        changed = {c.corporate_number for c in _logged(log, last, run, {*last.numbers, *now})}
        changed |= {*last.numbers} ^ {*run_now(then, searcher, "").numbers} if then else set()
        before = now ^ ((before ^ now) & changed)
    unjudged = _broken(searcher, before - now)
    now.update(unjudged)
    watched = before - set(watch.filters.exclude or ())
    if (listed := watch.filters.ids) is not None:  # who has just joined the list counts at once
        watched = (watched | now).intersection(listed)
    changes = without_repeats(c for c in _logged(log, last, run, watched) if c.kind != "new")
    companies = _companies(searcher, (before ^ now) | {c.corporate_number for c in changes})
    run = run._replace(numbers=sorted(now))
    return News(run, sorted(now - before), sorted(before - now), changes, companies, unjudged)


def _as_it_matched(watch: Watch, rules: int) -> Watch | None:
    """A search that finds what this one did under earlier rules, if there is any."""
    if rules < _NAMES_SINCE and (names := watch.filters.name):
        where = (*watch.filters.where, Clause("name", "~", as_tuple(names)))
        watch = replace(watch, filters=replace(watch.filters, name=None, where=where))
    if rules >= _WORDS_SINCE or not watch.query or watch.mode in ("regex", "literal"):
        return watch
    if watch.mode != "query":
        return None
    from jp_enterprise_query.search.text import grammar

    return replace(watch, query=grammar.show(grammar.quoted(grammar.parse(watch.query))))


def _logged(log: ChangeLog, last: Run, now: Run, numbers: Collection[str]) -> Iterator[Change]:
    """What was logged of these since the last run. If that cannot be told, what was published."""
    for month, (end, _) in (now.log or {}).items():
        mark = (last.log or {}).get(month)
        is_appended = last.log is not None and (not mark or log.continues({month: mark}))
        start = mark[0] if mark and is_appended else 0
        if start == end or (not is_appended and month < last.day[:7]):
            continue
        known = set()  # a file that is imported again may log its events again
        for offset, change in log.read(month):
            if change.corporate_number not in numbers:
                continue
            event = change._replace(before=None)
            if offset < start or (not is_appended and change.date < last.day):
                known.add(event)
            elif offset < end and event not in known:
                yield change


def _broken(searcher: Searcher, numbers: Collection[str]) -> list[str]:
    """Those that the index lacks although they have a file."""
    if not (numbers and searcher.index.unread_files):
        return []
    from jp_enterprise_query.corpus.store import Store

    missing = sorted(set(numbers).difference(searcher.index.rows_of(numbers)))
    return list(filter(Store(searcher.folder.companies).find, missing))


def _companies(searcher: Searcher, numbers: Collection[str]) -> dict[str, Company]:
    found = searcher.search(Filters(ids=tuple(numbers)), _EVERY_ROW).companies
    # Of a withdrawn number, nothing else remains.
    bare = {number: Company({"corporate_number": number}) for number in numbers}
    return bare | {company.corporate_number: company for company in found}
