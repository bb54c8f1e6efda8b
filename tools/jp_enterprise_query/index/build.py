"""Bringing the index into line with the Markdown files."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from jp_enterprise_query.batches import Progress, batched, silent
from jp_enterprise_query.corpus.loose import number_in_name
from jp_enterprise_query.corpus.migrations import migrate_folder
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.corpus.store import Problem, Store
from jp_enterprise_query.errors import BadRequest, NoIndex
from jp_enterprise_query.index import ownership, workers
from jp_enterprise_query.index.batch import Batch, Preparer, StoredDocument, tables_checksum
from jp_enterprise_query.index.ownership import sole_writer
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.index.writer import Writer, writing
from jp_enterprise_query.locations import DataFolder
from jp_enterprise_query.messages import Message

_FILES_PER_JOB = 2000
_FEW_FILES = 500  # done sooner than workers start
_MOST_RETIRED = 0.3  # of all ids; past it, a rebuild reclaims their space


@dataclass(frozen=True)
class BuildSummary:
    companies: int  # in the index now
    indexed: int  # files read by this build
    removed: int  # companies that are no longer there
    rebuilt: bool
    problems: tuple[Problem, ...]


@dataclass(frozen=True)
class Difference:
    changed: list[str]  # files that the index does not hold as they are now
    gone: list[int]  # rows whose file has changed or been removed


def build(
    folder: DataFolder | Path | str, *, rebuild: bool = False, progress: Progress = silent
) -> BuildSummary:
    """Index the files added, changed or removed since last time, or with `rebuild` all of them."""
    folder = DataFolder.of(folder)
    check_has_corpus(folder)
    ownership.check_replaceable(folder)
    with sole_writer(folder):
        prepare(folder, progress)
        return synchronise(folder, progress, rebuild=rebuild)


def check_has_corpus(folder: DataFolder) -> None:
    if not (folder.companies.is_dir() or folder.pack.exists()):
        raise BadRequest(
            "There is no folder {folder}. Run `company import FILE`.", folder=folder.companies
        )


def prepare(folder: DataFolder, progress: Progress) -> None:
    """What a writer does first: the last one may have been killed, or of an earlier release."""
    ownership.check_pack(folder)
    ownership.check_no_loss(folder)
    ownership.log_checksums(folder).update()  # while the index still knows how long the log was
    if folder.unindexed.exists():
        Store(folder.companies).loose.clear_temporary_files()
    migrate_folder(folder, progress)


def synchronise(folder: DataFolder, progress: Progress, *, rebuild: bool = False) -> BuildSummary:
    """`build`, for a caller that holds the lock."""
    store, difference = Store(folder.companies), None
    if not rebuild and can_update(folder):
        with contextlib.suppress(NoIndex), Index(folder.db) as index, index.reading():
            difference = compare(index, store, progress)
            most = _MOST_RETIRED * len(index.live)
            if most > _FEW_FILES and len(difference.gone) > most:
                difference = None
    with writing(folder, progress, fresh=difference is None) as writer:
        if difference is None:
            count = sum(1 for _ in store.files())
            problems = index_files(writer, folder, store.files(), count, progress)
        else:
            count = len(difference.changed)
            writer.retire(difference.gone)
            problems = index_files(writer, folder, difference.changed, count, progress)
        writer.record_unread(count)
    ownership.mark_current(folder)
    return BuildSummary(
        companies=writer.companies,
        indexed=count,
        removed=writer.removed,
        rebuilt=difference is None,
        problems=tuple(sorted([*problems, *writer.duplicates], key=str)),
    )


def can_update(folder: DataFolder) -> bool:
    """Whether there is an index that is worth updating, rather than building again."""
    try:
        with Index(folder.db) as index:
            retired = index.row_count - len(index.live)
            needs_rebuild = retired > max(_MOST_RETIRED * index.row_count, _FEW_FILES)
            return (
                index.tables == tables_checksum()
                and index.schema.is_indexed_like(load_schema())
                and not needs_rebuild
            )
    except NoIndex:
        return False


def compare(index: Index, store: Store, progress: Progress) -> Difference:
    # A stamp covers the file's name too, so sorted stamps alone tell what is new and what is gone.
    rows = index.db.execute("SELECT iif(typeof(stamp) = 'integer', stamp, 0), id FROM companies")
    table = np.fromiter(rows, (np.int64, 2))
    table = table[table[:, 0].argsort()]
    stamps, seen = np.append(table[:, 0], 2**63 - 1), np.zeros(len(table), bool)
    changed: list[str] = []
    done = 0
    for files in batched(store.stamps(), 20_000):
        progress(Message("Looking for changes"), done, min(1, done / len(stamps)))
        now = np.array([stamp for _, stamp in files], np.int64)
        positions = np.searchsorted(stamps, now)
        same = stamps[positions] == now
        seen[positions[same]] = True
        changed += (files[position][0] for position in np.flatnonzero(~same))
        done += len(files)
    return Difference(changed, table[~seen, 1].tolist())


def index_files(
    writer: Writer,
    folder: DataFolder,
    files: Iterable[str],
    count: int,
    progress: Progress,
    *,
    replace: bool = False,
) -> list[Problem]:
    processes = workers.worker_count() if count > _FEW_FILES else 0
    jobs = ((n % (processes or 1), job) for n, job in enumerate(batched(files, _FILES_PER_JOB)))
    problems: list[Problem] = []
    read = partial(_read, Store(folder.companies), Preparer())
    with contextlib.closing(workers.run(read, jobs, processes)) as results:
        for done, (batch, found) in enumerate(results, 1):
            writer.add(batch, replace=replace)
            problems += found
            done = min(done * _FILES_PER_JOB, count)
            progress(Message("Indexing"), done, done / count)
    return problems


def _read(store: Store, preparer: Preparer, files: list[str]) -> tuple[Batch, list[Problem]]:
    stored, problems = [], []
    with store.batch(filter(None, map(number_in_name, files))):
        for file in files:
            stamp = store.stamp(file)  # first, so that an edit made meanwhile is seen next time
            document, found = store.examine(file)
            problems += found
            if document:
                stored.append(StoredDocument(document, file, stamp))
    return preparer.prepare(stored), problems
