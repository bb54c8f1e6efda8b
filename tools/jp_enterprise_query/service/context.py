"""One admitted request: its data, its caller's defaults and lists, and the notes so far."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from jp_enterprise_query.claude.skill import skill_file
from jp_enterprise_query.errors import BadRequest, NoIndex
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.locations import DataFolder, bundled, pack_beside
from jp_enterprise_query.messages import Message
from jp_enterprise_query.personal.preferences import Personal, load_personal
from jp_enterprise_query.search.clause import Clause
from jp_enterprise_query.search.field_names import find_field
from jp_enterprise_query.search.filters import (
    FILTERS,
    FLAGS,
    Filters,
    FilterSpec,
    clauses,
    from_flags,
    read_number,
    switch,
    texts,
)
from jp_enterprise_query.search.page import DEFAULT_LIMIT, Page
from jp_enterprise_query.search.searcher import Searcher
from jp_enterprise_query.service.caller import PAGE_CHARACTERS, PAGE_ROWS, Caller, Limits
from jp_enterprise_query.textfiles import locked

if TYPE_CHECKING:
    from jp_enterprise_query.search.lists import Listed, ListRow

_SAMPLE = bundled("data/sample/enterprises_all.md")
FICTIONAL = Message("These companies are fictional: they come from the bundled sample.")

# Filters by their flags' names, with their values as typed: {"location": ["東京"]}.
FilterFlags = Mapping[str, Any]
NO_FILTERS: FilterFlags = MappingProxyType({})
FILTER_FLAGS = {flag: FILTERS[name] for flag, name in FLAGS.items()} | {
    # These are not part of `Filters`. They need the caller's files, so they are read here.
    "id": FilterSpec(texts, "NUMBER", "A corporate number. Repeat for more."),
    "ids": FilterSpec(
        texts, "FILE", "Only the companies of a file, - (stdin), favorites[:PROJECT] or list:NAME."
    ),
    "exclude": FilterSpec(texts, "FILE", "Leave out a list's companies."),
    "no_personal": FilterSpec(switch, help="Ignore your default filters and blacklist."),
}


class Context(ExitStack):
    def __init__(self, caller: Caller, command: str, open_index: Callable[[Path], Index]) -> None:
        super().__init__()
        self.caller, self.command, self.limits = caller, command, Limits()
        self.notes: list[str] = [FICTIONAL] if caller.data.demo else []
        self.outcome = "done"  # for the log
        self._open_index = open_index
        self._defaults: Mapping[str, Any] = {}
        self._unresolved: dict[str, int] = {}
        self._listed_rows: dict[str, list[ListRow]] = {}  # each company's, in the lists of --ids
        self._lists: dict[str, Sequence[str]] = {}

    @cached_property
    def folder(self) -> DataFolder:
        return self.caller.folder()

    @cached_property
    def searcher(self) -> Searcher:
        data, db, demo = self.caller.data
        if demo:
            _prepare_demo(self.folder)
        index = self._open_index(self.folder.db)
        self.enter_context(index.reading())
        # An index that is named alone leads to the files that it was built from.
        companies = index.companies.absolute()
        has_corpus = companies.is_dir() or pack_beside(companies).exists()
        if db and not data and not self.limits.scope and has_corpus:
            state = companies.with_name("state")
            state = state if state.is_dir() else self.folder.state
            self.folder = DataFolder(companies, state, self.folder.db)
        return Searcher(self.folder, index)

    @property
    def synonyms(self) -> Path:
        return skill_file(self.caller.skill, "memory/synonyms.txt")

    @cached_property
    def personal(self) -> Personal | None:
        return load_personal()

    def filters(self, typed: FilterFlags, implied: Sequence[str] = ()) -> Filters:
        """With the caller's default filters and blacklist, and each list read.

        A default also gives way to the flags that a query has `implied`.
        """
        flags = dict(typed)
        if flags.pop("no_personal", False):
            self.personal = None
        if self.personal:
            given = dict.fromkeys(implied, ()) | flags
            self._defaults = _defaults_for(self.searcher.index, given, self.personal)
            where = [*clauses(flags.get("where", ())), *self._defaults.get("where", ())]
            flags |= {**self._defaults, "where": where}
            self.enter_context(self._naming_defaults(self.personal.preferences_path))
        numbers, ids, exclude = (texts(flags.pop(name, ())) for name in ("id", "ids", "exclude"))
        self._lists = {"id": numbers, "ids": ids, "exclude": exclude}
        arguments = from_flags(flags)
        if numbers or ids:
            arguments["ids"] = (*read_numbers(numbers), *self.listed("ids", ids))
        if exclude:
            arguments["exclude"] = self.listed("exclude", exclude)
        if self.personal and self.personal.blacklist:
            arguments["blacklist"] = self.personal.blacklist
        return Filters(**arguments)

    @contextmanager
    def _naming_defaults(self, preferences: Path) -> Iterator[None]:
        """An error may be about a filter that was never typed."""
        try:
            yield
        except BadRequest as error:
            if not self._defaults:
                raise
            names = ", ".join(self._defaults)
            raise BadRequest(
                "{error}\n{preferences} adds {names}; <no_personal> ignores it.",
                error=error,
                preferences=preferences,
                names=names,
            ) from None

    def lasting_lists(self) -> dict[str, list[str]]:
        """The lists of the last `filters` that can be read again from anywhere, unlike a pipe."""
        lists = {
            flag: [str(Path(each).absolute()) if Path(each).is_file() else each for each in its]
            for flag, its in self._lists.items()
            if flag != "id" and its and all(map(_is_lasting, its))
        }
        return lists | ({"id": list(self._lists["id"])} if "ids" in lists else {})

    def listed_cells(self) -> dict[str, dict[str, str]]:
        """By company, the user's own cells in the lists of --ids."""
        found: dict[str, dict[str, list[str]]] = {}
        for number, rows in self._listed_rows.items():
            for heading, cell in (pair for row in rows for pair in row.own_cells().items()):
                found.setdefault(number, {}).setdefault(heading, []).append(cell)
        return {
            number: {heading: "; ".join(dict.fromkeys(its)) for heading, its in cells.items()}
            for number, cells in found.items()
        }

    def listed(self, flag: str, sources: Sequence[str]) -> list[str]:
        """The corporate numbers in the lists given to --ids, --exclude or --like."""
        numbers: list[str] = []
        for source in sources:
            if _is_favorites(source):
                from jp_enterprise_query.personal.favorites import read_favorites

                project = source.partition(":")[2] or None
                numbers += (favorite.number for favorite in read_favorites(project))
                continue
            found = self._read_list(source, flag)
            numbers += found.numbers
            self._unresolved[flag] = self._unresolved.get(flag, 0) + found.unresolved
            self.notes += found.notes
        return numbers

    def _read_list(self, source: str, flag: str) -> "Listed":
        from jp_enterprise_query.search.lists import PageCaps, read_list, resolve

        index, excluding = self.searcher.index, flag == "exclude"
        if _is_saved(source):
            from jp_enterprise_query.personal.lists import find_list, listed_rows

            saved = find_list(source.partition(":")[2])
            return resolve(
                index, saved.name, listed_rows(saved, self.searcher), excluding=excluding
            )
        usual = (self.personal and self.personal.page_size) or DEFAULT_LIMIT
        sizes = {DEFAULT_LIMIT, usual, self.limits.page_rows or PAGE_ROWS}
        return read_list(
            index,
            Path(source),
            excluding=excluding,
            caps=PageCaps(sizes, PAGE_CHARACTERS),
            rows_by_number=self._listed_rows if flag == "ids" else None,
        )

    def annotated(self, page: Page) -> Page:
        """The page with what was learnt before it was searched for."""
        applied: dict[str, Any] = dict(page.applied)
        for flag, count in self._unresolved.items():
            applied[flag] = {**applied.get(flag, {}), "unresolved": count}
        if self._defaults:
            applied["default_filters"] = self._defaults
        self.outcome = f"{page.total} companies"
        return replace(page, applied=applied, notes=(*self.notes, *page.notes)).with_fewest_notes()


