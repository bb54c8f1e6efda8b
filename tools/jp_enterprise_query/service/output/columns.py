"""Which columns a page is shown with, their headings, and a hit's value in each."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from jp_enterprise_query.corpus.company import EXTRA
from jp_enterprise_query.corpus.fields.field import Field
from jp_enterprise_query.corpus.output_columns import DETAILS
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.index.reader import Index
from jp_enterprise_query.messages import YES_OR_NO, Label, Language, joined, safe
from jp_enterprise_query.search.field_names import find_field, own_field, plain_name
from jp_enterprise_query.search.groups import CHANGE_AXES, IN_LIST, IN_LIST_SHARE, fields_grouped_by
from jp_enterprise_query.search.page import Group, Hit, Page

UNKNOWN, UNKNOWN_GROUP = "-", Label("(unknown)")

_USUAL = (
    *("corporate_number", "name", "prefecture", "city"),
    *("industry", "employees", "capital_yen", "founded"),
)
_TABLE = ("corporate_number", "name", "industry", "location", "employees")
# Bookkeeping, and the closure of companies that are all open.
_NOT_IN_A_FILE = ("status", "dr_score", "hidden", "dropped", "updated", "closed", "successor")

_TABLE_HEADINGS = {"corporate_number": "ID", "employees": "EMP", "capital_yen": "CAPITAL"}


class Column(NamedTuple):
    name: str  # its key in JSON
    heading: str
    field: Field | None = None
    read: Callable[[Hit], object] | None = None  # where its value is no field's and no detail
    is_optional: bool = False  # as the last, it is left out of a record that has no value in it
    is_always_shown: bool = False  # in a workbook, even if it is empty throughout

    def value(self, hit: Hit) -> object:
        """For JSON."""
        if self.read:
            return self.read(hit)
        if field := self.field:
            value = hit.company[field.key]
            return None if value is None else field.exported(value)
        if self.name == "excerpt":
            return (hit.excerpt and hit.excerpt.text) or None
        if self.name == "extra":
            return hit.company.extra or None
        detail = hit.details[self.name] if self.name in hit.details else hit.company[self.name]
        return float(f"{detail:.6g}") if isinstance(detail, float) else detail

    def text(self, hit: Hit, language: Language) -> str:
        """For a table."""
        company = hit.company
        if self.name == "location":
            place = company.text("prefecture") + company.text("city")
            return safe(place or company.text("address")[:20] or UNKNOWN)
        if self.field and (value := company[self.field.key]) is not None:
            return safe(language.say(self.field.show(value)))
        if self.field and (estimate := company.estimates.get(self.field.key)):
            return f"≈{self.field.show(estimate.value)}"
        cell = as_cell(self.value(hit))
        return UNKNOWN if cell is None else safe(language.say(str(cell)))

    def group_text(self, group: Group, language: Language) -> str:
        cell = as_cell(group[self.name])
        if self.name == IN_LIST_SHARE:
            return f"{cell:.1%}"
        return safe(language.say(UNKNOWN_GROUP if cell is None else str(cell)))


class Columns:
    """Chooses the columns of one answer. `details` are those that its kind of search adds."""

    def __init__(
        self, index: Index, format: str, is_japanese: bool, details: Sequence[str]
    ) -> None:
        self._index, self._format, self._details = index, format, details
        self._is_japanese = is_japanese

    def split(self, typed: Iterable[str]) -> Iterator[str]:
        """The names in what was given to --fields or --group-by. A header may hold a comma."""
        for each in typed:
            is_one = "," not in each or each in self._index.own_columns
            yield from [each] if is_one else re.split(r",(?![^(（]*[)）])", each)

    def named(self, typed: Sequence[str], *, all_has_own: bool) -> list[Column]:
        """The columns of --fields."""
        columns: list[Column] = []
        for name in self.split(typed):
            columns += self._all(all_has_own) if name == "all" else [self._column(name)]
        return _distinct(columns)

    def _all(self, with_own: bool) -> Iterator[Column]:
        yield from map(self._plain, [*self._index.schema, *self._details, *["extra"] * with_own])
        if with_own and self._format in ("csv", "xlsx"):
            yield from (self._of(own_field(self._index, h)) for h in self._index.own_columns)

    def of_a_table(self, page: Page, usual: Sequence[str] = ()) -> list[Column]:
        """Given its `usual` columns, a table has all the details that it wants among them."""
        details = [] if usual else [name for name in self._details if name != "score"]
        return self._of_keys([*(usual or _TABLE), *self._asked(page), *details])

    def of_records(self, page: Page, *, for_a_file: bool) -> list[Column]:
        """A sheet in a file has every field that some company has."""
        usual = list(_USUAL)
        if for_a_file and self._format in ("csv", "xlsx"):
            filled = (name for name in self._index.schema.front_matter if self._index.known(name))
            wanted = {*_USUAL, *filled} - set(_NOT_IN_A_FILE)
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
        return _distinct(self._column(k) if k.startswith(EXTRA) else self._plain(k) for k in keys)

    def of_groups(self, typed: Sequence[str], *, are_compared: bool) -> list[Column]:
        columns, count = [], self._plain("count")
        others = CHANGE_AXES if "change" in self._details else ()
        for field in fields_grouped_by(self._index, typed, others):
            if isinstance(field, str):
                columns.append(self._plain(field))
                count = count._replace(heading="件数") if self._is_japanese else count
            else:
                columns += [*map(self._plain, field.group_names()[:-1]), self._of(field)]
        return [*columns, count, *map(self._plain, (IN_LIST, IN_LIST_SHARE) * are_compared)]

    def _column(self, typed: str) -> Column:
        if plain_name(typed) in (*self._details, "extra"):
            return self._plain(plain_name(typed))
        return self._of(find_field(self._index, typed))

    def _plain(self, name: str) -> Column:
        """A field of the schema or a detail, by its exact name."""
        if name in self._index.schema:
            return self._of(self._index.schema[name])
        return Column(name, DETAILS[name] if self._is_japanese else self._english(name))

    def _of(self, field: Field) -> Column:
        if self._is_japanese:
            return Column(field.name, field.heading(), field)
        return Column(field.name, field.name if field.is_own else self._english(field.name), field)

    def _english(self, name: str) -> str:
        return _TABLE_HEADINGS.get(name, name.upper()) if self._format == "table" else name


def japanese_heading(name: str) -> str:
    return DETAILS.get(name) or load_schema()[name].label


def _distinct(columns: Iterable[Column]) -> list[Column]:
    return list({column.name: column for column in columns}.values())


def as_cell(value: object) -> str | int | float | None:
    """A value for a format that has no lists and no booleans."""
    if isinstance(value, tuple | list):
        return joined(map(str, value), "; ")
    if isinstance(value, dict):
        return joined((f"{header}: " + _words(text) for header, text in value.items()), "; ")
    if isinstance(value, bool):
        return YES_OR_NO[value]
    return value if isinstance(value, int | float | None) else str(value)


def _words(value: object) -> str:
    if isinstance(value, dict):
        return joined(filter(None, value.values()), " ")
    return ", ".join(value) if isinstance(value, tuple) else str(value)
