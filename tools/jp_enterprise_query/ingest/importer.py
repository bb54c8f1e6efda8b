"""An import from start to end: check the files, run the stages in `_STAGES`, and sum up."""

import json
import time
import zlib
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby
from pathlib import Path

from pyroaring import BitMap64

from jp_enterprise_query.batches import Progress, silent
from jp_enterprise_query.corpus.change_log import ChangeLog
from jp_enterprise_query.corpus.company import ACCOUNTS, FACTS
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
from jp_enterprise_query.ingest.import_log import ImportLog, open_import_log
from jp_enterprise_query.ingest.jobs import (
    CompanyRows,
    Job,
    Sorter,
    dealt,
    marshalled,
    numbered_rows,
)
from jp_enterprise_query.ingest.recognise import inputs
from jp_enterprise_query.ingest.records import Edition, Input, ListKind
from jp_enterprise_query.ingest.sources import source_named
from jp_enterprise_query.ingest.sources.own_list import OwnList
from jp_enterprise_query.ingest.summary import ImportSummary, Outcome
from jp_enterprise_query.locations import DataFolder
from jp_enterprise_query.messages import Message, counted
from jp_enterprise_query.tables.lines import encoding_named
from jp_enterprise_query.textfiles import append_text

_SMALL_INPUT = 200_000  # bytes; imported in less time than the workers take to start
_FEW_COMPANIES = 500  # likewise
_FINISHED = "imports.jsonl"  # in state/: a line for each import that came to its end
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


class Import:
    """What the stages of one import share."""

    store: Store
    was_empty: bool
    log: ImportLog
    editions: Editions
    writer: Writer | None = None  # without one, the index is built afterwards from the files

    def __init__(
        self, folder: DataFolder, paths: Iterable[Path], options: ImportOptions, progress: Progress
    ) -> None:
        self.folder, self.paths, self.options, self.progress = folder, [*paths], options, progress
        self.headers = Headers.from_flags(options.mappings, options.capital_unit)
        self.encoding, self.today = encoding_named(options.encoding), time.strftime("%Y-%m-%d")
        self.summary = ImportSummary()
        self.held, self.draft = ExitStack(), ExitStack()  # the folder's lock, and the new index
        self.joining: list[Path] = []  # the files whose rows are joined by name
        self.has_all_parts = False  # of an edition, as only whoever fetched it can know
        self.sources: dict[str, str] = {}  # by the name of each table read
        self.put_right: set[str] = set()  # companies that an earlier import misread

    def run(self) -> ImportSummary:
        with self.held:
            rounds = _check_files(self)
            self.held.enter_context(sole_writer(self.folder))
            for self.paths in rounds:
                self.editions, self.writer = Editions(self.folder.state, self.summary.notes), None
                with self.draft:
                    for stage in _STAGES:
                        stage(self)
            _sum_up(self)
        return self.summary

    def inputs(self, path: Path, notes: list[str]) -> Generator[Input, None, None]:
        return inputs(path, self.headers, self.encoding, notes, self.options.kind, self.folder.db)


def import_files(
    folder: DataFolder | Path | str,
    paths: Sequence[Path | str] | Path | str,
    options: ImportOptions | None = None,
    progress: Progress = silent,
) -> ImportSummary:
    """Merge raw files into the corpus, in order. Run again, it finishes an interrupted import."""
    files = map(Path, [paths] if isinstance(paths, Path | str) else paths)
    return Import(DataFolder.of(folder), files, options or ImportOptions(), progress).run()


def _check_files(run: Import) -> list[list[Path]]:
    """Refuse an unreadable file before anything is written. A pipe can be read only once.

    Returns the files of each round: those that join by name wait until the others are indexed.
    """
    if run.options.index:
        ownership.check_replaceable(run.folder)
    enriching = []
    for path in run.paths:
        if str(path) != "-" and (path.is_file() or path.is_dir() or not path.exists()):
            with closing(run.inputs(path, [])) as tables:
                edition = next(tables).edition
            if run.options.prune:
                _check_prunable(edition)
            source = source_named(edition.source)
            if source.lacks_numbers and not run.options.index:
                raise BadRequest(
                    "{file} is joined through the index. Use `company import`.", file=path
                )
            enriching += [] if source.creates_companies else [path]
            run.joining += [path] if source.joins_by_name and run.options.index else []
    paths = sorted(run.paths, key=enriching.__contains__)  # after those that bring the companies
    first = [path for path in paths if path not in run.joining]
    return [first, run.joining] if first and run.joining else [paths]


def _open_folder(run: Import) -> None:
    folder = run.folder
    folder.companies.mkdir(parents=True, exist_ok=True)
    build.prepare(folder, run.progress)
    run.log = open_import_log(folder)
    is_current = ownership.is_current(folder) and build.can_update(folder)
    if run.paths == run.joining and not is_current:
        is_current = bool(build.synchronise(folder, run.progress))
    folder.unindexed.touch()
    if starts_pack := run.options.packed and not folder.pack.exists():
        Pack.create(folder.pack, folder.file_mode)
    run.store = Store(folder.companies)
    run.was_empty = is_empty = run.store.is_empty()
    if starts_pack and not is_empty:
        note = Message("The earlier files are still loose. `company pack` moves them too.")
        run.summary.notes.append(note)
    if run.options.index and (is_empty or is_current):
        # The workers hand the index what they have just written, so nothing is read back.
        run.writer = run.draft.enter_context(writing(folder, run.progress, fresh=is_empty))


