"""The requests about given companies: showing them, and combining lists."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import and_, or_, sub
from typing import Literal

from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.locations import pack_beside
from jp_enterprise_query.messages import (
    JAPANESE,
    NOTE,
    Label,
    Language,
    Message,
    joined,
    padded,
    safe,
)
from jp_enterprise_query.search.filters import Filters
from jp_enterprise_query.search.page import Hit, Page
from jp_enterprise_query.service.context import RequestContext, read_numbers
from jp_enterprise_query.service.output.answer import Answer
from jp_enterprise_query.service.output.columns import as_cell
from jp_enterprise_query.service.output.estimates import basis_of
from jp_enterprise_query.service.output.formats import FOOTER, found_line
from jp_enterprise_query.service.output.presenter import Presenter
from jp_enterprise_query.service.output.settings import Output, Paging

Combination = Literal["union", "intersection", "difference"]

_COMBINE = {"union": or_, "intersection": and_, "difference": sub}
_TITLE_WIDTH = 18  # cells
_A_TITLE = re.compile(r".{1,40}[:：]")


@dataclass(frozen=True)
class Show:
    numbers: Sequence[str]
    sources: bool = False
    output: Output = Output()

    operation = "read"

    def answer(self, context: RequestContext) -> Answer:
        numbers, most = read_numbers(self.numbers), context.limits.page_rows
        if most and len(numbers) > most and not self.output.out:
            raise BadRequest("Show at most {most} companies at a time.", most=most)
        details = ["sources"] if self.sources else []
        output = self.output._replace(fields=[*(self.output.fields or ["all"]), *details])
        presenter = Presenter(context, Paging(), output, details)
        page = context.searcher.show(numbers, sources=self.sources)
        if presenter.format == "table" and not self.output.fields:
            index, with_own = context.searcher.index, not context.caller.is_a_model
            return presenter.answer_as(page, partial(_in_full, index, presenter.language, with_own))
        return presenter.answer(page)


def _in_full(index: Index, language: Language, with_own: bool, page: Page) -> Iterator[str]:
    lines = [line for hit in page.hits for line in _lines_of(index, language, with_own, hit)]
    lines += (*(NOTE + note for note in page.notes), found_line(page.total))
    return (safe(language.say(line)) + "\n" for line in lines)


def _lines_of(index: Index, language: Language, with_own: bool, hit: Hit) -> Iterator[str]:
    def titled(name: str) -> str:
        is_translated = language == JAPANESE and name in index.schema
        title = index.schema[name].label if is_translated else language.say(name)
        return padded(f"{title}: ", _TITLE_WIDTH)

    company = hit.company
    for name in index.schema.columns:
        show = index.schema[name].show
        if (value := company[name]) is not None:
            yield titled(name) + show(value) + _source(hit, name)
        elif estimate := company.estimates.get(name):
            basis = Message("[estimated from {basis}]", basis=basis_of(estimate))
            yield f"{titled(name)}≈{show(estimate.value)}  " + basis
    for header, value in company.extra.items() if with_own else ():
        title = re.split("[:：]", header)[0].strip()
        prefix = EXTRA * bool(title in (*index.schema, "file") or FOOTER.match(f"{title}:"))
        yield f"{prefix}{header}: {as_cell(value)}" + _source(hit, EXTRA + header)
    if source := _source(hit, "description"):
        yield titled("description") + Message("below") + source
    [file] = index.files(index.rows_of([company.corporate_number]).values())
    path = index.companies / file
    yield f"{titled(Label('file'))}{path}"
    if pack_beside(index.companies).exists() and not path.exists():
        number = company.corporate_number
        yield " " * _TITLE_WIDTH + Message(
            "It is packed. `company unpack {number}` writes it.", number=number
        )
    yield ""
    if description := company.text("description"):
        # Quoted, no line of it can pass for a field or for the footer.
        lines = description.split("\n")
        quote = "> " * any(_A_TITLE.match(line) or FOOTER.match(line) for line in lines)
        yield from (*(quote + line for line in lines), "")


def _source(hit: Hit, key: str) -> str:
    sources = hit.details.get("sources")
    origin = sources.get(key) if isinstance(sources, dict) else None
    return "  [" + joined(filter(None, origin.values()), " ") + "]" if origin else ""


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
