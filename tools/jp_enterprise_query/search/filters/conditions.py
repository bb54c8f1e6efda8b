"""Filters as tests on bitmaps. A test says which rows pass, and which it cannot judge."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.corpus.fields.categories import NoSuchValue
from jp_enterprise_query.corpus.fields.field import Field
from jp_enterprise_query.corpus.fields.lookup import Comparison, Verdict
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.field_names import find_field
from jp_enterprise_query.search.filters.clause import KNOWN, Clause
from jp_enterprise_query.search.filters.request import FILTERS, Filters, flag_of
from jp_enterprise_query.wording import counted

Test = Callable[[BitMap], Verdict]
# The order of testing. What reads rows sees only those that bitmaps have left, and what is
# reported as left out is counted among the rows that passed everything else.
BITMAPS, READS_ROWS, CLOSED, EXCLUSION = range(4)
_NOT_SHOWN_UNASKED = ("closed", "hidden")


class Condition(NamedTuple):
    flag: str  # what to drop in order to be rid of it
    applied: Mapping[str, object]
    test: Test
    stage: int = BITMAPS
    needs: Field | None = None  # what the rows that it cannot judge lack
    column: str = ""  # the key of a field that its reader will want to see
    notes: Sequence[str] = ()
    hint: str = ""  # for when it leaves no company


def among(flag: str, applied: Mapping[str, object], rows: BitMap) -> Condition:
    """A condition that can always judge."""
    return Condition(flag, applied, lambda candidates: (candidates & rows, BitMap()))


def conditions(index: Index, filters: Filters) -> list[Condition]:
    shorthand = [_shorthand(index, filters, name, clause) for name, clause in filters.shorthand()]
    _check_bounds(shorthand)
    clauses = [_where(index, filters, clause) for clause in filters.clauses]
    return [*shorthand, *clauses, *_of_lists(index, filters), *_closed(index, filters, clauses)]


def _shorthand(index: Index, filters: Filters, name: str, clause: Clause) -> Condition:
    field, flag, given = find_field(index, clause.field), flag_of(name), getattr(filters, name)
    condition, values = _compared(index, field, clause, flag, filters.lenient)
    read = list(values) if isinstance(given, tuple) else given is True or values[0]
    return condition._replace(
        applied={name: read}, column=clause.field if clause.field == field.key else ""
    )


def _check_bounds(shorthand: Sequence[Condition]) -> None:
    lowest: dict[str, tuple[str, object]] = {}
    for condition in shorthand:
        [(name, value)], flag = condition.applied.items(), condition.flag
        if FILTERS[name].is_bound:
            other, low = lowest.setdefault(FILTERS[name].field, (flag, value))
            if low > value:  # type: ignore[operator]
                raise BadRequest(f"{other} ({low}) comes after {flag} ({value}). Swap them.")


def _where(index: Index, filters: Filters, clause: Clause) -> Condition:
    flag, is_location = f"--where '{clause}'", clause.field.lower() == "location"
    if is_location and clause.operator == "~":
        clause, is_location = replace(clause, field="address"), False
    field = find_field(index, clause.field)
    if field.name not in index.schema:
        from jp_enterprise_query.corpus.fields.own import compared_as

        field = compared_as(index, field, clause.operator, clause.values)
    condition, values = _compared(index, field, clause, flag, filters.lenient)
    shown = tuple(value if isinstance(value, str) else field.show(value) for value in values)
    read = replace(
        clause, field=clause.field if is_location else field.name, values=shown or clause.values
    )
    notes = list(condition.notes)
    if not index.known(field.key) and field.key not in _NOT_SHOWN_UNASKED:
        notes.append(f"No company here has a known {field.noun}. Import a file that gives it.")
    if (clause.operator, clause.negated) == ("=", False) and "~" in field.operators:
        condition = condition._replace(
            hint="In --where, = needs the whole value and ~ a part of it."
        )
    return condition._replace(
        applied={"where": [str(read)]}, column="" if is_location else field.key, notes=notes
    )


def _compared(
    index: Index, field: Field, clause: Clause, flag: str, lenient: bool
) -> tuple[Condition, Sequence[Any]]:
    """A clause's condition, and its values as they were read."""
    try:
        comparison = _comparison(index, field, clause, lenient)
    except ValueError as error:
        typed = flag if flag.startswith("--where") else f"{flag} {' '.join(clause.values)[:80]}"
        raise BadRequest(f"{typed[:200]} cannot be read: {error}.") from None
    test = _remembering(comparison.test) if comparison.reads_rows else comparison.test
    condition = Condition(
        flag,
        {},
        _negation(test) if clause.negated else test,
        READS_ROWS if comparison.reads_rows else BITMAPS,
        needs=index.schema.get(comparison.needs, field),
        notes=comparison.notes,
    )
    return condition, comparison.values


def _comparison(index: Index, field: Field, clause: Clause, lenient: bool) -> Comparison:
    operator, values = clause.operator, clause.values
    if operator == KNOWN:
        return Comparison(lambda rows: (rows & index.known(field.key), BitMap()), (), field.name)
    if operator not in field.operators:
        usable = ", ".join(field.operators)
        raise ValueError(f"{field.name} is compared only by {usable} and their negations")
    if len(values) > 1 and operator not in ("=", "~"):
        raise ValueError(f"{operator} takes one value")
    if lenient:
        values = tuple(text for text in values if _occurs(index, field, operator, text))
    return field.compare(index, operator, values)


def _occurs(index: Index, field: Field, operator: str, text: str) -> bool:
    with suppress(NoSuchValue):
        field.compare(index, operator, [text])
        return True
    return False


def _negation(test: Test) -> Test:
    def negated(rows: BitMap) -> Verdict:
        passing, unknown = test(rows)
        return rows - passing - unknown, unknown

    return negated


def _remembering(test: Test) -> Test:
    """Advice tests a condition several times, and should read each row only once."""
    tested, passing, unknown = BitMap(), BitMap(), BitMap()

    def remembered(rows: BitMap) -> Verdict:
        for total, more in zip(
            (passing, unknown, tested), (*test(rows - tested), rows), strict=True
        ):
            total.update(more)
        return rows & passing, rows & unknown

    return remembered


def _of_lists(index: Index, filters: Filters) -> Iterator[Condition]:
    if filters.ids is not None:
        rows, listed = BitMap(index.rows_of(filters.ids).values()), len(set(filters.ids))
        condition = among("--ids", {"ids": {"listed": listed, "found": len(rows)}}, rows)
        if absent := listed - len(rows):
            note = f"The index lacks {counted(absent, 'company')} of the list."
            condition = condition._replace(notes=[note])
        yield condition
    for name, flag in (("exclude", "--exclude"), ("blacklist", "your blacklist")):
        if (numbers := getattr(filters, name)) is not None:
            kept = index.live - BitMap(index.rows_of(numbers).values())
            yield among(flag, {name: {"listed": len(set(numbers))}}, kept)._replace(stage=EXCLUSION)


def _closed(index: Index, filters: Filters, clauses: Sequence[Condition]) -> Iterator[Condition]:
    """Closed and hidden corporations are left out, unless they are asked for in some way."""
    if not filters.include_closed and filters.ids is None:
        asked = {clause.column for clause in clauses}
        unwanted = (index.known(name) for name in _NOT_SHOWN_UNASKED if name not in asked)
        yield among("", {}, index.live.difference(BitMap(), *unwanted))._replace(stage=CLOSED)
