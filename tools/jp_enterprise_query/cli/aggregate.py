"""scripts/aggregate_results.sh: saved results merged by corporate number."""

from typing import Annotated

from typer import Argument

from jp_enterprise_query.cli.app import App, run
from jp_enterprise_query.cli.output import ask, print_answer
from jp_enterprise_query.service import searches
from jp_enterprise_query.service.answer import Output, Paging
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.searches import Combination

app = App()


@app.add()
def aggregate(
    operation: Annotated[Combination, Argument(show_default=False)],
    files: Annotated[list[str], Argument(metavar="FILE...", help="Saved results, or any lists.")],
    *,
    paging: Paging,
    output: Output,
    data: Data,
) -> None:
    """The companies in any of the files, in all of them, or in the first and no other.

    \b
    Example:
      scripts/aggregate_results.sh difference today.csv last_month.csv --out new.xlsx
    """
    print_answer(ask(searches.combine(operation, files, paging, output), data))


def main() -> None:
    run(app, "aggregate_results.sh")
