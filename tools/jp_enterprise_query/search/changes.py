"""What has happened since a date to the companies that pass some filters."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count, product
from pathlib import Path

from pyroaring import BitMap

from jp_enterprise_query.corpus.change_log import (
    KIND_LABELS,
    KINDS,
    Change,
    ChangeLog,
    LogChecksums,
    newest_first,
    without_repeats,
)
from jp_enterprise_query.corpus.company import Company
from jp_enterprise_query.corpus.fields import dates as days
from jp_enterprise_query.corpus.fields.field import Field, union
from jp_enterprise_query.corpus.freshness import Freshness
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index import layout
from jp_enterprise_query.index.changes import day_number, read_logged
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.messages import SEMICOLON, Message, argument, hint, joined
from jp_enterprise_query.search import advice
from jp_enterprise_query.search.conditions import among, conditions, named_prefectures
from jp_enterprise_query.search.facets import facets
from jp_enterprise_query.search.filters import Filters
from jp_enterprise_query.search.groups import (
    CHANGE_AXES,
    Grouping,
    bands_of,
    count_groups,
    count_parts,
    counts_changes,
    fields_grouped_by,
    make_grouping,
    parts_of,
)
from jp_enterprise_query.search.order import first
from jp_enterprise_query.search.page import Group, Hit, Page, View
from jp_enterprise_query.search.selection import count_estimates, select


class History:
    """The changes of some kinds in a period, counted by the index's layers and read from the log.

    A withdrawn number has no row to filter, but counts if it is among the `listed` ones.
    """

    def __init__(
        self,
        index: Index,
        log: ChangeLog,
        period: tuple[str, str],
        kinds: Sequence[str],
        listed: Sequence[str],
    ) -> None:
        self._index, self._log, self._kinds = index, log, kinds
        self._first_day, self._last_day = period
        self._marks = index.log_marks if log.continues(index.log_marks) else {}
        unindexed = [
            change
            for month, start in log.grown(self._marks).items()
            if month >= self._first_day[:7]
            for _, change in log.read(month, start)
        ]
        gone = set(listed).difference(index.rows_of(listed))
        # The layers are incomplete for these companies, so their changes are read from the log.
        numbers = {change.corporate_number for change in unindexed}
        unlayered = index.having(layout.CHANGES, layout.UNLAYERED)
        ids = index.rows_of([*numbers, *self._numbers(unlayered)])
        self._unlayered = [
            (ids.get(change.corporate_number), change)
            for change in self._read_log([*ids, *gone], unindexed)
            if change.corporate_number in ids
            or (change.kind == "withdrawn" and change.corporate_number in gone)
        ]
        self._layers = self._in_layers(index.live - BitMap(ids.values())) if self._marks else []
        self.rows = union(self._layers) | BitMap(
            row for row, _ in self._unlayered if row is not None
        )

    def _in_layers(self, among: BitMap) -> list[BitMap]:
        layers = []
        for dates, kinds in map(layout.change_fields, count()):
            if not (
                rows := self._index.bit_slices(dates).at_least(day_number(self._first_day), among)
            ):
                break  # the layers below are older still
            rows -= self._index.bit_slices(dates).at_least(day_number(self._last_day) + 1, rows)
            layers.append(rows & union(self._index.having(kinds, kind) for kind in self._kinds))
        return layers

    def count(self, rows: BitMap) -> Counter[str]:
        """The changes of these rows, by kind."""
        counts = Counter(change.kind for change in self._unlayered_of(rows))
        for layer, in_layer in enumerate(self._layers):
            (_, kinds), changed = layout.change_fields(layer), in_layer & rows
            for kind in set(self._kinds):
                counts[kind] += changed.intersection_cardinality(self._index.having(kinds, kind))
        return counts

    def by_month_and_kind(self, rows: BitMap) -> Iterator[tuple[str, str, BitMap]]:
        """Sets of these rows with one such change each. A withdrawn number's set is empty."""
        for row, change in self._unlayered:
            if row is None or row in rows:
                yield change.date[:7], change.kind, BitMap([] if row is None else [row])
        for layer, in_layer in enumerate(self._layers):
            (days, kinds), remaining = layout.change_fields(layer), in_layer & rows
            while remaining:
                month = self._index.bit_slices(days).lowest(remaining)[0] // 100
                later = self._index.bit_slices(days).at_least(100 * (month + 1), remaining)
                in_month, remaining = remaining - later, later
                for kind in set(self._kinds):
                    if changed := in_month & self._index.having(kinds, kind):
                        yield f"{month // 100}-{month % 100:02}", kind, changed

    def newest(self, rows: BitMap, most: int) -> list[Change]:
        """The newest changes of these rows, which are among the newest of each layer."""
        index, chosen = self._index, BitMap()
        for layer, in_layer in enumerate(self._layers):
            dates = index.bit_slices(layout.change_fields(layer)[0])
            splits = chain(
                dates.splits(descending=True), index.bit_slices("corporate_number").splits()
            )
            chosen |= first(in_layer & rows, most, splits)
        layered = self._read_log(self._numbers(chosen))
        return newest_first([*layered, *self._unlayered_of(rows)])[:most]

    def _unlayered_of(self, rows: BitMap) -> list[Change]:
        return [change for row, change in self._unlayered if row is None or row in rows]

    def _numbers(self, rows: BitMap) -> list[str]:
        return [number for _, number in self._index.columns(rows, "corporate_number")]

    def _read_log(self, numbers: list[str], unindexed: Iterable[Change] = ()) -> list[Change]:
        logged = chain(read_logged(self._index.db, self._log, self._marks, numbers), unindexed)
        since = without_repeats(
            change
            for change in logged
            if change.date >= self._first_day and change.kind in self._kinds
        )
        return [change for change in since if change.date <= self._last_day]


