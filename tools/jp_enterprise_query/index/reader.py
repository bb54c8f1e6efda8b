"""Reading the index. The file is never changed in place, so this takes no lock."""

import json
import os
import re
import string
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import apsw
from pyroaring import BitMap

from jp_enterprise_query.corpus.company import BETWEEN_VALUES, EXTRA, Company, Estimate, Value
from jp_enterprise_query.corpus.fields.field import Cells
from jp_enterprise_query.corpus.schema import Schema
from jp_enterprise_query.errors import NoIndex
from jp_enterprise_query.index import layout, publishing
from jp_enterprise_query.index.bit_slices import BitSlicedColumn, decode_bitmap
from jp_enterprise_query.index.layout import Damaged
from jp_enterprise_query.japanese.folding import fold_text
from jp_enterprise_query.locations import file_edition
from jp_enterprise_query.messages import Message, counted

if TYPE_CHECKING:
    from jp_enterprise_query.index.postings import Postings
    from jp_enterprise_query.index.texts import Texts
    from jp_enterprise_query.index.vocabulary import Vocabulary

REBUILD = Message("Rebuild it from the Markdown files with `company build --rebuild`.")

_FROM_ROWS = "FROM json_each(?) CROSS JOIN companies ON companies.id = value"
_LARGER_FIRST = "coalesce(employees, nullif(insured, 0)) DESC, capital_yen DESC, corporate_number"
_BATCH = 20_000  # rows whose cells are held at a time
_CACHE_KB = 16_000  # of pages; a term that lies inside a thousand words touches as many


