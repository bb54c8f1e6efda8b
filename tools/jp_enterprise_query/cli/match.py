"""company match."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from jp_enterprise_query.cli import columns
from jp_enterprise_query.cli.asking import asking
from jp_enterprise_query.cli.options import (
    DataFlags,
    Encoding,
    OutputFlags,
    ViewFlags,
    with_shared_flags,
)
from jp_enterprise_query.cli.output import Output
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index


def _column(holding: str) -> Any:
    return Option(metavar="HEADER", help=f"The column of {holding}.", show_default=False)


@with_shared_flags
def match(
    file: Annotated[Path, Argument(metavar="FILE", help="A CSV or .xlsx file, or - for stdin.")],
    *,
    name_column: Annotated[str | None, _column("names: its header, or 1 for the first")] = None,
    address_column: Annotated[str | None, _column("addresses")] = None,
    postal_code_column: Annotated[str | None, _column("postal codes")] = None,
    website_column: Annotated[str | None, _column("websites or mail addresses")] = None,
    number_column: Annotated[str | None, _column("corporate or invoice numbers")] = None,
    encoding: Encoding = None,
    limit: Annotated[
        int | None, Option("--limit", "--top", metavar="N", min=0, help="Rows to show (all).")
    ] = None,
    offset: Annotated[int, Option(metavar="N", min=0, help="Rows to skip.")] = 0,
    writing: OutputFlags,
    where: DataFlags,
) -> None:
    """Find the corporate number of each row of your own list (名寄せ).

    A row is matched when its name and a second piece of evidence point to one company. A name
    alone is ambiguous, and gives candidates. Usual headers are recognised; flags name the others.
    --fields adds more of each company's fields.

    \b
    Examples:
      company match customers.csv --out matched.xlsx
      company match leads.xlsx --name-column 訪問先 --fields industry,employees --output csv
    """
    from jp_enterprise_query.search.matching.entries import read_sheet
    from jp_enterprise_query.search.matching.report import report

    named = {
        "name": name_column,
        "address": address_column,
        "postal_code": postal_code_column,
        "website": website_column,
        "corporate_number": number_column,
    }
    with asking("match", where) as ask:
        paging = ViewFlags(limit=limit, offset=offset, all=limit is None)
        index, output = ask.searcher.index, ask.output(writing, paging)
        fields = columns.named(index, writing.fields, ()) if writing.fields else []
        if "description" in fields:
            if writing.fields != "all":
                raise BadRequest("For descriptions, give the result to company-search --ids.")
            fields.remove("description")
        view = ask.view(output)
        given = {field: column for field, column in named.items() if column}
        sheet, notes = read_sheet(file, given, encoding)
        notes += ask.searcher.freshness.notes()
        page = report(sheet, ask.searcher.match(sheet.entries()), view)
        page = ask.annotated(replace(page, notes=(*notes, *page.notes)))
        ask.call.result = f"{page.total} rows"
        output.show_under(page, _headings(index, output, sheet.headings, fields), "rows")


def _headings(
    index: Index, output: Output, theirs: Sequence[str], fields: Sequence[str]
) -> dict[str, str]:
    """The user's columns under their own headings, then ours, which give way on a clash."""
    from jp_enterprise_query.search.matching.report import ADDED, INPUT

    if output.format in ("json", "jsonl"):
        return {name: name for name in (INPUT, *ADDED, *fields)}
    headings = {f"{INPUT}.{n}": heading for n, heading in enumerate(theirs)}
    for name in dict.fromkeys([*ADDED, *fields]):
        is_translated = output.language == "ja" and name in ADDED
        heading = ADDED[name] if is_translated else columns.heading(index, name, output.language)
        while heading in headings.values():
            heading += "_"
        headings[name] = heading
    return headings
