"""scripts/aggregate_results.sh: saved results merged by corporate number."""

from dataclasses import replace
from functools import reduce
from operator import and_, or_, sub
from typing import Annotated, Literal

from typer import Argument

from jp_enterprise_query.cli.app import new_app, run
from jp_enterprise_query.cli.asking import asking
from jp_enterprise_query.cli.options import DataFlags, OutputFlags, ViewFlags, with_shared_flags
from jp_enterprise_query.search.filters.request import Filters

app = new_app()

_OPERATIONS = {"union": or_, "intersection": and_, "difference": sub}


@app.command()
@with_shared_flags
def aggregate(
    operation: Annotated[
        Literal["union", "intersection", "difference"], Argument(show_default=False)
    ],
    files: Annotated[list[str], Argument(metavar="FILE...", help="Saved results, or any lists.")],
    *,
    paging: ViewFlags,
    writing: OutputFlags,
    where: DataFlags,
) -> None:
    """The companies in any of the files, in all of them, or in the first and no other.

    \b
    Example:
      scripts/aggregate_results.sh difference today.csv last_month.csv --out new.xlsx
    """
    with asking("search", where) as ask:
        output = ask.output(writing, paging._replace(all=paging.all or paging.limit is None))
        lists = [set(ask.listed("ids", [file])) for file in files]
        numbers = reduce(_OPERATIONS[operation], lists)
        view = ask.view(output)
        page = ask.searcher.search(Filters(ids=tuple(numbers)), replace(view, advice=False))
        output.show(ask.annotated(replace(page, applied={operation: files, **page.applied})))


def main() -> None:
    run(app, "aggregate_results.sh")
