"""The requests about given companies: showing them, and combining lists."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import and_, or_, sub
from typing import Literal

from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.files.locations import pack_beside
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.filters.declaration import Filters
from jp_enterprise_query.search.page import Hit, Page
from jp_enterprise_query.service.context import RequestContext, read_numbers
from jp_enterprise_query.service.output.answer import Answer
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
