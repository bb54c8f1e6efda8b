"""What has happened to a watch's companies since its last run."""

import json
import time
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from jp_enterprise_query.agent.watches import Watch
from jp_enterprise_query.corpus.changes import Change, ChangeLog, Marks, without_repeats
from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.files.edited import read_utf8
from jp_enterprise_query.search.filters.declaration import Filters
from jp_enterprise_query.search.page import View
from jp_enterprise_query.search.searcher import Searcher

_EVERY_ROW = View(limit=None, excerpts=False, advice=False)


class Run(NamedTuple):
    """In its file, a line with the stamp and the rest as JSON, and then the numbers."""

    stamp: str
    numbers: Sequence[str]
    day: str
    log: Marks | None = None  # how far the log of changes went. Version 1.0 did not say.
    data_date: str | None = None

    @classmethod
    def read(cls, path: Path) -> "Run | None":
        if not path.exists():
            return None
        first, *numbers = read_utf8(path).splitlines() or [""]
        stamp, _, more = first.partition(" ")
        day = time.strftime("%Y-%m-%d", time.localtime(path.stat().st_mtime))
        try:
            if all(len(line) == 13 and line.isdigit() for line in numbers):
                return cls(stamp, numbers, **{"day": day} | json.loads(more or "{}"))
        except (ValueError, TypeError):
            pass
        raise BadRequest("{path} is damaged. Delete it to start the watch afresh.", path=path)

    def __str__(self) -> str:
        more = json.dumps({"day": self.day, "log": self.log, "data_date": self.data_date})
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
    return Run(stamp, numbers, today, marks, searcher.freshness.data_date)


def find_news(watch: Watch, searcher: Searcher, stamp: str, last: Run | None) -> News:
    """A watch written by hand has no last run, and starts with no news."""
    # When the last company of a watched category leaves, that is news rather than a typo.
    run = run_now(replace(watch, filters=replace(watch.filters, lenient=True)), searcher, stamp)
    last = last or run
    before, now = set(last.numbers) - watch.blacklist(), set(run.numbers)
    unjudged = _broken(searcher, before - now)
    now.update(unjudged)
    watched = before - set(watch.filters.exclude or ())
    if (listed := watch.filters.ids) is not None:  # who has just joined the list counts at once
        watched = (watched | now).intersection(listed)
    changes = without_repeats(_logged(ChangeLog(searcher.folder.state), last, run, watched))
    companies = _companies(searcher, (before ^ now) | {c.corporate_number for c in changes})
    run = run._replace(numbers=sorted(now))
    return News(run, sorted(now - before), sorted(before - now), changes, companies, unjudged)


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
            if change.corporate_number not in numbers or change.kind == "new":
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
