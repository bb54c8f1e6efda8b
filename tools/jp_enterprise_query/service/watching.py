"""The requests about watches: saving one, running them, and their news as rows."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from jp_enterprise_query.corpus.change_log import KIND_LABELS, Change, LogChecksums
from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.freshness import Freshness
from jp_enterprise_query.corpus.output_columns import DETAILS
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.errors import BadRequest, CompanyError
from jp_enterprise_query.messages import Message, counted, joined, labels, some_of
from jp_enterprise_query.personal import watches
from jp_enterprise_query.personal.notes import one_line
from jp_enterprise_query.personal.preferences import load_personal
from jp_enterprise_query.personal.watches import (
    News,
    Run,
    Watch,
    find_news,
    read_cells,
    read_watch,
    run_now,
    watch_file,
)
from jp_enterprise_query.search.field_names import field_of
from jp_enterprise_query.search.page import Hit, Page
from jp_enterprise_query.service.answer import Answer, Output
from jp_enterprise_query.service.caller import Data, Limits
from jp_enterprise_query.service.columns import Column
from jp_enterprise_query.service.context import Context, FilterFlags
from jp_enterprise_query.service.searches import QueryFlags
from jp_enterprise_query.service.service import Request, Service, plain_request, request
from jp_enterprise_query.textfiles import write_text

STALE_DAYS = 14  # longer than the register's New Year break

_FIELDS = ("corporate_number", "name", "prefecture", "city")
_DETAILS = ("date", "effective", "before", "after")

_NEWS = {**labels("entered", "left"), **KIND_LABELS}
Row = dict[str, str | None]


remove_watch = plain_request(watches.remove_watch, remembers=True)
list_watches = plain_request(lambda: list(map(read_watch, watches.watch_names())))


class WatchReport(NamedTuple):
    warnings: Sequence[str]  # which are worth a mail even with no news
    news: News | None = None  # None if nothing that the watch depends on has changed
    rows: Sequence[Row] = ()  # as many as the caller may be sent
    own_cells: Mapping[str, Mapping[str, object]] = {}
    notes: Sequence[str] = ()
    limits: Limits = Limits()
    freshness: Freshness = Freshness({}, [])
    run_file: Path | None = None

    def acknowledge(self) -> None:
        """Call this once the rows are delivered. Until then they stay news."""
        if self.news and self.run_file:
            write_text(self.run_file, str(self.news.run))


class WatchRuns(NamedTuple):
    reports: Sequence[WatchReport]
    failures: Mapping[str, CompanyError]  # by watch
    digest: Answer | None  # all the news, with the user's own columns, if it goes to a file


def add_watch(
    name: str, query: str | None, reading: QueryFlags, typed: FilterFlags
) -> Request[tuple[Watch, int, Sequence[str]]]:
    def answer(context: Context) -> tuple[Watch, int, Sequence[str]]:
        """The watch as it was saved, the size of its present result, and notes on its lists."""
        if query is None and reading.mode() != "query":
            raise BadRequest(
                "<regexp>, <fixed_strings>, <any> and <own_business> need a query. Give one after "
                "the name."
            )
        searcher = context.searcher
        has_synonyms = query is not None and not reading.no_synonyms
        filters = context.filters(typed, searcher.flags_in(query, reading.mode()) if query else ())
        # With a header in full, a clause means the same after another list is imported.
        where = tuple(replace(c, field=field_of(searcher.index, c).name) for c in filters.clauses)
        watch = Watch(
            name,
            replace(filters, where=where, blacklist=None),
            data=str(context.folder.root),
            db=str(context.folder.db.absolute()),
            demo=context.caller.data.demo,
            query=query,
            mode=reading.mode(),
            synonyms=str(context.synonyms) if has_synonyms else None,
            use_blacklist=not typed.get("no_personal"),
            lists=context.lasting_lists(),
        )
        # No stamp: an import may have ended since the searcher was opened.
        run = run_now(watch, searcher, stamp="")
        watches.add_watch(watch, str(run), context.listed_cells())
        context.outcome = f"{len(run.numbers)} companies"
        return watch, len(run.numbers), context.notes

    return Request(answer, _operation(query), remembers=True)


@request()
def run_watches(context: Context, names: Sequence[str], output: Output) -> WatchRuns:
    """Without names, all of them. Each is a request of its own, on the data that it names."""
    if output.out:
        output.format()
        output.check_file()
        context.caller.require("export")  # even if there is no news, which counts as no request
    reports, failures = [], {}
    for name in names or watches.watch_names():
        try:
            reports.append(_run(context, read_watch(name), for_a_file=bool(output.out)))
        except CompanyError as error:  # one broken watch must not silence the others
            failures[name] = error
    return WatchRuns(reports, failures, _digest(context, reports, output) if output.out else None)


def _operation(query: str | None) -> str:
    return "search" if query is None else "grep"


def _run(context: Context, watch: Watch, *, for_a_file: bool) -> WatchReport:
    """If nothing that it depends on has changed, that is neither counted nor logged."""
    caller = context.caller
    if caller.data.data:
        watch = replace(watch, data=str(context.folder.root), db=str(context.folder.db), demo=False)
    # An agent's last run is kept apart, so that the news still reaches cron.
    run_file = watch_file(watch.name, "agent" if caller.session else "last")
    last = Run.read(run_file) or Run.read(watch_file(watch.name, "last"))
    stamp = watch.stamp()  # before the index is opened, so that an import in between is not missed
    if last and stamp == last.stamp:
        return WatchReport(_on_age(watch, last))
    data = Data(demo=True) if watch.demo else Data(Path(watch.data), Path(watch.db))
    find = Request(partial(_find_news, watch, stamp, last, for_a_file), _operation(watch.query))
    return (
        Service(caller._replace(data=data)).run(find, context.command)._replace(run_file=run_file)
    )


def _find_news(
    saved: Watch, stamp: str, last: Run | None, for_a_file: bool, context: Context
) -> WatchReport:
    searcher = context.searcher
    watch, on_lists = _with_present_lists(saved, context)
    news = find_news(watch, searcher, stamp, last)
    context.outcome = f"{len(news.entered)} entered, {len(news.left)} left"
    rows = list(_rows(watch.name, news))
    most = None if for_a_file else context.limits.page_rows
    if most and len(rows) > most:
        path = watch_file(watch.name, "txt")
        write_text(path, "".join(one_line(as_line(row)) + "\n" for row in rows))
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
    if for_a_file:
        is_frozen = on_lists or "ids" not in watch.lists
        listed = read_cells(watch) if is_frozen else context.listed_cells()
    own = {n: {**listed.get(n, {}), **company.extra} for n, company in news.companies.items()}
    return WatchReport(
        warnings, news, rows[:most], own, context.notes, context.limits, searcher.freshness
    )


def _digest(context: Context, reports: Sequence[WatchReport], output: Output) -> Answer:
    news = [(row, r.own_cells[str(row["corporate_number"])]) for r in reports for row in r.rows]
    for report in reports:
        report.limits.check_export(len(news), output.approved)
    columns = [
        Column(name, DETAILS.get(name) or load_schema()[name].label)
        for name in ("watch", "change", *_FIELDS, *_DETAILS)
    ]
    if output.format() in ("json", "jsonl"):
        columns.append(Column("extra", "", read=lambda hit: hit.details["own"]))
    else:
        for heading in dict.fromkeys(heading for _, own in news for heading in own):
            name = heading + "_" * any(heading in column[:2] for column in columns)
            columns.append(Column(name, name, read=partial(_own_cell, heading)))
    hits = tuple(Hit(Company({}), {**row, "own": own}) for row, own in news)
    notes = dict.fromkeys(note for report in reports for note in (*report.warnings, *report.notes))
    page = Page(len(hits), 0, len(hits), hits, notes=tuple(notes))
    sources = {name: its for r in reports for name, its in r.freshness.sources.items()}
    freshness = Freshness(sources, [], minor=[name for r in reports for name in r.freshness.minor])
    language = load_personal().language
    return Answer(page, columns, output, freshness, language, noun="news")


def _own_cell(heading: str, hit: Any) -> object:
    return hit.details["own"].get(heading)


def _with_present_lists(watch: Watch, context: Context) -> tuple[Watch, list[str]]:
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