def changes(
    index: Index,
    state: Path,
    freshness: Freshness,
    period: tuple[str, str | None],
    filters: Filters,
    view: View,
    kinds: Sequence[str],
) -> Page:
    """Filters see a company as it is now."""
    if not set(kinds) <= set(KINDS):
        raise BadRequest("<kind> takes {kinds}.", kinds=joined(KINDS))
    if view.sort:
        raise BadRequest("Changes come newest first and cannot be sorted. Drop <sort>.")
    since, until = period
    first_day, last_day = _read_period(since, until)
    by_change = counts_changes(view.group_by)
    with index.reading():
        log, listed = ChangeLog(state), filters.ids or ()
        history = History(index, log, (first_day, last_day), kinds or KINDS, listed)
        bounds = {"since": first_day} | ({} if until is None else {"until": last_day})
        changed = among(argument("since"), bounds, history.rows)
        tests = [changed, *conditions(index, replace(filters, include_closed=True))]
        selection = select(index, replace(filters, include_closed=False), tests)
        rows, applied, unknown, notes, *_ = selection
        counts = history.count(rows)
        if by_change:
            grouping = count_changes(index, history, rows, view)
        else:
            grouping = count_groups(index, rows, view)
        estimated, on_estimates = count_estimates(index, selection, grouping.fields)
        end = counts.total() if view.limit is None else view.offset + view.limit
        shown = history.newest(rows, end)[view.offset :]
        wanted = list(index.rows_of({change.corporate_number for change in shown}).values())
        companies = {
            company.corporate_number: company
            for company in index.companies_at(
                wanted, described=view.descriptions, bounded=estimated
            )
        }
        if view.advice and history.rows and not rows:
            with suppress(BadRequest):  # without --since, a filter may have too much to read
                notes += advice.on_nothing(index, filters, tests)
        named = named_prefectures(index, filters)
    notes[:0] = LogChecksums(state, index.log_marks).notes(first_day, last_day)
    notes += on_estimates
    if kinds:
        applied["kind"] = [KIND_LABELS[kind] for kind in kinds]
    on_kinds = []
    if len(+counts) > 1:
        each = joined(
            Message("{count:,} {what}", count=counts[kind], what=KIND_LABELS[kind])
            for kind in KINDS
            if counts[kind]
        )
        on_kinds.append(hint(Message("The changes are {each}.", each=each), changes=dict(+counts)))
    applied["covers"], on_coverage = _coverage(freshness.narrowed(named), first_day)
    hits = tuple(_hit(change, companies) for change in shown)
    return Page(
        total=len(rows) if view.group_by and not by_change else counts.total(),
        offset=view.offset,
        size=len(hits),
        hits=hits,
        applied={**applied, **grouping.applied},
        unknown=unknown,
        notes=(*notes, *on_coverage, *grouping.notes, *on_kinds),
        asides=selection.asides,
        facets=facets(index, rows, lambda its: history.count(its).total()) if view.facets else (),
        data_date=freshness.narrowed(named).stated_date,
        groups=grouping.groups,
        bands=grouping.bands,
        asked=tuple(condition.column for condition in tests if condition.column),
        estimated=estimated,
        totals=grouping.totals,
    )


