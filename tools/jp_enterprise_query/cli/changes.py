"""company changes."""

from typing import Annotated

from typer import Option

from jp_enterprise_query.cli.asking import asking
from jp_enterprise_query.cli.options import (
    DataFlags,
    FilterFlags,
    OutputFlags,
    ViewFlags,
    with_shared_flags,
)


@with_shared_flags
def changes(
    since: Annotated[str, Option(metavar="DATE", help="Published on or after this day.")],
    *,
    kind: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="new, renamed, moved, closed, merged, absorbed, revived, …"),
    ] = None,
    filtering: FilterFlags,
    paging: ViewFlags,
    writing: OutputFlags,
    where: DataFlags,
) -> None:
    """Companies that are new, renamed, moved, closed or merged, newest first.

    \b
    Example:
      company changes --since 2026-01-01 --location 東京 --kind new
    """
    with asking("read", where) as ask:
        filters, output = ask.filters(filtering), ask.output(writing, paging)
        page = ask.searcher.changes(since, filters, ask.view(output), kinds=kind or ())
        details = ["change", "date", "effective", "before", "after", "source"]
        table = ["date", "change", "corporate_number", "name", "location", "before", "after"]
        noun = "companies" if paging.group_by else "changes"
        output.show(ask.annotated(page), details, table=table, noun=noun)
