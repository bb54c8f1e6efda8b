"""Running watches, and their news as rows."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from jp_enterprise_query.claude.governance import Limits
from jp_enterprise_query.corpus.change_log import KIND_LABELS, Change, LogChecksums
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.messages import Message, counted, joined, labels, safe, some_of
from jp_enterprise_query.personal.watches import (
    News,
    Run,
    Watch,
    find_news,
    read_cells,
    read_watch,
    watch_file,
)
from jp_enterprise_query.service.caller import Caller, Data
from jp_enterprise_query.service.context import RequestContext
from jp_enterprise_query.service.service import Service
from jp_enterprise_query.textfiles import write_text

STALE_DAYS = 14  # longer than the register's New Year break

_FIELDS = ("corporate_number", "name", "prefecture", "city")
_DETAILS = ("date", "effective", "before", "after")
COLUMNS = ("watch", "change", *_FIELDS, *_DETAILS)  # the keys of a row

_NEWS = {**labels("entered", "left"), **KIND_LABELS}
Row = dict[str, str | None]


class WatchReport(NamedTuple):
    warnings: Sequence[str]  # which are worth a mail even with no news
    news: News | None = None  # None if nothing that the watch depends on has changed
    rows: Sequence[Row] = ()  # as many as the caller may be sent
    own_cells: Mapping[str, Mapping[str, object]] = {}
    notes: Sequence[str] = ()
    limits: Limits = Limits()
    sources: Sequence[str] = ()
    run_file: Path | None = None

    def acknowledge(self) -> None:
        """Call this once the rows are delivered. Until then they stay news."""
        if self.news and self.run_file:
            write_text(self.run_file, str(self.news.run))


@dataclass(frozen=True)
class _RunWatch:
    watch: Watch
    stamp: str
    last: Run | None
    for_a_file: bool

    @property
    def operation(self) -> str:
        return "search" if self.watch.query is None else "grep"

    def answer(self, context: RequestContext) -> WatchReport:
        searcher = context.searcher
        watch, on_lists = _with_present_lists(self.watch, context)
        news = find_news(watch, searcher, self.stamp, self.last)
        context.outcome = f"{len(news.entered)} entered, {len(news.left)} left"
        rows = list(_rows(watch.name, news))
        most = None if self.for_a_file else context.limits.page_rows
        if most and len(rows) > most:
            path = watch_file(watch.name, "txt")
            write_text(path, "".join(safe(as_line(row)) + "\n" for row in rows))
            context.notes.append(
                Message(
                    "Only {most} of {count:,} are shown. All are in {path}.",
                    most=most,
                    count=len(rows),
                    path=path,
                )
            )
        warnings = [*on_lists, *_on_age(watch, news.run), *searcher.freshness.notes()]
        log = LogChecksums(searcher.folder.state)
        warnings += [log.describe(months)] if (months := log.damaged()) else []
        if news.unjudged:
            warnings.append(
                Message(
                    "{name} keeps {companies} with a broken file: {unjudged}. Run `company verify` "
                    "to see why.",
                    name=watch.name,
                    companies=counted(len(news.unjudged), "company"),
                    unjudged=some_of(news.unjudged, 3),
                )
            )
        listed: Mapping[str, Mapping[str, object]] = {}
        if self.for_a_file:
            is_frozen = on_lists or "ids" not in watch.lists
            listed = read_cells(watch) if is_frozen else context.listed_cells()
        own = {n: {**listed.get(n, {}), **company.extra} for n, company in news.companies.items()}
        sources = list(searcher.freshness.sources)
        return WatchReport(warnings, news, rows[:most], own, context.notes, context.limits, sources)


def _with_present_lists(watch: Watch, context: RequestContext) -> tuple[Watch, list[str]]:
    """The watch with its lists as they are now, or else as it is, with a warning."""
    try:
        now = context.filters({**watch.lists, "no_personal": True})
    except BadRequest as error:
        return watch, [
            Message(
                "{name} uses its lists as they were when it was added. {error}",
                name=watch.name,
                error=error,
            )
        ]
    lists = {flag: getattr(now, flag) for flag in watch.lists.keys() & {"ids", "exclude"}}
    return replace(watch, filters=replace(watch.filters, **lists)), []


def run_watch(
    caller: Caller, name: str, command: str = "", *, for_a_file: bool = False
) -> WatchReport:
    """If nothing that it depends on has changed, that is neither counted nor logged."""
    watch = read_watch(name)
    if caller.data.data:
        folder = caller.folder()
        watch = replace(watch, data=str(folder.root), db=str(folder.db), demo=False)
    # An agent's last run is kept apart, so that the news still reaches cron.
    run_file = watch_file(name, "agent" if caller.session else "last")
    last = Run.read(run_file) or Run.read(watch_file(name, "last"))
    stamp = watch.stamp()  # before the index is opened, so that an import in between is not missed
    if last and stamp == last.stamp:
        return WatchReport(_on_age(watch, last))
    data = Data(demo=True) if watch.demo else Data(Path(watch.data), Path(watch.db))
    request = _RunWatch(watch, stamp, last, for_a_file)
    return Service(caller._replace(data=data)).run(request, command)._replace(run_file=run_file)


def _on_age(watch: Watch, run: Run) -> list[str]:
    oldest = datetime.date.today() - datetime.timedelta(STALE_DAYS)
    if watch.demo or not run.data_date or run.data_date >= oldest.isoformat():
        return []
    return [
        Message(
            "The data in {folder} is stale: it dates from {data_date}, so watches see nothing "
            "later. Run `company fetch`, or import newer files.",
            folder=watch.data,
            data_date=run.data_date,
        )
    ]


def _rows(watch: str, news: News) -> Iterator[Row]:
    def row(what: str, number: str, change: Change | None = None) -> Row:
        company = news.companies[number]
        cells: Row = {field: company.text(field) or None for field in _FIELDS}
        details = {key: getattr(change, key) for key in _DETAILS if change}
        return {"watch": watch, "change": _NEWS[what], **cells, **details}

    yield from (row("entered", number) for number in news.entered)
    yield from (row("left", number) for number in news.left)
    left = set(news.left)
    for change in news.changes:
        if not (change.kind == "moved" and change.corporate_number in left):  # that row says where
            yield row(change.kind, change.corporate_number, change)


def as_line(row: Row) -> str:
    change = " → ".join(filter(None, (row.get("before"), row.get("after"))))
    cells = [*(row.get(key) for key in ("change", *_FIELDS, "date")), change]
    return joined(filter(None, cells), "  ")
