"""company watch: saved searches that report what an import changed."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from jp_enterprise_query.claude.governance import require
from jp_enterprise_query.cli.app import App, command_line, say, tell
from jp_enterprise_query.cli.language import Lang
from jp_enterprise_query.cli.options import ReportFormat, with_shared_flags
from jp_enterprise_query.cli.output import ask, caller, print_json
from jp_enterprise_query.errors import CompanyError
from jp_enterprise_query.messages import ERROR, NOTE, Label, Message
from jp_enterprise_query.service.arguments import SHARED
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.context import FilterFlags
from jp_enterprise_query.service.output.applied import describe
from jp_enterprise_query.service.output.formats import found_line
from jp_enterprise_query.service.output.settings import Output
from jp_enterprise_query.service.searches import Reading

if TYPE_CHECKING:
    from jp_enterprise_query.personal.watches import Watch
    from jp_enterprise_query.service.watching import WatchReport

app = App(help="Save searches, and learn what enters or leaves them.", no_args_is_help=True)


def _as_in_a_search(flag: str) -> Any:
    return typer.Option(f"--{flag}", help=SHARED[Output][flag].help, show_default=False)


@app.add()
@with_shared_flags
def add(
    name_: Annotated[str, typer.Argument(metavar="NAME", help="What to call it.")],
    query: Annotated[str | None, typer.Argument(help="As for company-grep.")] = None,
    *,
    reading: Reading,
    filters: FilterFlags,
    data: Data,
) -> None:
    """Save a search and its present result.

    \b
    Example:
      company watch add tokyo-ai "AI OR 機械学習" --location 東京
    """
    from jp_enterprise_query.service.remembering import AddWatch

    watch, total, notes = ask(AddWatch(name_, query, reading, filters), data)
    say(Message("Watching {watch}", watch=_described(watch)), found_line(total))
    for note in notes:
        tell(NOTE + note)


@app.add("list")
def list_watches(output: ReportFormat = "table") -> None:
    """Print the saved searches.

    \b
    Example:
      company watch list
    """
    from jp_enterprise_query.personal.watches import read_watch, watch_names

    watches = map(read_watch, watch_names())
    if output == "json":
        print_json({"watches": [{"name": watch.name, **watch.to_json()} for watch in watches]})
    else:
        say(*map(_described, watches))


@app.add()
def remove(name: Annotated[str, typer.Argument(help="The watch to remove.")]) -> None:
    """Forget a saved search.

    \b
    Example:
      company watch remove tokyo-ai
    """
    from jp_enterprise_query.personal.watches import remove_watch

    require("remember")
    remove_watch(name)
    say(Message("Removed {what}", what=name))


@app.add()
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
    from jp_enterprise_query.personal.watches import watch_names
    from jp_enterprise_query.service.watching import run_watch

    digest = Output(out=out, force=force, lang=lang, approved=approved)
    if out:
        from jp_enterprise_query.service.digest import check_digest, write_digest

        check_digest(digest)
        require("export")  # even if there is no news, which asks nothing of the service
    code, reports = 0, []
    for name in names or watch_names():
        try:
            reports.append(
                run_watch(caller(Data(data)), name, command_line(), for_a_file=bool(out))
            )
        except CompanyError as error:  # one broken watch must not silence the others
            tell(ERROR + f"{name}: " + str(error))
            code = error.exit_code
    for line in write_digest(reports, digest, command_line()) if out else ():
        tell(line)
    for report in reports:
        if not out:
            _print(report, output)
        report.acknowledge()
    notes = (note for r in reports for note in (*r.warnings, *(r.notes if r.rows else ())))
    for note in dict.fromkeys(notes):
        tell(NOTE + note)
    raise typer.Exit(code)


def _print(report: "WatchReport", output: str) -> None:
    from jp_enterprise_query.service.watching import as_line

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
            say(as_line(row))
        else:
            print_json(row)


def _described(watch: "Watch") -> str:
    conditions = {"query": watch.query} if watch.query else {}
    for key, value in watch.filters.to_json().items():
        conditions[key] = (
            Label("{count} listed", count=len(value)) if key in ("ids", "exclude") else value
        )
    return f"{watch.name}: " + (describe(conditions) or Message("every company"))
