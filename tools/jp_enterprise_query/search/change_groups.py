"""Counting changes, rather than companies, by month, by kind and by a company's field."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

from pyroaring import BitMap

from jp_enterprise_query.corpus.changes import KIND_LABELS, KINDS
from jp_enterprise_query.corpus.fields.field import Field
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.groups import (
    CHANGE_AXES,
    Grouping,
    bands_of,
    count_parts,
    fields_grouped_by,
    make_grouping,
    parts_of,
)
from jp_enterprise_query.search.history import History
from jp_enterprise_query.search.page import Group, View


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
