"""company-grep."""

import sys
from itertools import pairwise
from typing import Annotated

from typer import Option

from jp_enterprise_query.cli.app import App, positional, run
from jp_enterprise_query.cli.output import ProgressLines, ask, print_answer
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.render.arguments import SHARED
from jp_enterprise_query.service import searches
from jp_enterprise_query.service.answer import Output, Paging
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.context import FilterFlags
from jp_enterprise_query.service.searches import QueryFlags

app = App()


@app.add()
def grep(
    words: Annotated[list[str] | None, positional("query")] = None,
    *,
    reading: QueryFlags,
    files_only: Annotated[
        bool, Option("-l", "--files-only", help="Print the Markdown files' paths.")
    ] = False,
    filters: FilterFlags,
    paging: Paging,
    output: Output,
    data: Data,
) -> None:
    """Search names and descriptions, best match first, under any of the filters.

    Type a phrase or a sentence, with a place or a size if you like. A query may also use OR, NOT
    or -word, "an exact phrase", (brackets) and prefix*.

    \b
    Examples:
      company-grep 大阪で塗料を製造している会社
      company-grep "AI OR 機械学習" --location 東京 --max-employees 100
      company-grep 造船 --own-business
      company-grep -E "従業員.*[1-4][0-9]名"
    """
    if not words:
        raise BadRequest("Give the words to look for. With flags alone, run company-search.")
    query, *extra = words
    if extra:
        raise BadRequest('The query must be one argument. Put it in quotes: "AI 開発"')
    progress = ProgressLines(seconds=5)  # a bar's thread would keep the scan to one core
    request = searches.grep(query, reading, files_only, filters, paging, output, progress)
    print_answer(ask(request, data))


def _with_query_apart(arguments: list[str]) -> list[str]:
    """A query such as "-受託 SaaS" starts as a flag does, but no flag has a space or kanji."""
    valued = [name for name, flag in SHARED[FilterFlags].items() if flag.metavar]
    for position, (before, word) in enumerate(pairwise(["", *arguments])):
        has_one_dash = word.startswith("-") and not word.startswith("--")
        is_text = has_one_dash and (" " in word or not word.isascii())
        is_a_value = before.removeprefix("--").replace("-", "_") in valued
        if is_text and not is_a_value and "--" not in arguments:
            return [*arguments[:position], *arguments[position + 1 :], "--", word]
    return arguments


def main() -> None:
    sys.argv[1:] = _with_query_apart(sys.argv[1:])
    run(app, "company-grep")