def _is_favorites(source: str) -> bool:
    return source.partition(":")[0] == "favorites" and not Path(source).is_file()


def _is_saved(source: str) -> bool:
    return source.startswith("list:") and not Path(source).is_file()


def _is_lasting(source: str) -> bool:
    is_a_file = Path(source).is_file() and not source.startswith("/dev/")
    return is_a_file or _is_favorites(source) or _is_saved(source)


def read_numbers(typed: Sequence[str]) -> list[str]:
    return [read_number(text) for each in typed for text in each.split(",")]


def split_companies(typed: Sequence[str]) -> list[str]:
    """Commas part numbers and codes, but may stand in a name: Rakuten Group, Inc."""
    parts = (
        each.split(",") if re.search(r"\d{3}\w ?, ?T?\d{3}", each) else [each] for each in typed
    )
    return [text for its in parts for text in its]


def _defaults_for(index: Index, flags: Mapping[str, Any], personal: Personal) -> dict[str, Any]:
    """A default gives way to its own flag, and to a --where on its field.

    A default `where` gives way clause by clause, to any filter on the same field.
    """
    if not personal.default_filters:
        return {}
    by_where = {_key(index, clause) for clause in clauses(flags.get("where", ()))}
    by_flag = {find_field(index, field).key for field in _fields_of(flags)}
    used: dict[str, Any] = {}
    for flag, value in personal.default_filters.items():
        try:
            value = _checked(flag, value)
            if flag == "where":
                value = [str(c) for c in clauses(value) if _key(index, c) not in by_where | by_flag]
            elif flag in flags or any(
                find_field(index, f).key in by_where for f in _fields_of([flag])
            ):
                continue
        except (BadRequest, ValueError) as error:
            raise BadRequest(
                "The default {flag} in {path} is unusable; <no_personal> ignores it.\n{error}",
                flag=flag,
                path=personal.preferences_path,
                error=error,
            ) from None
        used |= {flag: value} if value != [] else {}
    return used


