"""company show, changes, status and verify."""

from collections.abc import Iterator
from typing import Annotated

import typer
from typer import Argument, Option

from jp_enterprise_query.cli.app import safe, tell, write
from jp_enterprise_query.cli.asking import asking, corporate_numbers
from jp_enterprise_query.cli.formats import table_cell
from jp_enterprise_query.cli.loading import Report, tell_problems
from jp_enterprise_query.cli.options import (
    DataFlags,
    FilterFlags,
    OutputFlags,
    ViewFlags,
    with_shared_flags,
)
from jp_enterprise_query.cli.output import print_json
from jp_enterprise_query.cli.progress import showing_progress
from jp_enterprise_query.corpus.sources import credit
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.page import Page


@with_shared_flags
def show(
    numbers: Annotated[list[str], Argument(metavar="NUMBER...", help="Corporate numbers.")],
    writing: OutputFlags,
    where: DataFlags,
) -> None:
    """Everything that is known about these companies.

    \b
    Example:
      company show 9994942859575
    """
    wanted = corporate_numbers(numbers)
    with asking("read", where) as ask:
        if not writing.out and len(wanted) > (ask.call.page_rows or len(wanted)):
            raise BadRequest(f"Show at most {ask.call.page_rows} companies at a time.")
        output = ask.output(writing._replace(fields=writing.fields or "all"))
        page = ask.annotated(ask.searcher.show(wanted))
        if output.format == "table" and not writing.fields:
            output.deliver(page, lambda page: _in_full(ask.searcher.index, page))
        else:
            output.show(page)


def _in_full(index: Index, page: Page) -> Iterator[str]:
    for hit in page.hits:
        company = hit.company
        known = [name for name in index.schema.front_matter if company[name] is not None]
        yield from (f"{name + ':':<18}{table_cell(hit, name)}\n" for name in known)
        yield from (safe(f"{header}: {text}") + "\n" for header, text in company.extra.items())
        [file] = index.files(index.rows_of([company.corporate_number]).values())
        yield safe(f"{'file:':<18}{index.companies}/{file}") + "\n\n"
        if description := company.text("description"):
            yield "".join(safe(line) + "\n" for line in description.split("\n")) + "\n"
    yield from (f"Note: {safe(note)}\n" for note in page.notes)
    yield f"Found: {page.total} companies\n"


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
    from jp_enterprise_query.search.changes import changes as find_changes

    with asking("read", where) as ask:
        filters, output = ask.filters(filtering), ask.output(writing)
        page = find_changes(ask.searcher, since, filters, ask.view(paging, output), kind or ())
        details = ["change", "date", "effective", "before", "after", "source"]
        table = ["date", "change", "corporate_number", "name", "location", "before", "after"]
        noun = "companies" if paging.group_by else "changes"
        output.show(ask.annotated(page), details, table=table, noun=noun)


@with_shared_flags
def status(*, output: Report = "table", where: DataFlags) -> None:
    """How many companies there are, from which sources and dates, and how much is known of them.

    \b
    Example:
      company status
    """
    from jp_enterprise_query.index.layout import FORMAT_VERSION

    with asking("read", where) as ask:
        index, folder = ask.searcher.index, ask.call.folder
        total, size = len(index.live), folder.db.stat().st_size
        closed = len(index.known("closed") | index.known("hidden"))
        filled = {name: len(index.known(name)) / (total or 1) for name in index.schema}
        if folder.unindexed.exists():
            ask.notes.append("An import is running or is not indexed yet: company build")
        if output == "json":
            sizes = {"companies": total, "open": total - closed, "index_bytes": size}
            print_json(
                {"data": str(folder.root), "db": str(folder.db), "format": FORMAT_VERSION, **sizes}
                | {"data_date": index.data_date, "sources": index.sources, "fill_rate": filled}
                | {"notes": ask.notes}
            )
            return
        lines = [
            f"Companies:  {total:,} ({closed:,} of them closed or hidden)",
            f"Data date:  {index.data_date or 'unknown'}",
            f"Index:      {folder.db} ({size / 1e6:,.1f} MB)",
            "Sources:",
            *(f"  {date or '-':<10}  {credit(source)}" for source, date in index.sources.items()),
            "Fill rate:",
            *(f"  {name:<18}{share:>7.1%}" for name, share in filled.items()),
            *(f"Note: {note}" for note in ask.notes),
        ]
        write("".join(safe(line) + "\n" for line in lines))


@with_shared_flags
def verify(*, output: Report = "table", where: DataFlags) -> None:
    """Compare every file with the index, and run SQLite's checks. Exits with 1 on a difference.

    \b
    Example:
      company verify
    """
    from jp_enterprise_query.index.verify import verify as verify_index

    with asking("read", where) as ask, showing_progress() as progress:
        verdict = verify_index(ask.call.folder, progress)
        ask.call.result = f"{len(verdict.problems)} problems"
    if output == "json":
        print_json({**vars(verdict), "problems": [vars(each) for each in verdict.problems]})
    else:
        tell_problems(verdict.problems, ask.call.folder)
        write(
            f"{verdict.files:,} files, {verdict.companies:,} companies in the index, "
            f"{len(verdict.problems):,} problems\n"
        )
    if verdict.problems:
        tell("Mend any broken file, then run: company build")
        raise typer.Exit(1)
