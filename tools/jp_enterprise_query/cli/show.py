"""company show."""

from typing import Annotated

from jp_enterprise_query.cli.options import argument, option, with_shared_flags
from jp_enterprise_query.cli.output import ask, print_answer
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.lists import Show
from jp_enterprise_query.service.output.settings import Output


@with_shared_flags
def show(
    numbers: Annotated[list[str], argument("numbers")],
    *,
    sources: Annotated[bool, option("sources", "--sources")] = False,
    output: Output,
    data: Data,
) -> None:
    """Everything that is known about these companies.

    \b
    Example:
      company show 9994942859575 --sources
    """
    print_answer(ask(Show(numbers, sources, output), data))
