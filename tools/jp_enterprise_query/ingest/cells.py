"""Reading a row's cells, each as the field that its header stands for."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import cache

from jp_enterprise_query.corpus.address_parts import PARTS, is_a_date, join_address
from jp_enterprise_query.corpus.company import ACCOUNTS, EXTRA, Value
from jp_enterprise_query.corpus.fields.field import Reader, unless_blank
from jp_enterprise_query.corpus.headers import SCOPES, Column, Headers
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.files.cell_text import DITTO_MARKS, is_error, unescaped
from jp_enterprise_query.files.spreadsheets import without_protection
from jp_enterprise_query.ingest.records import Record, Rejected
from jp_enterprise_query.japanese.amounts import is_blank, scope_of
from jp_enterprise_query.japanese.figures import is_bare_figure
from jp_enterprise_query.japanese.identifiers import check_phone, names_a_market, read_phone
from jp_enterprise_query.japanese.units import UNSTATED, are_too_small_for_yen, written_unit
from jp_enterprise_query.wording import Message


def _address_part(text: str) -> str:
    if is_a_date(text):
        raise ValueError
    return text


def _website(text: str) -> str:
    if not re.search(r"\w[.．]\w", text):  # a link's caption, such as こちら
        raise ValueError
    return text


def _phone(text: str) -> str:
    check_phone(text)
    return read_phone(text)


def _scope(text: str) -> str:
    if not (scope := scope_of(text)):  # 従業員数の範囲 may also head 10〜19名
        raise ValueError
    return scope


def _listed(text: str) -> Value | None:
    return names_a_market(text) or load_schema()["listed"].reader()(text)


@cache
def _reader(field: str, yen_unit: int) -> tuple[Reader, bool, bool]:
    """A field's reader, whether it reads amounts, and whether the cell is kept as text too.

    Some cells are read otherwise than a company's file, whose values must stay as they were stored.
    """
    if field in PARTS:
        return unless_blank(_address_part), False, False
    declared = load_schema()[field]
    stricter = {"website": _website, "phone": _phone} | dict.fromkeys(SCOPES.values(), _scope)
    read = unless_blank(stricter[field]) if field in stricter else declared.reader(yen_unit or 1)
    return _listed if field == "listed" else read, declared.is_amount, declared.keeps_column


_header_scope = cache(scope_of)


def read_cells(
    cells: Iterable[tuple[Column, str]], source: str, date: str, headers: Headers
) -> Record:
    """A record of the cells that can be read. The text of the others is kept under its header.

    It is as of its own 更新日, or else as of `date`.
    """
    values: dict[str, Value] = {}
    unread, units, scopes, blank = [], {}, {}, []
    for column, text in cells:
        text = unescaped(without_protection(text) if text[:1] == "'" else text).strip()
        if text in DITTO_MARKS or is_error(text):  # a ditto that is left has no cell above it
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
                if field in SCOPES and (scope := scope_of(text) or _header_scope(column.header)):
                    scopes[SCOPES[field]] = scope
                if not keeps_column or source.startswith(ACCOUNTS):
                    continue
            except ValueError as error:
                if field == "corporate_number":
                    raise Rejected(
                        Message("corporate number {text!r}: {error}", text=text[:40], error=error)
                    ) from None
                unread.append("address" if field in PARTS else field)
        if not is_blank(text):
            has_unit = column.title_unit and is_bare_figure(text)
            values[EXTRA + column.header] = text + column.title_unit if has_unit else text
    if "corporate_number" not in values:
        raise Rejected(Message("no corporate number"))
    values |= scopes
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
