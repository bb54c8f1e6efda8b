"""Reading all that is left of a damaged pack.

SQLite finds a row through the header and the inner pages of its table, and any of those may be
the damaged one. So a copy gets a sound header, and each page of rows is opened as a table itself.
"""

import shutil
from collections import defaultdict
from collections.abc import Container, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from types import NoneType
from typing import Any

import apsw
from zstandard import ZstdCompressionDict, ZstdDecompressor, ZstdError

from jp_enterprise_query.corpus.file_names import FOLDERS, usual_file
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
from jp_enterprise_query.errors import CompanyError

_PAGE_COUNT = slice(28, 32)  # of a SQLite file's header; at 0, the file's size tells
_PAGE_OF_ROWS = b"\x0d"  # its first byte
# A damaged pointer can lead far past the end of the file, which is an IOError.
_UNREADABLE = apsw.CorruptError, apsw.IOError, apsw.TooBigError, UnicodeDecodeError
_ONE_PAGE = "CREATE TABLE page (id INTEGER PRIMARY KEY, folder, crc32, zstd)"
_OPEN_PAGE = """
    PRAGMA writable_schema = ON; UPDATE sqlite_schema SET rootpage = ? WHERE name = 'page';
    PRAGMA writable_schema = RESET
"""


def readable_files(
    path: Path, indexed: Container[int] | None
) -> Iterator[tuple[str, bytes | None]]:
    """Each file that the pack shows, maybe twice, with its Markdown unless that is lost.

    `indexed` has the index's stamps. They tell a current row from one on a page that was freed.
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
