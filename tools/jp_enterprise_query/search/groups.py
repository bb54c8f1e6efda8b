"""Counting a set of rows by the values or bands of one or two fields."""

from collections.abc import Sequence
from itertools import compress
from operator import itemgetter
from typing import NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.corpus.fields.field import Field
from jp_enterprise_query.corpus.fields.lookup import Bounds, Part
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.crossing import crossed
from jp_enterprise_query.search.field_names import find_field
from jp_enterprise_query.search.page import Group

MOST_PAIRS = 200_000  # pairs of values that are tried


class Grouping(NamedTuple):
    groups: tuple[Group, ...] | None = None
    bands: dict[str, dict[str, Bounds]] = {}  # noqa: RUF012 (never changed)
    notes: tuple[str, ...] = ()
    fields: Sequence[Field] = ()


def fields_grouped_by(index: Index, names: Sequence[str]) -> list[Field]:
    fields = {field.name: field for field in (find_field(index, name) for name in names)}
    if len(fields) > 2:
        raise BadRequest("--group-by takes one or two fields.")
    implied = {name for field in fields.values() for name in field.group_names()[:-1]}
    return [field for field in fields.values() if field.name not in implied]


def count_groups(index: Index, rows: BitMap, names: Sequence[str]) -> Grouping:
    """Values from the largest group down, numbers and dates in their order, the unknown last."""
    if not names:
        return Grouping()
    fields = fields_grouped_by(index, names)
    (outer, *inner), parts = fields, [_parts(index, rows, field) for field in fields]
    if inner and len(parts[0]) * len(parts[1]) > MOST_PAIRS:
        raise BadRequest(
            f"These two fields have over {MOST_PAIRS:,} pairs of values. Add a filter."
        )
    counts = count_parts(rows, parts[0], in_order=outer.is_ordered)
    groups: list[Group] = [{**part.values, "count": count} for part, count in counts]
    if inner:
        table = crossed(rows, [part.rows for part, _ in counts], [part.rows for part in parts[1]])
        groups = [
            {**part.values, **second.values, "count": count}
            for (part, _), cells in zip(counts, table, strict=True)
            for second, count in _arranged(parts[1], cells, inner[0].is_ordered)
        ]
    bands = {
        field.name: {str(part.values[field.name]): part.bounds for part in its if part.bounds}
        for field, its in zip(fields, parts, strict=True)
    }
    notes = ["A company with several values is counted in each of their groups."]
    overlap = sum(int(group["count"] or 0) for group in groups) > len(rows)
    return Grouping(tuple(groups), bands, tuple(notes) if overlap else (), fields)


def _parts(index: Index, rows: BitMap, field: Field) -> list[Part]:
    try:
        return [part for part in field.parts(index, rows) if part.rows.intersect(rows)]
    except ValueError as error:
        raise BadRequest(f"--group-by {field.name} is too fine: {error}. Add a filter.") from None


def count_parts(
    rows: BitMap, parts: Sequence[Part], *, in_order: bool = False
) -> list[tuple[Part, int]]:
    return _arranged(parts, [rows.intersection_cardinality(part.rows) for part in parts], in_order)


def _arranged(parts: Sequence[Part], counts: list[int], in_order: bool) -> list[tuple[Part, int]]:
    found = list(compress(zip(parts, counts, strict=True), counts))
    if not in_order:
        found.sort(key=itemgetter(1), reverse=True)
    return sorted(found, key=lambda entry: None in entry[0].values.values())
