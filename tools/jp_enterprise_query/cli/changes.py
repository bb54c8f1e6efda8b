"""company changes."""

from typing import Annotated

from jp_enterprise_query.cli.options import option, with_shared_flags
from jp_enterprise_query.cli.output import ask, print_answer
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.context import FilterFlags
from jp_enterprise_query.service.output.settings import Output, Paging
from jp_enterprise_query.service.searches import Changes


@with_shared_flags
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
    print_answer(ask(Changes(since, kind or (), filters, paging, output, until), data))
