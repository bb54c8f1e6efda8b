"""company similar."""

from typing import Annotated

from typer import Argument, Option

from jp_enterprise_query.cli.asking import asking, corporate_numbers
from jp_enterprise_query.cli.options import (
    DataFlags,
    FilterFlags,
    OutputFlags,
    ViewFlags,
    with_shared_flags,
)
from jp_enterprise_query.errors import BadRequest


@with_shared_flags
def similar(
    numbers: Annotated[
        list[str] | None, Argument(metavar="NUMBER...", help="The companies to start from.")
    ] = None,
    *,
    like: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="Start from a list, - (stdin) or favorites[:PROJECT]."),
    ] = None,
    filtering: FilterFlags,
    paging: ViewFlags,
    writing: OutputFlags,
    where: DataFlags,
) -> None:
    """More companies like these, by the words that set them apart, their industry and size.

    \b
    Examples:
      company similar 9994942859575 --location 関東 --limit 10
      company similar --like best.csv --exclude customers.csv --limit 200 --out leads.xlsx
    """
    if not (numbers or like):
        raise BadRequest("Give the corporate numbers to start from, or --like FILE.")
    seeds = corporate_numbers(numbers or [])
    with asking("similar", where) as ask:
        seeds += ask.listed("like", like or [])
        filters, output = ask.filters(filtering), ask.output(writing, paging)
        page = ask.searcher.similar(seeds, filters, ask.view(output))
        output.show(ask.annotated(page), ["score", "shared"])
