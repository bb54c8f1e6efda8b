"""company watch: saved searches that report what an import changed."""

import sys
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from jp_enterprise_query.cli.app import App, Lang, ReportFormat
from jp_enterprise_query.cli.output import ask, print_json, say, style_of, tell
from jp_enterprise_query.messages import Message
from jp_enterprise_query.render.answers import render
from jp_enterprise_query.render.arguments import SHARED
from jp_enterprise_query.render.reports import of_watch
from jp_enterprise_query.render.style import ERROR, NOTE
from jp_enterprise_query.render.table import found_line
from jp_enterprise_query.service import watching
from jp_enterprise_query.service.answer import Output
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.context import FilterFlags
from jp_enterprise_query.service.searches import QueryFlags

commands = App(help="Save searches, and learn what enters or leaves them.", no_args_is_help=True)


def _as_in_a_search(flag: str) -> Any:
    return typer.Option(f"--{flag}", help=SHARED[Output][flag].help, show_default=False)


@commands.add()
def add(
    name_: Annotated[str, typer.Argument(metavar="NAME", help="What to call it.")],
    query: Annotated[str | None, typer.Argument(help="As for company-grep.")] = None,
    *,
    reading: QueryFlags,
    filters: FilterFlags,
    data: Data,
) -> None:
    """Save a search and its present result.

    \b
    Example:
      company watch add tokyo-ai "AI OR 機械学習" --location 東京
    """
    watch, total, notes = ask(watching.add_watch(name_, query, reading, filters), data)
    say(Message("Watching {watch}", watch=of_watch(watch)), found_line(total))
    tell(*(NOTE + note for note in notes))


@commands.add("list")
def list_watches(output: ReportFormat = "table") -> None:
    """Print the saved searches.

    \b
    Example:
      company watch list
    """
    watches = ask(watching.list_watches())
    if output == "json":
        print_json({"watches": [{"name": watch.name, **watch.to_json()} for watch in watches]})
    else:
        say(*map(of_watch, watches))


@commands.add()
def remove(name: Annotated[str, typer.Argument(help="The watch to remove.")]) -> None:
    """Forget a saved search.

    \b
    Example:
      company watch remove tokyo-ai
    """
    ask(watching.remove_watch(name))
    say(Message("Removed {what}", what=name))


@commands.add()
def run(
    names: Annotated[list[str] | None, typer.Argument(help="Without any, all of them.")] = None,
    output: Annotated[Literal["table", "jsonl"], typer.Option(help="The format.")] = "table",
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Run on this folder instead; it counts as a run."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="Write it, with your own columns, to .xlsx, .csv or .jsonl."
        ),
    ] = None,
    force: Annotated[bool, _as_in_a_search("force")] = False,
    lang: Lang = None,
    approved: Annotated[bool, _as_in_a_search("approved")] = False,
) -> None:
    """Print who entered or left each result and what happened to the others, or nothing.

    \b
    Examples:
      company watch run
      company watch run customers --out news.xlsx
    """
    to_file = Output(out=out, force=force, lang=lang, approved=approved)
    reports, failures, digest = ask(watching.run_watches(names or (), to_file), Data(data))
    tell(*(ERROR + f"{name}: " + str(error) for name, error in failures.items()))
    if digest:
        written, *others = render(digest, style_of(sys.stdout)).remarks
        tell(*[written] * bool(digest.row_count), *(n for n in others if not n.startswith(NOTE)))
    for report in reports:
        if not out:
            _print(report, output)
        report.acknowledge()
    notes = (note for r in reports for note in (*r.warnings, *(r.notes if r.rows else ())))
    tell(*(NOTE + note for note in dict.fromkeys(notes)))
    raise typer.Exit(max((error.exit_code for error in failures.values()), default=0))


def _print(report: watching.WatchReport, output: str) -> None:
    if (news := report.news) and report.rows and output == "table":
        entered, left, now = map(len, (news.entered, news.left, news.run.numbers))
        say(
            f"{report.rows[0]['watch']}: "
            + Message(
                "{entered} entered, {left} left, {now} now", entered=entered, left=left, now=now
            )
        )
    for row in report.rows:
        if output == "table":
            say(watching.as_line(row))
        else:
            print_json(row)


app = App()
app.add_typer(commands, name="watch")
