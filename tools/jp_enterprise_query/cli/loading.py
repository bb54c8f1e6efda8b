"""The commands that change the data or check it, from fetch to verify."""

import glob
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from jp_enterprise_query.cli.app import App, Encoding, ReportFormat
from jp_enterprise_query.cli.output import (
    ask,
    print_report,
    showing_progress,
    tell,
)
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.ingest.importer import ImportOptions
from jp_enterprise_query.ingest.records import ListKind
from jp_enterprise_query.messages import Message, counted, some_of
from jp_enterprise_query.render import reports
from jp_enterprise_query.service import loading
from jp_enterprise_query.service.caller import Data

Folder = Annotated[Path | None, Option("--data", metavar="DIR", help="The data folder.")]
Db = Annotated[Path | None, Option("--db", metavar="FILE", help="The index to write.")]
Mappings = Annotated[
    list[str] | None, Option("--map", metavar="HEADER=FIELD", help="Read a column as a field.")
]
Unit = Annotated[
    str | None, Option(metavar="UNIT", help="Of a bare 資本金: 円 (default), 千円, 万円 or 百万円.")
]
Kind = Annotated[
    ListKind | None,
    Option("--as", help="What your lists are, if their headers mislead.", show_default=False),
]
Validate = Annotated[bool, Option("--validate", help="Exit with 1 if any row is rejected.")]


app = App()


