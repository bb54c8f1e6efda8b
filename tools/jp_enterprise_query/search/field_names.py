"""Which field, or which column of the user's own, a typed name stands for."""

import re
from collections.abc import Callable, Iterator

from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.corpus.fields.field import Field
from jp_enterprise_query.errors import BadRequest, CompanyError, NoIndex
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.wording import some_of

_NICKNAMES = {
    "size": "employees",
    "capital": "capital_yen",
    "revenue": "revenue_yen",
    "founded_year": "founded",
    "location": "prefecture",
    "id": "corporate_number",
}
# Keys that an answer adds to a company or a group. An own column so headed is called extra.HEADER.
_RESERVED = (
    *("extra", "score", "excerpt", "highlights", "shared", "count", "bounds", "sources", "input"),
    *("change", "date", "effective", "before", "after", "source", "match", "reason", "candidates"),
)


def plain_name(typed: str) -> str:
    name = typed.strip().lower().replace("-", "_")
    return _NICKNAMES.get(name, name)


def find_field(index: Index, typed: str) -> Field:
    """A field's name or label comes first, then an own column's header, then looser spellings.

    A field that no company has gives way to a column of that name. `extra.HEADER` is the column.
    """
    typed, empty = typed.strip(), None
    field = index.schema.get(plain_name(typed))
    if field and (index.known(field.key) or not index.own_columns):
        return field
    for found in _candidates(index, typed):
        if index.known(found.key):
            return found
        empty = empty or found
    if empty := field or empty:
        return empty
    raise _unknown(index, typed)


def own_field(index: Index, header: str) -> Field:
    from jp_enterprise_query.corpus.fields.own import own_column

    is_taken = header in index.schema or header in _RESERVED or header == "location"
    return own_column(index, EXTRA + header if is_taken else header, header)


def _candidates(index: Index, typed: str) -> Iterator[Field]:
    fields, headers = index.schema.values(), index.own_columns
    yield from (field for field in fields if field.label == typed)
    for header in (typed, typed.removeprefix(EXTRA)):
        if header in headers:
            yield own_field(index, header)

    def own(spelling: Callable[[str], str]) -> Iterator[Field]:
        alike = [h for h in headers if spelling(h) == _loosely(typed.removeprefix(EXTRA))]
        if len(alike) > 1:
            raise BadRequest(f"{typed} may mean {' or '.join(alike)}. Write one of them in full.")
        yield from (own_field(index, header) for header in alike)

    yield from own(_loosely)
    yield from (field for field in fields if is_called(field, typed))
    yield from own(lambda header: _loosely(re.split("[(（【［\\[]", header)[0]))


def is_called(field: Field, typed: str) -> bool:
    return _loosely(typed) in map(
        _loosely, (field.name, field.label, field.heading(), *field.aliases)
    )


def _loosely(name: str) -> str:
    from jp_enterprise_query.japanese.folding import fold_text

    return re.sub(r"[\s_-]", "", fold_text(name[:200]))


def _unknown(index: Index, typed: str) -> CompanyError:
    from jp_enterprise_query.corpus.schema import load_schema

    for field in load_schema().values():
        if is_called(field, typed):
            return NoIndex(
                f"The index was built before {field.name} was a field. Run `company build`, "
                "and import the files that give it again."
            )
    message = f"There is no field {typed[:40]!r}. The fields are {', '.join(index.schema)}."
    if index.format == 1:
        message += "\nTo use your own columns, bring the index up to date with `company build`."
    elif index.own_columns:
        message += f"\nYour own columns are {some_of(index.own_columns, 30)}."
    return BadRequest(message)
