"""A user's own workbook with columns and sheets added, and all else as it was."""

import re
import tempfile
import warnings
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from copy import copy
from datetime import date, time, timedelta
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from xml.sax.saxutils import escape

import openpyxl
from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE, MergedCell
from openpyxl.utils import get_column_letter
from openpyxl.utils.datetime import to_excel
from openpyxl.worksheet.cell_range import CellRange
from openpyxl.worksheet.dimensions import ColumnDimension
from openpyxl.worksheet.table import TableColumn

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.render import spreadsheets
from jp_enterprise_query.render.cells import Cell
from jp_enterprise_query.render.spreadsheets import Worksheet
from jp_enterprise_query.tables.rows import ListPlace

_FORMULA = re.compile(r'<c r="(\w+)"([^>]*)>(<f[^>]*/>|<f[^>]*>[^<]*</f>)(?:<v ?/>|<v></v>)')


class AddedColumn(NamedTuple):
    position: int | None  # in the list, from 0; None for a new one
    heading: str
    cells: Mapping[int, Cell]  # by the sheet's row, those that change


def write_with_additions(
    target: Path, place: ListPlace, columns: Sequence[AddedColumn], sheets: Sequence[Worksheet]
) -> None:
    book = _load(place.file, rich_text=True)
    if place.header:
        _add_columns(book[place.sheet], place, columns)
    active = book.active
    for name in place.our_sheets:
        del book[name]
    book.active = active if active in book._sheets else book[place.sheet]
    with tempfile.TemporaryDirectory() as scratch:
        spreadsheets.write_xlsx(ours := Path(scratch, "ours.xlsx"), sheets)
        for sheet in _load(ours):
            _copy_sheet(sheet, book.create_sheet(sheet.title))
        book.calculation.fullCalcOnLoad = True  # a formula may count our columns
        book.save(saved := Path(scratch, "saved.xlsx"))
        _copy_with_results(saved, target, dict(_results(book, place.file)))


def _load(path: Path, **options: bool) -> Any:
    with warnings.catch_warnings(action="ignore"), path.open("rb") as file:  # a note says it
        try:
            return openpyxl.load_workbook(file, **options)
        except (ValueError, TypeError, LookupError, AttributeError) as error:
            raise BadRequest(
                "{name} has something that cannot be carried over ({error}). Save it again in "
                "Excel, or give <out> a .csv file.",
                name=path.name,
                error=error,
            ) from error


def _add_columns(sheet: Any, place: ListPlace, columns: Sequence[AddedColumn]) -> None:
    """New ones follow the last that is in use, since moving a cell would break formulas."""
    header = place.header or 1
    last = end = max(
        column
        for (row, column), cell in sheet._cells.items()
        if row >= header and (cell.value is not None or isinstance(cell, MergedCell))
    )
    for position, heading, cells in columns:
        if position is None:
            end += 1
            sheet.cell(header, end)._style = copy(sheet.cell(header, last)._style)
            _put(sheet.cell(header, end), heading)
            widths = map(spreadsheets.width, cells.values())
            titled = spreadsheets.width(heading) + spreadsheets.FILTER_BUTTON
            _set_width(sheet, end, spreadsheets.column_width([titled, *widths]))
            _widen_filters(sheet, header, end)
        for row, value in cells.items():
            cell = sheet.cell(row, end if position is None else place.first_column + position)
            if position is None:
                cell.border = copy(sheet.cell(row, last).border)
            if not isinstance(cell, MergedCell):
                _put(cell, value)
                is_figure = isinstance(value, int | float)
                cell.number_format = "#,##0" if is_figure else "@"  # or 13 digits show as 7E+12


def _put(cell: Any, value: Cell) -> None:
    if isinstance(value, str):
        cell.value = spreadsheets.fitting_a_cell(ILLEGAL_CHARACTERS_RE.sub(" ", value)) or None
        cell.data_type = "s"  # however much it looks like a formula
    else:
        cell.value = value


def _set_width(sheet: Any, column: int, width: int) -> None:
    """One entry may span many columns, and Excel refuses two that overlap."""
    spans, letter = sheet.column_dimensions, get_column_letter(column)
    for span in [span for span in spans.values() if (span.min or 0) <= column <= (span.max or 0)]:
        if column < span.max:
            spans[get_column_letter(column + 1)] = rest = copy(span)
            rest.index, rest.min, rest.max = get_column_letter(column + 1), column + 1, span.max
        span.max = column - 1
    spans[letter] = ColumnDimension(sheet, letter, width=width, min=column, max=column)


def _widen_filters(sheet: Any, header: int, column: int) -> None:
    """Or sorting the list would leave our columns behind."""
    tables = sheet.tables.values()
    for each in (sheet.auto_filter, *tables, *(table.autoFilter for table in tables)):
        area = CellRange(each.ref) if each and each.ref else None
        if area and (area.min_row, area.max_col) == (header, column - 1):
            area.expand(right=1)
            each.ref = area.coord
            if known := getattr(each, "tableColumns", None):
                name = sheet.cell(header, column).value
                known.append(TableColumn(max(other.id for other in known) + 1, name=name))


def _copy_sheet(sheet: Any, to: Any) -> None:
    for (row, column), cell in sheet._cells.items():
        _put(its := to.cell(row, column), cell.value)
        for style in ("font", "fill", "border", "alignment", "number_format"):
            setattr(its, style, copy(getattr(cell, style)))
    for letter, span in sheet.column_dimensions.items():
        shape = {key: getattr(span, key) for key in ("width", "hidden", "min", "max")}
        to.column_dimensions[letter] = ColumnDimension(to, letter, **shape)
    for row, line in sheet.row_dimensions.items():
        to.row_dimensions[row].height = line.height
    to.data_validations, to.auto_filter = sheet.data_validations, sheet.auto_filter
    to.freeze_panes = sheet.freeze_panes


def _results(book: Any, original: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    """By each sheet's part, the cells of its formulas as Excel last worked them out."""
    calculated = None
    for sheet in book.worksheets:
        if formulas := [c.coordinate for c in sheet._cells.values() if c.data_type == "f"]:
            calculated = calculated or _load(original, data_only=True)
            yield sheet.path[1:], {at: calculated[sheet.title][at] for at in formulas}


def _copy_with_results(saved: Path, target: Path, results: Mapping[str, Mapping[str, Any]]) -> None:
    """openpyxl saves formulas without their results, and every reader but Excel needs those."""
    with zipfile.ZipFile(saved) as parts, zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as to:
        for name in parts.namelist():
            data = parts.read(name)
            if cells := results.get(name):
                data = _FORMULA.sub(partial(_with_result, cells), data.decode()).encode()
            to.writestr(name, data)


def _with_result(cells: Mapping[str, Any], formula: re.Match[str]) -> str:
    if (cell := cells.get(formula[1])) is None or (value := cell.value) is None:
        return formula[0]
    if isinstance(value, date | time | timedelta):
        value = to_excel(value, cell.base_date)
    kind = {"s": "str", "b": "b", "e": "e"}.get(cell.data_type, "n")
    style = re.sub(r' t="\w+"', "", formula[2])
    text = escape(str(int(value) if kind == "b" else value))
    return f'<c r="{formula[1]}"{style} t="{kind}">{formula[3]}<v>{text}</v>'
