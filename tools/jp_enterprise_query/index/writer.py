"""Writing the index: companies go into a draft, which takes its place once it is checked."""

import json
import shutil
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import apsw
from pyroaring import BitMap, BitMap64

from jp_enterprise_query.batches import Progress
from jp_enterprise_query.corpus.change_log import ChangeLog, Marks
from jp_enterprise_query.corpus.loose import usual_file
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.corpus.store import Problem
from jp_enterprise_query.errors import CompanyError, NoIndex
from jp_enterprise_query.index import frequent, layers, layout, publishing
from jp_enterprise_query.index.batch import Batch, Revision, Rows, tables_checksum
from jp_enterprise_query.index.bitmaps import Bitmaps
from jp_enterprise_query.index.reader import REBUILD, Index, as_json, ids_of
from jp_enterprise_query.index.vocabulary import Vocabulary
from jp_enterprise_query.locations import DataFolder, relative_path
from jp_enterprise_query.messages import Message
from jp_enterprise_query.textfiles import flush

_FTS_TABLES = ("docs", "pairs", "names")
_FTS_BUFFER = 24 * 2**20
_SMALL_UPDATE = 0.02  # of the rows; past it, counting frequent terms afresh is faster than adding

# A draft that fails is thrown away, so it needs no journal.
_SETTINGS = """
    PRAGMA page_size = 8192; PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF;
    PRAGMA cache_size = -120000;
"""


class Restamp(NamedTuple):
    """A company whose document was moved as it is."""

    number: str
    old: int
    new: int