class Index:
    """One state of the index, whatever replaces the file later. Callers never change a bitmap."""

    def __init__(self, path: Path, *, of_any_format: bool = False) -> None:
        """`of_any_format` is for a writer, which must know what it would replace.

        It may use only what every format has alike: `companies`, `log_marks` and the rows.
        """
        self.path = path
        if not path.is_file():
            raise NoIndex(
                "There is no index at {path}. Load data with `company fetch --prefecture 鳥取` or "
                "`company import FILE`, index Markdown files with `company build`, or try <demo>.",
                path=path,
            )
        self.edition = path, file_edition(publishing.newest(path))  # first, so no import is missed
        self._bitmaps: dict[layout.BitmapKey, BitMap] = {}
        self._keys: dict[tuple[str, str], list[Any]] = {}
        self._stated: Index | None = None  # only in the view with estimates
        with self.reading():
            self.db = _connect(path)
            self.db.pragma("cache_size", -_CACHE_KB)
            self.format: int = self.db.pragma("user_version")
            if self.db.pragma("application_id") != layout.APPLICATION_ID:
                raise NoIndex(
                    "{path} is not an index of companies. Check <db>. {advice}",
                    path=path,
                    advice=REBUILD,
                )
            if self.format != layout.FORMAT_VERSION and not of_any_format:
                raise NoIndex(
                    "The index at {path} was made by another release. Run `company build`.",
                    path=path,
                )
            try:
                meta = {k: json.loads(value) for k, value in self.db.execute("SELECT * FROM meta")}
                self.companies = Path(os.path.normpath(path.parent / meta["companies"]))
                self.log_marks: dict[str, list[int]] = meta.get("log", {})  # how far it is indexed
                if not of_any_format:
                    self._read_meta(meta)
            except (KeyError, TypeError, ValueError) as error:
                raise Damaged(Message("its description is unreadable")) from error
            self.live = self.known(layout.LIVE)

    def _read_meta(self, meta: dict[str, Any]) -> None:
        if meta["tokenizer"] != layout.TOKENIZER:
            raise NoIndex(
                "The index at {path} was made by another tokenizer. {advice}",
                path=self.path,
                advice=REBUILD,
            )
        self.schema = Schema(meta["schema"])
        self.tables: int = meta["tables"]
        self.row_count: int = meta["ids"]  # retired rows too
        self.unread_files: int = meta["unread_files"]  # at the last build
        self.words: int = meta["words"]
        self.sources: dict[str, str] = meta["sources"]

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Turn whatever a damaged file causes into the error that says what to do."""
        try:
            yield
        except apsw.CantOpenError as error:
            raise NoIndex(
                "{path} cannot be opened. Check its permissions.", path=self.path
            ) from error
        except (apsw.Error, Damaged, UnicodeDecodeError) as error:
            raise NoIndex(
                "The index at {path} is damaged ({error}). {advice}",
                path=self.path,
                error=error,
                advice=REBUILD,
            ) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.db.close(True)

    @property
    def warnings(self) -> list[str]:
        """What any answer from this index should own up to."""
        if not self.unread_files:
            return []
        files = counted(self.unread_files, "broken Markdown file")
        return [
            Message("The index leaves out {files}. Run `company verify` to see why.", files=files)
        ]

    @cached_property
    def with_estimates(self) -> "Index":
        """The same index, in which an estimate stands in for a value that is not stated."""
        if self._stated:
            return self
        view = copy(self)
        view._stated, view._bitmaps, view._keys = self, {}, {}
        return view

    @property
    def stated(self) -> "Index":
        return self._stated or self

    def having(self, field: str, key: str | int) -> BitMap:
        if (field, key) not in self._bitmaps:
            found = self.db.execute(
                "SELECT rows FROM bitmaps WHERE field IN (?, ?) AND key = ?",
                (*self._sides(field), key),
            )
            first, *others = [decode_bitmap(data) for (data,) in found] or [BitMap()]
            self._bitmaps[field, key] = first.union(*others) if others else first
        return self._bitmaps[field, key]

    def _sides(self, field: str) -> tuple[str, str]:
        return field, layout.ESTIMATED + field if self._stated else field

    def estimated(self, field: str) -> BitMap:
        """The rows whose value is an estimate."""
        return self.known(layout.ESTIMATED + field) if self._stated else BitMap()

    def bounded(self, field: str) -> BitMap:
        return self.having(field, layout.BOUNDED)

    def known(self, field: str) -> BitMap:
        return self.having(field, layout.KNOWN)

    def lacking(self, field: str) -> BitMap:
        return self.having(field, layout.LACKING)

    @cached_property
    def own_columns(self) -> list[str]:
        """The headers of the columns under `extra`, in the order in which they were loaded."""
        found = self.db.execute(
            "SELECT field FROM bitmaps WHERE field GLOB 'extra.*' AND key = ? ORDER BY rowid",
            (layout.KNOWN,),
        )
        return [field.removeprefix(EXTRA) for (field,) in found]

    def keys(self, field: str, starting: str = "") -> list[Any]:
        """A category's values in order, or the digits that a number uses."""
        if (field, starting) not in self._keys:
            found = self.db.execute(
                """SELECT DISTINCT key FROM bitmaps
                   WHERE field IN (?, ?) AND key BETWEEN ? AND ? ORDER BY key""",
                (*self._sides(field), starting or 0, starting + "\U0010ffff"),  # numbers come first
            )
            self._keys[field, starting] = [key for (key,) in found]
        return self._keys[field, starting]

    def bit_slices(self, field: str) -> BitSlicedColumn:
        return BitSlicedColumn(self.known(field), _Digits(self, field))

    def count_companies(self) -> int:
        return int(self.db.execute("SELECT count(*) FROM companies").get)

    def check_integrity(self) -> None:
        if (verdict := self.db.execute("PRAGMA integrity_check(1)").get) != "ok":
            raise Damaged(verdict)
        for (data,) in self.db.execute("SELECT rows FROM bitmaps"):
            if not decode_bitmap(data) <= self.live:
                raise Damaged(Message("a filter lists rows that are gone"))
        if self.count_companies() != len(self.live):
            raise Damaged(Message("its tables disagree on the number of companies"))

    def files(self, rows: Iterable[int]) -> list[str]:
        """Each row's file within the folder of companies."""
        from jp_enterprise_query.japanese.municipalities import folder_name

        found = self.columns(rows, "file", "prefecture", "corporate_number")
        return [file or f"{folder_name(place)}/{number}.md" for _, file, place, number in found]

    def rows_of(self, numbers: Iterable[str]) -> dict[str, int]:
        return ids_of(self.db, numbers)

    def columns(self, rows: Iterable[int], *names: str) -> apsw.Cursor:
        """The id and these columns of each row, in the order given."""
        return self.db.execute(_selecting(names), (as_json(rows),))

    def cells(self, field: str, rows: BitMap) -> Iterator[Cells]:
        """What these rows store of one field, be it the description, a batch at a time."""
        for start in range(0, len(rows), _BATCH):
            batch = rows[start : start + _BATCH]
            if field in self.schema and self.schema[field].is_body:
                yield batch, list(self.texts.descriptions(batch).values())
            else:
                # One array is read in half the time of its rows. CROSS JOIN keeps their order.
                query = f"SELECT json_group_array({_column(field)}) {_FROM_ROWS}"
                stored = json.loads(self.db.execute(query, (as_json(batch),)).get)
                if len(stored) != len(batch):
                    raise Damaged(Message("rows are missing"))
                estimated = list(batch & self.estimated(field))  # which no column holds
                for row, company in zip(estimated, self.companies_at(estimated), strict=True):
                    stored[batch.rank(row) - 1] = company.estimates[field].value
                yield batch, stored

    def sorted_by(
        self, field: str, rows: BitMap, descending: bool, offset: int, count: int
    ) -> Iterator[int]:
        """Some of these rows in SQL's order of a field, and then the larger first."""
        column = _column(field)
        if field == "address" and rows <= self.known(field):
            from jp_enterprise_query.japanese.streets import in_street_order

            self.db.create_scalar_function(
                "in_street_order", lambda *its: in_street_order(*map(str, its))
            )
            column = "in_street_order(address, coalesce(city, ''))"
        order = f"{column} {'DESC' * descending}, {_LARGER_FIRST}"
        found = self.db.execute(
            f"SELECT companies.id {_FROM_ROWS} ORDER BY {order} LIMIT ? OFFSET ?",
            (as_json(rows), count, offset),
        )
        return (row for (row,) in found)

    def larger_first(self, rows: Iterable[int]) -> list[int]:
        query = f"SELECT companies.id {_FROM_ROWS} ORDER BY {_LARGER_FIRST}"
        return [row for (row,) in self.db.execute(query, (as_json(rows),))]

    def companies_at(
        self, rows: Sequence[int], *, described: bool = False, bounded: Container[str] = ()
    ) -> list[Company]:
        """An estimate that is only a bound is given for the fields in `bounded`."""
        names = self.schema.columns
        descriptions = self.texts.descriptions(rows) if described else {}
        companies = []
        guessed = ["guess"] if self._stated else []
        for row, extra, *fields in self.columns(rows, "extra", *names, *guessed):
            guess = fields.pop() if guessed else None
            values = {k: value for k, value in zip(names, fields, strict=True) if value is not None}
            for field in self.schema.encoded:
                if field.name in values:
                    values[field.name] = field.from_sql(values[field.name])
            if description := descriptions.get(row):
                values["description"] = description
            if extra:
                for header, text in json.loads(extra).items():
                    is_several = BETWEEN_VALUES in text
                    values[EXTRA + header] = (
                        tuple(text.split(BETWEEN_VALUES)) if is_several else text
                    )
            companies.append(
                self._estimating(values, guess, bounded) if guessed else Company(values)
            )
        if len(companies) != len(rows):
            raise Damaged(Message("rows are missing"))
        return companies

    def _estimating(
        self, values: dict[str, Value], guess: str | None, bounded: Container[str]
    ) -> Company:
        code, _, basis = (guess or "").partition("\t")
        found = self.schema.estimates(values, Estimate(code, basis) if guess else None)
        return Company(values, {n: e for n, e in found.items() if n in bounded or not e.is_bound})

    def named(self, tokens: Sequence[str], *, prefix: bool = False) -> BitMap:
        """The rows that have this phrase in `names`."""
        return self.matching_names(layout.fts_phrase(tuple(tokens)) + "*" * prefix)

    def identified(self, text: str) -> BitMap:
        """The company that has this corporate number or securities code."""
        text = fold_text(text).strip()
        if re.fullmatch("t?[0-9 -]{13,16}", text):
            return BitMap(self.rows_of([re.sub("[t -]", "", text)]).values())
        if re.fullmatch(r"[1-9][0-9a-z][0-9][0-9a-z]0?(\.t)?", text):
            return self.schema["securities_code"].compare(self, "=", [text]).test(self.live)[0]
        return BitMap()

    def with_any_name(self, keys: Iterable[str]) -> BitMap:
        """The rows that have one of these keys as a whole name."""
        query = " OR ".join(layout.fts_phrase([layout.WHOLE_NAME + key]) for key in keys)
        return self.matching_names(query) if query else BitMap()

    def matching_names(self, query: str) -> BitMap:
        listed = self.db.execute("SELECT json_group_array(rowid) FROM names(?)", (query,)).get
        return BitMap(json.loads(listed)) & self.live

    def with_name(self, key: str, *, whole: bool = False) -> BitMap:
        """The rows with this key in one of their names, or as the whole of one."""
        return self.named([layout.WHOLE_NAME + key] if whole else list(key))

    def in_town(self, city: str, town: str) -> BitMap:
        """The rows whose town's key starts so."""
        return self.named([layout.town_token(city, town)], prefix=True)

    def without_town(self, city: str) -> BitMap:
        """The rows whose town's key is empty, or does not start in Japanese."""
        starts = (self.in_town(city, c) for c in string.ascii_lowercase + string.punctuation)
        return self.named([layout.town_token(city, "")]).union(*starts)

    # A search by filters alone needs none of these three, and does not pay for importing them.

    @cached_property
    def postings(self) -> "Postings":
        from jp_enterprise_query.index.postings import Postings

        self.db.execute(layout.VOCABULARY_VIEWS)
        return Postings(self.db)

    @cached_property
    def vocabulary(self) -> "Vocabulary":
        from jp_enterprise_query.index.vocabulary import Vocabulary

        return Vocabulary(self.db)

    @cached_property
    def texts(self) -> "Texts":
        from jp_enterprise_query.index.texts import Texts

        return Texts(self.db)


