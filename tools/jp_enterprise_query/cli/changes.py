"""company changes."""

from typing import Annotated

from typer import Option

from jp_enterprise_query.cli.options import with_shared_flags
from jp_enterprise_query.cli.output import ask, print_answer
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.context import FilterFlags
from jp_enterprise_query.service.output.settings import Output, Paging
from jp_enterprise_query.service.searches import Changes


@with_shared_flags
def changes(
    since: Annotated[str, Option(metavar="DATE", help="Published on or after this day.")],
    *,
    kind: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="new, renamed, moved, closed, merged, absorbed, revived, …"),
    ] = None,
    filters: FilterFlags,
    paging: Paging,
    output: Output,
    data: Data,
) -> None:
    """Companies that are new, renamed, moved, closed or merged, newest first.

    \b
    Example:
      company changes --since 2026-01-01 --location 東京 --kind new
    """
    request = Changes(since=since, kinds=kind or (), filters=filters, paging=paging, output=output)
    print_answer(ask(request, data))
