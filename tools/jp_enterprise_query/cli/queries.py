"""company status, show, similar, match and changes: the commands that read."""

import sys
from pathlib import Path
from typing import Annotated

from typer import Option

from jp_enterprise_query.cli.app import App, Encoding, ReportFormat, option, positional
from jp_enterprise_query.cli.output import ask, print_answer, print_report, style_of
from jp_enterprise_query.render.reports import of_status
from jp_enterprise_query.service import searches
from jp_enterprise_query.service.answer import Output, Paging
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.context import FilterFlags
from jp_enterprise_query.service.status import status as data_status

app = App()


@app.add()
def status(*, output: ReportFormat = "table", data: Data) -> None:
    """How many companies there are, from which sources and dates, and how much is known of them.

    \b
    Example:
      company status
    """
    print_report(of_status(ask(data_status(), data), style_of(sys.stdout)), output)


@app.add()
def show(
    numbers: Annotated[list[str], positional("numbers")],
    *,
    sources: Annotated[bool, option("sources", "--sources")] = False,
    output: Output,
    data: Data,
) -> None:
    """A profile of each company, to read before a call.

    --fields all, --output json and --sources give everything that is known.

    \b
    Examples:
      company show ヒトノワークス
      company show 9994942859575 --sources
    """
    print_answer(ask(searches.show(numbers, sources, output), data))


@app.add()
def similar(
    numbers: Annotated[list[str] | None, positional("seeds")] = None,
    *,
    like: Annotated[list[str] | None, option("like")] = None,
    filters: FilterFlags,
    paging: Paging,
    output: Output,
    data: Data,
) -> None:
    """More companies like these, by the words that set them apart, their industry and size.

    One with no description is compared by its industry, name, size, age and place.

    \b
    Examples:
      company similar 9994942859575 --location 関東 --limit 10
      company similar --like best.csv --exclude customers.csv --limit 200 --out leads.xlsx
    """
    print_answer(ask(searches.similar(numbers or (), like or (), filters, paging, output), data))


@app.add()
def match(
    file: Annotated[Path, positional("file")],
    *,
    name_column: Annotated[str | None, option("name_column")] = None,
    address_column: Annotated[list[str] | None, option("address_column")] = None,
    postal_code_column: Annotated[str | None, option("postal_code_column")] = None,
    website_column: Annotated[str | None, option("website_column")] = None,
    phone_column: Annotated[str | None, option("phone_column")] = None,
    number_column: Annotated[str | None, option("number_column")] = None,
    encoding: Encoding = None,
    limit: Annotated[
        int | None, Option("--limit", "--top", metavar="N", min=0, help="Rows to show (all).")
    ] = None,
    offset: Annotated[int, Option(metavar="N", min=0, help="Rows to skip.")] = 0,
    output: Output,
    data: Data,
) -> None:
    """Find the corporate number of each row of your own list (名寄せ).

    A row is matched when its name and a second piece of evidence point to one company. A name
    alone is ambiguous, and gives candidates. Usual headers are recognised; flags name the others.
    --fields adds more of each company's fields. A workbook gets a sheet for choosing among the
    candidates: mark your choices, and match that workbook again.

    \b
    Examples:
      company match customers.csv --out matched.xlsx
      company match matched.xlsx --out matched.xlsx --force
      company match leads.xlsx --name-column 訪問先 --fields industry,employees --output csv
    """
    from jp_enterprise_query.service import matching

    columns = matching.named_columns(
        name_column, address_column, postal_code_column, website_column, phone_column, number_column
    )
    print_answer(ask(matching.match(file, columns, encoding, limit, offset, output), data))


@app.add()
def changes(
    since: Annotated[str, option("since")],
    *,
    until: Annotated[str | None, option("until")] = None,
    kind: Annotated[list[str] | None, option("kind")] = None,
    filters: FilterFlags,
    paging: Paging,
    output: Output,
    data: Data,
) -> None:
    """Companies that are new, renamed, moved, closed or merged, newest first.

    --group-by also takes month and kind, and then counts changes rather than companies.

    \b
    Examples:
      company changes --since 2026-01-01 --location 東京 --kind new
      company changes --since 2025 --until 2025 --group-by month,kind
    """
    print_answer(ask(searches.changes(since, kind or (), filters, paging, output, until), data))
