"""company fetch."""

from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from jp_enterprise_query.cli.app import say, tell
from jp_enterprise_query.cli.loading import Db, Folder
from jp_enterprise_query.cli.options import ReportFormat
from jp_enterprise_query.cli.output import ask, print_json
from jp_enterprise_query.cli.progress import showing_progress
from jp_enterprise_query.cli.reports import report_import
from jp_enterprise_query.locations import DataFolder
from jp_enterprise_query.messages import ERROR, Message
from jp_enterprise_query.service.caller import Data

if TYPE_CHECKING:
    from jp_enterprise_query.ingest.fetching.fetch import Result


def fetch(
    sources: Annotated[
        list[str] | None,
        Argument(
            metavar="SOURCE...",
            help="register, edinet, invoice, gbizinfo, or one of its files such as "
            "gbizinfo_offices. Without any, all of them; gBizINFO needs GBIZINFO_TOKEN.",
        ),
    ] = None,
    prefectures: Annotated[
        list[str] | None,
        Option(
            "--prefecture",
            metavar="PLACE",
            help="Limit a new folder to this prefecture or region, or add it. Repeat for more.",
        ),
    ] = None,
    wait: Annotated[
        float, Option(metavar="SECONDS", min=0, max=600, help="The pause between requests.")
    ] = 1,
    approved: Annotated[
        bool, Option("--approved", help="For agents: the user agreed to the download.")
    ] = False,
    output: ReportFormat = "table",
    data: Folder = None,
    db: Db = None,
) -> None:
    """Download official data into _raw/ and import it. Run it again to catch up.

    \b
    Example:
      company fetch --prefecture 鳥取
    """
    from jp_enterprise_query.service.loading import Fetch

    with showing_progress() as progress:
        request = Fetch(sources or (), prefectures or (), wait, progress, tell, approved)
        results, folder = ask(request, Data(data, db))
    if output == "json":
        print_json({"sources": list(map(_as_json, results))})
    else:
        for result in results:
            _report(result, folder)
    for error in (errors := [result.error for result in results if result.error]):
        tell(ERROR + error)
    raise typer.Exit(1 if errors else 0)


def _as_json(result: "Result") -> dict[str, object]:
    imports = [summary.to_json() for summary in result.imports]
    return vars(result) | {"files": list(map(str, result.files)), "imports": imports}


def _report(result: "Result", folder: DataFolder) -> None:
    if result.imports or not result.error:
        say(
            f"{result.source}:"
            if result.imports
            else Message("{source} is up to date.", source=result.source)
        )
    for summary in result.imports:
        report_import(summary, folder, "table")