class Writer:
    def __init__(self, folder: DataFolder, draft: Path, fresh: bool) -> None:
        self._folder, self._draft, self._fresh = folder, draft, fresh
        self._schema = load_schema()
        self._connection: apsw.Connection | None = None
        self._bitmaps = Bitmaps()
        self._words: set[str] = set()
        self._sources: dict[str, str] = {}
        self._retired = BitMap()
        self._retired_numbers = BitMap64()
        self.removed = 0  # companies that left, rather than changed; known once finished
        self._first_new = self._next = 0
        self._unread_files = 0
        self._log, self._marks = ChangeLog(folder.state), Marks()
        self.duplicates: list[Problem] = []

    @property
    def has_begun(self) -> bool:
        return self._connection is not None

    def has_work(self) -> bool:
        """The log may grow, or be edited, while no company changes."""
        if self._fresh or self.has_begun:
            return True
        with Index(self._folder.db) as index:
            return index.log_marks != self._log.marks()

    @property
    def live(self) -> BitMap:
        return self._bitmaps.live

    @property
    def companies(self) -> int:
        """How many the index holds, once the work is published."""
        with Index(self._folder.db) as index:
            return len(index.live)

    @property
    def _db(self) -> apsw.Connection:
        return self._begin()

    def _begin(self) -> apsw.Connection:
        """The draft is made on first use, so an update that changes nothing copies nothing."""
        if self._connection is None:
            self._draft.touch(0o600 if self._folder.db.exists() else self._folder.file_mode)
            if not self._fresh:
                shutil.copyfile(publishing.newest(self._folder.db), self._draft)
            self._connection = db = apsw.Connection(str(self._draft))
            db.execute(_SETTINGS).fetchall()
            if self._fresh:
                self._create(db)
            else:
                self._load(db)
            db.execute(layout.VOCABULARY_VIEWS + "BEGIN")
        return self._connection

    def _create(self, db: apsw.Connection) -> None:
        db.execute(layout.tables(self._schema))
        # One merge at the end costs less than many on the way.
        for table in _FTS_TABLES:
            db.executemany(
                f"INSERT INTO {table} ({table}, rank) VALUES (?, ?)",
                [("hashsize", _FTS_BUFFER), ("automerge", 0), ("crisismerge", 1000)],
            )

    def _load(self, db: apsw.Connection) -> None:
        self._bitmaps.load(db)
        meta = {key: json.loads(value) for key, value in db.execute("SELECT * FROM meta")}
        self._first_new = self._next = meta["ids"]
        self._sources = meta["sources"]
        self._unread_files = meta["unread_files"]
        self._marks = meta["log"]

    def add(self, batch: Batch, *, replace: bool) -> None:
        """Append companies. Unless they `replace` those of their number, a clash is reported."""
        if not batch.rows.numbers:
            return
        db, columns = self._db, batch.rows.columns
        ids = range(self._next, self._next + len(batch.rows.numbers))
        first, self._next = ids.start, ids.stop
        if replace and not self._fresh:
            self.remove(batch.rows.numbers)
        insert = f"""INSERT OR IGNORE INTO companies (id, {", ".join(map(_quoted, columns))})
                     VALUES (?{", ?" * len(columns)})"""
        before = db.total_changes()
        db.executemany(insert, zip(ids, *columns.values(), strict=True))
        if db.total_changes() - before < len(ids):
            for row in zip(ids, *columns.values(), strict=True):
                if self._settle_clash(dict(zip(["id", *columns], row, strict=True)), replace):
                    db.execute(insert, row)
        db.executemany(
            "INSERT INTO docs (rowid, description, name) VALUES (?, ?, ?)",
            zip(ids, batch.description_words, batch.name_words, strict=True),
        )
        pairs = compress(enumerate(batch.pairs, first), batch.pairs)
        db.executemany("INSERT INTO pairs (rowid, pair) VALUES (?, ?)", pairs)
        db.executemany(
            "INSERT INTO names (rowid, name) VALUES (?, ?)", enumerate(batch.names, first)
        )
        db.executemany(
            "INSERT INTO texts VALUES (?, ?)", [(first + row, data) for row, data in batch.texts]
        )
        if batch.dictionary:
            db.execute("INSERT OR IGNORE INTO dictionaries VALUES (?, ?)", batch.dictionary)
        self._bitmaps.add(batch.rows.bitmaps, first)
        Vocabulary(db).gather(batch.words - self._words)  # now, while the workers are busy too
        self._words |= batch.words
        self._note_sources(batch.rows)

    def revise(self, revision: Revision) -> list[str]:
        """Change rows where they are. Returns the files whose earlier state was never indexed."""
        db, rows = self._db, revision.rows
        found = db.execute(
            """SELECT companies.id, stamp
               FROM json_each(?) LEFT JOIN companies ON corporate_number = value""",
            (json.dumps(rows.numbers),),
        )
        ids = [
            row if stamp == old else -1
            for (row, stamp), old in zip(found, revision.old_stamps, strict=True)
        ]
        # Leaving the number alone spares its B-tree.
        given = {name: its for name, its in rows.columns.items() if name != "corporate_number"}
        others = db.execute("SELECT name FROM pragma_table_info('companies') WHERE cid > 0")
        cleared = [name for (name,) in others if name not in rows.columns]
        changes = [f"{_quoted(name)} = ?" for name in given]
        changes += (f"{_quoted(name)} = NULL" for name in cleared)
        db.executemany(
            f"UPDATE companies SET {', '.join(changes)} WHERE id = ?",
            zip(*given.values(), ids, strict=True),
        )
        self._bitmaps.replace(rows.bitmaps, ids)
        self._note_sources(rows)
        return [file for file, row in zip(revision.files, ids, strict=True) if row < 0]

    def _note_sources(self, rows: Rows) -> None:
        for source, date in rows.sources.items():
            self._sources[source] = max(date, self._sources.get(source, ""))

    def _settle_clash(self, new: dict[str, Any], replace: bool) -> bool:
        """Retire either the new row or the one that holds its number. True if it is to go in."""
        number, new_id = new["corporate_number"], new["id"]
        old_id, old_file, prefecture = self._db.execute(
            "SELECT id, file, prefecture FROM companies WHERE corporate_number = ?", (number,)
        ).get
        if old_id == new_id:
            return False
        if not replace:
            # The file in its usual place wins, so that an update and a rebuild choose alike.
            old = bool(old_file), old_file or usual_file(number, prefecture)
            ours = bool(new["file"]), new["file"] or usual_file(number, new.get("prefecture"))
            (_, kept), (_, ignored) = sorted([old, ours])
            self.duplicates.append(
                Problem(ignored, 2, Message("ignored: {kept} has the same number", kept=kept))
            )
            if old < ours:
                self._retired.add(new_id)
                return False
        self.retire([old_id])
        return True

    def retire(self, rows: Iterable[int]) -> None:
        if gone := BitMap(rows):
            found = self._db.execute(
                """DELETE FROM companies WHERE id IN (SELECT value FROM json_each(?))
                   RETURNING corporate_number""",
                (as_json(gone),),
            )
            self._retired_numbers.update(int(number) for (number,) in found)
            self._retired |= gone

    def restamp(self, moved: Iterable[Restamp]) -> None:
        self._db.executemany(
            "UPDATE companies SET stamp = ?3 WHERE corporate_number = ?1 AND stamp = ?2", moved
        )

    def not_current(self, stamps: dict[str, tuple[str, int]]) -> list[str]:
        """Of these files, given with their stamps by number, those that the index is behind."""
        if not stamps or self._fresh:
            return []
        with Index(self._folder.db) as index, index.reading():
            held = {stamp for _, stamp in index.columns(index.rows_of(stamps).values(), "stamp")}
        return [file for file, stamp in stamps.values() if stamp not in held]

    def record_unread(self, files_tried: int) -> None:
        """Keep count of the files that gave no company, so that searches can own up to them."""
        unread = files_tried - (self._next - self._first_new)
        if not self._fresh and not self.has_begun:
            with Index(self._folder.db) as index:
                if index.unread_files == unread:
                    return
        self._begin()
        self._unread_files = unread

    def remove(self, numbers: Sequence[str]) -> None:
        if numbers:
            self.retire(ids_of(self._db, numbers).values())

    def finish(self, progress: Progress) -> None:
        db = self._db
        progress(Message("Writing the filters"), 0, None)
        self.removed = sum(
            not db.execute("SELECT 1 FROM companies WHERE corporate_number = ?", (str(n),)).get
            for n in self._retired_numbers
        )
        is_small = self._next - self._first_new <= _SMALL_UPDATE * self._first_new
        self._bitmaps.band_names(db, self._first_new if is_small else 0)
        with ThreadPoolExecutor(1) as thread:  # which runs while SQLite sorts and merges
            reading = thread.submit(layers.read_tail, self._log, self._marks)
            Vocabulary(db).add_gathered()
            self._merge_text(is_small, progress)
            progress(Message("Indexing the changes"), 0, None)
            tail = reading.result()
        layers.add_tail(db, self._bitmaps, self._log, tail, self._first_new)
        self._marks = tail.marks
        self._bitmaps.write(db, self._retired)
        self._write_meta()
        db.execute("COMMIT")
        if not is_small:
            frequent.recount(
                db, lambda done, of: progress(Message("Counting words"), done, done / of)
            )
        self.close()

    def _merge_text(self, is_small: bool, progress: Progress) -> None:
        db = self._db
        if is_small:
            frequent.extend(db, self._words, self._first_new)
            for table in _FTS_TABLES:  # a bounded share of the merging, so segments stay few
                db.execute(f"INSERT INTO {table} ({table}, rank) VALUES ('merge', 200)")
        else:
            progress(Message("Merging the text index"), 0, None)
            merges = (
                f"INSERT INTO {table} ({table}) VALUES ('optimize');" for table in _FTS_TABLES
            )
            db.execute("".join(merges))

    def _write_meta(self) -> None:
        meta = {
            "tokenizer": layout.TOKENIZER,
            "schema": self._schema.declared,
            "tables": tables_checksum(),
            "ids": self._next,
            "words": self._bitmaps.total_words(),
            "sources": self._sources,
            "unread_files": self._unread_files,
            "log": self._marks,
            "companies": relative_path(self._folder.companies, self._folder.db.parent),
        }
        self._db.executemany(
            "INSERT OR REPLACE INTO meta VALUES (?, ?)",
            [(key, json.dumps(value)) for key, value in meta.items()],
        )

    def close(self) -> None:
        if self._connection:
            self._connection.close(True)


