"""A fetch from start to end: choose the sources and prefectures, then download and import each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

from jp_enterprise_query.batches import Progress
from jp_enterprise_query.errors import BadRequest, CompanyError
from jp_enterprise_query.index import build, ownership
from jp_enterprise_query.index.ownership import sole_writer
from jp_enterprise_query.ingest.fetching import downloads, sites
from jp_enterprise_query.ingest.fetching.client import Client, FetchError, NotFound
from jp_enterprise_query.ingest.fetching.downloads import Download, FetchState
from jp_enterprise_query.ingest.import_log import ImportLog, open_import_log
from jp_enterprise_query.ingest.importer import Import, ImportOptions
from jp_enterprise_query.ingest.sources import SOURCES, source_named
from jp_enterprise_query.ingest.sources.licences import FOOD
from jp_enterprise_query.ingest.sources.register import Register
from jp_enterprise_query.ingest.summary import ImportSummary
from jp_enterprise_query.japanese.municipalities import PREFECTURES
from jp_enterprise_query.japanese.places import resolve_location
from jp_enterprise_query.locations import DataFolder
from jp_enterprise_query.messages import Message, joined
from jp_enterprise_query.textfiles import locked

_WHOLE_COUNTRY = ("全国", "all")


@dataclass
class Result:
    """Of one source. With neither files nor an error, it was up to date."""

    source: str
    files: list[Path] = field(default_factory=list)
    imports: list[ImportSummary] = field(default_factory=list)
    error: str | None = None


def fetch_sources(
    folder: DataFolder,
    named: Sequence[str],
    prefectures: Sequence[str],
    wait: float,
    progress: Progress,
    announce: Callable[[str], None],
) -> list[Result]:
    """A source that fails does not keep the others from loading."""
    results = [Result(name) for name in _sources(named)]
    asked = _prefectures(prefectures)
    ownership.check_replaceable(folder)
    folder.create()
    is_busy = CompanyError("Another fetch is running on {folder}.", folder=folder.root)
    with Client(wait) as client, locked(folder.state / "fetching", is_busy):
        with sole_writer(folder):
            build.prepare(folder, progress)
            _choose_limit(open_import_log(folder), asked, results[0].source == Register.name)
        downloads.clear_unfinished(folder)
        for result in results:
            _Fetch(FetchState(client, folder, bool(named)), result, progress, announce).run()
        # A run was killed or the program is new, and there was nothing more to download.
        if folder.unindexed.exists() or (folder.db.exists() and not build.can_update(folder)):
            build.build(folder, progress=progress)
            announce(Message("Indexed what an earlier run had loaded but not yet indexed."))
    return results


def _sources(named: Sequence[str]) -> list[str]:
    if not named:
        usual = (name for name in sites.SITES if name != FOOD)
        return [name for name in usual if name not in sites.GBIZINFO or sites.token()]
    names = list(dict.fromkeys([*sites.SITES, *(source.name for source in SOURCES)]))
    typed = {name.strip().lower().replace("-", "_") for each in named for name in each.split(",")}
    if strange := sorted(typed.difference(names)):
        raise BadRequest(
            "There is no source {name!r}. The sources are {names}. For a prefecture, write "
            "<prefecture> 鳥取.",
            name=strange[0][:40],
            names=joined(names),
        )
    # gbizinfo stands for all of its files.
    return [name for name in names if name in typed or name.partition("_")[0] in typed]


def _prefectures(typed: Sequence[str]) -> set[str]:
    names: set[str] = set()
    for text in (text for each in typed for text in each.replace("、", ",").split(",")):
        if text.strip().lower() in _WHOLE_COUNTRY:
            return set(PREFECTURES)
        try:
            places = resolve_location(text)
        except (BadRequest, ValueError) as error:
            raise BadRequest(
                "<prefecture> {text} cannot be read: {error}", text=text[:40], error=error
            ) from None
        if any(place.city for place in places):
            raise BadRequest(
                "<prefecture> takes a prefecture or a region, not {text!r}.", text=text[:40]
            )
        names.update(place.prefecture for place in places)
    return names


def _choose_limit(log: ImportLog, asked: set[str], has_register: bool) -> None:
    """A folder keeps the prefectures that it has, and gains those that are asked for."""
    if log.has_whole_country or (log.is_limit_chosen and not asked):
        return
    held = {*log.limit, *(p for each in log.full_files() for p in each.prefectures if p)}
    if places := held | asked:
        log.choose_limit([] if places >= set(PREFECTURES) else sorted(places))
    elif has_register and all(edition.file for edition in log.editions):
        log.choose_limit([])  # or an import that is cut short would pass for a choice
    elif has_register:
        raise BadRequest(
            "This folder does not record which prefectures were loaded in full. Name them this "
            "once with <prefecture>, or write <prefecture> 全国."
        )


@dataclass(frozen=True)
class _Fetch:
    fetch: FetchState
    result: Result
    progress: Progress
    announce: Callable[[str], None]

    def run(self) -> None:
        source = source_named(self.result.source)
        try:
            if source.name not in sites.SITES:
                raise FetchError(Message("its site is not open to programs"))
            downloads.check_room(self.fetch.folder)
            for files in sites.SITES[source.name](self.fetch):
                self._load(files)
        except (FetchError, BadRequest) as error:
            self.result.error = Message(
                "{name} was not fetched: {error}\nDownload it by hand from {url} and run "
                "`company import FILE`.",
                name=source.name,
                error=error,
                url=source.download,
            )

    def _load(self, files: list[Download]) -> None:
        """What has arrived is imported even if the rest fails."""
        paths: list[Path] = []
        failure: FetchError | None = None
        downloads.check_room(self.fetch.folder, sum(download.room for download in files))
        for _, parts in groupby(files, lambda download: download.part_of or download.name):
            try:
                paths += downloads.save(self.fetch.client, parts, self.fetch.folder, self.progress)
            except FetchError as error:
                failure = failure or error
                if not isinstance(
                    error, downloads.Unreadable | NotFound
                ):  # the next would fail alike
                    break
        for path in paths:
            self.announce(
                Message(
                    "Downloaded {name} ({size:,.1f} MB).",
                    name=path.name,
                    size=path.stat().st_size / 1e6,
                )
            )
        if paths:
            self._import(paths, has_all_parts=not failure)
        if failure:
            raise failure

    def _import(self, paths: list[Path], has_all_parts: bool) -> None:
        gaps = self.fetch.import_log().freshness().notes()
        for earlier in self.result.imports:  # this import will name those that it leaves
            earlier.notes = [note for note in earlier.notes if note not in gaps]
        self.result.files += paths
        options = ImportOptions(
            packed=self.result.source == Register.name and self.fetch.is_packed()
        )
        run = Import(self.fetch.folder, paths, options, self.progress)
        run.has_all_parts = has_all_parts
        self.result.imports.append(run.run())
