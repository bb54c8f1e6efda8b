"""Going on after a loss: saving what a damaged pack holds, and accepting what is gone.

Either way the folder stops claiming the files whose companies it lost. Each shows as a gap until
it is imported again, and `company fetch` downloads it anew.
"""

import shutil
import time
from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from types import NoneType
from typing import Any, NamedTuple

import apsw
from pyroaring import BitMap64
from zstandard import ZstdCompressionDict, ZstdDecompressor, ZstdError

from jp_enterprise_query.batches import Progress, silent
from jp_enterprise_query.corpus import migrations
from jp_enterprise_query.corpus.loose import FOLDERS, NUMBER_SLICE, usual_file
from jp_enterprise_query.corpus.pack import (
    PAGE_BYTES,
    TABLES,
    Entry,
    Pack,
    decompressed,
    dictionary_of,
    number_of_id,
    stamp_of,
)
from jp_enterprise_query.corpus.store import Store
from jp_enterprise_query.errors import CompanyError, NoIndex
from jp_enterprise_query.index import build, ownership
from jp_enterprise_query.index.ownership import sole_writer
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.ingest.import_log import ImportLog
from jp_enterprise_query.locations import DataFolder
from jp_enterprise_query.messages import Message, counted, joined
from jp_enterprise_query.textfiles import write_text

_PAGE_COUNT = slice(28, 32)  # of a SQLite file's header; at 0, the file's size tells
_PAGE_OF_ROWS = b"\x0d"  # its first byte
# A damaged pointer can lead far past the end of the file, which is an IOError.
_UNREADABLE = apsw.CorruptError, apsw.IOError, apsw.TooBigError, UnicodeDecodeError
_ONE_PAGE = "CREATE TABLE page (id INTEGER PRIMARY KEY, folder, crc32, zstd)"
_OPEN_PAGE = """
    PRAGMA writable_schema = ON; UPDATE sqlite_schema SET rootpage = ? WHERE name = 'page';
    PRAGMA writable_schema = RESET
"""


class AcceptedLoss(NamedTuple):
    companies: int  # that the index no longer holds
    months: list[str]  # of the change log


def accept_loss(folder: DataFolder, progress: Progress = silent) -> AcceptedLoss:
    """Take the pack and the change log as they are, and bring the state and the index into line."""
    ownership.check_owner(folder)
    if not (lost_pack := ownership.pack_loss(folder)):
        build.check_has_corpus(folder)
    with sole_writer(folder):
        ownership.check_pack(folder)
        months = ownership.log_checksums(folder).accept_loss()
        before = len(_indexed(folder)[0])
        if lost_pack:
            folder.companies.mkdir(exist_ok=True)
            folder.unindexed.touch()
            _disown(folder, ownership.time_of_older_pack(folder))
        build.prepare(folder, progress)
        after = build.synchronise(folder, progress).companies
        return AcceptedLoss(max(0, before - after), months)


def salvage(folder: DataFolder, check_room: Callable[[int], None]) -> str:
    """Write out what can be read of a damaged pack, and say what could not."""
    store, (numbers, stamps) = Store(folder.companies), _indexed(folder)
    check_room(len(numbers))
    for file, data in readable_files(folder.pack, stamps):
        number = file[NUMBER_SLICE]
        if data or stamps is None:  # a damaged row's number may be wrong too
            numbers.add(int(number))
        if data and not store.inventory.find(number):
            store.loose.write(file, data)
            store.inventory.add(number, file)
    store.loose.flush()  # since the user is told to take the pack away
    lost = [each for n in numbers if not store.inventory.find(each := f"{n:013}")]
    is_whole = not lost and stamps is not None and not folder.unindexed.exists()
    _disown(folder, None if is_whole else 0)
    report = [
        Message(
            "{pack} is damaged, and was kept. Of {companies}, {saved:,} now have loose files, and "
            "{lost:,} could not be read.",
            pack=folder.pack,
            companies=counted(len(numbers), "company"),
            saved=len(numbers) - len(lost),
            lost=len(lost),
        )
    ]
    if lost:
        write_text(listed := folder.state / "lost.txt", "".join(f"{n}\n" for n in lost))
        report.append(Message("Their numbers are in {file}.", file=listed))
    if stamps is None:
        report.append(Message("With no index to compare, more may be lost."))
    advice = (
        Message("Move the pack out of {folder}, and run `company build`.", folder=folder.root)
        if is_whole
        else Message(
            "Move the pack out of {folder}, and import or fetch your sources again to bring back "
            "the rest.",
            folder=folder.root,
        )
    )
    return joined([*report, advice], " ")


