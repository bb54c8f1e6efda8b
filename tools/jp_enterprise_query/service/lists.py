"""The requests about given companies: showing them, matching a list, and combining lists."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from operator import and_, or_, sub
from pathlib import Path
from typing import Literal

from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.files.locations import pack_beside
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.filters.declaration import Filters
from jp_enterprise_query.search.page import Hit, Page
from jp_enterprise_query.service.context import RequestContext, read_numbers
from jp_enterprise_query.service.output.answer import Answer
from jp_enterprise_query.service.output.columns import Column
from jp_enterprise_query.service.output.presenter import Presenter
from jp_enterprise_query.service.output.settings import Output, Paging
from jp_enterprise_query.wording import safe

Combination = Literal["union", "intersection", "difference"]

_COMBINE = {"union": or_, "intersection": and_, "difference": sub}


@dataclass(frozen=True)
class Show:
    numbers: Sequence[str]
    sources: bool = False
    output: Output = Output()

    operation = "read"

    def answer(self, context: RequestContext) -> Answer:
        numbers, most = read_numbers(self.numbers), context.limits.page_rows
        if most and len(numbers) > most and not self.output.out:
            raise BadRequest(f"Show at most {most} companies at a time.")
        details = ["sources"] if self.sources else []
        output = self.output._replace(fields=[*(self.output.fields or ["all"]), *details])
        presenter = Presenter(context, Paging(), output, details)
        page = context.searcher.show(numbers, sources=self.sources)
        if presenter.format == "table" and not self.output.fields:
            return presenter.answer_as(page, partial(_in_full, context.searcher.index))
        return presenter.answer(page)


def _in_full(index: Index, page: Page) -> Iterator[str]:
    for hit in page.hits:
        company = hit.company
        for name in index.schema.columns:
            label, show = f"{name + ':':<18}", index.schema[name].show
            if (value := company[name]) is not None:
                yield safe(f"{label}{show(value)}") + _source(hit, name) + "\n"
            elif estimate := company.estimates.get(name):
                yield (
                    safe(f"{label}≈{show(estimate.value)}  [estimated from {estimate.basis}]")
                    + "\n"
                )
        for header, text in company.extra.items():
            yield safe(f"{header}: {text}") + _source(hit, EXTRA + header) + "\n"
        if source := _source(hit, "description"):
            yield f"{'description:':<18}below{source}\n"
        [file] = index.files(index.rows_of([company.corporate_number]).values())
        yield safe(f"{'file:':<18}{index.companies}/{file}") + "\n"
        if pack_beside(index.companies).exists() and not (index.companies / file).exists():
            yield f"{'':<18}It is packed. `company unpack {company.corporate_number}` writes it.\n"
        yield "\n"
        if description := company.text("description"):
            yield "".join(safe(line) + "\n" for line in description.split("\n")) + "\n"
    yield from (f"Note: {safe(note)}\n" for note in page.notes)
    yield f"Found: {page.total} companies\n"


def _source(hit: Hit, key: str) -> str:
    sources = hit.details.get("sources")
    origin = sources.get(key) if isinstance(sources, dict) else None
    return safe(f"  [{' '.join(filter(None, origin.values()))}]") if origin else ""


@dataclass(frozen=True)
class MatchList:
    file: Path
    columns: Mapping[str, str] = field(default_factory=dict)  # the header of each field named
    encoding: str | None = None
    limit: int | None = None  # None for every row
    offset: int = 0
    output: Output = Output()

    operation = "match"

    def answer(self, context: RequestContext) -> Answer:
        from jp_enterprise_query.search.matching.entries import read_sheet
        from jp_enterprise_query.search.matching.report import SHOWN_CANDIDATES, report

        paging = Paging(limit=self.limit, offset=self.offset, all=self.limit is None)
        presenter, searcher = Presenter(context, paging, self.output), context.searcher
        added = [column for column in presenter.named or () if column.name != "description"]
        if added != (presenter.named or []) and "all" not in (self.output.fields or ()):
            raise BadRequest("For descriptions, give the result to company-search --ids.")
        view = presenter.view()
        sheet, notes = read_sheet(self.file, self.columns, self.encoding)
        matches = searcher.match(sheet.entries(), most_candidates=SHOWN_CANDIDATES)
        page = report(sheet, matches, view)
        page = replace(page, notes=(*notes, *searcher.freshness.notes(), *page.notes))
        answer = presenter.answer_under(page, _matched(presenter, sheet.headings, added), "rows")
        context.outcome = f"{page.total} rows"
        return answer


def _matched(presenter: Presenter, theirs: Sequence[str], added: Sequence[Column]) -> list[Column]:
    """The user's columns under their own headings, then ours, which give way on a clash."""
    from jp_enterprise_query.search.matching.report import ADDED, INPUT

    is_japanese = presenter.language == "ja"
    ours = [Column(name, heading if is_japanese else name) for name, heading in ADDED.items()]
    ours += (
        c._replace(heading=c.heading if is_japanese else c.name)
        for c in added
        if c.name not in ADDED
    )
    if presenter.format in ("json", "jsonl"):
        return [Column(INPUT, INPUT), *ours]
    columns = [Column(f"{INPUT}.{n}", heading) for n, heading in enumerate(theirs)]
    for column in ours:
        while any(column.heading == other.heading for other in columns):
            column = column._replace(heading=f"{column.heading}_")
        columns.append(column)
    return columns


@dataclass(frozen=True)
class Combine:
    """The companies in any of the lists, in all of them, or in the first and no other."""

    how: Combination
    files: Sequence[str]
    paging: Paging = Paging()
    output: Output = Output()

    operation = "search"

    def answer(self, context: RequestContext) -> Answer:
        paging = self.paging._replace(all=self.paging.all or self.paging.limit is None)
        presenter = Presenter(context, paging, self.output)
        lists = [set(context.listed("ids", [file])) for file in self.files]
        filters = Filters(ids=tuple(reduce(_COMBINE[self.how], lists)))
        page = context.searcher.search(filters, replace(presenter.view(), advice=False))
        return presenter.answer(replace(page, applied={self.how: self.files, **page.applied}))
