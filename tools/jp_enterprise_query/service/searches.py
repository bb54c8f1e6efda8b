"""The requests that read companies: by fields, by text, as look-alikes, changed, or named."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import reduce
from operator import and_, or_, sub
from typing import Literal, NamedTuple

from jp_enterprise_query.batches import Progress, batched, silent
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.locations import pack_beside
from jp_enterprise_query.messages import Message
from jp_enterprise_query.search.filters import Filters
from jp_enterprise_query.search.groups import counts_changes
from jp_enterprise_query.search.page import Hit, Page
from jp_enterprise_query.search.searcher import Mode
from jp_enterprise_query.service.answer import Answer, AnswerBuilder, Output, Paging
from jp_enterprise_query.service.context import (
    NO_FILTERS,
    Context,
    FilterFlags,
    split_companies,
)
from jp_enterprise_query.service.service import request

Combination = Literal["union", "intersection", "difference"]
_COMBINE = {"union": or_, "intersection": and_, "difference": sub}


class QueryFlags(NamedTuple):
    """How a query is read."""

    regexp: bool = False
    fixed: bool = False
    any_word: bool = False
    no_synonyms: bool = False
    own_business: bool = False

    def mode(self) -> Mode:
        if self.regexp + self.fixed + self.any_word > 1:
            raise BadRequest(
                "<regexp>, <fixed_strings> and <any> are different ways to read the query. Choose "
                "one."
            )
        if self.own_business and (self.regexp or self.fixed):
            raise BadRequest(
                "<own_business> judges words, so it cannot go with <regexp> or <fixed_strings>."
            )
        if self.any_word:
            return "any-own" if self.own_business else "any"
        if self.own_business:
            return "own"
        return "regex" if self.regexp else "literal" if self.fixed else "query"


@request("search")
def search(
    context: Context,
    filters: FilterFlags = NO_FILTERS,
    paging: Paging = Paging(),
    output: Output = Output(),
) -> Answer:
    wanted = context.filters(filters)
    builder = AnswerBuilder(context, paging, output)
    return builder.answer(context.searcher.search(wanted, builder.view()))


@request("grep")
def grep(
    context: Context,
    query: str,
    reading: QueryFlags = QueryFlags(),
    files_only: bool = False,
    filters: FilterFlags = NO_FILTERS,
    paging: Paging = Paging(),
    output: Output = Output(),
    progress: Progress = silent,
) -> Answer:
    mode = reading.mode()
    if files_only and (output.output or output.out or output.fields or paging.group_by):
        raise BadRequest(
            "<files_only> prints paths alone. Drop <output>, <out>, <fields> and <group_by>."
        )
    searcher = context.searcher
    wanted = context.filters(filters, searcher.flags_in(query, mode))
    builder = AnswerBuilder(context, paging, output, ["score", "excerpt"])
    view = replace(builder.view(), excerpts=False, related=False) if files_only else builder.view()
    synonyms = None if reading.no_synonyms else context.synonyms
    page = searcher.grep(query, wanted, view, mode=mode, synonyms=synonyms, progress=progress)
    if files_only and not paging.count_only:
        if page.size and pack_beside(searcher.index.companies).exists():
            context.notes.append(
                Message(
                    "The companies are packed. To write their files, give these paths or their "
                    "numbers to `company unpack`."
                )
            )
        return builder.answer_as("paths", _with_files(searcher.index, page))
    return builder.answer(page)


@request("search")
def suggest(context: Context, text: str, guessing: bool = False) -> list[Hit]:
    return context.searcher.suggest(text, 8, guessing=guessing)


@request()
def split_query(context: Context, query: str) -> tuple[str, dict[str, list[str]]]:
    """Its words, and the filters that the rest stands for."""
    from jp_enterprise_query.search.text.typed_filters import read_filters

    return read_filters(context.searcher.index, query).apart()


@request("similar")
def similar(
    context: Context,
    numbers: Sequence[str] = (),
    like: Sequence[str] = (),  # lists of more companies to start from
    filters: FilterFlags = NO_FILTERS,
    paging: Paging = Paging(),
    output: Output = Output(),
) -> Answer:
    if not (numbers or like):
        raise BadRequest("Give the companies to start from, or <like> FILE.")
    seeds = [*split_companies(numbers), *context.listed("like", like)]
    wanted = context.filters(filters)
    builder = AnswerBuilder(context, paging, output, ["score", "shared"])
    page = context.searcher.similar(seeds, wanted, builder.view(), private=bool(like))
    return builder.answer(page)


@request("read")
def changes(
    context: Context,
    since: str,
    kinds: Sequence[str] = (),
    filters: FilterFlags = NO_FILTERS,
    paging: Paging = Paging(),
    output: Output = Output(),
    until: str | None = None,
) -> Answer:
    wanted = context.filters(filters)
    details = ["change", "date", "effective", "before", "after", "source"]
    builder = AnswerBuilder(context, paging, output, details)
    view = builder.view()
    page = context.searcher.changes(since, wanted, view, kinds=kinds, until=until)
    table = ["date", "change", "corporate_number", "name", "location", "before", "after"]
    counts_companies = view.group_by and not counts_changes(view.group_by)
    return builder.answer(page, table, "companies" if counts_companies else "changes")


@request("read")
def show(
    context: Context, numbers: Sequence[str], sources: bool = False, output: Output = Output()
) -> Answer:
    numbers, most = split_companies(numbers), context.limits.page_rows
    if most and len(numbers) > most and not output.out:
        raise BadRequest("Show at most {most} companies at a time.", most=most)
    details = ["sources"] if sources else []
    usual = [] if output.layout else ["all"]
    with_fields = output._replace(fields=[*(output.fields or usual), *details])
    builder = AnswerBuilder(context, Paging(), with_fields, details)
    searcher = context.searcher
    page, index = searcher.show(numbers, sources=sources), searcher.index
    if builder.format != "table" or output.fields or output.layout:
        return builder.answer(page)
    if sources:
        return builder.answer_as("sources", _with_files(index, page), builder.named or ())
    from jp_enterprise_query.search.background import with_background

    hits = with_background(
        searcher.folder.state, index, searcher.freshness, page, not context.caller.is_a_model
    )
    return builder.answer_as("profiles", replace(page, hits=hits), builder.named or ())


@request("search")
def combine(
    context: Context,
    how: Combination,
    files: Sequence[str],
    paging: Paging = Paging(),
    output: Output = Output(),
) -> Answer:
    """The companies in any of the lists, in all of them, or in the first and no other."""
    paging = paging._replace(all=paging.all or paging.limit is None)
    builder = AnswerBuilder(context, paging, output)
    lists = [set(context.listed("ids", [file])) for file in files]
    filters = Filters(ids=tuple(reduce(_COMBINE[how], lists)))
    page = context.searcher.search(filters, replace(builder.view(), advice=False))
    return builder.answer(replace(page, applied={how: files, **page.applied}))


def _with_files(index: Index, page: Page) -> Page:
    """Each hit's details get the path of its file, and whether that is only in the pack."""
    has_pack = pack_beside(index.companies).exists()

    def hits() -> Iterator[Hit]:
        with index.reading():
            for batch in batched(page.hits, 1000):
                rows = index.rows_of(hit.company.corporate_number for hit in batch).values()
                paths = (index.companies / file for file in index.files(rows))
                for hit, path in zip(batch, paths, strict=True):
                    where = {"file": path, "is_packed": has_pack and not path.exists()}
                    yield hit._replace(details={**hit.details, **where})

    return replace(page, hits=tuple(hits()) if isinstance(page.hits, tuple) else hits())
