"""company status and verify: what the data holds, and whether the index is true to it."""

import typer

from jp_enterprise_query.cli.app import tell, write
from jp_enterprise_query.cli.options import ReportFormat, with_shared_flags
from jp_enterprise_query.cli.output import ask, print_json
from jp_enterprise_query.cli.progress import showing_progress
from jp_enterprise_query.cli.reports import tell_problems
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.health import Status, Verify
from jp_enterprise_query.wording import counted, safe


@with_shared_flags
def status(*, output: ReportFormat = "table", data: Data) -> None:
    """How many companies there are, from which sources and dates, and how much is known of them.

    \b
    Example:
      company status
    """
    held = ask(Status(), data)
    if output == "json":
        print_json(held.to_json())
        return
    sources = held.freshness.sources.items()
    lines = [
        f"Companies:  {held.companies:,} ({held.companies - held.open:,} of them closed or hidden)",
        f"Data date:  {held.freshness.data_date or 'unknown'}",
        f"Index:      {held.folder.db} ({held.index_bytes / 1e6:,.1f} MB)",
        *(
            [f"Pack:       {held.folder.pack} ({n / 1e6:,.1f} MB)"]
            if (n := held.pack_bytes)
            else []
        ),
        *([f"Limited to: {'、'.join(limit)}"] if (limit := held.freshness.limited_to) else []),
        "Sources:",
        *(f"  {name}: {dates}  {held.credits[name]}" for name, dates in sources),
        "Fill rate:",
        *(
            _fill_rate(name, share, held.estimated.get(name))
            for name, share in held.fill_rate.items()
        ),
        *_agreement(*held.agreement),
        *(["Own columns:"] if held.own_columns else []),
        *(f"  {header}: {counted(n, 'company')}" for header, n in held.own_columns.items()),
        *(f"Note: {note}" for note in held.notes),
    ]
    write("".join(safe(line) + "\n" for line in lines))


def _fill_rate(field: str, stated: float, estimated: float | None) -> str:
    return f"  {field:<18}{stated:>7.1%}" + (
        f"  and {estimated:.1%} estimated" if estimated else ""
    )


def _agreement(agreeing: int, compared: int) -> list[str]:
    line = (
        f"Estimates:  the estimated sector agrees with the stated one for {agreeing:,} of the "
        f"{counted(compared, 'company')} with both ({agreeing / (compared or 1):.1%})"
    )
    return [line] if compared else []


@with_shared_flags
def verify(*, output: ReportFormat = "table", data: Data) -> None:
    """Compare every file with the index, and run SQLite's checks. Exits with 1 on a difference.

    \b
    Example:
      company verify
    """
    with showing_progress() as progress:
        found, folder, notes = ask(Verify(progress), data)
    if output == "json":
        problems = [vars(each) for each in found.problems]
        print_json({**vars(found), "problems": problems, "notes": notes})
    else:
        tell_problems(found.problems, folder)
        write(
            f"Compared {counted(found.files, 'file')} with {counted(found.companies, 'company')} "
            f"in the index, and found {counted(len(found.problems), 'problem')}.\n"
        )
        write("".join(f"Note: {safe(note)}\n" for note in notes))
    if found.problems:
        packed = " `company unpack NUMBER` writes a packed one." if folder.pack.exists() else ""
        tell(f"Fix any broken file, then run `company build`.{packed}")
        raise typer.Exit(1)
