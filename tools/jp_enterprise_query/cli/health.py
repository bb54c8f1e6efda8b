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
from jp_enterprise_query.corpus.freshness import Freshness


@with_shared_flags
def status(*, output: ReportFormat = "table", where: DataFlags) -> None:
    """How many companies there are, from which sources and dates, and how much is known of them.

    \b
    Example:
      company status
    """
    from jp_enterprise_query.index.layout import FORMAT_VERSION
    from jp_enterprise_query.ingest.sources import source_named

    with asking("read", where) as ask:
        index, folder = ask.searcher.index, ask.call.folder
        total, size = len(index.live), folder.db.stat().st_size
        closed = len(index.known("closed") | index.known("hidden"))
        filled = {name: len(index.known(name)) / (total or 1) for name in index.schema}
        freshness = ask.searcher.freshness
        ask.notes += [*index.warnings, *freshness.notes()]
        if folder.unindexed.exists():
            ask.notes.append("An import is running or is not indexed yet: company build")
        if output == "json":
            sizes = {"companies": total, "open": total - closed, "index_bytes": size}
            print_json(
                {"data": str(folder.root), "db": str(folder.db), "format": FORMAT_VERSION, **sizes}
                | {**_dates_as_json(freshness), "fill_rate": filled, "notes": ask.notes}
            )
            return
        lines = [
            f"Companies:  {total:,} ({closed:,} of them closed or hidden)",
            f"Data date:  {freshness.data_date or 'unknown'}",
            f"Index:      {folder.db} ({size / 1e6:,.1f} MB)",
            "Sources:",
            *(
                f"  {n}: {dates}  {source_named(n).credit}"
                for n, dates in freshness.sources.items()
            ),
            "Fill rate:",
            *(f"  {name:<18}{share:>7.1%}" for name, share in filled.items()),
            *(f"Note: {note}" for note in ask.notes),
        ]
        write("".join(safe(line) + "\n" for line in lines))


def _dates_as_json(freshness: Freshness) -> dict[str, object]:
    sources = freshness.sources.items()
    return {
        "data_date": freshness.data_date,
        "sources": {name: dates.date for name, dates in sources},
        "source_dates": {
            name: {"as_of": dates.as_of or None, "imported": dates.imported or None}
            | {"prefectures": dict(dates.prefectures)}
            for name, dates in sources
        },
        "gaps": [
            {"source": gap.source, "days": gap.days, "prefectures": gap.prefectures}
            | {"file": gap.file or None}
            for gap in freshness.gaps
        ],
    }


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
        notes = ask.searcher.freshness.notes()
    if output == "json":
        problems = [vars(each) for each in found.problems]
        print_json({**vars(found), "problems": problems, "notes": notes})
    else:
        tell_problems(found.problems, ask.call.folder)
        write(
            f"{found.files:,} files, {found.companies:,} companies in the index, "
            f"{len(found.problems):,} problems\n"
        )
        write("".join(f"Note: {safe(note)}\n" for note in notes))
    if found.problems:
        tell("Fix any broken file, then run: company build")
        raise typer.Exit(1)
