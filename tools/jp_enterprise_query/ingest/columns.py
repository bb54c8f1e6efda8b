"""Reading a row under a header: which column gives which field, and each cell as that field."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

from jp_enterprise_query.corpus.address_parts import PARTS, STREET, is_a_date, join_address
from jp_enterprise_query.corpus.company import EXTRA, Value
from jp_enterprise_query.corpus.fields.field import Reader, unless_blank
from jp_enterprise_query.corpus.headers import SCOPES, Column, Headers, is_amount, nearly_named
from jp_enterprise_query.corpus.schema import load_schema
from jp_enterprise_query.ingest.records import Record, Rejected
from jp_enterprise_query.japanese.amounts import is_blank, scope_of
from jp_enterprise_query.japanese.identifiers import check_phone, names_a_market, read_phone
from jp_enterprise_query.japanese.units import (
    UNSTATED,
    are_too_small_for_yen,
    is_bare_figure,
    written_unit,
)
from jp_enterprise_query.messages import Message
from jp_enterprise_query.tables.rows import (
    DITTO_MARKS,
    Row,
    is_error,
    unescaped,
    without_protection,
)

NUMBER = "corporate_number"

_UNITS = re.compile(r"(?i)(.{0,40}?)[\W_の]{0,3}(?:単位|unit)\W?(?: \(column \d+\))?")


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
def _reader(field: str, yen_unit: int) -> tuple[Reader, bool]:
    """A field's reader, and whether it reads amounts.

    Some cells are read otherwise than a company's file, whose values must stay as they were stored.
    """
    if field in PARTS:
        return unless_blank(_address_part), False
    declared = load_schema()[field]
    stricter = {"website": _website, "phone": _phone} | dict.fromkeys(SCOPES.values(), _scope)
    read = unless_blank(stricter[field]) if field in stricter else declared.reader(yen_unit or 1)
    return _listed if field == "listed" else read, declared.is_amount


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
        if not text or (column.field and text[0] == "≈"):  # an estimate of ours is no source's
            continue
        if (field := column.field) and field not in values:
            read, reads_amounts = _reader(field, column.yen_unit)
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
    read, reads_amounts = _reader(str(column.field), column.yen_unit)
    try:
        value = read(text := text.strip()) if reads_amounts else None
    except ValueError:
        return None
    is_bare = isinstance(value, int) and written_unit(text, column.yen_unit) == UNSTATED
    return int(str(value)) if is_bare else None


def is_unreadable(column: Column, text: str) -> bool:
    """Whether a cell of a field's column was kept as text only because it could not be read."""
    read, reads_amounts = _reader(str(column.field), column.yen_unit)
    try:
        read(text)
    except ValueError:
        return True
    figure = bare_figure(replace(column, yen_unit=UNSTATED), text) or 0
    return reads_amounts and look_too_small(column, [figure])


def look_too_small(column: Column, figures: list[int]) -> bool:
    return are_too_small_for_yen(figures, load_schema()[str(column.field)].usually_above)


@dataclass(frozen=True)
class Columns:
    source: str
    date: str
    headers: Headers
    columns: tuple[Column | None, ...]  # None for one that is not wanted
    units: tuple[tuple[int, int], ...] = ()  # the positions of an amount and of its unit

    @cached_property
    def _best_first(self) -> list[tuple[int, Column]]:
        wanted = [(position, column) for position, column in enumerate(self.columns) if column]
        return sorted(wanted, key=lambda pair: pair[1].rank)

    @cached_property
    def _numbers(self) -> list[int]:
        return [position for position, column in self._best_first if column.field == NUMBER]

    @cached_property
    def _founding_parts(self) -> list[int]:
        """The positions of 設立年, 設立月 and any 設立日, where the month has its own column."""
        headers = [re.sub(r"[\W_]", "", c.header) if c else "" for c in self.columns]
        for n, column in self._best_first:
            if column.field == "founded" and headers[n].endswith("年"):
                parts = [n]
                for unit in "月日":
                    after = parts[-1] + 1
                    if (named := headers[n][:-1] + unit) in headers:
                        parts.append(headers.index(named))
                    elif headers[after : after + 1] == [unit]:
                        parts.append(after)
                    else:
                        break
                return parts if parts[1:] else []
        return []

    def number_text(self, row: Row) -> str:
        placeholder = ""  # such as なし, which `read` passes over for the next column
        for position in self._numbers:
            if position < len(row.cells) and (text := row.cells[position].strip()).strip("-"):
                if not (is_blank(text) or is_error(text)):
                    return text
                placeholder = text
        return placeholder

    def may_be_a_company(self, row: Row) -> bool:
        return len(row.cells) > 1 or bool(row.problem) or sum(map(str.isdecimal, row.text)) >= 13

    def read(self, row: Row) -> Record:
        cells = with_row_units(row.cells, self.units) if self.units else row.cells
        if any(map(str.strip, cells[len(self.columns) :])):
            raise Rejected(
                Message(
                    "{cells} cells under {headers} headers: a delimiter inside a value needs "
                    "quotes",
                    cells=len(cells),
                    headers=len(self.columns),
                )
            )
        if self._founding_parts:
            cells = _with_whole_date(cells, self._founding_parts)
        filled = [(column, cells[n] if n < len(cells) else "") for n, column in self._best_first]
        return read_cells(filled, self.source, self.date, self.headers)


