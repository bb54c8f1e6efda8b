"""company-grep."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise
from typing import Annotated

from typer import Argument, Option

from jp_enterprise_query.cli.app import new_app, run, safe
from jp_enterprise_query.cli.asking import asking
from jp_enterprise_query.cli.options import (
    DataFlags,
    FilterFlags,
    OutputFlags,
    QueryFlags,
    ViewFlags,
    with_shared_flags,
)
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.page import Page

app = new_app()


@app.command()
@with_shared_flags
def grep(
    words: Annotated[
        list[str], Argument(metavar="QUERY", help="What to look for.", show_default=False)
    ],
    *,
    reading: QueryFlags,
    files_only: Annotated[
        bool, Option("-l", "--files-only", help="Print the Markdown files' paths.")
    ] = False,
    filtering: FilterFlags,
    paging: ViewFlags,
    writing: OutputFlags,
    where: DataFlags,
) -> None:
    """Search names and descriptions, best match first, under any of the filters.

    Words side by side must all be there. A query may also use OR, NOT or -word, "a phrase",
    (brackets) and prefix*.

    \b
    Examples:
      company-grep "AI OR 機械学習" --location 東京 --max-employees 100
      company-grep -E "従業員.*[1-4][0-9]名"
    """
    query, *extra = words
    if extra:
        raise BadRequest('The query must be one argument. Put it in quotes: "AI 開発"')
    mode = reading.mode()
    if files_only and (writing.output or writing.out or writing.fields or paging.group_by):
        raise BadRequest("-l prints paths alone. Drop --output, --out, --fields and --group-by.")
    with asking("grep", where) as ask:
        filters, output = ask.filters(filtering), ask.output(writing, paging)
        view = ask.view(output)
        view = replace(view, excerpts=False) if files_only else view
        synonyms = None if reading.no_synonyms else ask.call.synonyms
        page = ask.annotated(ask.searcher.grep(query, filters, view, mode=mode, synonyms=synonyms))
        if files_only and not paging.count_only:
            output.tell_notes(output.deliver(page, lambda page: _paths(ask.searcher.index, page)))
        else:
            output.show(page, ["score", "excerpt"])


def _paths(index: Index, page: Page) -> Iterator[str]:
    numbers = (hit.company.corporate_number for hit in page.hits)
    while portion := list(islice(numbers, 1000)):
        for file in index.files(index.rows_of(portion).values()):
            yield safe(f"{index.companies}/{file}") + "\n"


def _with_query_apart(arguments: list[str]) -> list[str]:
    """A query such as "-受託 SaaS" starts as a flag does, but no flag has a space or kanji."""
    for position, (before, word) in enumerate(pairwise(["", *arguments])):
        has_one_dash = word.startswith("-") and not word.startswith("--")
        is_text = has_one_dash and (" " in word or not word.isascii())
        if is_text and before != "--name" and "--" not in arguments:
            return [*arguments[:position], *arguments[position + 1 :], "--", word]
    return arguments


def main() -> None:
    sys.argv[1:] = _with_query_apart(sys.argv[1:])
    run(app, "company-grep")
