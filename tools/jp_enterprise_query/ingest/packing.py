"""Moving documents between loose files and the pack, byte for byte.

A document is safe in its new place before it leaves the old, so a second run finishes the work.
"""

import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from jp_enterprise_query import textfiles
from jp_enterprise_query.batches import Progress, batched, silent
from jp_enterprise_query.corpus.loose import FOLDERS, NUMBER_SLICE, LooseFiles, is_filed, number_of
from jp_enterprise_query.corpus.pack import DamagedPack, Pack
from jp_enterprise_query.corpus.store import Problem, Store
from jp_enterprise_query.errors import BadRequest, CompanyError
from jp_enterprise_query.index import build, ownership
from jp_enterprise_query.index.ownership import sole_writer
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.index.writer import Restamp, writing
from jp_enterprise_query.ingest.recovery import salvage
from jp_enterprise_query.locations import DataFolder
from jp_enterprise_query.messages import Message, counted

_FILES_PER_BATCH = 5000
_BYTES_PER_FILE = 4096


@dataclass(frozen=True)
class PackSummary:
    packed: int  # files that this run moved
    loose: int  # those that are left
    problems: tuple[Problem, ...]


def pack(folder: DataFolder, progress: Progress = silent) -> PackSummary:
    """A file stays loose if it is broken, has a name of its own, or shares its number."""
    build.check_has_corpus(folder)
    ownership.check_replaceable(folder)
    with sole_writer(folder):
        build.prepare(folder, progress)
        problems = build.synchronise(folder, progress).problems
        if not folder.pack.exists():
            Pack.create(folder.pack, folder.file_mode)
        store, packed = Store(folder.companies), 0
        store.loose.clear_temporary_files()
        assert store.pack
        with Index(folder.db) as index, index.reading():
            unread, total = build.compare(index, store, progress).changed, len(index.live)
        contested = {number_of(store.loose, file) for file in unread}
        files = (file for file in _filed(store.loose) if file[NUMBER_SLICE] not in contested)
        with writing(folder, progress, fresh=False) as writer:
            for batch in batched(files, _FILES_PER_BATCH):
                progress(Message("Packing"), packed, packed / (total or 1))
                writer.restamp(moved := _move_into(store.pack, store.loose, batch))
                packed += len(moved)
        for name in FOLDERS.values():
            store.loose.remove_if_empty(name)
        ownership.mark_current(folder)
        return PackSummary(packed, sum(1 for _ in store.loose.files()), problems)


def _filed(loose: LooseFiles) -> Iterator[str]:
    for folder, names in loose.folders():
        in_pack_order = sorted(names, key=lambda name: name[1:])
        yield from filter(is_filed, (folder + name for name in in_pack_order))


def _move_into(pack: Pack, loose: LooseFiles, files: list[str]) -> list[Restamp]:
    stamps = {}
    with pack.batch():
        for file in files:
            before = loose.stamp(file)
            pack.write(file, loose.read(file))
            stamps[file] = Restamp(file[NUMBER_SLICE], before, pack.stamp(file))
    moved = []
    for file, restamp in stamps.items():
        if loose.stamp(file) == restamp.old:  # or somebody has just saved it
            loose.remove(file)
            moved.append(restamp)
    return moved


def unpack(folder: DataFolder, numbers: Sequence[str]) -> list[str]:
    """The file of each company, written unless it is there already. The pack keeps its copies."""
    build.check_has_corpus(folder)
    with sole_writer(folder):
        ownership.check_no_loss(folder)
        store = Store(folder.companies)
        files = {number: file for number in numbers if (file := store.find(number))}
        if missing := [number for number in numbers if number not in files]:
            raise BadRequest(
                "{number} is not in {folder}, so nothing was unpacked.",
                number=missing[0],
                folder=folder.root,
            )
        for file in files.values():
            if store.pack and not store.loose.exists(file):
                store.loose.write(file, store.pack.read(file))
        return list(files.values())


def unpack_all(folder: DataFolder, progress: Progress = silent) -> int:
    """Make the folder a loose one, and count the files written. A damaged pack is kept."""
    build.check_has_corpus(folder)
    ownership.check_owner(folder)
    with sole_writer(folder):
        store = Store(folder.companies)
        if not store.pack:
            ownership.check_no_loss(folder)
            return 0
        store.loose.clear_temporary_files()
        try:
            store.pack.check()
        except DamagedPack:
            raise CompanyError(salvage(folder, partial(_check_room, folder))) from None
        ownership.check_no_loss(folder)
        ownership.log_checksums(folder).update()
        total, written = sum(1 for _ in store.packed_stamps()), 0
        _check_room(folder, total)
        folder.companies.mkdir(exist_ok=True)
        build.synchronise(folder, progress)
        with writing(folder, progress, fresh=False) as writer:
            for batch in batched(store.packed_stamps(), _FILES_PER_BATCH):
                progress(Message("Unpacking"), written, written / total)
                writer.restamp(_copy_out(store.pack, store.loose, dict(batch)))
                written += len(batch)
        store.loose.flush()  # before their only other copy goes
        store.pack.close()
        ownership.forget_pack(folder)
        textfiles.remove(folder.pack)
        ownership.mark_current(folder)
        return written


def _copy_out(pack: Pack, loose: LooseFiles, stamps: dict[str, int]) -> list[Restamp]:
    with pack.batch(file[NUMBER_SLICE] for file in stamps):
        for file in stamps:
            loose.write(file, pack.read(file))
    return [Restamp(file[NUMBER_SLICE], old, loose.stamp(file)) for file, old in stamps.items()]


def _check_room(folder: DataFolder, files: int) -> None:
    needed = files * _BYTES_PER_FILE + (folder.db.stat().st_size if folder.db.exists() else 0)
    if (free := shutil.disk_usage(folder.root).free) < needed:
        raise CompanyError(
            "{files} need about {needed:,.1f} GB, and {folder} has {free:,.1f} GB free. Free some "
            "disk space, or unpack only some numbers.",
            files=counted(files, "file"),
            needed=needed / 1000000000.0,
            folder=folder.root,
            free=free / 1000000000.0,
        )