def _merge_rows(run: Import) -> None:
    is_small = all(map(Path.is_file, run.paths)) and (
        sum(path.stat().st_size for path in run.paths) < _SMALL_INPUT
    )
    processes = 0 if is_small else workers.worker_count()
    pending: deque[tuple[Listing, bool]] = deque()  # each job's file, and whether it is its last

    def jobs() -> Iterator[tuple[int, Job]]:
        for position, path in enumerate(run.paths):
            tables = (_noted(run, table) for table in run.inputs(path, run.summary.notes))
            for _, of_one_edition in groupby(tables, _edition_key):
                for listing, worker, job in _jobs_of(run, of_one_edition, position, processes or 1):
                    pending.append((listing, job.is_last))
                    yield worker, job

    for outcome in _work(run, jobs(), processes):
        listing, is_last = pending.popleft()
        listing.edition.add_coverage(outcome.days, outcome.prefectures)
        listing.edition.rejected += len(outcome.rejects)
        if is_last:
            listing.edition.is_finished = True
            if source_named(listing.edition.source).has_history:  # only now are its dates known
                run.editions.enter(listing)
            run.log.enter(listing.edition)


def _update_unlisted(run: Import) -> None:
    """The companies that the newest edition of a source lacks lose what it gave them."""
    accounts = {name for name in run.sources.values() if name.startswith(ACCOUNTS)}
    unsettled = repairs.unsettled_companies(run.folder.db) if accounts else BitMap64()
    absent = [Absent(name, "", "", unsettled, only_repairs=True) for name in accounts]
    _update(run, [*absent, *run.editions.absent(run.store, run.was_empty)])
    run.editions.settle()


def _retract_false_changes(run: Import) -> None:
    for source in map(source_named, {*run.sources.values()} if run.put_right else ()):
        if isinstance(source, OwnList):
            ChangeLog(run.folder.state).retract(partial(source.was_false, run.put_right))


def _prune(run: Import) -> None:
    """Remove the companies that a source alone supplied. The others lose its own columns."""
    if not run.options.prune:
        return
    summary = run.summary
    summary.prunable, summary.pruned_sources = (
        summary.prunable or 0,
        sorted(set(run.sources.values())),
    )
    for source, gone in list(run.editions.pruned(run.store)):
        leaving = {n: its for n, its in gone.items() if suppliers(its) == [source]}
        summary.prunable += len(leaving)
        if run.options.confirmed:
            _remove(run, leaving)
            staying = gone.keys() - leaving.keys() if source_named(source).is_a_list else ()
            _update(run, [Absent(source, "", "", BitMap64(staying))])


def _publish_index(run: Import) -> None:
    run.draft.close()  # upon which `writing` checks the draft, and renames it into place
    if run.writer:
        run.summary.companies = run.writer.companies
        ownership.mark_current(run.folder)
        return
    ownership.record_written(run.folder)
    if run.options.index:
        built = build.synchronise(run.folder, run.progress)
        run.summary.companies = built.companies
        run.summary.problems += built.problems


def _sum_up(run: Import) -> None:
    summary = run.summary
    entry = {"time": time.strftime("%Y-%m-%d %H:%M:%S"), "files": run.sources} | summary.counts()
    append_text(run.folder.state / _FINISHED, json.dumps(entry, ensure_ascii=False) + "\n")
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
    if summary.written >= _MANY_FILES and not run.store.pack:
        summary.notes.append(
            Message(
                "Each company's file takes a block of the disk. `company pack` keeps them all "
                "in one file, in a fraction of the space, and later imports are faster."
            )
        )
    summary.notes += run.log.freshness().notes()


_STAGES = (
    _open_folder,
    _merge_rows,
    _update_unlisted,
    _retract_false_changes,
    _prune,
    _publish_index,
)


def _check_prunable(edition: Edition) -> None:
    if edition.is_difference:
        raise BadRequest(
            "{file} is a difference file, which lists only what changed, so <prune> would "
            "remove everything else. Use <prune> with a full file.",
            file=edition.file,
        )
    if edition.source in (FACTS, ACCOUNTS):
        raise BadRequest(
            "{file} has no name but a date or a version, so <prune> cannot tell which list it "
            "is an edition of. Name each edition like customers_2026-01.csv.",
            file=edition.file,
        )


def _noted(run: Import, table: Input) -> Input:
    if run.options.prune:
        _check_prunable(table.edition)
    run.sources[table.edition.file] = table.edition.source
    if isinstance(source := source_named(table.edition.source), OwnList):
        run.summary.taken_for[table.edition.file] = source.kind
    elif source.lacks_numbers:
        run.summary.taken_for[table.edition.file] = "licences"
    return table


