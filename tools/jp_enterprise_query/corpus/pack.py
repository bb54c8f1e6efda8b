"""Documents in one SQLite file, each compressed on its own. They go by the names of their files.

The pack is the only copy of its companies, so every write is a journalled transaction.
"""

import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import apsw
import zstandard

from jp_enterprise_query.corpus.loose import FOLDERS, NUMBER_SLICE
from jp_enterprise_query.errors import CompanyError
from jp_enterprise_query.messages import Message, counted
from jp_enterprise_query.textfiles import replacing

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"JPEP")
PAGE_BYTES = 8192

TABLES = f"""
    PRAGMA page_size = {PAGE_BYTES}; PRAGMA application_id = {APPLICATION_ID};
    PRAGMA user_version = {FORMAT_VERSION};
    CREATE TABLE documents (
        id INTEGER PRIMARY KEY,  -- the corporate number, with its first digit moved to the end
        folder INTEGER,  -- the code that the prefecture's folder starts with
        crc32 INTEGER,  -- of the Markdown
        zstd BLOB);  -- a frame, which names its dictionary
    CREATE TABLE dictionaries (id INTEGER PRIMARY KEY, uses INTEGER, zstd BLOB);
"""
# A row for each transaction. A copy of the pack that lacks a row was made before it.
_REVISIONS = "CREATE TABLE IF NOT EXISTS revisions (nanoseconds INTEGER)"
# Or one bad page of a dictionary would cost every document that uses it.
_SPARE_DICTIONARY = """
    CREATE TABLE IF NOT EXISTS spare_dictionaries (id INTEGER PRIMARY KEY, uses INTEGER, zstd BLOB);
    INSERT OR IGNORE INTO spare_dictionaries SELECT * FROM dictionaries WHERE id = ?
"""

_LEVEL, _DICTIONARY_BYTES = 3, 64_000
_FEWEST_SAMPLES = 500
_USES_OF_A_DICTIONARY = 40_000  # by then an import has moved on to other towns, or other fields
_BATCH = 5000  # rows read at a time, so that a scan never keeps a writer waiting
_WAIT = 600_000  # milliseconds, for another worker's transaction


class DamagedPack(CompanyError):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(path, str(cause))

    def __str__(self) -> str:
        path, cause = self.args
        return Message(
            "{path} is damaged ({cause}), and nothing more is written to it. Restore it from a "
            "backup, with the state/ and companies/ of that backup, and run `company build`. Or "
            "run `company unpack` to save what can be read. Searches work meanwhile.",
            path=path,
            cause=cause,
        )


class Entry(NamedTuple):
    folder: int
    crc32: int
    data: bytes
    is_compressed: bool = True


