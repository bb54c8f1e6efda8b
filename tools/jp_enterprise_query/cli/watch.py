"""company watch: saved searches that report what an import changed."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from jp_enterprise_query.agent.folders import skill_in_force
from jp_enterprise_query.agent.governance import Call, data_folder, require
from jp_enterprise_query.cli.app import safe, tell, write
from jp_enterprise_query.cli.asking import asking
from jp_enterprise_query.cli.formats import describe
from jp_enterprise_query.cli.options import DataFlags, FilterFlags, QueryFlags, with_shared_flags
from jp_enterprise_query.cli.output import print_json
from jp_enterprise_query.errors import BadRequest, CompanyError
from jp_enterprise_query.files.atomic import write_text

if TYPE_CHECKING:
    from jp_enterprise_query.agent.watches import News, Watch

app = typer.Typer(help="Save searches, and learn what enters or leaves them.", no_args_is_help=True)


@app.command()
@with_shared_flags
def add(
    name_: Annotated[str, typer.Argument(metavar="NAME", help="What to call it.")],
    query: Annotated[str | None, typer.Argument(help="As for company-grep.")] = None,
    *,
    reading: QueryFlags,
    filtering: FilterFlags,
    where: DataFlags,
) -> None:
    """Save a search and its present result.

    \b
    Example:
      company watch add tokyo-ai "AI OR 機械学習" --location 東京
    """
    from jp_enterprise_query.agent.watches import Watch, add_watch

    if query is None and reading.mode() != "query":
        raise BadRequest("-E, -F and --any say how to read a query. Give one after the name.")
    require("remember")
    with asking("search" if query is None else "grep", where) as ask:
        watch = Watch(
            name_,
            replace(ask.filters(filtering), blacklist=None),
            data=str(ask.call.folder.root),
            db=str(ask.call.folder.db.absolute()),
            demo=where.demo,
            query=query,
            mode=reading.mode(),
            synonyms=None if reading.no_synonyms or query is None else str(ask.call.synonyms),
            use_blacklist=not filtering.no_personal,
        )
        ask.call.result = f"{add_watch(watch, ask.searcher)} companies"
        write(f"Watching {_described(watch)}\nFound: {ask.call.result}\n")


@app.command("list")
def list_watches() -> None:
    """Print the saved searches.

    \b
    Example:
      company watch list
    """
    from jp_enterprise_query.agent.watches import read_watch, watch_names

    for name in watch_names():
        write(_described(read_watch(name)) + "\n")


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
    from jp_enterprise_query.agent.watches import read_watch, watch_names

    code = 0
    for name in names or watch_names():
        try:
            _run(read_watch(name), data, output)
        except CompanyError as error:  # one broken watch must not silence the others
            tell(f"Error: {name}: {error}")
            code = error.exit_code
    raise typer.Exit(code)


def _run(watch: "Watch", data: Path | None, output: str) -> None:
    from jp_enterprise_query.agent import watches

    if data:
        folder = data_folder(skill_in_force(), data)
        watch = replace(watch, data=str(folder.root), db=str(folder.db), demo=False)
    stamp = watch.stamp()  # before the index is opened, so that an import in between is not missed
    if stamp == watches.last_stamp(watch):
        return
    where = DataFlags(demo=True) if watch.demo else DataFlags(Path(watch.data), Path(watch.db))
    with asking("search" if watch.query is None else "grep", where) as ask:
        news = watches.find_news(watch, ask.searcher)
        ask.call.result = f"{len(news.entered)} entered, {len(news.left)} left"
        if news.entered or news.left:
            for note in ask.notes:
                tell(f"Note: {note}")
            _report(news, ask.call, output)
        watches.remember(watch, stamp, news.numbers)  # last: news that was not delivered stays news


def _report(news: "News", call: Call, output: str) -> None:
    from jp_enterprise_query.agent.watches import watch_file

    rows = list(_rows(news))
    lines = [safe("  ".join(filter(None, list(row.values())[1:]))) + "\n" for row in rows]
    if output == "table":
        write(f"{news.watch.name}: {call.result}, {len(news.numbers)} now\n")
    for row, line in zip(rows[: call.page_rows], lines, strict=False):
        if output == "table":
            write(line)
        else:
            print_json(row)
    if call.page_rows and len(rows) > call.page_rows:
        write_text(path := watch_file(news.watch.name, "txt"), "".join(lines))
        tell(f"Note: only {call.page_rows} of {len(rows):,} are shown. All are in {path}")


def _rows(news: "News") -> Iterator[dict[str, str | None]]:
    for change, companies in (("entered", news.entered), ("left", news.left)):
        for company in companies:
            fields = ("corporate_number", "name", "prefecture", "city")
            values = {field: company.text(field) or None for field in fields}
            yield {"watch": news.watch.name, "change": change, **values}


def _described(watch: "Watch") -> str:
    conditions = {"query": watch.query} if watch.query else {}
    for key, value in watch.filters.to_json().items():
        conditions[key] = f"{len(value)} listed" if key in ("ids", "exclude") else value
    return safe(f"{watch.name}: {describe(conditions) or 'every company'}")
