"""Counting a set of rows by the values or bands of one or two fields."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import compress
from operator import itemgetter
from types import MappingProxyType
from typing import NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.corpus.fields.field import Bounds, Field, Part
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.messages import Message
from jp_enterprise_query.search.field_names import find_field, plain_name
from jp_enterprise_query.search.page import Group, Totals, View

MOST_PAIRS = 200_000  # pairs of values that are tried
IN_LIST, IN_LIST_SHARE = "in_list", "in_list_share"
MEASURES = ("count", IN_LIST, IN_LIST_SHARE)
CHANGE_AXES = ("month", "kind")  # which changes can be grouped by, beside the fields

# The groups of some rows, by the fields at these positions. By none, they are one group.
Counting = Callable[[BitMap, Sequence[int]], list[Group]]


class Grouping(NamedTuple):
    groups: tuple[Group, ...] | None = None
    totals: Totals | None = None
    applied: Mapping[str, object] = MappingProxyType({})
    notes: tuple[str, ...] = ()
    bands: Mapping[str, Mapping[str, Bounds]] = MappingProxyType({})
    fields: Sequence[Field] = ()


def fields_grouped_by(
    index: Index, names: Sequence[str], others: Collection[str] = ()
) -> list[Field | str]:
    """The field of each name. A name in `others` is no field, and is returned as text."""
    found = (plain_name(n) if plain_name(n) in others else find_field(index, n) for n in names)
    axes = {each if isinstance(each, str) else each.name: each for each in found}
    if len(axes) > 2:
        raise BadRequest("<group_by> takes one or two fields.")
    fields = (each for each in axes.values() if isinstance(each, Field))
    implied = {name for field in fields for name in field.group_names()[:-1]}
    return [each for name, each in axes.items() if name not in implied]


def counts_changes(names: Sequence[str]) -> bool:
    return any(plain_name(name) in CHANGE_AXES for name in names)


def count_groups(index: Index, rows: BitMap, view: View) -> Grouping:
    """Values from the largest group down, numbers and dates in their order, the unknown last."""
    if not view.group_by:
        return Grouping()
    fields = [each for each in fields_grouped_by(index, view.group_by) if isinstance(each, Field)]
    parts = [parts_of(index, rows, field) for field in fields]
    if len(fields) > 1 and len(parts[0]) * len(parts[1]) > MOST_PAIRS:
        raise BadRequest(
            "These two fields have over {limit:,} pairs of values. Add a filter.", limit=MOST_PAIRS
        )

    def count(among: BitMap, positions: Sequence[int]) -> list[Group]:
        if not positions:
            return [{"count": len(among)}]
        outer, inner = positions[0], positions[-1]
        counts = count_parts(among, parts[outer], in_order=fields[outer].is_ordered)
        if outer == inner:
            return [{**part.values, "count": count} for part, count in counts]
        shares = (among & part.rows for part, _ in counts)
        table = ([its.intersection_cardinality(p.rows) for p in parts[inner]] for its in shares)
        return [
            {**part.values, **second.values, "count": count}
            for (part, _), cells in zip(counts, table, strict=True)
            for second, count in _nonempty_sorted(parts[inner], cells, fields[inner].is_ordered)
        ]

    grouping = make_grouping(index, rows, view, count, len(fields))
    return grouping._replace(bands=bands_of(fields, parts), fields=fields)


def make_grouping(index: Index, rows: BitMap, view: View, count: Counting, fields: int) -> Grouping:
    """The groups by `fields` fields, with the totals and --compare if the view asks for them."""
    listed = rows & BitMap(index.rows_of(view.compare).values()) if view.compare else BitMap()

    def by(*positions: int) -> tuple[Group, ...]:
        groups = count(rows, positions)
        return tuple(
            groups if view.compare is None else _with_list_counts(groups, count(listed, positions))
        )

    groups = by(*range(fields))
    [overall] = by() if groups else [{"count": 0}]
    totals = Totals(tuple(map(by, range(fields))), overall) if view.totals and groups else None
    applied, notes = {}, []
    if view.compare is not None:
        applied["compare"] = {"listed": len(set(view.compare)), "found": len(listed)}
    if sum(map(figure, groups)) > figure(overall):
        notes.append(Message("A company with several values is counted in each of their groups."))
    return Grouping(groups, totals, applied, tuple(notes))


def _with_list_counts(groups: Sequence[Group], listed: Sequence[Group]) -> Iterator[Group]:
    counts = {group_key(group): figure(group) for group in listed}
    for group in groups:
        count = counts.get(group_key(group), 0)
        share = float(f"{count / (figure(group) or 1):.4g}")
        yield {**group, IN_LIST: count, IN_LIST_SHARE: share}


def figure(group: Group, measure: str = "count") -> int:
    return int(group.get(measure) or 0)


def group_key(group: Group) -> frozenset[tuple[str, object]]:
    return frozenset(entry for entry in group.items() if entry[0] not in MEASURES)


def bands_of(
    fields: Sequence[Field], parts: Sequence[Sequence[Part]]
) -> dict[str, dict[str, Bounds]]:
    return {
        field.name: {str(part.values[field.name]): part.bounds for part in its if part.bounds}
        for field, its in zip(fields, parts, strict=True)
    }


def parts_of(index: Index, rows: BitMap, field: Field) -> list[Part]:
    try:
        return [part for part in field.parts(index, rows) if part.rows.intersect(rows)]
    except ValueError as error:
        raise BadRequest(
            "<group_by> {name} is too fine: {error}. Add a filter.", name=field.name, error=error
        ) from None


def count_parts(
    rows: BitMap, parts: Sequence[Part], *, in_order: bool = False
) -> list[tuple[Part, int]]:
    return _nonempty_sorted(
        parts, [rows.intersection_cardinality(part.rows) for part in parts], in_order
    )


def _nonempty_sorted(
    parts: Sequence[Part], counts: list[int], in_order: bool
) -> list[tuple[Part, int]]:
    found = list(compress(zip(parts, counts, strict=True), counts))
    if not in_order:
        found.sort(key=itemgetter(1), reverse=True)
    return sorted(found, key=lambda entry: None in entry[0].values.values())
