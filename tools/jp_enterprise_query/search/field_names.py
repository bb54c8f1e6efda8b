"""Which field, or which column of the user's own, a typed name stands for."""

import re
from collections.abc import Callable, Iterator, Sequence

from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.corpus.fields.field import Comparison, Field, Lookup
from jp_enterprise_query.corpus.fields.places import ADDRESS, PREFECTURE, Area
from jp_enterprise_query.corpus.fields.texts import Text
from jp_enterprise_query.errors import BadRequest, CompanyError
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.messages import OR, Message, bilingual, joined, some_of
from jp_enterprise_query.search.clause import Clause

# These are not in schema.yaml, since as headers of a raw file they would mislead.
_NICKNAMES = {
    "size": "employees",
    "capital": "capital_yen",
    "revenue": "revenue_yen",
    "founded_year": "founded",
    "location": "prefecture",
    "id": "corporate_number",
}
# Keys that an answer adds to a company or a group.
_RESERVED = (
    *("extra", "score", "excerpt", "highlights", "shared", "count", "bounds", "sources", "input"),
    *("change", "date", "effective", "before", "after", "source", "match", "reason", "candidates"),
    *("estimates", "row", "duplicate_of", "in_list", "in_list_share"),
)


class Location(Area):
    """What --location filters by. No record has it: it is the prefecture, city and address."""

    def __post_init__(self) -> None:
        super().__post_init__()
        self.key = PREFECTURE

    def compare(self, index: Lookup, operator: str, texts: Sequence[str]) -> Comparison:
        if operator == "~":
            return Text(ADDRESS, "").compare(index, operator, texts)
        return super().compare(index, operator, texts)


LOCATION = Location("location", "")


def plain_name(typed: str) -> str:
    name = typed.strip().lower().replace("-", "_")
    return _NICKNAMES.get(name, name)


def find_field(index: Index, typed: str) -> Field:
    """The likeliest field. If no company has it, an own column under its label stands in."""
    if not (field := next(_candidates(index, typed := typed.strip()), None)):
        raise _unknown(index, typed)
    is_unfilled = typed == field.label and not index.known(field.key)
    return own_field(index, typed) if is_unfilled and typed in index.own_columns else field


def _candidates(index: Index, typed: str) -> Iterator[Field]:
    """From the surest reading down. `extra.HEADER` can only be an own column."""
    yield from _fields_called(index, typed)
    header = typed if typed in index.own_columns else typed.removeprefix(EXTRA)
    if header in index.own_columns:
        yield own_field(index, header)
    if plain_name(typed) in index.schema:
        yield index.schema[plain_name(typed)]
    yield from _own_columns_like(index, header, _normalized)
    yield from fields_headed(index, typed)
    yield from _own_columns_like(index, header, _without_note)


def _fields_called(index: Index, typed: str) -> list[Field]:
    """What a name means even where an own column has it too."""
    return [f for f in index.schema.values() if _NICKNAMES.get(typed, typed) in (f.name, f.label)]


def fields_headed(index: Index, header: str) -> Iterator[Field]:
    """The fields that an import would read under this header."""
    for field in index.schema.values():
        names = (field.name, field.label, field.heading(), *field.aliases, *field.loose)
        yield from [field] if _normalized(header) in map(_normalized, names) else ()


def own_field(index: Index, header: str) -> Field:
    """It is called extra.HEADER if the header alone would mean something else."""
    from jp_enterprise_query.corpus.fields.own import own_column

    is_taken = header in _RESERVED or _fields_called(index, header)
    return own_column(index, EXTRA + header if is_taken else header, header)


def _own_columns_like(index: Index, typed: str, spelling: Callable[[str], str]) -> Iterator[Field]:
    alike = [header for header in index.own_columns if spelling(header) == _normalized(typed)]
    if len(alike) > 1:
        raise BadRequest(
            "{text} may mean {alike}. Write one of them in full.",
            text=typed,
            alike=joined(alike, OR),
        )
    yield from (own_field(index, header) for header in alike)


def _normalized(name: str) -> str:
    from jp_enterprise_query.japanese.folding import fold_text

    return re.sub(r"[\s_-]", "", fold_text(name[:200]))


def _without_note(header: str) -> str:
    return re.split(r"[(【\[※]|単位", _normalized(header))[0]


def _unknown(index: Index, typed: str) -> CompanyError:
    names = [*(field.label for field in index.schema.values()), *index.own_columns]
    near = [name for name in names if len(typed) > 1 and _normalized(typed) in _normalized(name)]
    message: str = Message("There is no field {text!r}. ", text=typed[:40])
    message += (
        Message("Did you mean {near}? ", near=joined(dict.fromkeys(near[:3]), OR)) if near else ""
    )
    fields = joined(bilingual(name, field.label) for name, field in index.schema.items())
    message += Message("The fields are {fields}.", fields=fields)
    if index.own_columns:
        message += Message(
            "\nYour own columns are {columns}.", columns=some_of(index.own_columns, 30)
        )
    return BadRequest(message)


def field_of(index: Index, clause: Clause) -> Field:
    if clause.field.lower() == LOCATION.name:
        return LOCATION
    field = find_field(index, clause.field)
    if field.is_own:
        from jp_enterprise_query.corpus.fields.own import compared_as

        return compared_as(index, field, clause.operator, clause.values)
    return field