def _indexed(folder: DataFolder) -> tuple[BitMap64, set[int] | None]:
    """The index's numbers, and its stamps if there is one."""
    with (
        suppress(NoIndex, ValueError),
        Index(folder.db, of_any_format=True) as index,
        index.reading(),
    ):
        numbers = BitMap64(int(n) for _, n in index.columns(index.live, "corporate_number"))
        return numbers, {stamp for _, stamp in index.columns(index.live, "stamp")}
    return BitMap64(), None


def _disown(folder: DataFolder, since: float | None) -> None:
    """Stop expecting the pack, and mark the imports from that time's day on as unfinished."""
    if since is not None:
        day = time.strftime("%Y-%m-%d", time.localtime(since)) if since else ""
        ImportLog(folder.state).disown(day)
        (folder.state / "fetched.json").unlink(missing_ok=True)
        # The companies are as they were earlier, so who may leave a source is looked up again.
        (folder.state / migrations.MARKER).unlink(missing_ok=True)
    ownership.forget_pack(folder)


def readable_files(
    path: Path, indexed: Container[int] | None
) -> Iterator[tuple[str, bytes | None]]:
    """Each file that the pack shows, maybe twice, with its Markdown unless that is lost.

    `indexed` has the index's stamps. They tell a current row from one on a page that was freed.
    Any of SQLite's inner pages may be the damaged one, so a copy gets a sound header, and each page
    of rows is opened as a table itself.
    """
    with _copy_of(path) as copy, closing(Pack(copy)) as pack:
        dictionaries = _dictionaries(copy)
        for id_, *cells in _rows(copy, int, int, bytes):
            if not 0 < id_ < 10**13:
                continue
            number, found = number_of_id(id_), Entry(*cells)
            is_current = indexed is not None and stamp_of(number, found) in indexed
            try:
                entry = pack.entry(number) or (found if is_current else None)
            except CompanyError:
                entry = found if is_current or indexed is None else None
            if entry:
                folder = FOLDERS.get(entry.folder)
                file = f"{folder}/{number}.md" if folder else usual_file(number, None)
                yield file, _markdown(number, entry, dictionaries[dictionary_of(entry)])


def _dictionaries(copy: Path) -> defaultdict[int, list[ZstdDecompressor]]:
    """By id, one for each copy of the dictionary that is left."""
    found = defaultdict(list, {0: [ZstdDecompressor()]})
    for id_, _, data, _ in _rows(copy, int, bytes, NoneType):
        with suppress(ZstdError):
            found[id_].append(ZstdDecompressor(ZstdCompressionDict(data)))
    return found


def _markdown(number: str, entry: Entry, decompressors: list[ZstdDecompressor]) -> bytes | None:
    readings = filter(None, (decompressed(entry, each) for each in decompressors))
    return next((data for data in readings if number.encode() in data), None)  # the id may be wrong


@contextmanager
def _copy_of(path: Path) -> Iterator[Path]:
    """With the first page of an empty pack, whose tables start on the same pages."""
    with closing(apsw.Connection(":memory:")) as empty:
        empty.execute(TABLES + _ONE_PAGE)
        sound = bytearray(empty.serialize("main"))
    sound[_PAGE_COUNT] = bytes(4)
    copy = path.with_name(f"{path.name}.salvage.tmp")
    try:
        copy.touch(0o600)
        shutil.copyfile(path, copy)
        with copy.open("r+b") as file:
            file.write(sound[:PAGE_BYTES])
            file.truncate(max(len(sound), copy.stat().st_size))
        yield copy
    finally:
        copy.unlink(missing_ok=True)


def _rows(copy: Path, *types: type) -> Iterator[tuple[Any, ...]]:
    """A page does not name its table, so the types of a row's cells tell."""
    with closing(apsw.Connection(str(copy))) as db:
        db.execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF").fetchall()
        for page in _pages_of_rows(copy):
            db.execute(_OPEN_PAGE, (page,))
            yield from (row for row in _rows_of_page(db) if tuple(map(type, row[1:])) == types)


def _pages_of_rows(copy: Path) -> list[int]:
    with copy.open("rb") as file:
        pages = enumerate(iter(lambda: file.read(PAGE_BYTES), b""), 1)
        return [number for number, page in pages if page.startswith(_PAGE_OF_ROWS)]


def _rows_of_page(db: apsw.Connection) -> list[tuple[Any, ...]]:
    with suppress(*_UNREADABLE):
        return list(db.execute("SELECT * FROM page"))
    rows: list[tuple[Any, ...]] = []
    with suppress(*_UNREADABLE):
        # By position, since a damaged id would mislead a search for its neighbours.
        for position in range(db.execute("SELECT count(*) FROM page").get):
            with suppress(*_UNREADABLE):
                rows += db.execute("SELECT * FROM page LIMIT 1 OFFSET ?", (position,))
    return rows
