"""The requests that change the data: fetching, importing, building the index, and packing."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from jp_enterprise_query.batches import Progress, silent
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.build import BuildSummary, build
from jp_enterprise_query.ingest import packing, recovery
from jp_enterprise_query.ingest.importer import ImportOptions, import_files
from jp_enterprise_query.ingest.summary import ImportSummary
from jp_enterprise_query.locations import DataFolder
from jp_enterprise_query.service.context import RequestContext, read_numbers

if TYPE_CHECKING:
    from jp_enterprise_query.ingest.fetching.fetch import Result

_SKIPPED_SUFFIXES = (".asc", ".pdf")  # the signatures and manuals that come with downloads
_EXPLORER_FILES = ("desktop.ini", "thumbs.db")  # hidden on Windows, though they have no dot


@dataclass(frozen=True)
class Fetch:
    sources: Sequence[str] = ()  # without any, those that can be fetched
    prefectures: Sequence[str] = ()
    wait: float = 1
    progress: Progress = silent
    announce: Callable[[str], None] = lambda _: None
    approved: bool = False

    operation = "import"

    def answer(self, context: RequestContext) -> tuple[list["Result"], DataFolder]:
        from jp_enterprise_query.ingest.fetching.fetch import fetch

        context.limits.check_approval("web_fetch", self.approved)
        folder = context.folder
        results = fetch(
            folder, self.sources, self.prefectures, self.wait, self.progress, self.announce
        )
        failed = [result.source for result in results if result.error]
        context.outcome = f"failed: {', '.join(failed)}" if failed else "fetched"
        return results, folder


@dataclass(frozen=True)
class Import:
    files: Sequence[Path]  # without any, those in _raw/
    options: ImportOptions
    progress: Progress = silent
    companies: Path | None = None  # the Markdown files, if they are kept elsewhere
    approved: bool = False

    operation = "import"

    def answer(self, context: RequestContext) -> tuple[ImportSummary, DataFolder]:
        if self.options.confirmed:
            context.limits.check_approval("batch_delete", self.approved)
        folder = _with_companies(context.folder, self.companies)
        summary = import_files(
            folder, self.files or _raw_files(folder), self.options, self.progress
        )
        context.outcome = f"{summary.read} rows"
        return summary, folder


@dataclass(frozen=True)
class Build:
    rebuild: bool = False
    progress: Progress = silent
    companies: Path | None = None

    operation = "import"

    def answer(self, context: RequestContext) -> tuple[BuildSummary, DataFolder]:
        folder = _with_companies(context.folder, self.companies)
        built = build(folder, rebuild=self.rebuild, progress=self.progress)
        context.outcome = f"{built.companies} companies"
        return built, folder


@dataclass(frozen=True)
class Pack:
    progress: Progress = silent

    operation = "import"

    def answer(self, context: RequestContext) -> tuple[packing.PackSummary, DataFolder]:
        done = packing.pack(context.folder, self.progress)
        context.outcome = f"{done.packed} files"
        return done, context.folder


@dataclass(frozen=True)
class Unpack:
    companies: Sequence[str]  # numbers, or the paths that their files will have

    operation = "import"

    def answer(self, context: RequestContext) -> list[Path]:
        typed = [Path(each).stem if each.endswith(".md") else each for each in self.companies]
        files = packing.unpack(context.folder, read_numbers(typed))
        context.outcome = f"{len(files)} files"
        return [context.folder.companies / file for file in files]


@dataclass(frozen=True)
class UnpackAll:
    progress: Progress = silent

    operation = "import"

    def answer(self, context: RequestContext) -> tuple[int, DataFolder]:
        written = packing.unpack_all(context.folder, self.progress)
        context.outcome = f"{written} files"
        return written, context.folder


@dataclass(frozen=True)
class AcceptLoss:
    progress: Progress = silent
    approved: bool = False

    operation = "import"

    def answer(self, context: RequestContext) -> recovery.AcceptedLoss:
        context.limits.check_approval("batch_delete", self.approved)
        accepted = recovery.accept_loss(context.folder, self.progress)
        context.outcome = f"{accepted.companies} companies"
        return accepted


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
