"""A value as a cell: for a format that has no lists and no booleans, or as a table's text."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TextIO

from jp_enterprise_query.messages import YES_OR_NO, Label, joined
from jp_enterprise_query.render.style import Style, safe
from jp_enterprise_query.search.groups import IN_LIST_SHARE
from jp_enterprise_query.search.page import Group, Hit, Page
from jp_enterprise_query.service.columns import Column

UNKNOWN, UNKNOWN_GROUP = "-", Label("(unknown)")

Cell = str | int | float | None
_PLAIN = {str, int, float, type(None)}  # exactly: a bool and a Message are not


def as_cell(value: object) -> Cell:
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


def text_of(column: Column, hit: Hit, style: Style) -> str:
    company = hit.company
    if column.name == "location":
        place = company.text("prefecture") + company.text("city")
        return safe(place or company.text("address")[:20] or UNKNOWN)
    if column.field and (value := company[column.field.key]) is not None:
        return safe(style.say(column.field.show(value)))
    if column.field and (estimate := company.estimates.get(column.field.key)):
        return f"≈{column.field.show(estimate.value)}"
    cell = as_cell(column.value(hit))
    return UNKNOWN if cell is None else safe(style.say(str(cell)))


def group_text(column: Column, group: Group, style: Style) -> str:
    cell = as_cell(group[column.name])
    if column.name == IN_LIST_SHARE:
        return f"{cell:.1%}"
    return safe(style.say(UNKNOWN_GROUP if cell is None else str(cell)))


def records(page: Page, columns: Sequence[Column]) -> Iterator[Mapping[str, object]]:
    if page.groups is not None:
        return (_with_bounds(group, page) for group in page.groups)
    return (record_of(hit, columns) for hit in page.hits)


def record_of(hit: Hit, columns: Sequence[Column]) -> dict[str, object]:
    record = {column.name: column.value(hit) for column in columns}
    if columns[-1].is_optional and record[columns[-1].name] is None:
        record.popitem()
    return record


def _with_bounds(group: Group, page: Page) -> Mapping[str, object]:
    bounds = {name: bands.get(str(group[name])) for name, bands in page.bands.items() if bands}
    return {**group, "bounds": bounds} if bounds else group


def grid(
    page: Page, columns: Sequence[Column], style: Style
) -> tuple[list[str], Iterator[Sequence[Cell]]]:
    """The headings and the rows of a sheet."""
    values: Iterator[list[Any]]
    if page.groups is None:
        readers = [column.read or column.value for column in columns]
        values = ([read(hit) for read in readers] for hit in page.hits)
    else:
        values = ([group[column.name] for column in columns] for group in page.groups)
    rows = ([v if type(v) in _PLAIN else style.cells(as_cell(v)) for v in row] for row in values)
    return [column.heading for column in columns], rows


def write_csv(stream: TextIO, rows: Iterable[Sequence[Cell]]) -> None:
    """Write CSV with CRLF line ends; open a file for it with `newline=""`."""
    import csv

    from jp_enterprise_query.tables.rows import is_formula  # 3 ms that a table can spare

    csv.writer(stream).writerows(
        (f"'{cell}" if isinstance(cell, str) and is_formula(cell) else cell for cell in row)
        for row in rows
    )
