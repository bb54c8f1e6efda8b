"""company status and verify: what the data holds, and whether the index is true to it."""

import sys
from typing import Annotated

import typer

from jp_enterprise_query.cli.app import say, tell
from jp_enterprise_query.cli.language import language_of
from jp_enterprise_query.cli.options import ReportFormat, with_shared_flags
from jp_enterprise_query.cli.output import ask, print_json
from jp_enterprise_query.cli.progress import showing_progress
from jp_enterprise_query.cli.reports import tell_problems
from jp_enterprise_query.messages import NOTE, Message, counted, joined, some_of
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.health import Status, Verify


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
    say(*held.lines(language_of(sys.stdout)))


@with_shared_flags
def verify(
    *,
    accept_loss: Annotated[
        bool,
        typer.Option("--accept-loss", help="First give up what the pack or the change log lost."),
    ] = False,
    approved: Annotated[
        bool, typer.Option("--approved", help="For agents: the user agreed to the removal.")
    ] = False,
    output: ReportFormat = "table",
    data: Data,
) -> None:
    """Compare every file with the index, and run SQLite's checks. Exits with 1 on a difference.

    \b
    Example:
      company verify
    """
    if accept_loss:
        _accept_loss(data, approved)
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
        tell(joined(found.advice, " "))
        raise typer.Exit(1)


def _accept_loss(data: Data, approved: bool) -> None:
    from jp_enterprise_query.service.loading import AcceptLoss

    with showing_progress() as progress:
        lost = ask(AcceptLoss(progress, approved), data)
    if lost.companies:
        tell(Message("The index no longer holds {lost}.", lost=counted(lost.companies, "company")))
    if lost.months:
        tell(Message("Changes of {months} were lost from the log.", months=some_of(lost.months, 3)))
