"""Which columns an answer has, and a hit's value in each."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from jp_enterprise_query.corpus.company import EXTRA, Estimate
from jp_enterprise_query.corpus.fields.field import Field
from jp_enterprise_query.corpus.output_columns import DETAILS, estimate_headings
from jp_enterprise_query.corpus.sites import CONTACTS
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.messages import Message, joined
from jp_enterprise_query.search.field_names import find_field, own_field, plain_name
from jp_enterprise_query.search.groups import CHANGE_AXES, IN_LIST, IN_LIST_SHARE, fields_grouped_by
from jp_enterprise_query.search.page import Hit, Page

_USUAL = (
    *("corporate_number", "name", "prefecture", "city"),
    *("industry", "employees", "capital_yen", "founded"),
)
_TABLE = ("corporate_number", "name", "industry", "location", "employees")
# Bookkeeping, and the closure of companies that are all open.
_NOT_IN_A_FILE = {
    "status",
    "dr_score",
    "hidden",
    "dropped",
    "updated",
    "closed",
    "successor",
    CONTACTS,
}


_BASES: dict[str, str] = {
    "name": Message("name"),
    "legal form": Message("legal form"),
    "licence": Message("licence"),
    "insured": Message("insured"),
    "registered": Message("registered"),
    "site": Message("site"),
}


class Column(NamedTuple):
    name: str  # its key in JSON
    heading: str  # in Japanese, unless it is the user's own
    field: Field | None = None
    read: Callable[[Hit], object] | None = None  # where its value is no field's and no detail
    is_optional: bool = False  # as the last, it is left out of a record that has no value in it
    is_always_shown: bool = False  # in a workbook, even if it is empty throughout

    def value(self, hit: Hit) -> object:
        """For JSON."""
        if self.read:
            return self.read(hit)
        if field := self.field:
            value = hit.company.values.get(field.key)
            return None if value is None else field.exported(value)
        if self.name == "excerpt":
            return (hit.excerpt and hit.excerpt.text) or None
        if self.name == "extra":
            return hit.company.extra or None
        detail = hit.details[self.name] if self.name in hit.details else hit.company[self.name]
        return float(f"{detail:.6g}") if isinstance(detail, float) else detail


class Columns:
    """Chooses the columns of one answer. `details` are those that its kind of search adds."""

    def __init__(self, index: Index, format: str, details: Sequence[str]) -> None:
        self._index, self._format, self._details = index, format, details

    def split(self, typed: Iterable[str]) -> Iterator[str]:
        """The names in what was given to --fields or --group-by. A header may hold a comma."""
        for each in typed:
            is_one = "," not in each or each in self._index.own_columns
            yield from [each] if is_one else re.split(r",(?![^(（]*[)）])", each)

    def named(self, typed: Sequence[str], *, all_has_own: bool) -> list[Column]:
        """The columns of --fields."""
        columns: list[Column] = []
        for name in self.split(typed):
            columns += self._all(all_has_own) if name == "all" else [self.one(name)]
        return _distinct(columns)

    def _all(self, with_own: bool) -> Iterator[Column]:
        yield from map(self._plain, [*self._index.schema, *self._details, *["extra"] * with_own])
        if with_own and self._format in ("csv", "xlsx"):
            yield from (column_of(own_field(self._index, h)) for h in self._index.own_columns)

    def of_a_table(self, page: Page, usual: Sequence[str] = ()) -> list[Column]:
        """Given its `usual` columns, a table has all the details that it wants among them."""
        details = [] if usual else [name for name in self._details if name != "score"]
        return self._of_keys([*(usual or _TABLE), *self._asked(page), *details])

    def of_records(self, page: Page, *, for_a_file: bool) -> list[Column]:
        """A sheet in a file has every field that some company has."""
        usual = list(_USUAL)
        if for_a_file and self._format in ("csv", "xlsx"):
            index = self._index.with_estimates
            filled = filter(index.known, index.schema.front_matter)
            wanted = {*_USUAL, *filled} - _NOT_IN_A_FILE
            usual = [name for name in self._index.schema if name in wanted]
        return self._of_keys([*usual, *self._asked(page), *self._details])

    def _asked(self, page: Page) -> list[str]:
        """What the request filters or sorts by, which its reader will want to see."""
        asked = set(page.asked)
        if {"include_closed", "ids"} & page.applied.keys():
            asked.update(filter(self._index.known, ("closed", "dropped")))
        own = [key for key in page.asked if key not in self._index.schema]
        return [name for name in self._index.schema.columns if name in asked] + own

    def _of_keys(self, keys: Iterable[str]) -> list[Column]:
        return _distinct(self.one(k) if k.startswith(EXTRA) else self._plain(k) for k in keys)

    def of_groups(self, typed: Sequence[str], *, are_compared: bool) -> list[Column]:
        columns, count = [], self._plain("count")
        others = CHANGE_AXES if "change" in self._details else ()
        for field in fields_grouped_by(self._index, typed, others):
            if isinstance(field, str):
                columns.append(self._plain(field))
                count = count._replace(heading="件数")
            else:
                columns += [*map(self._plain, field.group_names()[:-1]), column_of(field)]
        return [*columns, count, *map(self._plain, (IN_LIST, IN_LIST_SHARE) * are_compared)]

    def one(self, typed: str) -> Column:
        if plain_name(typed) in (*self._details, "extra"):
            return self._plain(plain_name(typed))
        return column_of(find_field(self._index, typed))

    def _plain(self, name: str) -> Column:
        """A field of the schema or a detail, by its exact name."""
        if name in self._index.schema:
            return column_of(self._index.schema[name])
        return Column(name, DETAILS[name])


def column_of(field: Field) -> Column:
    return Column(field.name, field.heading(), field)


def _distinct(columns: Iterable[Column]) -> list[Column]:
    return list({column.name: column for column in columns}.values())


def basis_of(estimate: Estimate) -> str:
    kind, colon, words = estimate.basis.partition(": ")
    return _BASES.get(kind, kind) + colon + words


def with_estimates_key(
    index: Index, page: Page, columns: Sequence[Column], are_named: bool
) -> list[Column]:
    """With `estimates`, for the fields that are shown or asked about."""
    wanted = {*page.asked, *(column.name for column in columns)}
    wanted |= {field.estimated_from for field in index.schema.derived if field.name in wanted}

    def estimates(hit: Hit) -> object:
        found = hit.company.estimates.items()
        shown = {
            name: {"value": e.value, "basis": basis_of(e)} for name, e in found if name in wanted
        }
        return shown or (None if are_named else {})

    return [*columns, Column("estimates", "estimates", read=estimates, is_optional=True)]


def with_estimate_columns(
    columns: Sequence[Column], fields: Sequence[Field], *, in_place: bool
) -> list[Column]:
    """With a column for the estimates of each of `fields`, so that figures stay figures.

    A workbook has them `in_place`, and gains only their basis.
    """
    # No program counts on a derived field being stated, so its own cell is marked.
    sheet = [
        c._replace(read=partial(_marked, c)) if c.field and c.field.is_derived else c
        for c in columns
    ]
    for field in (field for field in fields if not (field.is_derived or in_place)):
        sheet.append(Column(*estimate_headings(field), read=partial(_estimate, field)))
    if fields:
        basis = partial(_basis, fields)
        sheet.append(Column("estimate_basis", DETAILS["estimate_basis"], read=basis))
    return sheet


def for_people(column: Column) -> Column:
    """With an estimate marked in its own cell, hyphens in a phone number, and so on."""
    if column.read or not (field := column.field):
        return column
    if not field.estimated_from and type(field).for_people is Field.for_people:
        return column

    def read(hit: Hit) -> object:
        if (value := hit.company.values.get(field.key)) is not None:
            return field.for_people(field.exported(value))
        estimate = hit.company.estimates.get(field.name)
        return estimate and f"≈{field.for_people(estimate.value)}"

    return column._replace(read=read)


def _marked(column: Column, hit: Hit) -> object:
    estimate = hit.company.estimates.get(column.name)
    return f"≈{estimate.value}" if estimate else column.value(hit)


def _estimate(field: Field, hit: Hit) -> object:
    estimate = hit.company.estimates.get(field.name)
    return estimate and estimate.value


def _basis(fields: Sequence[Field], hit: Hit) -> object:
    found = [*filter(None, (hit.company.estimates.get(field.name) for field in fields))]
    return joined(dict.fromkeys(map(basis_of, found)), "; ") if found else None
