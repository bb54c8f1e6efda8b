"""Which field, or which column of the user's own, a typed name stands for."""

import re
from collections.abc import Callable, Iterator

from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.corpus.fields.field import Field
from jp_enterprise_query.errors import BadRequest, CompanyError, NoIndex
from jp_enterprise_query.index.layout import FROM_ACCOUNTS
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.messages import OR, Message, bilingual, joined, some_of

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


def plain_name(typed: str) -> str:
    name = typed.strip().lower().replace("-", "_")
    return _NICKNAMES.get(name, name)


def find_field(index: Index, typed: str) -> Field:
    """The likeliest field. If no company has it yet, the own column that holds it is used."""
    best = None
    for field in _candidates(index, typed.strip()):
        if index.known(field.key) or not field.keeps_column:
            return field
        best = best or field
    if best:
        return best
    raise _unknown(index, typed.strip())


def _candidates(index: Index, typed: str) -> Iterator[Field]:
    """From the surest reading down. `extra.HEADER` can only be an own column."""
    yield from _overriding_fields(index, typed)
    header = typed if typed in index.own_columns else typed.removeprefix(EXTRA)
    if header in index.own_columns:
        yield own_field(index, header)
    if plain_name(typed) in index.schema:
        yield index.schema[plain_name(typed)]
    yield from _own_columns_like(index, header, _normalized)
    yield from (field for field in index.schema.values() if _has_name(field, typed))
    yield from _own_columns_like(index, header, _without_note)


def _overriding_fields(index: Index, typed: str) -> Iterator[Field]:
    """The fields that a name means even where an own column has it too."""
    fields = index.schema.values()
    yield from (f for f in fields if _NICKNAMES.get(typed, typed) in (f.name, f.label))
    # Such a column is only a copy of what one file gave for the field.
    if not _is_from_accounts(index, typed):
        yield from (f for f in fields if f.keeps_column and _has_name(f, typed))


def _is_from_accounts(index: Index, header: str) -> bool:
    """Then it is no copy: its TEL is a contact's."""
    return header in index.own_columns and bool(index.having(EXTRA + header, FROM_ACCOUNTS))


def own_field(index: Index, header: str) -> Field:
    """It is called extra.HEADER if the header alone would mean something else."""
    from jp_enterprise_query.corpus.fields.own import own_column

    is_taken = header in _RESERVED or any(_overriding_fields(index, header))
    return own_column(index, EXTRA + header if is_taken else header, header)


def copied_field(index: Index, header: str) -> Field | None:
    """The field that an own column was also imported as, to judge by its header."""
    if _is_from_accounts(index, header):
        return None
    kept = (field for field in index.schema.values() if field.keeps_column)
    return next((field for field in kept if _has_name(field, _without_note(header))), None)


def _own_columns_like(index: Index, typed: str, spelling: Callable[[str], str]) -> Iterator[Field]:
    alike = [header for header in index.own_columns if spelling(header) == _normalized(typed)]
    if len(alike) > 1:
        raise BadRequest(
            "{text} may mean {alike}. Write one of them in full.",
            text=typed,
            alike=joined(alike, OR),
        )
    yield from (own_field(index, header) for header in alike)


def _has_name(field: Field, typed: str) -> bool:
    loose = field.loose if field.keeps_column else ()
    names = (field.name, field.label, field.heading(), *field.aliases, *loose)
    return _normalized(typed) in map(_normalized, names)


def _normalized(name: str) -> str:
    from jp_enterprise_query.japanese.folding import fold_text

    return re.sub(r"[\s_-]", "", fold_text(name[:200]))


def _without_note(header: str) -> str:
    return re.split(r"[(【\[※]|単位", _normalized(header))[0]


def _unknown(index: Index, typed: str) -> CompanyError:
    from jp_enterprise_query.corpus.schema import load_schema

    for field in load_schema().values():
        if _has_name(field, typed):
            return NoIndex(
                "The index was built before {name} was a field. Run `company build`, and import "
                "the files that give it again.",
                name=field.name,
            )
    names = [*(field.label for field in index.schema.values()), *index.own_columns]
    near = [name for name in names if len(typed) > 1 and _normalized(typed) in _normalized(name)]
    message: str = Message("There is no field {text!r}. ", text=typed[:40])
    message += (
        Message("Did you mean {near}? ", near=joined(dict.fromkeys(near[:3]), OR)) if near else ""
    )
    fields = joined(bilingual(name, field.label) for name, field in index.schema.items())
    message += Message("The fields are {fields}.", fields=fields)
    if index.format == 1:
        message += Message(
            "\nTo use your own columns, bring the index up to date with `company build`."
        )
    elif index.own_columns:
        message += Message(
            "\nYour own columns are {columns}.", columns=some_of(index.own_columns, 30)
        )
    return BadRequest(message)
