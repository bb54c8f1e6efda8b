"""The one set of matching rows, from which count, page and groups all come."""

from collections.abc import Sequence
from typing import NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.filters.conditions import Condition
from jp_enterprise_query.search.filters.request import Filters

_MISSING = {"employees": "headcount", "capital_yen": "capital", "founded": "exact founding date"}


class Selection(NamedTuple):
    rows: BitMap
    applied: dict[str, object]
    unknown: dict[str, int]
    notes: list[str]


def select(index: Index, filters: Filters, conditions: Sequence[Condition]) -> Selection:
    rows, notes = index.live, []
    applied: dict[str, object] = {}
    unjudged: dict[str, BitMap] = {}
    for condition in conditions:
        passing, unknown = condition.test(rows)
        rows = passing | unknown if unknown else passing
        unjudged[condition.field] = unjudged.get(condition.field, BitMap()) | unknown
        applied.update(condition.applied)
    doubtful = BitMap.union(BitMap(), *unjudged.values())
    if isinstance(ids := applied.get("ids"), dict) and (absent := ids["listed"] - ids["found"]):
        notes.append(f"Listed, but not in the index: {absent:,}")
    notes += index.warnings

    def counted(left_out: BitMap) -> int:
        return len(left_out if filters.include_unknown else left_out - doubtful)

    if filters.include_closed:
        applied["include_closed"] = True
    elif filters.ids is None:
        closed = (rows & index.known("closed")) | (rows & index.known("hidden"))
        rows = rows - closed
        if count := counted(closed):
            notes.append(f"{count:,} more are closed or hidden: add --include-closed")
    for name, numbers in (("exclude", filters.exclude), ("blacklist", filters.blacklist)):
        if numbers is not None:
            excluded = rows & BitMap(index.rows_of(numbers).values())
            rows = rows - excluded
            applied[name] = {"listed": len(set(numbers)), "excluded": counted(excluded)}

    counts = {field: rows.intersection_cardinality(these) for field, these in unjudged.items()}
    counts = {field: count for field, count in counts.items() if count}
    if filters.include_unknown:
        applied["include_unknown"] = True
    if counts:
        count = rows.intersection_cardinality(doubtful)
        missing = " or no ".join(_MISSING.get(field, field.replace("_", " ")) for field in counts)
        if filters.include_unknown:
            notes.insert(0, f"{count:,} of these have no {missing}, and may not really match")
        else:
            rows = rows - doubtful
            note = f"{count:,} more pass the other filters but have no {missing}"
            notes.insert(0, f"{note}: add --include-unknown")
    return Selection(rows, applied, counts, notes)
