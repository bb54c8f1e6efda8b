"""company match."""

from pathlib import Path
from typing import Annotated

from typer import Option

from jp_enterprise_query.cli.options import Encoding, argument, option, with_shared_flags
from jp_enterprise_query.cli.output import ask, print_answer
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.output.settings import Output


@with_shared_flags
def match(
    file: Annotated[Path, argument("file")],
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
    from jp_enterprise_query.service.matching import MatchList, named_columns

    columns = named_columns(
        name_column, address_column, postal_code_column, website_column, phone_column, number_column
    )
    print_answer(ask(MatchList(file, columns, encoding, limit, offset, output), data))
