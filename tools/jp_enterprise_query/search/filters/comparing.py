"""A clause against the index: its field's comparison, negated if need be, with what it read."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from pyroaring import BitMap

from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.corpus.fields.categories import NegatedValue, NoSuchValue
from jp_enterprise_query.corpus.fields.field import Field
from jp_enterprise_query.corpus.fields.industries import MainIndustry
from jp_enterprise_query.corpus.fields.lookup import Comparison, Verdict
from jp_enterprise_query.corpus.fields.places import LOCATION
from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.search.field_names import copied_field, find_field
from jp_enterprise_query.search.filters.clause import KNOWN, Clause
from jp_enterprise_query.search.filters.declaration import FILTERS, flag_of
from jp_enterprise_query.wording import OR, Message, joined

Test = Callable[[BitMap], Verdict]


def field_of(index: Index, clause: Clause) -> Field:
    if clause.field.lower() == LOCATION.name:
        return LOCATION
    field = find_field(index, clause.field)
    if field.is_own:
        from jp_enterprise_query.corpus.fields.own import compared_as

        return compared_as(index, field, clause.operator, clause.values)
    return field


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
    return next((f"{flag_of(name)} {value}" for name in flags), f"--where '{field.name}!={value}'")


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
    if field.is_own and (copied := copied_field(index, field.label)) and index.known(copied.key):
        yield Message(
            "{label} holds what one file gave. For every source's, use {name}.",
            label=field.label,
            name=copied.name,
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
    if not (field.is_own or field.keeps_column) and clause.field in index.own_columns:
        yield Message(
            "{field} is a field. Your column of that name is {extra}{field}.",
            field=clause.field,
            extra=EXTRA,
        )
