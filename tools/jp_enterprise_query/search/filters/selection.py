"""The one set of matching rows, from which count, page and groups all come."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.corpus.fields.field import Field
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.filters.conditions import CLOSED, Condition, left_out
from jp_enterprise_query.search.filters.declaration import Filters
from jp_enterprise_query.wording import agreeing, counted


class Selection(NamedTuple):
    rows: BitMap
    applied: dict[str, Any]
    unknown: dict[str, int]
    notes: list[str]
    estimated: dict[str, BitMap]  # by field, the rows that pass by an estimate, and perhaps others


def select(index: Index, filters: Filters, conditions: Sequence[Condition]) -> Selection:
    rows, doubtful = index.live, BitMap()  # `rows` pass, or are among the `doubtful`
    applied = _applied(filters, conditions)
    notes = [*(note for condition in conditions for note in condition.notes), *index.warnings]
    unjudged: dict[str, tuple[Field, BitMap]] = {}
    estimated: dict[str, BitMap] = {}
    for condition in sorted(conditions, key=lambda condition: condition.stage):
        passing, unknown = condition.test(rows)
        if condition.estimated:
            resting = passing & condition.estimated
            estimated[condition.column] = resting | estimated.get(condition.column, BitMap())
        if unknown and (field := condition.needs):
            unjudged[field.name] = field, unjudged.get(field.name, (field, BitMap()))[1] | unknown
            doubtful |= unknown
        if condition.stage >= CLOSED:
            failing = rows - passing
            count = len(failing if filters.include_unknown else failing - doubtful)
            for name in condition.applied:
                applied[name] = {**applied[name], "excluded": count}
            notes += [condition.on_left_out(count)] if count and condition.on_left_out else []
        rows = passing | unknown if unknown else passing

    counts = {name: rows.intersection_cardinality(its) for name, (_, its) in unjudged.items()}
    if counts := {name: count for name, count in counts.items() if count}:
        missing = " or ".join(unjudged[name][0].noun for name in counts)
        count = rows.intersection_cardinality(doubtful)
        notes.insert(0, _on_unknown(count, missing, filters.include_unknown))
    rows = rows if filters.include_unknown else rows - doubtful
    return Selection(rows, applied, counts, notes, estimated)


def count_estimates(
    index: Index, selection: Selection, arranged_by: Iterable[Field]
) -> tuple[dict[str, int], list[str]]:
    """How many rows an estimate lets pass, or places in an order or a group, and notes on that."""
    resting, notes = dict(selection.estimated), []
    for field in arranged_by:
        if count := selection.rows.intersection_cardinality(index.bounded(field.key)):
            notes.append(
                f"For {counted(count, 'company')}, {field.name} is only known to be "
                f"{field.bound}. A sort or a group takes that as unknown."
            )
        resting[field.name] = index.estimated(field.key) | resting.get(field.name, BitMap())
    counts = {name: selection.rows.intersection_cardinality(rows) for name, rows in resting.items()}
    if not (counts := {name: count for name, count in counts.items() if count}):
        return {}, notes
    parts = (
        f"the {index.schema[name].noun.removeprefix('exact ')} of {counted(count, 'company')}"
        for name, count in counts.items()
    )
    note = f"Estimates (≈) stand in for {' and '.join(parts)}. --stated-only uses none."
    return counts, [note, *notes]


def _applied(filters: Filters, conditions: Sequence[Condition]) -> dict[str, Any]:
    applied: dict[str, Any] = {}
    for condition in conditions:
        for key, value in condition.applied.items():
            is_another_clause = key in applied and isinstance(value, list)
            applied[key] = applied[key] + value if is_another_clause else value
    switches = ("include_closed", "include_unknown", "stated_only")
    return applied | {name: True for name in switches if getattr(filters, name)}


def _on_unknown(count: int, missing: str, are_kept: bool) -> str:
    reason = f" because {agreeing(count, 'its', 'their')} {missing} is unknown"
    if are_kept:
        return f"{count:,} of these may not really match,{reason}."
    return left_out(count, "company", reason, "Add --include-unknown")
