"""One admitted request: its data, its caller's defaults and lists, and the notes so far."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from jp_enterprise_query.claude.governance import PAGE_CHARACTERS, PAGE_ROWS, Limits
from jp_enterprise_query.claude.skill import skill_file
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.locations import DataFolder, pack_beside
from jp_enterprise_query.messages import Message
from jp_enterprise_query.personal.preferences import Personal, load_personal
from jp_enterprise_query.search.filters import (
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
from jp_enterprise_query.service.caller import Caller
from jp_enterprise_query.service.defaults import defaults_for

if TYPE_CHECKING:
    from jp_enterprise_query.search.lists import ListRow

FICTIONAL = Message("These companies are fictional: they come from the bundled sample.")

# Filters by their flags' names, with their values as typed: {"location": ["東京"]}.
FilterFlags = Mapping[str, Any]
NO_FILTERS: FilterFlags = MappingProxyType({})
# The flags beside those of `Filters`. They need the caller's files, so they are read here.
CALLER_FLAGS = {
    "id": FilterSpec(texts, "NUMBER", "A corporate number. Repeat for more."),
    "ids": FilterSpec(
        texts, "FILE", "Only the companies of a list, - (stdin) or favorites[:PROJECT]."
    ),
    "exclude": FilterSpec(texts, "FILE", "Leave out a list's companies."),
    "no_personal": FilterSpec(switch, help="Ignore your default filters and blacklist."),
}


class RequestContext(ExitStack):
    def __init__(
        self,
        caller: Caller,
        command: str,
        folder: DataFolder,
        limits: Limits,
        open_index: Callable[[Path], Index],
    ) -> None:
        super().__init__()
        self.caller, self.command, self.folder, self.limits = caller, command, folder, limits
        self.notes: list[str] = [FICTIONAL] if caller.data.demo else []
        self.outcome = "done"  # for the log
        self._open_index = open_index
        self._defaults: Mapping[str, Any] = {}
        self._unresolved: dict[str, int] = {}
        self._listed_rows: dict[str, list[ListRow]] = {}  # each company's, in the lists of --ids
        self._lists: dict[str, Sequence[str]] = {}

    @cached_property
    def searcher(self) -> Searcher:
        data, db, demo = self.caller.data
        if demo:
            from jp_enterprise_query.service.demo import prepare_demo

            prepare_demo(self.folder)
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

    def filters(self, typed: FilterFlags) -> Filters:
        """With the caller's default filters and blacklist, and each list read."""
        flags = dict(typed)
        if flags.pop("no_personal", False):
            self.personal = None
        if self.personal:
            self._defaults = defaults_for(self.searcher.index, flags, self.personal)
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
                "{error}\n{preferences} adds {names}; --no-personal ignores it.",
                error=error,
                preferences=preferences,
                names=names,
            ) from None

    def lasting_lists(self) -> dict[str, list[str]]:
        """The lists of the last `filters` that can be read again from anywhere, unlike a pipe."""
        lists = {
            flag: [each if _is_favorites(each) else str(Path(each).absolute()) for each in its]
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
            from jp_enterprise_query.search.lists import PageCaps, read_list

            sizes = {DEFAULT_LIMIT, self.limits.page_rows or PAGE_ROWS}
            found = read_list(
                self.searcher.index,
                Path(source),
                excluding=flag == "exclude",
                caps=PageCaps(sizes, PAGE_CHARACTERS),
                rows_by_number=self._listed_rows if flag == "ids" else None,
            )
            numbers += found.numbers
            self._unresolved[flag] = self._unresolved.get(flag, 0) + found.unresolved
            self.notes += found.notes
        return numbers

    def annotated(self, page: Page) -> Page:
        """The page with what was learnt before it was searched for."""
        applied: dict[str, Any] = dict(page.applied)
        for flag, count in self._unresolved.items():
            applied[flag] = {**applied.get(flag, {}), "unresolved": count}
        if self._defaults:
            applied["default_filters"] = self._defaults
        self.outcome = f"{page.total} companies"
        return replace(page, applied=applied, notes=(*self.notes, *page.notes))


def _is_favorites(source: str) -> bool:
    return source.partition(":")[0] == "favorites" and not Path(source).is_file()


def _is_lasting(source: str) -> bool:
    return _is_favorites(source) or (Path(source).is_file() and not source.startswith("/dev/"))


def read_numbers(typed: Sequence[str]) -> list[str]:
    return [read_number(text) for each in typed for text in each.split(",")]
