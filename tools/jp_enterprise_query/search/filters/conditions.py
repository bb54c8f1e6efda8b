"""Filters as tests on bitmaps. A test says which rows pass, and which it cannot judge."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.corpus.fields.field import Field
from jp_enterprise_query.corpus.fields.lookup import Comparison
from jp_enterprise_query.corpus.fields.places import LOCATION, Area
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.filters.clause import Clause
from jp_enterprise_query.search.filters.comparing import Test, as_read, compare, field_of, notes_on
from jp_enterprise_query.search.filters.declaration import FILTERS, Filters, all_clauses, flag_of
from jp_enterprise_query.wording import Message, bilingual, counted, plural

# The order of testing. What reads rows sees only those that bitmaps have left, and what is
# reported as left out is counted among the rows that passed everything else.
BITMAPS, READS_ROWS, CLOSED, EXCLUSION = range(4)


class Condition(NamedTuple):
    flag: str  # how advice names it
    applied: Mapping[str, object]
    test: Test
    stage: int = BITMAPS
    needs: Field | None = None  # what the rows that it cannot judge lack
    column: str = ""  # the key of a field to add to the columns shown
    notes: Sequence[str] = ()
    hint: str = ""  # for when it leaves no company
    estimated: BitMap | None = None  # the rows that it judges by an estimate
    on_left_out: Callable[[int], str] | None = None  # from CLOSED on: a note on how many fail it


def among(flag: str, applied: Mapping[str, object], rows: BitMap) -> Condition:
    """A condition that can always judge."""
    return Condition(flag, applied, lambda candidates: (candidates & rows, BitMap()))


def conditions(index: Index, filters: Filters) -> list[Condition]:
    shorthand = [_shorthand(index, filters, name, clause) for name, clause in filters.shorthand()]
    _check_bounds(shorthand)
    clauses = [_where(index, filters, clause) for clause in filters.clauses]
    return [*shorthand, *clauses, *_of_lists(index, filters), *_closed(index, filters, clauses)]


def named_prefectures(index: Index, filters: Filters) -> set[str]:
    """The prefectures that the filters keep to, or none if they name no place."""
    named = [
        {place.prefecture for text in clause.values for place in field.places(text)}
        for clause in all_clauses(filters)
        if clause.operator == "="
        and not clause.negated
        and isinstance(field := field_of(index, clause), Area)
    ]
    return set.intersection(*named) if named else set()


def _shorthand(index: Index, filters: Filters, name: str, clause: Clause) -> Condition:
    field, flag, given = field_of(index, clause), flag_of(name), getattr(filters, name)
    typed = f"{flag} {' '.join(clause.values)[:80]}"
    comparison = compare(index, field, clause, typed, filters.lenient)
    read: object
    if isinstance(given, bool):
        read = given
    else:
        read = list(comparison.values) if isinstance(given, tuple) else comparison.values[0]
    return _condition(index, field, comparison, flag, {name: read})


def _where(index: Index, filters: Filters, clause: Clause) -> Condition:
    field, flag = field_of(index, clause), f"--where '{str(clause)[:200]}'"
    comparison = compare(index, field, clause, flag, filters.lenient)
    read = as_read(field, clause, comparison)
    in_japanese = str(replace(read, field=field.label))
    applied = {"where": [bilingual(str(read), in_japanese, is_label=True)]}
    is_whole_text = comparison.reads_rows and "~" in field.operators and clause.operator == "="
    return _condition(index, field, comparison, flag, applied)._replace(
        notes=[*comparison.notes, *notes_on(index, field, clause)],
        hint=Message("In --where, = needs the whole value and ~ a part of it.")
        if is_whole_text
        else "",
    )


def _condition(
    index: Index, field: Field, comparison: Comparison, flag: str, applied: Mapping[str, object]
) -> Condition:
    needs = index.schema.get(comparison.needs, field)
    return Condition(
        flag,
        applied,
        comparison.test,
        READS_ROWS if comparison.reads_rows else BITMAPS,
        needs=replace(needs, noun=comparison.noun) if comparison.noun else needs,
        column="" if field is LOCATION else field.key,  # which is shown anyway
        notes=comparison.notes,
        estimated=comparison.estimated,
    )


def _check_bounds(shorthand: Sequence[Condition]) -> None:
    lowest: dict[str, tuple[str, object]] = {}
    for condition in shorthand:
        [(name, value)], flag = condition.applied.items(), condition.flag
        if FILTERS[name].is_bound:
            other, low = lowest.setdefault(FILTERS[name].field, (flag, value))
            if low > value:  # type: ignore[operator]
                raise BadRequest(
                    "{other} ({low}) comes after {flag} ({value}). Swap them.",
                    other=other,
                    low=low,
                    flag=flag,
                    value=value,
                )


def _of_lists(index: Index, filters: Filters) -> Iterator[Condition]:
    if filters.ids is not None:
        rows, listed = BitMap(index.rows_of(filters.ids).values()), len(set(filters.ids))
        condition = among("--ids", {"ids": {"listed": listed, "found": len(rows)}}, rows)
        if absent := listed - len(rows):
            note = Message(
                "The index lacks {companies} of the list.", companies=counted(absent, "company")
            )
            condition = condition._replace(notes=[note])
        yield condition
    for name, flag in (("exclude", "--exclude"), ("blacklist", Message("your blacklist"))):
        if (numbers := getattr(filters, name)) is not None:
            kept = index.live - BitMap(index.rows_of(numbers).values())
            yield among(flag, {name: {"listed": len(set(numbers))}}, kept)._replace(stage=EXCLUSION)


def _closed(index: Index, filters: Filters, clauses: Sequence[Condition]) -> Iterator[Condition]:
    """Closed, hidden and dropped corporations are left out, unless they are asked for."""
    if not filters.include_closed and filters.ids is None:
        asked = {clause.column for clause in clauses}
        unwanted = (index.known(name) for name in index.schema.hiding if name not in asked)
        is_open = among("", {}, index.live.difference(BitMap(), *unwanted))
        yield is_open._replace(stage=CLOSED, on_left_out=_on_closed)


def _on_closed(count: int) -> str:
    return plural(
        count,
        "{count:,} closed, hidden or dropped company was left out. Add --include-closed to keep "
        "it.",
        "{count:,} closed, hidden or dropped companies were left out. Add --include-closed to keep "
        "them.",
    )
