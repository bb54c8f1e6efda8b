"""The one set of matching rows, from which count, page and groups all come."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.corpus.fields.field import Field
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.messages import AND, OR, Message, bilingual, counted, hint, joined, plural
from jp_enterprise_query.search.conditions import CLOSED, Condition
from jp_enterprise_query.search.filters import Filters

_STRAY = 0.03  # of the rows; so few unjudged ones change nothing that a reader does


class Selection(NamedTuple):
    rows: BitMap
    applied: dict[str, Any]
    unknown: dict[str, int]
    notes: list[str]
    estimated: dict[str, BitMap]  # by field, the rows that pass by an estimate, and perhaps others
    closed: int
    asides: dict[str, object]


def select(index: Index, filters: Filters, conditions: Sequence[Condition]) -> Selection:
    rows, unjudged = index.live, BitMap()  # until the end, `rows` includes the unjudged
    applied = _applied(filters, conditions)
    notes = [*(note for condition in conditions for note in condition.notes), *index.warnings]
    nouns: dict[str, str] = {}
    lacking: dict[str, BitMap] = defaultdict(BitMap)  # the unjudged rows, by field
    estimated: dict[str, BitMap] = {}
    closed, asides = 0, dict[str, object]()
    for condition in sorted(conditions, key=lambda condition: condition.stage):
        passing, unknown = condition.test(rows)
        if condition.estimated:
            by_estimate = passing & condition.estimated
            estimated[condition.column] = by_estimate | estimated.get(condition.column, BitMap())
        if unknown and (field := condition.needs):
            nouns[field.name] = field.noun
            lacking[field.name] |= unknown
            unjudged |= unknown
        if condition.stage >= CLOSED:
            failing = rows - passing
            count = len(failing if filters.include_unknown else failing - unjudged)
            for name in condition.applied:
                applied[name] = {**applied[name], "excluded": count}
            closed += count * (condition.stage == CLOSED)
        rows = passing | unknown if unknown else passing

    counts = {name: rows.intersection_cardinality(its) for name, its in lacking.items()}
    if counts := {name: count for name, count in counts.items() if count}:
        missing = joined((nouns[name] for name in counts), OR)
        count = rows.intersection_cardinality(unjudged)
        if count > min(1 + _STRAY * len(rows), len(rows) / 5):
            note = _on_unknown(count, missing, filters.include_unknown)
            notes.insert(0, hint(note, unknown=counts))
        else:
            asides["unknown"] = counts
    rows = rows if filters.include_unknown else rows - unjudged
    return Selection(rows, applied, counts, notes, estimated, closed, asides)


def count_estimates(
    index: Index, selection: Selection, arranged_by: Iterable[Field]
) -> tuple[dict[str, int], list[str]]:
    """By field, how many rows are filtered, sorted or grouped by an estimate, with notes."""
    by_estimate = dict(selection.estimated)
    notes: list[str] = []
    for field in arranged_by:
        if count := selection.rows.intersection_cardinality(index.bounded(field.key)):
            notes.append(
                Message(
                    "For {companies}, {name} is only known to be {bound}. A sort or a group takes "
                    "that as unknown.",
                    companies=counted(count, "company"),
                    name=bilingual(field.name, field.label),
                    bound=field.bound,
                )
            )
        by_estimate[field.name] = index.estimated(field.key) | by_estimate.get(field.name, BitMap())
    counts = {
        name: selection.rows.intersection_cardinality(rows) for name, rows in by_estimate.items()
    }
    if not (counts := {name: count for name, count in counts.items() if count}):
        return {}, notes
    parts = (
        Message(
            "the {field} of {companies}",
            field=bilingual(
                index.schema[name].noun.removeprefix("exact "), index.schema[name].label
            ),
            companies=counted(count, "company"),
        )
        for name, count in counts.items()
    )
    note = Message(
        "Estimates (≈) stand in for {parts}. <stated_only> uses none.", parts=joined(parts, AND)
    )
    return counts, [hint(note, estimated=counts), *notes]


def _applied(filters: Filters, conditions: Sequence[Condition]) -> dict[str, Any]:
    applied: dict[str, Any] = {}
    for condition in conditions:
        for key, value in condition.applied.items():
            is_another_clause = key in applied and isinstance(value, list)
            applied[key] = applied[key] + value if is_another_clause else value
    switches = ("include_closed", "include_unknown", "stated_only")
    return applied | {name: True for name in switches if getattr(filters, name)}


def _on_unknown(count: int, missing: str, are_kept: bool) -> Message:
    if are_kept:
        return plural(
            count,
            "{count:,} of these may not really match, because its {field} is unknown.",
            "{count:,} of these may not really match, because their {field} is unknown.",
            field=missing,
        )
    return plural(
        count,
        "{count:,} company was left out because its {field} is unknown. Add <include_unknown> to "
        "keep it.",
        "{count:,} companies were left out because their {field} is unknown. Add "
        "<include_unknown> to keep them.",
        field=missing,
    )