def _read_period(since: str, until: str | None) -> tuple[str, str]:
    first_day = _day(argument("since"), since, days.first_day)
    last_day = "9999" if until is None else _day(argument("until"), until, days.last_day)
    if last_day < first_day:
        raise BadRequest(
            "<until> {last_day} is before <since> {first_day}.",
            last_day=last_day,
            first_day=first_day,
        )
    return first_day, last_day


def _day(flag: str, typed: str, read: Callable[[str], str]) -> str:
    try:
        return read(str(typed))
    except ValueError as error:
        raise BadRequest(
            "{flag} {text} cannot be read: {error}.", flag=flag, text=str(typed)[:40], error=error
        ) from None


def _coverage(freshness: Freshness, first_day: str) -> tuple[dict[str, str], list[str]]:
    """The period in which changes could be seen, and notes on how the request exceeds it."""
    sources = freshness.leading
    if any(dates.has_history for dates in sources):
        start, end = min(each.latest_start for each in sources), freshness.data_date or ""
        starts = joined((each.describe_starts() for each in sources), SEMICOLON)
        ends = joined(map(str, sources), SEMICOLON)
        before = Message("Of the time before that, only each company's latest change may be known.")
    else:  # a list's changes are dated by its imports
        sources = list(freshness.sources.values())
        starts = start = min((dates.since for dates in sources), default="")
        ends = end = max((dates.imported for dates in sources), default="")
        before = Message("Nothing earlier is known.")
    notes: list[str] = []
    if start and first_day < start:
        notes.append(
            Message(
                "The record of changes starts on {start}. {before}", start=starts, before=before
            )
        )
    if end:
        is_past = first_day > max(dates.date for dates in sources) and first_day > end
        if is_past:
            notes.append(
                Message(
                    "The record of changes ends on {ends}, before {first_day}. Import newer files "
                    "to see changes.",
                    ends=ends,
                    first_day=first_day,
                )
            )
        else:
            notes.append(hint(Message("The record of changes ends on {ends}.", ends=ends)))
    return {key: day for key, day in (("from", start), ("to", end)) if day}, notes


def _hit(change: Change, companies: dict[str, Company]) -> Hit:
    number = change.corporate_number
    details = {
        "change": KIND_LABELS[change.kind],
        "date": change.date,
        "effective": change.effective,
        "before": change.before,
        "after": change.after,
        "source": change.source,
    }
    return Hit(companies.get(number) or Company({"corporate_number": number}), details)


def count_changes(index: Index, history: History, rows: BitMap, view: View) -> Grouping:
    axes = fields_grouped_by(index, view.group_by, CHANGE_AXES)
    fields = [axis for axis in axes if isinstance(axis, Field)]
    parts = [parts_of(index, rows, field) for field in fields]
    in_order = [
        part
        for field, its in zip(fields, parts, strict=True)
        for part, _ in count_parts(rows, its, in_order=field.is_ordered)
    ]
    events = list(history.by_month_and_kind(rows))
    months = sorted({month for month, _, _ in events})
    values: dict[str, Sequence[Group]] = {
        "month": [{"month": month} for month in months],
        "kind": [{"kind": kind} for kind in KIND_LABELS.values()],
        "field": [part.values for part in in_order],
    }
    names = [axis if isinstance(axis, str) else "field" for axis in axes]

    def count(among: BitMap, positions: Sequence[int]) -> list[Group]:
        wanted = [names[n] for n in positions]
        counts: Counter[tuple[int, ...]] = Counter()
        for month, kind, changed in events:
            its = changed & among
            if "field" in wanted:
                shares = [its.intersection_cardinality(part.rows) for part in in_order]
            else:  # a withdrawn number has no row, and so no field and no place in a list
                shares = [len(its) if changed else among is rows]
            key = {"month": months.index(month), "kind": KINDS.index(kind)}
            for part, share in enumerate(shares):
                key["field"] = part
                counts[tuple(key[name] for name in wanted)] += share
        return [
            {k: v for name, n in zip(wanted, key, strict=True) for k, v in values[name][n].items()}
            | {"count": counts[key]}
            for key in product(*(range(len(values[name])) for name in wanted))
            if counts[key]
        ]

    grouping = make_grouping(index, rows, view, count, len(axes))
    return grouping._replace(bands=bands_of(fields, parts), fields=fields)