class Pack:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._decompressors: dict[int, zstandard.ZstdDecompressor] = {}  # by dictionary
        self._compressor = 0, zstandard.ZstdCompressor(_LEVEL)
        # Within a batch: what is known of each number, and those that are still to be written.
        self._entries: dict[str, Entry | None] = {}
        self._changed: set[str] = set()

    def __reduce__(self) -> tuple[type["Pack"], tuple[Path]]:
        return Pack, (self.path,)  # each process has its own connection

    @staticmethod
    def create(path: Path, mode: int) -> None:
        """For the folder's one writer, who also clears what a killed one began."""
        for begun in path.parent.glob(f"{path.name}.*.tmp"):
            begun.unlink()
        with _explaining(path), replacing(path) as new:
            new.touch(mode)
            with closing(apsw.Connection(str(new))) as db:
                db.execute(f"PRAGMA journal_mode = OFF; {TABLES}").fetchall()

    @cached_property
    def _db(self) -> apsw.Connection:
        # Even a reader must be able to roll back what a killed writer left.
        db = apsw.Connection(str(self.path), flags=apsw.SQLITE_OPEN_READWRITE)
        db.set_busy_timeout(_WAIT)
        db.pragma("cache_size", -32_000)
        if db.pragma("application_id") != APPLICATION_ID:
            raise DamagedPack(self.path, Message("it is not a pack of companies"))
        if db.pragma("user_version") > FORMAT_VERSION:
            raise CompanyError(
                "{path} was written by a newer release. Upgrade this program.", path=self.path
            )
        return db

    def close(self) -> None:
        if db := self.__dict__.pop("_db", None):
            db.close()

    @contextmanager
    def batch(self, numbers: Iterable[str] = ()) -> Iterator[None]:
        """These companies are read in one go, and all writes are made at the end, or none."""
        try:
            self._entries = dict.fromkeys(numbers)
            ids = sorted(map(_id, self._entries))
            with _explaining(self.path):
                query = "SELECT d.* FROM json_each(?) CROSS JOIN documents AS d ON d.id = value"
                for id_, *entry in self._db.execute(query, (str(ids),)):
                    self._entries[number_of_id(id_)] = Entry(*entry)
            yield
            if self._changed:
                with _explaining(self.path):
                    self._commit()
        finally:
            self._entries, self._changed = {}, set()

    def entry(self, number: str) -> Entry | None:
        if number in self._entries:
            return self._entries[number]
        with _explaining(self.path):
            row = self._db.execute("SELECT * FROM documents WHERE id = ?", (_id(number),)).get
        return row and Entry(*row[1:])

    def find(self, number: str) -> str | None:
        entry = self.entry(number)
        return entry and self._file(number, entry.folder)

    def stamps(self) -> Iterator[tuple[str, int]]:
        for id_, folder, crc32 in self._scan("id, folder, crc32"):
            number = number_of_id(id_)
            yield self._file(number, folder), hash((int(number), folder, crc32))

    def stamp(self, file: str) -> int:
        entry = self.entry(number := file[NUMBER_SLICE])
        return stamp_of(number, entry) if entry else 0

    def read(self, file: str) -> bytes:
        entry = self.entry(file[NUMBER_SLICE])
        if not entry or (data := self._markdown(entry)) is None:
            raise DamagedPack(self.path, Message("{file} cannot be read", file=file))
        return data

    def write(self, file: str, data: bytes) -> None:
        self._change(file, Entry(int(file[:2]), zlib.crc32(data), data, False))

    def move(self, file: str, to: str) -> None:
        self.write(to, self.read(file))

    def remove(self, file: str) -> None:
        self._change(file, None)

    def _change(self, file: str, entry: Entry | None) -> None:
        self._entries[number := file[NUMBER_SLICE]] = entry
        self._changed.add(number)

    def revisions(self) -> list[int]:
        """The time of each transaction, in their order."""
        with _explaining(self.path):
            if not self._db.table_exists(None, "revisions"):
                return []
            return [each for (each,) in self._db.execute("SELECT * FROM revisions ORDER BY rowid")]

    def check(self) -> None:
        """Read all of it. Raises DamagedPack."""
        with _explaining(self.path):
            if (verdict := self._db.execute("PRAGMA integrity_check(1)").get) != "ok":
                raise DamagedPack(self.path, verdict.splitlines()[-1])
        lost = [
            number_of_id(id_)
            for id_, *entry in self._scan("*")
            if entry[0] not in FOLDERS or self._markdown(Entry(*entry)) is None
        ]
        if lost:
            cause = Message(
                "{companies} cannot be read, starting with {number}",
                companies=counted(len(lost), "company"),
                number=lost[0],
            )
            raise DamagedPack(self.path, cause)

    def _file(self, number: str, folder: int) -> str:
        if folder not in FOLDERS:
            raise DamagedPack(self.path, Message("{number} is in no folder", number=number))
        return f"{FOLDERS[folder]}/{number}.md"

    def _scan(self, columns: str) -> Iterator[tuple[Any, ...]]:
        query, last = f"SELECT {columns} FROM documents WHERE id > ? ORDER BY id LIMIT ?", -1
        with _explaining(self.path):
            while rows := list(self._db.execute(query, (last, _BATCH))):
                if rows[-1][0] <= last:
                    raise DamagedPack(self.path, Message("its rows are out of order"))
                last = rows[-1][0]
                yield from rows

    def _markdown(self, entry: Entry) -> bytes | None:
        if not entry.is_compressed:
            return entry.data
        if (id_ := dictionary_of(entry)) not in self._decompressors:
            try:
                self._decompressors[id_] = zstandard.ZstdDecompressor(self._dictionary(id_))
            except (zstandard.ZstdError, TypeError):
                return None
        return decompressed(entry, self._decompressors[id_])

    def _dictionary(self, id_: int) -> zstandard.ZstdCompressionDict:
        with _explaining(self.path):
            data = (
                id_ and self._db.execute("SELECT zstd FROM dictionaries WHERE id = ?", (id_,)).get
            )
        return zstandard.ZstdCompressionDict(data or b"")

    def _commit(self) -> None:
        changed = sorted([(_id(number), self._entries[number]) for number in self._changed])
        written = [(id_, entry) for id_, entry in changed if entry]
        dictionary, compressor = self._compressor_for([entry.data for _, entry in written])
        rows = [(id_, e.folder, e.crc32, compressor.compress(e.data)) for id_, e in written]
        with self._transaction() as db:
            db.executemany("INSERT OR REPLACE INTO documents VALUES (?, ?, ?, ?)", rows)
            gone = [(id_,) for id_, entry in changed if not entry]
            db.executemany("DELETE FROM documents WHERE id = ?", gone)
            db.execute(
                "UPDATE dictionaries SET uses = uses + ? WHERE id = ?", (len(rows), dictionary)
            )
            db.execute(f"{_REVISIONS}; INSERT INTO revisions VALUES (?)", (time.time_ns(),))

    def _compressor_for(self, samples: list[bytes]) -> tuple[int, zstandard.ZstdCompressor]:
        """One with the newest dictionary, and that one's id."""
        newest = "SELECT max(id), uses FROM dictionaries"
        id_, uses = self._db.execute(newest).get
        if len(samples) >= _FEWEST_SAMPLES and (not id_ or uses >= _USES_OF_A_DICTIONARY):
            id_ = (id_ or 0) + 1
            with suppress(zstandard.ZstdError):  # the samples are too much alike to learn from
                learnt = zstandard.train_dictionary(
                    _DICTIONARY_BYTES, [*samples], k=200, d=8, dict_id=id_, level=_LEVEL
                )
                # Another worker may have been first, and then its dictionary serves both.
                self._db.execute(
                    "INSERT OR IGNORE INTO dictionaries VALUES (?, 0, ?)", (id_, learnt.as_bytes())
                )
                self._db.execute(_SPARE_DICTIONARY, (id_,))
            id_, _ = self._db.execute(newest).get
        if id_ and id_ != self._compressor[0]:
            self._compressor = id_, zstandard.ZstdCompressor(_LEVEL, self._dictionary(id_))
        return self._compressor

    @contextmanager
    def _transaction(self) -> Iterator[apsw.Connection]:
        db = self._db
        db.execute("BEGIN IMMEDIATE")
        try:
            yield db
            db.execute("COMMIT")
        finally:
            if db.in_transaction:
                db.execute("ROLLBACK")


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    try:
        yield
    except (apsw.CorruptError, apsw.NotADBError, apsw.SQLError, UnicodeDecodeError) as error:
        raise DamagedPack(path, error) from error
    except apsw.Error as error:
        raise CompanyError(
            "{path} could not be used ({error}); what it holds is safe. Check its permissions and "
            "the free disk space, close any program that has it open, and try again.",
            path=path,
            error=error,
        ) from error


def dictionary_of(entry: Entry) -> int:
    """Its id, or 0 for none."""
    try:
        return zstandard.get_frame_parameters(entry.data).dict_id
    except (zstandard.ZstdError, TypeError):
        return 0


def decompressed(entry: Entry, decompressor: zstandard.ZstdDecompressor) -> bytes | None:
    try:
        data = decompressor.decompress(entry.data)
    except (zstandard.ZstdError, TypeError, MemoryError, OverflowError):
        return None
    return data if zlib.crc32(data) == entry.crc32 else None


def stamp_of(number: str, entry: Entry) -> int:
    return hash((int(number), entry.folder, entry.crc32))


def _id(number: str) -> int:
    """The register is in the order of the digits after the first, so its rows stay together."""
    return int(number[1:] + number[0])


def number_of_id(id_: int) -> str:
    return f"{id_ % 10}{id_ // 10:012}"
