"""company status and verify: what the data holds, and whether the index is true to it."""

import typer

from jp_enterprise_query.cli.app import safe, tell, write
from jp_enterprise_query.cli.asking import asking
from jp_enterprise_query.cli.options import (
    DataFlags,
    ReportFormat,
    with_shared_flags,
)
from jp_enterprise_query.cli.output import print_json
from jp_enterprise_query.cli.progress import showing_progress
from jp_enterprise_query.cli.reports import tell_problems
from jp_enterprise_query.corpus.sources import credit


@with_shared_flags
def status(*, output: ReportFormat = "table", where: DataFlags) -> None:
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
        ask.notes += index.warnings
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
def verify(*, output: ReportFormat = "table", where: DataFlags) -> None:
    """Compare every file with the index, and run SQLite's checks. Exits with 1 on a difference.

    \b
    Example:
      company verify
    """
    from jp_enterprise_query.index.verify import verify as verify_index

    with asking("read", where) as ask, showing_progress() as progress:
        found = verify_index(ask.call.folder, progress)
        ask.call.result = f"{len(found.problems)} problems"
    if output == "json":
        print_json({**vars(found), "problems": [vars(each) for each in found.problems]})
    else:
        tell_problems(found.problems, ask.call.folder)
        write(
            f"{found.files:,} files, {found.companies:,} companies in the index, "
            f"{len(found.problems):,} problems\n"
        )
    if found.problems:
        tell("Mend any broken file, then run: company build")
        raise typer.Exit(1)