def _key(index: Index, clause: Clause) -> str:
    return find_field(index, clause.field).key


def _fields_of(flags: Iterable[str]) -> Iterator[str]:
    return filter(None, (FILTERS[FLAGS[flag]].field for flag in flags if flag in FLAGS))


def _checked(flag: str, value: Any) -> Any:
    """The value as `applied` shows it."""
    if flag == "exclude":
        return list(texts(value))
    read = Filters(**from_flags({flag: value})).to_json()
    return read.get(flag, value) if FLAGS[flag] == flag else value  # else it is in another unit


def _prepare_demo(folder: DataFolder) -> None:
    """The bundled sample is imported into the user's cache on first use."""
    if _is_demo_ready(folder):
        return
    import shutil

    from jp_enterprise_query.ingest.importer import import_files

    folder.root.mkdir(parents=True, exist_ok=True)
    with locked(folder.root / "preparing"):  # other first callers wait, rather than fail
        if not _is_demo_ready(folder):
            shutil.rmtree(folder.companies, ignore_errors=True)
            import_files(folder, [_SAMPLE])
            (folder.root / "edition").write_text(_demo_edition())


def _is_demo_ready(folder: DataFolder) -> bool:
    with suppress(OSError, NoIndex), Index(folder.db):
        return (folder.root / "edition").read_text() == _demo_edition()
    return False


def _demo_edition() -> str:
    import zlib

    return str(zlib.crc32(_SAMPLE.read_bytes() + bundled("data/schema.yaml").read_bytes()))