@app.add()
def fetch(
    sources: Annotated[
        list[str] | None,
        Argument(
            metavar="SOURCE...",
            help="register, edinet, invoice, food, gbizinfo, or one of its files such as "
            "gbizinfo_offices. Without any, all but food; gBizINFO needs GBIZINFO_TOKEN.",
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
    with showing_progress() as progress:
        request = loading.fetch(sources or (), prefectures or (), wait, progress, tell, approved)
        results, folder = ask(request, Data(data, db))
    print_report(reports.of_fetch(results, folder), output)
    raise typer.Exit(int(any(result.error for result in results)))


@app.add("import")
def import_(
    files: Annotated[
        list[Path] | None, Argument(metavar="FILE...", help="Without any, those in _raw/.")
    ] = None,
    mappings: Mappings = None,
    capital_unit: Unit = None,
    encoding: Encoding = None,
    kind: Kind = None,
    validate: Validate = False,
    prune: Annotated[
        bool, Option("--prune", help="Count the companies that this source no longer lists.")
    ] = False,
    yes: Annotated[bool, Option("--yes", help="With --prune, remove them.")] = False,
    approved: Annotated[
        bool, Option("--approved", help="For agents: the user agreed to the removal.")
    ] = False,
    packed: Annotated[
        bool, Option("--packed", help="Keep the companies in one file, the pack, from now on.")
    ] = False,
    output: ReportFormat = "table",
    data: Folder = None,
    db: Db = None,
) -> None:
    """Merge raw files into the Markdown files, and index what changed.

    \b
    Example:
      company import data/sample/enterprises_all.md
    """
    if yes and not prune:
        raise BadRequest("--yes confirms --prune. Add --prune, or drop --yes.")
    options = ImportOptions(
        mappings or (), capital_unit, prune, yes, encoding=encoding, packed=packed, kind=kind
    )
    with showing_progress() as progress:
        request = loading.import_(_matching(files or ()), options, progress, None, approved)
        summary, folder = ask(request, Data(data, db))
    print_report(reports.of_import(summary, folder), output)
    raise typer.Exit(int(validate and summary.rejected > 0))


@app.add()
def convert(
    files: Annotated[list[Path] | None, Argument(metavar="FILE...", help="Raw files.")] = None,
    inputs: Annotated[
        list[Path] | None, Option("--input", metavar="FILE", help="A raw file. Repeat for more.")
    ] = None,
    output: Annotated[
        Path | None, Option("--output", metavar="DIR", help="The folder of Markdown files.")
    ] = None,
    mappings: Mappings = None,
    capital_unit: Unit = None,
    encoding: Encoding = None,
    kind: Kind = None,
    validate: Validate = False,
    data: Folder = None,
) -> None:
    """The first half of import: write the Markdown files, and leave the index alone.

    \b
    Example:
      company convert --input data/sample/enterprises_all.md --output data/companies/ --validate
    """
    if str(output) in ("json", "csv", "table") and not Path(str(output)).is_dir():
        raise BadRequest(
            "convert's --output names a folder, not a format. For a folder called {output}, make "
            "it first. For a report in JSON, run `company import --output json`.",
            output=output,
        )
    options = ImportOptions(mappings or (), capital_unit, index=False, encoding=encoding, kind=kind)
    with showing_progress() as progress:
        request = loading.import_(
            _matching([*(inputs or ()), *(files or ())]), options, progress, output
        )
        summary, folder = ask(request, Data(data or _parent(output)))
    print_report(reports.of_import(summary, folder))
    raise typer.Exit(int(validate and summary.rejected > 0))


@app.add()
def build(
    source: Annotated[
        Path | None, Option("--source", metavar="DIR", help="The folder of Markdown files.")
    ] = None,
    rebuild: Annotated[bool, Option("--rebuild", help="Index every file afresh.")] = False,
    output: ReportFormat = "table",
    data: Folder = None,
    db: Db = None,
) -> None:
    """The second half of import: index the Markdown files that were added, edited or removed.

    \b
    Example:
      company build --source data/companies/ --db data/enterprises.db --rebuild
    """
    with showing_progress() as progress:
        built = ask(loading.build(rebuild, progress, source), Data(data or _parent(source), db))
    print_report(reports.of_build(*built), output)


@app.add()
def pack(output: ReportFormat = "table", data: Folder = None, db: Db = None) -> None:
    """Move the Markdown files into one file, companies.pack. Answers stay the same.

    \b
    Example:
      company pack
    """
    with showing_progress() as progress:
        packed = ask(loading.pack(progress), Data(data, db))
    print_report(reports.of_pack(*packed), output)


@app.add()
def unpack(
    numbers: Annotated[
        list[str] | None,
        Argument(
            metavar="NUMBER...",
            help="Corporate numbers, or paths from `company-grep -l`. Without any, every "
            "company, and the folder is no longer packed.",
        ),
    ] = None,
    output: ReportFormat = "table",
    data: Folder = None,
    db: Db = None,
) -> None:
    """Write packed companies as Markdown files again, to read or edit them.

    \b
    Example:
      company unpack
    """
    if numbers:
        paths = list(map(str, ask(loading.unpack(numbers), Data(data, db))))
        advice = Message("After an edit, run `company build`.")
        print_report(reports.Report(paths, {"files": paths}, [advice]), output)
        return
    with showing_progress() as progress:
        written, folder = ask(loading.unpack_all(progress), Data(data, db))
    files = counted(written, "file")
    line = Message("Unpacked {files}. All are in {folder}.", files=files, folder=folder.companies)
    print_report(reports.Report([line], {"unpacked": written}), output)


@app.add()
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
        found, folder, notes = ask(loading.verify(progress), data)
    print_report(reports.of_verification(found, folder, notes), output)
    raise typer.Exit(int(bool(found.problems)))


def _accept_loss(data: Data, approved: bool) -> None:
    with showing_progress() as progress:
        lost = ask(loading.accept_loss(progress, approved), data)
    if lost.companies:
        tell(Message("The index no longer holds {lost}.", lost=counted(lost.companies, "company")))
    if lost.months:
        tell(Message("Changes of {months} were lost from the log.", months=some_of(lost.months, 3)))


def _matching(names: Sequence[Path]) -> list[Path]:
    """Windows' shells leave *.csv to the program."""
    files: list[Path] = []
    for name in names:
        is_a_pattern = not os.path.exists(name) and ("*" in str(name) or "?" in str(name))
        found = glob.glob(str(name).replace("[", "[[]")) if is_a_pattern else []
        files += map(Path, sorted(found)) if found else [name]
    return files


def _parent(companies: Path | None) -> Path | None:
    return companies.absolute().parent if companies else None
