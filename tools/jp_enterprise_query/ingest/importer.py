"""An import from start to end: read, merge, write the files, and index what changed."""

import json
import time
import zlib
from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from pathlib import Path

from pyroaring import BitMap64

from jp_enterprise_query.batches import Progress, silent
from jp_enterprise_query.corpus.change_log import ChangeLog
from jp_enterprise_query.corpus.company import ACCOUNTS
from jp_enterprise_query.corpus.document import Document
from jp_enterprise_query.corpus.headers import Headers, advice_on_units
from jp_enterprise_query.corpus.pack import Pack
from jp_enterprise_query.corpus.store import Store
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index import build, ownership, workers
from jp_enterprise_query.index.ownership import sole_writer
from jp_enterprise_query.index.writer import Writer, writing
from jp_enterprise_query.ingest import repairs
from jp_enterprise_query.ingest.converter import Converter
from jp_enterprise_query.ingest.editions import Absent, Editions, Listing, suppliers
from jp_enterprise_query.ingest.import_log import open_ledger
from jp_enterprise_query.ingest.jobs import Job, jobs_for_absent, jobs_of
from jp_enterprise_query.ingest.recognise import inputs
from jp_enterprise_query.ingest.records import Edition, Input, ListKind
from jp_enterprise_query.ingest.sources import source_named
from jp_enterprise_query.ingest.sources.own_list import FACTS, OwnList
from jp_enterprise_query.ingest.summary import ImportSummary, Outcome
from jp_enterprise_query.locations import DataFolder
from jp_enterprise_query.messages import Message, counted
from jp_enterprise_query.tables.lines import encoding_named
from jp_enterprise_query.textfiles import append_text

_SMALL_INPUT = 200_000  # bytes; imported in less time than the workers take to start
_FEW_COMPANIES = 500  # likewise
_MANY_FILES = 100_000  # from here on, the summary suggests a pack


@dataclass(frozen=True)
class ImportOptions:
    mappings: Sequence[str] = ()  # HEADER=FIELD
    capital_unit: str | None = None
    prune: bool = False  # count the companies that the files no longer list...
    confirmed: bool = False  # ...and remove them
    index: bool = True
    encoding: str | None = None  # of text files; without it, each one's is detected
    packed: bool = False  # start a pack, if the folder has none
    kind: ListKind | None = None  # of the user's lists; without it, each one's headers tell


def import_files(
    folder: DataFolder | Path | str,
    paths: Sequence[Path | str] | Path | str,
    options: ImportOptions | None = None,
    progress: Progress = silent,
) -> ImportSummary:
    """Merge raw files into the corpus, in order. Run again, it finishes an interrupted import."""
    files = [Path(paths)] if isinstance(paths, Path | str) else [*map(Path, paths)]
    return _Import(DataFolder.of(folder), files, options or ImportOptions(), progress).run()


def import_download(
    folder: DataFolder,
    paths: list[Path],
    options: ImportOptions,
    progress: Progress,
    has_all_parts: bool,
) -> ImportSummary:
    """`import_files`, for a caller that knows whether an edition has more parts than these."""
    return _Import(folder, list(paths), options, progress, has_all_parts).run()


