"""The requests that keep something for later: watches and favorites."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from jp_enterprise_query.agent import watches
from jp_enterprise_query.agent.favorites import add_favorites
from jp_enterprise_query.agent.watches import News, Watch
from jp_enterprise_query.errors import BadRequest, NoIndex
from jp_enterprise_query.files.atomic import write_text
from jp_enterprise_query.search.filters.comparing import field_of
from jp_enterprise_query.service.caller import Caller, Data
from jp_enterprise_query.service.context import FilterFlags, RequestContext, read_numbers
from jp_enterprise_query.service.searches import Reading
from jp_enterprise_query.service.service import Service
from jp_enterprise_query.wording import safe


@dataclass(frozen=True)
class AddFavorites:
    numbers: Sequence[str]
    project: str = "default"
    notes: str | None = None

    operation = "read"
    remembers = True

    def answer(self, context: RequestContext) -> tuple[dict[str, str | None], Sequence[str]]:
        """The name of each company by its number, and notes."""
        if not self.project.strip():
            raise BadRequest("--project is empty. Give it a name.")
        names: dict[str, str | None] = dict.fromkeys(read_numbers(self.numbers))
        try:
            page = context.annotated(context.searcher.show(list(names)))
            names |= {company.corporate_number: company.name for company in page.companies}
            notes = page.notes
        except NoIndex:
            notes = ("There is no index to take the names from.",)
        add_favorites(self.project, names, self.notes)
        return names, notes


@dataclass(frozen=True)
class AddWatch:
    name: str
    query: str | None = None
    reading: Reading = Reading()
    filters: FilterFlags = field(default_factory=dict)

    remembers = True

    @property
    def operation(self) -> str:
        return "search" if self.query is None else "grep"

    def answer(self, context: RequestContext) -> tuple[Watch, int]:
        """The watch as it was saved, and the size of its present result."""
        if self.query is None and self.reading.mode() != "query":
            raise BadRequest(
                "-E, -F, --any and --own-business need a query. Give one after the name."
            )
        searcher, has_synonyms = (
            context.searcher,
            not (self.reading.no_synonyms or self.query is None),
        )
        filters = context.filters(self.filters)
        # With a header in full, a clause means the same after another list is imported.
        where = tuple(replace(c, field=field_of(searcher.index, c).name) for c in filters.clauses)
        watch = Watch(
            self.name,
            replace(filters, where=where, blacklist=None),
            data=str(context.folder.root),
            db=str(context.folder.db.absolute()),
            demo=context.caller.data.demo,
            query=self.query,
            mode=self.reading.mode(),
            synonyms=str(context.synonyms) if has_synonyms else None,
            use_blacklist=not self.filters.get("no_personal"),
        )
        total = watches.add_watch(watch, searcher)
        context.outcome = f"{total} companies"
        return watch, total


class WatchReport(NamedTuple):
    news: News
    rows: Sequence[dict[str, str | None]]  # as many as the caller may be sent
    notes: Sequence[str]
    stamp: str

    def acknowledge(self) -> None:
        """Call this once the rows are delivered. Until then they stay news."""
        watches.remember(self.news.watch, self.stamp, self.news.numbers)


@dataclass(frozen=True)
class _RunWatch:
    watch: Watch
    stamp: str

    @property
    def operation(self) -> str:
        return "search" if self.watch.query is None else "grep"

    def answer(self, context: RequestContext) -> WatchReport:
        news = watches.find_news(self.watch, context.searcher)
        context.outcome = f"{len(news.entered)} entered, {len(news.left)} left"
        fields = ("corporate_number", "name", "prefecture", "city")
        rows = [
            {"watch": self.watch.name, "change": change}
            | {f: company.text(f) or None for f in fields}
            for change, companies in (("entered", news.entered), ("left", news.left))
            for company in companies
        ]
        if (most := context.limits.page_rows) and len(rows) > most:
            path = watches.watch_file(self.watch.name, "txt")
            write_text(path, "".join(map(as_line, rows)))
            context.notes.append(f"Only {most} of {len(rows):,} are shown. All are in {path}.")
        return WatchReport(news, rows[:most], context.notes, self.stamp)


def run_watch(caller: Caller, name: str, command: str = "") -> WatchReport | None:
    """None if nothing that it depends on has changed. That is neither counted nor logged."""
    watch = watches.read_watch(name)
    if caller.data.data:
        folder = caller.folder()
        watch = replace(watch, data=str(folder.root), db=str(folder.db), demo=False)
    stamp = watch.stamp()  # before the index is opened, so that an import in between is not missed
    if stamp == watches.last_stamp(watch):
        return None
    data = Data(demo=True) if watch.demo else Data(Path(watch.data), Path(watch.db))
    return Service(caller._replace(data=data)).run(_RunWatch(watch, stamp), command)


def as_line(row: dict[str, str | None]) -> str:
    return safe("  ".join(filter(None, list(row.values())[1:]))) + "\n"
