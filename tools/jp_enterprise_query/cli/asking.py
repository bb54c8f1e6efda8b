"""From what was typed to what is meant: an open index, Filters and a View."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from jp_enterprise_query.agent.governance import Call, governed
from jp_enterprise_query.agent.personal import Personal, load_personal
from jp_enterprise_query.cli.app import command_line
from jp_enterprise_query.cli.options import DataFlags, FilterFlags, OutputFlags, ViewFlags
from jp_enterprise_query.cli.output import Output
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.search.filters.request import Filters, read_number
from jp_enterprise_query.search.page import DEFAULT_LIMIT, Page, View
from jp_enterprise_query.search.searcher import Searcher

FICTIONAL = "These companies are fictional: they come from the bundled sample"

_NOT_DEFAULTS = ("id", "ids", "no_personal")


@contextmanager
def asking(operation: str, where: DataFlags) -> Iterator["Asking"]:
    """The frame of every command that reads the index."""
    if where.demo and (where.data or where.db):
        raise BadRequest("--demo has its own data. Drop either it or --data.")
    with governed(operation, command_line(), data=where.data, db=where.db, demo=where.demo) as call:
        if where.demo:
            from jp_enterprise_query.cli.demo import prepare_demo

            prepare_demo(call.folder)
        with Searcher(call.folder) as searcher, searcher.index.reading():
            if where.db and not where.data:
                searcher.folder = call.follow(searcher.index.companies)
            yield Asking(call, searcher, [FICTIONAL] if where.demo else [])


class Asking:
    """One request. What it learns on the way is added to the page that it shows."""

    def __init__(self, call: Call, searcher: Searcher, notes: list[str]) -> None:
        self.call, self.searcher, self.notes = call, searcher, notes
        self._is_personal = True
        self._defaults: dict[str, object] = {}
        self._unresolved: dict[str, int] = {}

    @cached_property
    def _personal(self) -> Personal | None:
        return load_personal() if self._is_personal else None

    def filters(self, flags: FilterFlags) -> Filters:
        self._is_personal = not flags.no_personal
        if self._personal:
            flags = self._with_defaults(flags, self._personal)
        ids = [*corporate_numbers(flags.id or []), *self.listed("ids", flags.ids or [])]
        return Filters(
            location=tuple(flags.location or ()),
            industry=tuple(flags.industry or ()),
            sub_industry=tuple(flags.sub_industry or ()),
            funding_stage=tuple(flags.funding_stage or ()),
            status=tuple(flags.status or ()),
            legal_form=tuple(flags.legal_form or ()),
            min_employees=flags.min_employees,
            max_employees=flags.max_employees,
            min_capital_yen=_yen(flags.min_capital, "--min-capital"),
            max_capital_yen=_yen(flags.max_capital, "--max-capital"),
            founded_after=flags.founded_after,
            founded_before=flags.founded_before,
            name=flags.name,
            ids=tuple(ids) if flags.id or flags.ids else None,
            exclude=tuple(self.listed("exclude", flags.exclude)) if flags.exclude else None,
            blacklist=tuple(self._personal.blacklist) or None if self._personal else None,
            include_unknown=flags.include_unknown,
            include_closed=flags.include_closed,
        )

    def _with_defaults(self, flags: FilterFlags, personal: Personal) -> FilterFlags:
        changes = {}
        for name, value in personal.default_filters.items():
            try:
                typed = _as_flag(name, value)
            except ValueError as error:
                raise BadRequest(f"{personal.preferences_path}: {name} {error}.") from None
            if getattr(flags, name) is FilterFlags._field_defaults[name]:
                changes[name], self._defaults[name] = typed, typed
        return flags._replace(**changes)

    def listed(self, flag: str, sources: list[str]) -> list[str]:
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

    def output(self, flags: OutputFlags, paging: ViewFlags) -> Output:
        language = self._personal.language if self._personal else None
        return Output(flags, paging, self.searcher, self.call, language)

    def view(self, output: Output) -> View:
        flags = output.paging
        if flags.all and flags.limit is not None:
            raise BadRequest("--all and --limit contradict each other. Drop one.")
        if flags.count_only and output.file and not flags.group_by and output.format != "json":
            raise BadRequest("--count has no rows for --out to write. Drop one of them.")
        limit = flags.limit
        if flags.count_only or flags.group_by is not None:
            limit = 0
        elif limit is None and not (flags.all or output.file):
            limit = (self._personal and self._personal.page_size) or DEFAULT_LIMIT
        most = None if output.file else self.call.page_rows
        if most and (limit is None or limit > most):
            limit = most
            self.notes.append(f"A page has at most {most} rows: go on with --offset, or use --out")
        is_grouped = flags.group_by is not None
        if is_grouped and (flags.sort or flags.offset or flags.limit is not None):
            self.notes.append("All groups are shown: --sort, --limit and --offset are for rows")
        return View(
            sort=None if is_grouped else flags.sort,
            limit=limit,
            offset=flags.offset,
            group_by=() if flags.group_by is None else tuple(flags.group_by.split(",")),
            descriptions=output.wants("description"),
            excerpts=output.wants("excerpt", by_default=True),
        )

    def annotated(self, page: Page) -> Page:
        applied: dict[str, Any] = dict(page.applied)
        for flag, count in self._unresolved.items():
            applied[flag] = {**applied.get(flag, {}), "unresolved": count}
        if self._defaults:
            applied["default_filters"] = self._defaults
        self.call.result = f"{page.total} companies"
        return replace(page, applied=applied, notes=(*self.notes, *page.notes))


def corporate_numbers(typed: list[str]) -> list[str]:
    return [read_number(text) for each in typed for text in each.split(",")]


def _yen(typed: str | None, flag: str) -> int | None:
    if typed is None:
        return None
    from jp_enterprise_query.japanese.amounts import read_yen

    try:
        return read_yen(typed, unit=10_000)
    except ValueError as error:
        raise BadRequest(
            f"{flag} {typed[:40]!r} is not an amount ({error}). Write 1000 for 1,000万円, or 1億."
        ) from None


def _as_flag(name: str, value: object) -> Any:
    """A default filter as its flag would have been given."""
    if name not in FilterFlags._fields or name in _NOT_DEFAULTS:
        names = [field for field in FilterFlags._fields if field not in _NOT_DEFAULTS]
        raise ValueError(f"is not one of the filters {', '.join(names)}")
    kind = FilterFlags.__annotations__[name].__origin__
    if kind == list[str] | None and not isinstance(value, bool):
        return value if isinstance(value, list) else [value]
    if kind == int | None and str(value).isdecimal():
        return int(str(value))
    if kind != int | None and isinstance(value, kind if kind is bool else str):
        return value
    raise ValueError(f"cannot be {value!r}")
