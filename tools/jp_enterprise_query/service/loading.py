"""The requests that change the data or check it: fetch, import, build, pack and verify."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from jp_enterprise_query.batches import Progress, silent
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index import build as indexing
from jp_enterprise_query.index.build import BuildSummary
from jp_enterprise_query.index.verify import Verification, verify_folder
from jp_enterprise_query.ingest import packing, recovery
from jp_enterprise_query.ingest.importer import ImportOptions, import_files
from jp_enterprise_query.ingest.summary import ImportSummary
from jp_enterprise_query.locations import DataFolder
from jp_enterprise_query.service.context import Context, read_numbers
from jp_enterprise_query.service.service import request

if TYPE_CHECKING:
    from jp_enterprise_query.ingest.fetching.fetch import Result

_SKIPPED_SUFFIXES = (".asc", ".pdf")  # the signatures and manuals that come with downloads
_EXPLORER_FILES = ("desktop.ini", "thumbs.db")  # hidden on Windows, though they have no dot


@request("import")
def fetch(
    context: Context,
    sources: Sequence[str] = (),  # without any, those that can be fetched
    prefectures: Sequence[str] = (),
    wait: float = 1,
    progress: Progress = silent,
    announce: Callable[[str], None] = lambda _: None,
    approved: bool = False,
) -> tuple[list["Result"], DataFolder]:
    from jp_enterprise_query.ingest.fetching.fetch import fetch_sources  # with requests

    context.limits.check_approval("web_fetch", approved)
    folder = context.folder
    results = fetch_sources(folder, sources, prefectures, wait, progress, announce)
    failed = [result.source for result in results if result.error]
    context.outcome = f"failed: {', '.join(failed)}" if failed else "fetched"
    return results, folder


@request("import")
def import_(
    context: Context,
    files: Sequence[Path],  # without any, those in _raw/
    options: ImportOptions,
    progress: Progress = silent,
    companies: Path | None = None,  # the Markdown files, if they are kept elsewhere
    approved: bool = False,
) -> tuple[ImportSummary, DataFolder]:
    if options.confirmed:
        context.limits.check_approval("batch_delete", approved)
    folder = _with_companies(context.folder, companies)
    summary = import_files(folder, files or _raw_files(folder), options, progress)
    context.outcome = f"{summary.read} rows"
    return summary, folder


@request("import")
def build(
    context: Context,
    rebuild: bool = False,
    progress: Progress = silent,
    companies: Path | None = None,
) -> tuple[BuildSummary, DataFolder]:
    folder = _with_companies(context.folder, companies)
    built = indexing.build(folder, rebuild=rebuild, progress=progress)
    context.outcome = f"{built.companies} companies"
    return built, folder


@request("import")
def pack(context: Context, progress: Progress = silent) -> tuple[packing.PackSummary, DataFolder]:
    done = packing.pack(context.folder, progress)
    context.outcome = f"{done.packed} files"
    return done, context.folder


@request("import")
def unpack(
    context: Context,
    companies: Sequence[str],  # numbers, or the paths that their files will have
) -> list[Path]:
    typed = [Path(each).stem if each.endswith(".md") else each for each in companies]
    files = packing.unpack(context.folder, read_numbers(typed))
    context.outcome = f"{len(files)} files"
    return [context.folder.companies / file for file in files]


@request("import")
def unpack_all(context: Context, progress: Progress = silent) -> tuple[int, DataFolder]:
    written = packing.unpack_all(context.folder, progress)
    context.outcome = f"{written} files"
    return written, context.folder


@request("import")
def accept_loss(
    context: Context, progress: Progress = silent, approved: bool = False
) -> recovery.AcceptedLoss:
    context.limits.check_approval("batch_delete", approved)
    accepted = recovery.accept_loss(context.folder, progress)
    context.outcome = f"{accepted.companies} companies"
    return accepted


@request("read")
def verify(
    context: Context, progress: Progress = silent
) -> tuple[Verification, DataFolder, list[str]]:
    """What was found, in which folder, and the notes on that folder's dates."""
    notes = context.searcher.freshness.notes()
    found = verify_folder(context.folder, progress)
    context.outcome = f"{len(found.problems)} problems"
    return found, context.folder, notes


def _with_companies(folder: DataFolder, companies: Path | None) -> DataFolder:
    return replace(folder, companies=companies.absolute()) if companies else folder


def _raw_files(folder: DataFolder) -> list[Path]:
    files = [
        path
        for path in sorted(folder.raw.glob("[!.~]*"))
        if path.is_file()
        and path.suffix.lower() not in _SKIPPED_SUFFIXES
        and path.name.lower() not in _EXPLORER_FILES
    ]
    if files:
        return files
    raise BadRequest("Name a file to import, or put some in {folder}.", folder=folder.raw)