def _quoted(column: str) -> str:
    return f'"{column}"'


@contextmanager
def writing(folder: DataFolder, progress: Progress, *, fresh: bool) -> Iterator[Writer]:
    """Yield a writer on an empty index or a copy of the present one, and publish its work."""
    draft = folder.db.with_name(f"{folder.db.name}.draft")
    draft.parent.mkdir(parents=True, exist_ok=True)
    draft.unlink(missing_ok=True)
    writer = Writer(folder, draft, fresh)
    try:
        yield writer
        if writer.has_work():
            writer.finish(progress)
            _check(draft, len(writer.live))
            writer.close()
            flush(draft)
            publishing.publish(draft, folder.db)
        else:
            publishing.move_in(folder.db)
    except (apsw.CorruptError, layout.Damaged) as error:
        raise NoIndex(
            "The index at {index} is damaged ({error}). {advice}",
            index=folder.db,
            error=error,
            advice=REBUILD,
        ) from error
    except apsw.Error as error:
        raise CompanyError(
            "The index could not be written ({error}); the last good one is untouched. Free some "
            "disk space and run the command again, or run `company build --rebuild`.",
            error=error,
        ) from error
    finally:
        writer.close()
        draft.unlink(missing_ok=True)


def _check(draft: Path, expected: int) -> None:
    with Index(draft) as index:
        if not len(index.live) == index.count_companies() == expected:
            raise CompanyError("The new index failed its check. Run `company build --rebuild`.")