def _connect(path: Path) -> apsw.Connection:
    while True:
        file = publishing.newest(path)
        # SQLite takes no host, so a network share has four slashes.
        uri = re.sub("^file://(?!/)", "file:////", file.absolute().as_uri())
        try:
            return apsw.Connection(
                f"{uri}?immutable=1", flags=apsw.SQLITE_OPEN_READONLY | apsw.SQLITE_OPEN_URI
            )
        except apsw.CantOpenError:
            if publishing.newest(path) == file:  # else a writer has just moved it
                raise


class _Digits(Sequence[BitMap]):
    """A number's bitmaps, each read when it is first needed."""

    def __init__(self, index: Index, field: str) -> None:
        self._index, self._field = index, field
        self._width: int = max(index.keys(field), default=-1) + 1

    def __len__(self) -> int:
        return self._width

    def __getitem__(self, bit: Any) -> Any:
        if bit >= self._width:
            raise IndexError(bit)
        return self._index.having(self._field, bit)


@lru_cache(maxsize=64)  # a match reads one company at a time
def _selecting(names: tuple[str, ...]) -> str:
    return f"SELECT {', '.join(map(_column, ('id', *names)))} {_FROM_ROWS}"


def _column(name: str) -> str:
    """A field in SQL. A user's header may hold anything: it is quoted for JSON, then for SQL."""
    if not name.startswith(EXTRA):
        return f'companies."{name}"'
    path = "$." + json.dumps(name.removeprefix(EXTRA), ensure_ascii=False)
    return f"extra ->> {apsw.format_sql_value(path)}"


def ids_of(db: apsw.Connection, numbers: Iterable[str]) -> dict[str, int]:
    """The ids of those corporate numbers that are here."""
    found = db.execute(
        """SELECT corporate_number, companies.id
           FROM json_each(?) CROSS JOIN companies ON corporate_number = value""",
        (json.dumps(list(numbers)),),
    )
    return dict(found.fetchall())  # type: ignore[arg-type]


def as_json(rows: Iterable[int]) -> str:
    return str(list(rows))
