"""The requests that keep something for later: watches and favorites."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from jp_enterprise_query.errors import BadRequest, NoIndex
from jp_enterprise_query.messages import Message
from jp_enterprise_query.personal import watches
from jp_enterprise_query.personal.favorites import add_favorites
from jp_enterprise_query.personal.watches import Watch, run_now
from jp_enterprise_query.search.conditions import field_of
from jp_enterprise_query.service.context import FilterFlags, RequestContext, read_numbers
from jp_enterprise_query.service.searches import Reading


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
            notes = (Message("There is no index to take the names from."),)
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

    def answer(self, context: RequestContext) -> tuple[Watch, int, Sequence[str]]:
        """The watch as it was saved, the size of its present result, and notes on its lists."""
        if self.query is None and self.reading.mode() != "query":
            raise BadRequest(
                "-E, -F, --any and --own-business need a query. Give one after the name."
            )
        searcher = context.searcher
        has_synonyms = self.query is not None and not self.reading.no_synonyms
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
            lists=context.lasting_lists(),
        )
        # No stamp: an import may have ended since the searcher was opened.
        run = run_now(watch, searcher, stamp="")
        watches.add_watch(watch, str(run), context.listed_cells())
        context.outcome = f"{len(run.numbers)} companies"
        return watch, len(run.numbers), context.notes
