"""One admitted request: its data, its caller's defaults and lists, and the notes so far."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any

from jp_enterprise_query.agent import folders
from jp_enterprise_query.agent.governance import Limits
from jp_enterprise_query.agent.personal import Personal, load_personal
from jp_enterprise_query.files.locations import DataFolder
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.filters.arguments import read_number, texts
from jp_enterprise_query.search.filters.request import Filters, from_flags
from jp_enterprise_query.search.page import Page
from jp_enterprise_query.search.searcher import Searcher
from jp_enterprise_query.service.caller import Caller
from jp_enterprise_query.service.defaults import with_defaults

FICTIONAL = "These companies are fictional: they come from the bundled sample."

# Filters by their flags' names, with their values as typed: {"location": ["東京"]}. Beside those
# of `Filters` there are `id`, the lists `ids` and `exclude`, and `no_personal`.
TypedFilters = Mapping[str, Any]
NO_FILTERS: TypedFilters = MappingProxyType({})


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
        self.notes = [FICTIONAL] if caller.data.demo else []
        self.outcome = "done"  # for the log
        self._open_index = open_index
        self._is_personal = True
        self._defaults: Mapping[str, object] = {}
        self._unresolved: dict[str, int] = {}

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
        if db and not data and not self.limits.scope and companies.is_dir():
            state = companies.with_name("state")
            state = state if state.is_dir() else self.folder.state
            self.folder = DataFolder(companies, state, self.folder.db)
        return Searcher(self.folder, index)

    @property
    def synonyms(self) -> Path:
        return folders.skill_file(self.caller.skill, "memory/synonyms.txt")

    @cached_property
    def personal(self) -> Personal | None:
        return load_personal() if self._is_personal else None

    def filters(self, typed: TypedFilters) -> Filters:
        """With the caller's default filters and blacklist, and each list read."""
        flags = dict(typed)
        self._is_personal = not flags.pop("no_personal", False)
        if self.personal:
            flags, self._defaults = with_defaults(flags, self.personal)
        numbers, ids, exclude = (texts(flags.pop(name, ())) for name in ("id", "ids", "exclude"))
        arguments = from_flags(flags)
        if numbers or ids:
            arguments["ids"] = (*corporate_numbers(numbers), *self.listed("ids", ids))
        if exclude:
            arguments["exclude"] = self.listed("exclude", exclude)
        if self.personal and self.personal.blacklist:
            arguments["blacklist"] = self.personal.blacklist
        return Filters(**arguments)

    def listed(self, flag: str, sources: Sequence[str]) -> list[str]:
        """The corporate numbers in the lists given to --ids, --exclude or --like."""
        numbers: list[str] = []
        for source in sources:
            name, _, project = source.partition(":")
            if name == "favorites" and not Path(source).is_file():
                from jp_enterprise_query.agent.favorites import read_favorites

                numbers += (favorite.number for favorite in read_favorites(project or None))
                continue
            from jp_enterprise_query.search.lists.listed import read_list

            found = read_list(self.searcher.index, Path(source), excluding=flag == "exclude")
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


def corporate_numbers(typed: Sequence[str]) -> list[str]:
    return [read_number(text) for each in typed for text in each.split(",")]
