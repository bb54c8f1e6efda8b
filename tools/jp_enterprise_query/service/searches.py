"""The requests that search: by fields, by text, for look-alikes and for changes.

They are named tuples, since four dataclasses would add 3% to the time of every search.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from jp_enterprise_query.batches import Progress, portions, silent
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.locations import pack_beside
from jp_enterprise_query.messages import Message, safe
from jp_enterprise_query.search.groups import counts_changes
from jp_enterprise_query.search.page import Page
from jp_enterprise_query.search.searcher import Mode
from jp_enterprise_query.service.context import (
    NO_FILTERS,
    FilterFlags,
    RequestContext,
    read_numbers,
)
from jp_enterprise_query.service.output.answer import Answer
from jp_enterprise_query.service.output.presenter import Presenter
from jp_enterprise_query.service.output.settings import Output, Paging


class Reading(NamedTuple):
    """How a query is read."""

    regexp: bool = False
    fixed: bool = False
    any_word: bool = False
    no_synonyms: bool = False
    own_business: bool = False

    def mode(self) -> Mode:
        if self.regexp + self.fixed + self.any_word > 1:
            raise BadRequest("-E, -F and --any are different ways to read the query. Choose one.")
        if self.own_business and self.regexp + self.fixed + self.any_word:
            raise BadRequest("--own-business judges words, so it cannot go with -E, -F or --any.")
        if self.own_business:
            return "own"
        if self.any_word:
            return "any"
        return "regex" if self.regexp else "literal" if self.fixed else "query"


class Search(NamedTuple):
    filters: FilterFlags = NO_FILTERS
    paging: Paging = Paging()
    output: Output = Output()

    @property
    def operation(self) -> str:
        return "search"

    def answer(self, context: RequestContext) -> Answer:
        filters = context.filters(self.filters)
        presenter = Presenter(context, self.paging, self.output)
        return presenter.answer(context.searcher.search(filters, presenter.view()))


class Grep(NamedTuple):
    query: str
    reading: Reading = Reading()
    files_only: bool = False
    filters: FilterFlags = NO_FILTERS
    paging: Paging = Paging()
    output: Output = Output()

    progress: Progress = silent

    @property
    def operation(self) -> str:
        return "grep"

    def answer(self, context: RequestContext) -> Answer:
        output, mode = self.output, self.reading.mode()
        if self.files_only and (
            output.output or output.out or output.fields or self.paging.group_by
        ):
            raise BadRequest(
                "-l prints paths alone. Drop --output, --out, --fields and --group-by."
            )
        filters, searcher = context.filters(self.filters), context.searcher
        presenter = Presenter(context, self.paging, output, ["score", "excerpt"])
        view = replace(presenter.view(), excerpts=False) if self.files_only else presenter.view()
        synonyms = None if self.reading.no_synonyms else context.synonyms
        page = searcher.grep(
            self.query, filters, view, mode=mode, synonyms=synonyms, progress=self.progress
        )
        if self.files_only and not self.paging.count_only:
            if page.size and pack_beside(searcher.index.companies).exists():
                context.notes.append(
                    Message(
                        "The companies are packed. To write their files, give these paths or their "
                        "numbers to `company unpack`."
                    )
                )
            return presenter.answer_as(page, partial(_paths, searcher.index), has_notes=False)
        return presenter.answer(page)


def _paths(index: Index, page: Page) -> Iterator[str]:
    numbers = (hit.company.corporate_number for hit in page.hits)
    for portion in portions(numbers, 1000):
        for file in index.files(index.rows_of(portion).values()):
            yield safe(str(index.companies / file)) + "\n"


class Similar(NamedTuple):
    numbers: Sequence[str] = ()
    like: Sequence[str] = ()  # lists of more companies to start from
    filters: FilterFlags = NO_FILTERS
    paging: Paging = Paging()
    output: Output = Output()

    @property
    def operation(self) -> str:
        return "similar"

    def answer(self, context: RequestContext) -> Answer:
        if not (self.numbers or self.like):
            raise BadRequest("Give the corporate numbers to start from, or --like FILE.")
        seeds = [*read_numbers(self.numbers), *context.listed("like", self.like)]
        filters = context.filters(self.filters)
        presenter = Presenter(context, self.paging, self.output, ["score", "shared"])
        page = context.searcher.similar(seeds, filters, presenter.view(), private=bool(self.like))
        return presenter.answer(page)


class Changes(NamedTuple):
    since: str
    kinds: Sequence[str] = ()
    filters: FilterFlags = NO_FILTERS
    paging: Paging = Paging()
    output: Output = Output()
    until: str | None = None

    @property
    def operation(self) -> str:
        return "read"

    def answer(self, context: RequestContext) -> Answer:
        filters = context.filters(self.filters)
        details = ["change", "date", "effective", "before", "after", "source"]
        presenter = Presenter(context, self.paging, self.output, details)
        view = presenter.view()
        page = context.searcher.changes(
            self.since, filters, view, kinds=self.kinds, until=self.until
        )
        table = ["date", "change", "corporate_number", "name", "location", "before", "after"]
        counts_companies = view.group_by and not counts_changes(view.group_by)
        return presenter.answer(page, table, "companies" if counts_companies else "changes")
