"""company status and verify: what the data holds, and whether the index is true to it."""

import sys
from collections.abc import Iterator

import typer

from jp_enterprise_query.cli.app import say, tell
from jp_enterprise_query.cli.language import language_of
from jp_enterprise_query.cli.options import ReportFormat, with_shared_flags
from jp_enterprise_query.cli.output import ask, print_json
from jp_enterprise_query.cli.progress import showing_progress
from jp_enterprise_query.cli.reports import tell_problems
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.health import Holdings, Status, Verify
from jp_enterprise_query.wording import (
    JAPANESE,
    NOTE,
    Label,
    Message,
    bilingual,
    counted,
    joined,
    padded,
)

_TITLES = 12  # cells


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
    language = language_of(sys.stdout)
    for title, text in _facts(held):
        title = language.say(title)
        margin = _TITLES + 2 * (language == JAPANESE)
        say(padded(title, margin) + text if title and text else title or text)
    say(*(NOTE + note for note in held.notes))


def _facts(held: Holdings) -> Iterator[tuple[str, str]]:
    """Each line's title and text. One with no title belongs under the last."""
    total, freshness = held.companies, held.freshness
    yield (
        Label("Companies:"),
        Message(
            "{count:,} ({closed:,} of them closed or hidden)", count=total, closed=total - held.open
        ),
    )
    yield Label("Data date:"), freshness.data_date or Label("unknown")
    yield Label("Index:"), f"{held.folder.db} ({held.index_bytes / 1e6:,.1f} MB)"
    if held.pack_bytes:
        yield Label("Pack:"), f"{held.folder.pack} ({held.pack_bytes / 1e6:,.1f} MB)"
    if freshness.limited_to:
        yield Label("Limited to:"), "、".join(freshness.limited_to)
    yield Label("Sources:"), ""
    for name, dates in freshness.sources.items():
        yield "", f"  {name}: " + str(dates) + "  " + held.credits[name]
    yield Label("Fill rate:"), ""
    yield from (("", _fill_rate(held, name)) for name in held.fill_rate)
    agreeing, compared = held.agreement
    if compared:
        yield (
            Label("Estimates:"),
            Message(
                "the estimated sector agrees with the stated one for {agreeing:,} of the "
                "{companies} with both ({share:.1%})",
                agreeing=agreeing,
                companies=counted(compared, "company"),
                share=agreeing / compared,
            ),
        )
    if held.own_columns:
        yield Label("Own columns:"), ""
    for header, count in held.own_columns.items():
        yield "", f"  {header}: " + counted(count, "company")


def _fill_rate(held: Holdings, field: str) -> str:
    line = f"  {field:<18}{held.fill_rate[field]:>7.1%}" + bilingual("", f"  {held.labels[field]}")
    if estimated := held.estimated.get(field):
        line += Message("  and {share:.1%} estimated", share=estimated)
    return line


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
        say(
            Message(
                "Compared {files} with {companies} in the index, and found {problems}.",
                files=counted(found.files, "file"),
                companies=counted(found.companies, "company"),
                problems=counted(len(found.problems), "problem"),
            )
        )
        say(*(NOTE + note for note in notes))
    if found.problems:
        advice = [Message("Fix any broken file, then run `company build`.")]
        if folder.pack.exists():
            advice.append(Message("`company unpack NUMBER` writes a packed one."))
        tell(joined(advice, " "))
        raise typer.Exit(1)
