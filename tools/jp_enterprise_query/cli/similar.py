"""company similar."""

from typing import Annotated

from jp_enterprise_query.cli.options import argument, option, with_shared_flags
from jp_enterprise_query.cli.output import ask, print_answer
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.context import FilterFlags
from jp_enterprise_query.service.output.settings import Output, Paging
from jp_enterprise_query.service.searches import Similar


@with_shared_flags
def similar(
    numbers: Annotated[list[str] | None, argument("seeds")] = None,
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
    request = Similar(
        numbers=numbers or (), like=like or (), filters=filters, paging=paging, output=output
    )
    print_answer(ask(request, data))
