"""company show."""

from collections.abc import Iterator
from typing import Annotated

from typer import Argument, Option

from jp_enterprise_query.cli.app import safe
from jp_enterprise_query.cli.asking import asking, corporate_numbers
from jp_enterprise_query.cli.formats import table_cell
from jp_enterprise_query.cli.options import (
    DataFlags,
    OutputFlags,
    ViewFlags,
    with_shared_flags,
)
from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.page import Hit, Page


@with_shared_flags
def show(
    numbers: Annotated[list[str], Argument(metavar="NUMBER...", help="Corporate numbers.")],
    *,
    sources: Annotated[
        bool, Option("--sources", help="Also say where each value came from, and its date.")
    ] = False,
    writing: OutputFlags,
    where: DataFlags,
) -> None:
    """Everything that is known about these companies.

    \b
    Example:
      company show 9994942859575 --sources
    """
    wanted = corporate_numbers(numbers)
    with asking("read", where) as ask:
        if not writing.out and len(wanted) > (ask.call.page_rows or len(wanted)):
            raise BadRequest(f"Show at most {ask.call.page_rows} companies at a time.")
        fields = (
            f"{writing.fields},sources"
            if sources and writing.fields not in (None, "all")
            else writing.fields
        )
        output = ask.output(writing._replace(fields=fields or "all"), ViewFlags())
        page = ask.annotated(ask.searcher.show(wanted, sources=sources))
        if output.format == "table" and not writing.fields:
            output.deliver(page, lambda page: _in_full(ask.searcher.index, page))
        else:
            output.show(page, ["sources"] if sources else [])


def _in_full(index: Index, page: Page) -> Iterator[str]:
    for hit in page.hits:
        company = hit.company
        known = [name for name in index.schema.front_matter if company[name] is not None]
        yield from (
            f"{name + ':':<18}{table_cell(hit, name)}{_source(hit, name)}\n" for name in known
        )
        for header, text in company.extra.items():
            yield safe(f"{header}: {text}") + _source(hit, EXTRA + header) + "\n"
        if source := _source(hit, "description"):
            yield f"{'description:':<18}below{source}\n"
        [file] = index.files(index.rows_of([company.corporate_number]).values())
        yield safe(f"{'file:':<18}{index.companies}/{file}") + "\n\n"
        if description := company.text("description"):
            yield "".join(safe(line) + "\n" for line in description.split("\n")) + "\n"
    yield from (f"Note: {safe(note)}\n" for note in page.notes)
    yield f"Found: {page.total} companies\n"


def _source(hit: Hit, key: str) -> str:
    sources = hit.details.get("sources")
    origin = sources.get(key) if isinstance(sources, dict) else None
    return safe(f"  [{' '.join(filter(None, origin.values()))}]") if origin else ""
