"""company import, convert and build: the commands that change the data."""

import glob
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import typer
from typer import Argument, Option

from jp_enterprise_query.cli.options import Encoding, ReportFormat
from jp_enterprise_query.cli.output import ask
from jp_enterprise_query.cli.progress import showing_progress
from jp_enterprise_query.cli.reports import report_build, report_import
from jp_enterprise_query.errors import BadRequest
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
    Literal["facts", "accounts"] | None,
    Option("--as", help="What your lists are, if their headers mislead.", show_default=False),
]
Validate = Annotated[bool, Option("--validate", help="Exit with 1 if any row is rejected.")]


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
    from jp_enterprise_query.ingest.importer import ImportOptions
    from jp_enterprise_query.service.loading import Import

    if yes and not prune:
        raise BadRequest("--yes confirms --prune. Add --prune, or drop --yes.")
    options = ImportOptions(
        mappings or (), capital_unit, prune, yes, encoding=encoding, packed=packed, kind=kind
    )
    with showing_progress() as progress:
        summary, folder = ask(
            Import(_matching(files or ()), options, progress, None, approved), Data(data, db)
        )
    report_import(summary, folder, output)
    raise typer.Exit(int(validate and summary.rejected > 0))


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
    from jp_enterprise_query.ingest.importer import ImportOptions
    from jp_enterprise_query.service.loading import Import

    if str(output) in ("json", "csv", "table") and not Path(str(output)).is_dir():
        raise BadRequest(
            "convert's --output names a folder, not a format. For a folder called {output}, make "
            "it first. For a report in JSON, run `company import --output json`.",
            output=output,
        )
    options = ImportOptions(mappings or (), capital_unit, index=False, encoding=encoding, kind=kind)
    with showing_progress() as progress:
        request = Import(_matching([*(inputs or ()), *(files or ())]), options, progress, output)
        summary, folder = ask(request, Data(data or _parent(output)))
    report_import(summary, folder, "table")
    raise typer.Exit(int(validate and summary.rejected > 0))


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
    from jp_enterprise_query.service.loading import Build

    with showing_progress() as progress:
        built, folder = ask(Build(rebuild, progress, source), Data(data or _parent(source), db))
    report_build(built, folder, output)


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