def _jobs_of(
    run: Import, tables: Iterator[Input], position: int, processes: int
) -> Iterator[tuple[Listing, int, Job]]:
    """For one file's rows. A source's filings stream; any other's rows are sorted by company."""
    tables, editions = chain([first := next(tables)], tables), run.editions
    edition, source = first.edition, source_named(first.edition.source)
    listing = Listing(edition, has_all_parts=run.has_all_parts)
    edition.imported, edition.limited_to = run.today, run.log.limit_for(edition)
    if source.is_a_list:  # with other flags, it says other things
        edition.checksum = zlib.crc32(ascii(run.headers).encode())
    else:
        edition.downloaded = _day_of(run.paths[position], run.today)
    if source.adds_rows:
        tables = (
            its._replace(rows=editions.kept.keeping_rows(listing, its.rows)) for its in tables
        )

    def progress(stage: str, done: int, share: float | None) -> None:
        overall = (position + (share or 0)) / len(run.paths)
        run.progress(stage, run.summary.read + done, overall or None)

    job, done = Job([], [], source.name, edition.limited_to, edition.name), 0
    rows = numbered_rows(tables, listing, job.readers, progress)
    with Sorter() as sorter:
        companies: Iterable[CompanyRows] = ((number, [row]) for number, row in rows)
        if not source.has_history:
            sorter.add(rows)
            editions.enter(listing)
            if source.adds_rows and listing.numbers:
                sorter.add((n, marshalled(0, row)) for n, row in editions.rows_in_siblings(listing))
            companies = sorter.by_company(keep_order=source.creates_companies)
            job = job._replace(
                superseded=editions.superseded(listing),
                has_siblings=bool(editions.siblings(listing)),
                is_repeated=run.log.has_applied(edition),
            )
        for count, (worker, its) in enumerate(dealt(job, companies, processes)):
            if not count:
                run.log.enter(edition)
            if not source.has_history:
                progress(Message("Importing"), done, done / max(done + 1, edition.rows))
                done += sum(map(len, its.companies))
            yield listing, worker, its
    run.summary.read += edition.rows


def _update(run: Import, absent: Sequence[Absent]) -> None:
    if not (count := sum(len(each.numbers) for each in absent)):
        return
    processes, done = 0 if count < _FEW_COMPANIES else workers.worker_count(), 0

    def jobs() -> Iterator[tuple[int, Job]]:
        for each in absent:
            job = Job([], [], each.source, absent=each._replace(numbers=BitMap64()))
            yield from dealt(job, ((number, []) for number in each.numbers), processes or 1)

    for outcome in _work(run, jobs(), processes):
        done += outcome.companies
        run.progress(Message("Updating those that a source lacks"), done, done / count)


def _work(run: Import, jobs: Iterator[tuple[int, Job]], processes: int) -> Iterator[Outcome]:
    """Have the workers merge and write the companies, and pass on what they made to the index."""
    folder, writer, known = run.folder, run.writer, _known_sources(run.folder)
    converter = Converter(folder, run.store, run.today, known_sources=known, index=bool(writer))
    edited: list[str] = []
    try:
        with closing(workers.run(converter, jobs, processes)) as outcomes:
            for outcome in outcomes:
                run.summary.add(outcome, folder.state)
                run.put_right |= outcome.put_right
                yield outcome
                if writer:
                    writer.remove(outcome.removed)
                    writer.add(outcome.batch, replace=True)
                    edited += writer.revise(outcome.revision) if outcome.revision else ()
                    edited += writer.not_current(outcome.untouched)
    except BaseException:
        run.store.loose.clear_temporary_files()
        raise
    run.store = Store(folder.companies)  # the workers have added and moved files
    if writer:
        edited = list(filter(run.store.exists, dict.fromkeys(edited)))
        run.summary.problems += build.index_files(
            writer, folder, edited, len(edited), run.progress, replace=True
        )


def _known_sources(folder: DataFolder) -> set[str]:
    """The sources of the imports that finished."""
    sources: set[str] = set()
    log = folder.state / _FINISHED
    for line in log.read_bytes().splitlines() if log.exists() else ():
        with suppress(ValueError, KeyError, TypeError):  # cut short by a full disk
            sources.update(json.loads(line)["files"].values())
    return sources


def _remove(run: Import, companies: Mapping[int, Document]) -> None:
    summary, store = run.summary, run.store
    with store.batch(()):
        for number, document in ((f"{n:013}", its) for n, its in companies.items()):
            file = store.find(number) or ""
            if document.has_edits():
                store.copy(file, run.folder.state / "set_aside")
                summary.set_aside += 1
            store.remove(number, file)
            summary.pruned += 1
            if run.writer:
                run.writer.remove([number])


def _edition_key(table: Input) -> tuple[str, str]:
    """The sheets of one list are read as one file."""
    source = source_named(table.edition.source)
    return source.name, "" if source.is_a_list or source.lacks_numbers else table.edition.file


def _day_of(path: Path, today: str) -> str:
    """When a file was downloaded."""
    saved = time.localtime(path.stat().st_mtime) if path.is_file() else time.localtime()
    return min(today, time.strftime("%Y-%m-%d", saved))
