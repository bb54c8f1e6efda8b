"""company match."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from jp_enterprise_query.cli.options import Encoding, with_shared_flags
from jp_enterprise_query.cli.output import ask, print_answer
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.output.settings import Output


def _column(help: str) -> Any:
    return Option(metavar="HEADER", help=help, show_default=False)


@with_shared_flags
def match(
    file: Annotated[Path, Argument(metavar="FILE", help="A CSV or .xlsx file, or - for stdin.")],
    *,
    name_column: Annotated[
        str | None, _column("The column of names: its header, or 1 for the first.")
    ] = None,
    address_column: Annotated[
        list[str] | None, _column("The column of addresses; repeat it for their parts, in order.")
    ] = None,
    postal_code_column: Annotated[str | None, _column("The column of postal codes.")] = None,
    website_column: Annotated[
        str | None, _column("The column of websites or mail addresses.")
    ] = None,
    phone_column: Annotated[str | None, _column("The column of phone numbers.")] = None,
    number_column: Annotated[
        str | None, _column("The column of corporate or invoice numbers.")
    ] = None,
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
    from jp_enterprise_query.search.matching.headings import more_address
    from jp_enterprise_query.service.matching import MatchList

    parts = enumerate(address_column or (), 1)
    named = {
        "name": name_column,
        **{more_address(n) if n > 1 else "address": header for n, header in parts},
        "postal_code": postal_code_column,
        "website": website_column,
        "phone": phone_column,
        "corporate_number": number_column,
    }
    columns = {field: header for field, header in named.items() if header}
    print_answer(ask(MatchList(file, columns, encoding, limit, offset, output), data))
