"""Filters as tests on bitmaps. A test says which rows pass, and which it cannot judge."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import EXTRA, Estimate
from jp_enterprise_query.corpus.fields.categories import NegatedValue, NoSuchValue
from jp_enterprise_query.corpus.fields.field import Comparison, Field, Verdict, union
from jp_enterprise_query.corpus.fields.industries import MainIndustry
from jp_enterprise_query.corpus.fields.places import Area
from jp_enterprise_query.corpus.fields.texts import Name
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.messages import OR, Message, argument, bilingual, counted, joined
from jp_enterprise_query.search.clause import KNOWN, Clause
from jp_enterprise_query.search.field_names import LOCATION, field_of, fields_headed
from jp_enterprise_query.search.filters import FILTERS, Filters, all_clauses, flag_of

if TYPE_CHECKING:
    from jp_enterprise_query.search.lookup.names import NameSearch

# The order of testing. What reads rows sees only those that bitmaps have left, and what is
# reported as left out is counted among the rows that passed everything else.
BITMAPS, READS_ROWS, CLOSED, EXCLUSION = range(4)


Test = Callable[[BitMap], Verdict]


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
    stand_ins: Mapping[Estimate, BitMap] = {}  # see `Comparison`
    looked_up: Sequence["NameSearch"] = ()  # for each --name, which also order the rows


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
    typed = flag + " " + " ".join(clause.values)[:80]
    if name == "name":
        return _by_name(index, clause.values, given, typed)
    comparison = compare(index, field, clause, typed, filters.lenient)
    read: object
    if isinstance(given, bool):
        read = given
    else:
        read = list(comparison.values) if isinstance(given, tuple) else comparison.values[0]
    return _condition(index, field, comparison, flag, {name: read})


def _by_name(index: Index, texts: Sequence[str], given: object, typed: str) -> Condition:
    from jp_enterprise_query.search.lookup.names import NameSearch

    try:
        searches = [NameSearch(index, text) for text in texts]
    except ValueError as error:
        raise BadRequest("{text} cannot be read: {error}.", text=typed, error=error) from None
    applied = {"name": list(texts) if isinstance(given, tuple) else given}
    condition = among(argument("name"), applied, union(each.rows for each in searches))
    return condition._replace(notes=Name.notes_on(texts), looked_up=searches)


def _where(index: Index, filters: Filters, clause: Clause) -> Condition:
    field, flag = field_of(index, clause), argument("where") + f" '{str(clause)[:200]}'"
    comparison = compare(index, field, clause, flag, filters.lenient)
    read = as_read(field, clause, comparison)
    in_japanese = str(replace(read, field=field.label))
    applied = {"where": [bilingual(str(read), in_japanese, is_label=True)]}
    is_whole_text = comparison.reads_rows and "~" in field.operators and clause.operator == "="
    return _condition(index, field, comparison, flag, applied)._replace(
        notes=[*comparison.notes, *notes_on(index, field, clause)],
        hint=Message("In <where>, = needs the whole value and ~ a part of it.")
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
        stand_ins=comparison.stand_ins,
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
        condition = among(argument("ids"), {"ids": {"listed": listed, "found": len(rows)}}, rows)
        if absent := listed - len(rows):
            note = Message(
                "The index lacks {companies} of the list.", companies=counted(absent, "company")
            )
            condition = condition._replace(notes=[note])
        yield condition
    for name, flag in (("exclude", argument("exclude")), ("blacklist", Message("your blacklist"))):
        if (numbers := getattr(filters, name)) is not None:
            kept = index.live - BitMap(index.rows_of(numbers).values())
            yield among(flag, {name: {"listed": len(set(numbers))}}, kept)._replace(stage=EXCLUSION)


def _closed(index: Index, filters: Filters, clauses: Sequence[Condition]) -> Iterator[Condition]:
    """Closed, hidden and dropped corporations are left out, unless they are asked for."""
    if not filters.include_closed and filters.ids is None:
        asked = {clause.column for clause in clauses}
        unwanted = (index.known(name) for name in index.schema.hiding if name not in asked)
        is_open = among("", {}, index.live.difference(BitMap(), *unwanted))
        yield is_open._replace(stage=CLOSED)


def compare(index: Index, field: Field, clause: Clause, typed: str, lenient: bool) -> Comparison:
    """`typed` is the clause as an error should quote it."""
    try:
        comparison = _unnegated(index, field, clause, lenient)
    except NegatedValue as negated:
        instead = _negated_flag(field, negated.value)
        raise BadRequest(
            "{text} cannot be read. To leave it out, write {instead}.", text=typed, instead=instead
        ) from None
    except ValueError as error:
        problem = Message("{text} cannot be read: {error}.", text=typed, error=error)
        raise BadRequest(
            joined([problem, *_on_shadowed_column(index, field, clause)], " ")
        ) from None
    if clause.negated and isinstance(field, MainIndustry):
        comparison = comparison._replace(notes=())  # they suggest a wider class to include
    test = remembering(comparison.test) if comparison.reads_rows else comparison.test
    estimated = index.estimated(field.key) | (comparison.estimated or BitMap())
    return comparison._replace(
        test=_negation(test) if clause.negated else test, estimated=estimated
    )


def _unnegated(index: Index, field: Field, clause: Clause, lenient: bool) -> Comparison:
    operator, values = clause.operator, clause.values
    if operator == KNOWN:
        return Comparison(lambda rows: (rows & index.known(field.key), BitMap()), (), field.name)
    if operator not in field.operators:
        raise ValueError(
            Message(
                "{name} is compared only by {operators}",
                name=field.name,
                operators=joined(field.operators, OR),
            )
        )
    if len(values) > 1 and operator not in ("=", "~"):
        raise ValueError(Message("{operator} takes one value", operator=operator))
    if operator == "~" and not all(map(str.strip, values)):
        raise ValueError(Message("the text is empty"))
    try:
        return field.compare(index, operator, values)
    except NoSuchValue:
        if not lenient:
            raise
    present = [text for text in values if _occurs(index, field, operator, text)]
    return field.compare(index, operator, present)


def _occurs(index: Index, field: Field, operator: str, text: str) -> bool:
    try:
        field.compare(index, operator, [text])
    except NoSuchValue:
        return False
    return True


def _negated_flag(field: Field, value: str) -> str:
    flags = (
        name for name, its in FILTERS.items() if (its.field, its.operator) == (field.name, "!=")
    )
    as_a_clause = argument("where") + f" '{field.name}!={value}'"
    return next((flag_of(name) + f" {value}" for name in flags), as_a_clause)


def _negation(test: Test) -> Test:
    def negated(rows: BitMap) -> Verdict:
        passing, unknown = test(rows)
        return rows - passing - unknown, unknown

    return negated


def remembering(test: Test) -> Test:
    """Advice tests a condition several times, and should read each row only once."""
    tested, passing, unknown = BitMap(), BitMap(), BitMap()

    def remembered(rows: BitMap) -> Verdict:
        more_passing, more_unknown = test(rows - tested)
        tested.update(rows)
        passing.update(more_passing)
        unknown.update(more_unknown)
        return rows & passing, rows & unknown

    return remembered


def as_read(field: Field, clause: Clause, comparison: Comparison) -> Clause:
    shown = (value if isinstance(value, str) else field.show(value) for value in comparison.values)
    return replace(clause, field=field.name, values=tuple(shown) or clause.values)


def notes_on(index: Index, field: Field, clause: Clause) -> Iterator[str]:
    """Where a --where may not have been read as it was meant."""
    yield from _on_shadowed_column(index, field, clause)
    for namesake in fields_headed(index, field.label) if field.is_own else ():
        if index.known(namesake.key):
            yield Message(
                "{label} holds what one file gave. For every source's, use {name}.",
                label=field.label,
                name=namesake.name,
            )
    if not (index.known(field.key) or field.hides_company):
        yield Message(
            "No company here has a known {field}. Import a file that gives it.", field=field.noun
        )
    for text in clause.values if field.is_amount else ():
        if text.isdecimal() and 0 < int(text) < field.usually_above:
            yield Message(
                "{text} is read as {value}. Give any other unit: {text}万.",
                text=text,
                value=field.show(int(text)),
            )


def _on_shadowed_column(index: Index, field: Field, clause: Clause) -> Iterator[str]:
    if not field.is_own and clause.field in index.own_columns:
        yield Message(
            "{field} is a field. Your column of that name is {extra}{field}.",
            field=clause.field,
            extra=EXTRA,
        )
