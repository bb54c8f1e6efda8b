"""Reading a row's cells, each as the field that its header stands for."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from jp_enterprise_query.corpus.address_parts import STREET, TOWN, join_address
from jp_enterprise_query.corpus.company import ACCOUNTS, EXTRA, Value
from jp_enterprise_query.corpus.fields.field import Reader
from jp_enterprise_query.corpus.headers import Column, Headers
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.files.spreadsheets import without_protection
from jp_enterprise_query.ingest.records import Record, Rejected
from jp_enterprise_query.japanese.amounts import is_blank
from jp_enterprise_query.japanese.units import UNSTATED, are_too_small_for_yen, written_unit
from jp_enterprise_query.wording import Message

DITTO_MARKS = frozenset(["同上", "〃", "″", "々", "仝", "上に同じ", "上記に同じ"])
_EXCEL_ERRORS = "#N/A #REF! #VALUE! #NAME? #DIV/0! #NUM! #NULL! #SPILL! #CALC!"
_NO_VALUE = DITTO_MARKS.union(_EXCEL_ERRORS.split())  # a ditto that is left has no cell above it


@cache
def _reader(field: str, yen_unit: int) -> tuple[Reader, bool, bool]:
    """A field's reader, whether it reads amounts, and whether the cell is kept as text too."""
    if field in (TOWN, STREET):
        return (lambda text: None if is_blank(text) else text), False, False
    declared = load_schema()[field]
    return declared.reader(yen_unit or 1), declared.is_amount, declared.keeps_column


def read_cells(
    cells: Iterable[tuple[Column, str]], source: str, date: str, headers: Headers
) -> Record:
    """A record of the cells that can be read. The text of the others is kept under its header.

    It is as of its own 更新日, or else as of `date`.
    """
    values: dict[str, Value] = {}
    unread, units, blank = [], {}, []
    for column, text in cells:
        text = (without_protection(text) if text[:1] == "'" else text).strip()
        if text in _NO_VALUE:
            continue
        if not column.field and is_blank(text):
            blank.append(EXTRA + column.header)
        if not text:
            continue
        if (field := column.field) and field not in values:
            read, reads_amounts, keeps_column = _reader(field, column.yen_unit)
            try:
                if (value := read(text)) is None:
                    continue
                if reads_amounts:
                    units[field] = written_unit(text, column.yen_unit)
                    if column.is_unit_in_doubt and units[field] == UNSTATED:
                        raise ValueError
                values[field] = value
                if not keeps_column or source.startswith(ACCOUNTS):
                    continue
            except ValueError as error:
                if field == "corporate_number":
                    raise Rejected(
                        Message("corporate number {text!r}: {error}", text=text[:40], error=error)
                    ) from None
                unread.append(field)
        if not is_blank(text):
            values[EXTRA + column.header] = text
    if "corporate_number" not in values:
        raise Rejected(Message("no corporate number"))
    join_address(values)
    number, date = str(values["corporate_number"]), str(values.get("updated", date))
    return Record(
        number, values, source, date, unread, None, units, headers, blank=frozenset(blank)
    )


def bare_figure(column: Column, text: str) -> int | None:
    """The figure in a cell of amounts, if neither it nor its column has a unit."""
    read, reads_amounts, _ = _reader(str(column.field), column.yen_unit)
    try:
        value = read(text := text.strip()) if reads_amounts else None
    except ValueError:
        return None
    is_bare = isinstance(value, int) and written_unit(text, column.yen_unit) == UNSTATED
    return int(str(value)) if is_bare else None


def is_unreadable(column: Column, text: str) -> bool:
    """Whether a cell of a field's column was kept as text only because it could not be read."""
    read, reads_amounts, keeps_column = _reader(str(column.field), column.yen_unit)
    if keeps_column:
        return False
    try:
        read(text)
    except ValueError:
        return True
    figure = bare_figure(replace(column, yen_unit=UNSTATED), text) or 0
    return reads_amounts and look_too_small(column, [figure])


def look_too_small(column: Column, figures: list[int]) -> bool:
    return are_too_small_for_yen(figures, load_schema()[str(column.field)].usually_above)