class _Import:
    def __init__(
        self,
        folder: DataFolder,
        paths: list[Path],
        options: ImportOptions,
        progress: Progress,
        has_all_parts: bool = False,
    ) -> None:
        self._folder, self._paths, self._options, self._progress = folder, paths, options, progress
        self._headers = Headers.from_flags(options.mappings, options.capital_unit)
        self._encoding = encoding_named(options.encoding)
        self._log = folder.state / "imports.jsonl"
        self._today = time.strftime("%Y-%m-%d")
        self._summary = ImportSummary()
        self._sources: dict[str, str] = {}  # by the name of each table read
        self._put_right: set[str] = set()
        self._editions = Editions(folder.state, self._summary.notes)
        self._has_all_parts = has_all_parts
        # For each job whose outcome is to come: its file, and whether it is that one's last.
        self._pending: deque[tuple[Listing, bool]] = deque()

    def run(self) -> ImportSummary:
        folder, summary = self._folder, self._summary
        if self._options.index:
            ownership.check_replaceable(folder)
        self._check_and_order_files()
        with sole_writer(folder):
            folder.companies.mkdir(parents=True, exist_ok=True)
            build.prepare(folder, self._progress)
            self._ledger = open_ledger(folder)
            is_current = ownership.is_current(folder) and build.can_update(folder)
            folder.unindexed.touch()
            if starts_pack := self._options.packed and not folder.pack.exists():
                Pack.create(folder.pack, folder.file_mode)
            self._store = Store(folder.companies)
            fresh = self._store.is_empty()
            if self._options.index and (fresh or is_current):
                # The workers hand the index what they have just written, so nothing is read back.
                with writing(folder, self._progress, fresh=fresh) as writer:
                    self._convert(writer)
                summary.companies = writer.companies
                ownership.mark_current(folder)
            else:
                self._convert(None)
                ownership.record_written(folder)
                if self._options.index:
                    built = build.synchronise(folder, self._progress)
                    summary.companies = built.companies
                    summary.problems += built.problems
            entry = {"time": time.strftime("%Y-%m-%d %H:%M:%S"), "files": self._sources}
            append_text(self._log, json.dumps(entry | summary.counts(), ensure_ascii=False) + "\n")
        summary.notes += (
            Message(
                "For {companies}, a bare {field} was too small to be yen beside the known one, and "
                "was not applied. {advice}",
                companies=counted(count, "company"),
                field=field,
                advice=advice_on_units(field),
            )
            for field, count in summary.too_small.items()
        )
        if starts_pack and not fresh:
            summary.notes.append(
                Message("The earlier files are still loose. `company pack` moves them too.")
            )
        elif summary.written >= _MANY_FILES and not self._store.pack:
            summary.notes.append(
                Message(
                    "Each company's file takes a block of the disk. `company pack` keeps them all "
                    "in one file, in a fraction of the space, and later imports are faster."
                )
            )
        summary.notes += self._ledger.freshness().notes()
        return summary

    def _check_and_order_files(self) -> None:
        """Refuse an unreadable file before anything is written. A pipe can be read only once."""
        enriching = []
        for path in self._paths:
            if str(path) != "-" and (path.is_file() or path.is_dir() or not path.exists()):
                with closing(self._inputs(path, [])) as tables:
                    self._check(edition := next(tables).edition)
                enriching += [] if source_named(edition.source).creates_companies else [path]
        self._paths.sort(key=enriching.__contains__)  # after those that bring the companies

    def _inputs(self, path: Path, notes: list[str]) -> Generator[Input, None, None]:
        return inputs(path, self._headers, self._encoding, notes, self._options.kind)

    def _check(self, edition: Edition) -> None:
        if self._options.prune and edition.is_difference:
            raise BadRequest(
                "{file} is a difference file, which lists only what changed, so <prune> would "
                "remove everything else. Use <prune> with a full file.",
                file=edition.file,
            )
        if self._options.prune and edition.source in (FACTS, ACCOUNTS):
            raise BadRequest(
                "{file} has no name but a date or a version, so <prune> cannot tell which list it "
                "is an edition of. Name each edition like customers_2026-01.csv.",
                file=edition.file,
            )

    def _convert(self, writer: Writer | None) -> None:
        is_small = all(path.is_file() for path in self._paths) and (
            sum(path.stat().st_size for path in self._paths) < _SMALL_INPUT
        )
        lanes = 0 if is_small else workers.worker_count()
        self._work(self._jobs(lanes or 1), lanes, writer)
        accounts = {name for name in self._sources.values() if name.startswith(ACCOUNTS)}
        unsettled = repairs.unsettled_companies(self._folder.db) if accounts else BitMap64()
        absent = [Absent(name, "", "", unsettled, only_repairs=True) for name in accounts]
        self._update([*absent, *self._editions.absent(self._store)], writer)
        self._editions.settle()
        for source in map(source_named, {*self._sources.values()} if self._put_right else ()):
            if isinstance(source, OwnList):
                ChangeLog(self._folder.state).retract(partial(source.was_false, self._put_right))
        if self._options.prune:
            self._prune(writer)

    def _update(self, absent: Sequence[Absent], writer: Writer | None) -> None:
        if count := sum(len(each.numbers) for each in absent):
            lanes = 0 if count < _FEW_COMPANIES else workers.worker_count()
            jobs = (jobs_for_absent(each, lanes or 1, self._progress) for each in absent)
            self._work(chain.from_iterable(jobs), lanes, writer)

    def _work(self, jobs: Iterator[tuple[int, Job]], lanes: int, writer: Writer | None) -> None:
        folder, summary = self._folder, self._summary
        converter = Converter(
            folder,
            self._store,
            self._today,
            known_sources=self._known_sources(),
            index=writer is not None,
        )
        edited: list[str] = []
        try:
            with closing(workers.run(converter, jobs, lanes)) as outcomes:
                for outcome in outcomes:
                    summary.add(outcome, folder.state)
                    self._update_ledger(outcome)
                    self._put_right |= outcome.put_right
                    if writer:
                        writer.remove(outcome.removed)
                        writer.add(outcome.batch, replace=True)
                        edited += writer.revise(outcome.revision) if outcome.revision else ()
                        edited += writer.not_current(outcome.untouched)
        except BaseException:
            self._store.loose.clear_temporary_files()
            raise
        self._store = Store(folder.companies)  # the workers have added and moved files
        if writer:
            edited = list(filter(self._store.exists, dict.fromkeys(edited)))
            summary.problems += build.index_files(
                writer, folder, edited, len(edited), self._progress, replace=True
            )

    def _known_sources(self) -> set[str]:
        """The sources of the imports that finished."""
        sources: set[str] = set()
        for line in self._log.read_bytes().splitlines() if self._log.exists() else ():
            with suppress(ValueError, KeyError, TypeError):  # cut short by a full disk
                sources.update(json.loads(line)["files"].values())
        return sources

    def _jobs(self, lanes: int) -> Iterator[tuple[int, Job]]:
        for done, path in enumerate(self._paths):
            tables = self._inputs(path, self._summary.notes)
            for _, of_one_edition in groupby(map(self._checked, tables), _edition_key):
                yield from self._edition_jobs(of_one_edition, lanes, done)

    def _checked(self, table: Input) -> Input:
        self._check(table.edition)
        self._sources[table.edition.file] = table.edition.source
        if isinstance(source := source_named(table.edition.source), OwnList):
            self._summary.taken_for[table.edition.file] = source.kind
        return table

    def _edition_jobs(
        self, tables: Iterator[Input], lanes: int, files_done: int
    ) -> Iterator[tuple[int, Job]]:
        first = next(tables)
        listing = Listing(first.edition, has_all_parts=self._has_all_parts)
        listing.edition.imported = self._today
        listing.edition.limited_to = self._ledger.limit_for(listing.edition)
        if source_named(first.edition.source).is_a_list:  # with other flags, it says other things
            listing.edition.checksum = zlib.crc32(ascii(self._headers).encode())
        else:
            listing.edition.downloaded = _day_of(self._paths[files_done], self._today)

        def report(stage: str, rows: int, share: float) -> None:
            share = (files_done + share) / len(self._paths)
            self._progress(stage, self._summary.read + rows, share or None)

        jobs = jobs_of(chain([first], tables), listing, lanes, report, self._editions)
        for count, (lane, job) in enumerate(jobs):
            if not count:
                is_repeated = self._ledger.has_applied(listing.edition)
                self._ledger.enter(listing.edition)
            self._pending.append((listing, job.is_last))
            yield lane, job._replace(is_repeated=is_repeated)
        self._summary.read += listing.edition.rows

    def _update_ledger(self, outcome: Outcome) -> None:
        if not self._pending:  # a job of absent companies belongs to no edition
            return
        listing, is_last = self._pending.popleft()
        edition = listing.edition
        edition.add_coverage(outcome.days, outcome.prefectures)
        edition.rejected += len(outcome.rejects)
        if is_last:
            edition.is_finished = True
            if source_named(edition.source).has_history:  # only now are its dates all known
                self._editions.enter(listing)
            self._ledger.enter(edition)

    def _prune(self, writer: Writer | None) -> None:
        """Remove the companies that a source alone supplied. The others lose its own columns."""
        summary = self._summary
        summary.prunable, summary.pruned_sources = 0, sorted(set(self._sources.values()))
        for source, gone in list(self._editions.pruned(self._store)):
            leaving = {n: its for n, its in gone.items() if suppliers(its) == [source]}
            summary.prunable += len(leaving)
            if self._options.confirmed:
                self._remove(leaving, writer)
                staying = gone.keys() - leaving.keys() if source_named(source).is_a_list else ()
                self._update([Absent(source, "", "", BitMap64(staying))], writer)

    def _remove(self, companies: Mapping[int, Document], writer: Writer | None) -> None:
        summary, store = self._summary, self._store
        with store.batch(()):
            for number, document in ((f"{n:013}", its) for n, its in companies.items()):
                file = store.find(number) or ""
                if document.has_edits():
                    store.copy(file, self._folder.state / "set_aside")
                    summary.set_aside += 1
                store.remove(number, file)
                summary.pruned += 1
                if writer:
                    writer.remove([number])


def _edition_key(table: Input) -> tuple[str, str]:
    """The sheets of one list are read as one file."""
    source = source_named(table.edition.source)
    return source.name, "" if source.is_a_list else table.edition.file


def _day_of(path: Path, today: str) -> str:
    """When a file was downloaded."""
    saved = time.localtime(path.stat().st_mtime) if path.is_file() else time.localtime()
    return min(today, time.strftime("%Y-%m-%d", saved))