def _with_whole_date(cells: list[str], parts: Sequence[int]) -> list[str]:
    """1965, 07 and a blank make the year's cell 1965年07月."""
    date = ""
    for n, unit in zip(parts, "年月日", strict=False):
        text = cells[n].strip().removesuffix(unit) if n < len(cells) else ""
        if not re.fullmatch(r"\d\d?" if date else r"\D*(?:\d{1,4}|元)", text):
            break
        date += text + unit
    return [date if n == parts[0] and "月" in date else cell for n, cell in enumerate(cells)]


def unit_columns(columns: Sequence[Column]) -> tuple[tuple[int, int], ...]:
    """Each column of amounts that has a column of units: 資本金単位, or a 単位 to its right."""
    units = {n: unit[1] for n, c in enumerate(columns) if (unit := _UNITS.fullmatch(c.header))}
    return tuple(
        (n, position)
        for n, column in enumerate(columns)
        for position, of in units.items()
        if is_amount(column.field) and (of == column.header if of else position == n + 1)
    )


def with_row_units(cells: list[str], units: Sequence[tuple[int, int]]) -> list[str]:
    cells = list(cells)
    for amount, unit in units:
        if max(amount, unit) < len(cells) and cells[amount].strip()[-1:].isdecimal():
            cells[amount] += cells[unit].strip()
    return cells


def is_header(row: Row, headers: Headers) -> bool:
    return len(row.cells) > 1 and headers.have(NUMBER, row.cells)


def columns_of(header: Sequence[str], headers: Headers) -> list[Column]:
    """Each column with a header of its own, and with its field unless another fits that better."""
    found = [headers.column(without_protection(cell)) for cell in header]
    found = [replace(c, rank=-1) if headers.is_mapped(c.header) else c for c in found]
    best = {c.field: c.rank for c in sorted(found, key=lambda column: -column.rank)}
    columns: list[Column] = []
    seen: set[str] = set()
    is_another_table = False
    for position, column in enumerate(found, 1):
        is_repeated = column.header in seen
        is_another_table |= is_repeated and column.field == NUMBER  # side by side with the first
        # An invoice number stands in for a blank 法人番号, but a person's name not for 会社名.
        is_outranked = column.rank > best[column.field]
        may_stand_in = column.field == NUMBER and best[NUMBER] >= 0
        if is_repeated or is_another_table or (is_outranked and not may_stand_in):
            column = replace(column, field=None, rank=0)
        seen.add(column.header)
        if is_repeated or not column.header:
            column = replace(column, header=f"{column.header} (column {position})".strip())
        columns.append(column)
    return columns


def notes_on_unused(columns: Sequence[Column]) -> Iterator[str]:
    """A note for each header that nearly names a field which no column gives."""
    given = {column.field for column in columns}
    given |= {"address", "prefecture", "city", *PARTS} if given & {"address", STREET} else set()
    for column in columns:
        if column.field or not (field := nearly_named(column.header)):
            continue
        if field not in given:
            field = "address" if field in PARTS else field
            yield (
                Message(
                    "{header} is kept under `extra`. If it is the company's {field}, add <map> "
                    "'{header}={field}'.",
                    header=column.header,
                    field=field,
                )
            )
        elif column.header.endswith(")") and " (column " in column.header:
            yield Message(
                "{header} repeats a header, and is only kept under `extra`.", header=column.header
            )
