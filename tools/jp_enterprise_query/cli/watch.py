"""company watch: saved searches that report what an import changed."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from jp_enterprise_query.agent.governance import require
from jp_enterprise_query.cli.app import command_line, tell, write
from jp_enterprise_query.cli.options import ReportFormat, with_shared_flags
from jp_enterprise_query.cli.output import ask, caller, print_json
from jp_enterprise_query.errors import CompanyError
from jp_enterprise_query.service.caller import Data
from jp_enterprise_query.service.context import FilterFlags
from jp_enterprise_query.service.output.formats import describe
from jp_enterprise_query.service.searches import Reading
from jp_enterprise_query.wording import safe

if TYPE_CHECKING:
    from jp_enterprise_query.agent.watches import Watch

app = typer.Typer(help="Save searches, and learn what enters or leaves them.", no_args_is_help=True)


@app.command()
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

    watch, total = ask(AddWatch(name_, query, reading, filters), data)
    write(f"Watching {_described(watch)}\nFound: {total} companies\n")


@app.command("list")
def list_watches(output: ReportFormat = "table") -> None:
    """Print the saved searches.

    \b
    Example:
      company watch list
    """
    from jp_enterprise_query.agent.watches import read_watch, watch_names

    watches = map(read_watch, watch_names())
    if output == "json":
        print_json({"watches": [{"name": watch.name, **watch.to_json()} for watch in watches]})
    else:
        for watch in watches:
            write(_described(watch) + "\n")


@app.command()
def remove(name: Annotated[str, typer.Argument(help="The watch to remove.")]) -> None:
    """Forget a saved search.

    \b
    Example:
      company watch remove tokyo-ai
    """
    from jp_enterprise_query.agent.watches import remove_watch

    require("remember")
    remove_watch(name)
    write(f"Removed {name}\n")


@app.command()
def run(
    names: Annotated[list[str] | None, typer.Argument(help="Without any, all of them.")] = None,
    output: Annotated[Literal["table", "jsonl"], typer.Option(help="The format.")] = "table",
    data: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Run on this folder instead; it counts as a run."),
    ] = None,
) -> None:
    """Print the companies that entered or left each result, or nothing if none did.

    \b
    Example:
      company watch run
    """
    from jp_enterprise_query.agent.watches import watch_names

    code = 0
    for name in names or watch_names():
        try:
            _run(name, data, output)
        except CompanyError as error:  # one broken watch must not silence the others
            tell(f"Error: {name}: {error}")
            code = error.exit_code
    raise typer.Exit(code)


def _run(name: str, data: Path | None, output: str) -> None:
    from jp_enterprise_query.service.remembering import as_line, run_watch

    if not (report := run_watch(caller(Data(data)), name, command_line())):
        return
    news = report.news
    if report.rows and output == "table":
        write(
            f"{name}: {len(news.entered)} entered, {len(news.left)} left, {len(news.numbers)} now\n"
        )
    for row in report.rows:
        if output == "table":
            write(as_line(row))
        else:
            print_json(row)
    for note in report.notes if report.rows else ():
        tell(f"Note: {note}")
    report.acknowledge()


def _described(watch: "Watch") -> str:
    conditions = {"query": watch.query} if watch.query else {}
    for key, value in watch.filters.to_json().items():
        conditions[key] = f"{len(value)} listed" if key in ("ids", "exclude") else value
    return safe(f"{watch.name}: {describe(conditions) or 'every company'}")
