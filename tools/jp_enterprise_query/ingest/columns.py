"""Rows under a header: which column gives which field, and what is said of those that give none."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from jp_enterprise_query.corpus.address_parts import PARTS, STREET
from jp_enterprise_query.corpus.headers import Column, Headers, is_amount, nearly_named
from jp_enterprise_query.files.cell_text import is_error
from jp_enterprise_query.files.rows import Row
from jp_enterprise_query.files.spreadsheets import without_protection
from jp_enterprise_query.ingest.cells import read_cells
from jp_enterprise_query.ingest.records import Record, Rejected
from jp_enterprise_query.japanese.amounts import is_blank
from jp_enterprise_query.wording import Message

NUMBER = "corporate_number"

_UNITS = re.compile(r"(?i)(.{0,40}?)[\W_の]{0,3}(?:単位|unit)\W?(?: \(column \d+\))?")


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
                    "{header} is kept under `extra`. If it is the company's {field}, add --map "
                    "'{header}={field}'.",
                    header=column.header,
                    field=field,
                )
            )
        elif column.header.endswith(")") and " (column " in column.header:
            yield Message(
                "{header} repeats a header, and is only kept under `extra`.", header=column.header
            )
