"""Rows out of an .xlsx workbook, with values as text, and what a copy of it would lose."""

import datetime
import re
import warnings
import zipfile
from bisect import bisect
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from functools import partial
from operator import attrgetter, truediv
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.cell.read_only import ReadOnlyCell
from openpyxl.utils.escape import unescape
from openpyxl.worksheet._reader import WorkSheetParser
from openpyxl.worksheet.cell_range import CellRange

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.messages import SEMICOLON, Message, joined
from jp_enterprise_query.tables import limits
from jp_enterprise_query.tables.archives import Workbook
from jp_enterprise_query.tables.rows import Row, Table, within_limit

_JAPANESE_DATES = (*range(27, 37), *range(50, 59))  # built-in formats that openpyxl lacks
_LINE_END = re.compile(r"\r\n?")
_CONTROL = re.compile("_x00[01][0-9A-F]_")  # which XML cannot hold
_OTHER_CURRENCY = re.compile(r"(?<!\[)\$|[€£₩]|ドル|ユーロ|USD|EUR")  # [$-411] is only a locale
# A number format may hold the only mention of a unit, or the leading zeros of a code.
_UNIT = re.compile(f"[千万億兆%]|{_OTHER_CURRENCY.pattern}|^0{{3,}}$")
_DIGITS = {"千": 3, "万": 4, "十万": 5, "百万": 6, "千万": 7, "億": 8, "十億": 9, "兆": 12}

# Only a unit after the last digit counts. One between digits, as in 0"万"0000, separates them.
_WITH_UNIT = re.compile(
    rf"[0#](?:·(?P<drawn>[0#]+))?(?P<commas>,*)(?:_.|[\s(（])*(?P<unit>{'|'.join([*_DIGITS][::-1])})"
    r"(?P<of>[^\W0]*)[^0#]*$"
)

# What openpyxl drops, by a pattern of a part's name or of its XML.
_DROPPED = {
    rb"vbaProject": Message("macros"),
    rb"<(?:\w+:)?(?:sp|cxnSp|grpSp)[ >]": Message("shapes and text boxes"),
    rb"xl/charts/": Message("the finer formatting of charts, and their newer kinds"),
    rb"\.[ew]mf$|richData": Message("some pictures"),
    rb"<x14:sparklineGroup": Message("sparklines"),
    rb"<x14:(?:dataValidation|conditionalFormatting) ": Message(
        "the newer kinds of drop-down lists and conditional formats"
    ),
    rb"xl/(?:slicers|timelines|ctrlProps|activeX|embeddings)/": Message("controls and objects"),
    rb"xl/threadedComments": Message("the threads of comments"),
    rb"xl/connections": Message("connections to data"),
    rb"xl/metadata": Message("the spilling of array formulas"),
    rb"<rPh ": Message("furigana"),
}

_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')


Cells = dict[int, dict[int, str]]  # by row and column, both from 1


def read_sheets(workbook: Workbook) -> Iterator[Table]:
    with _parsing(workbook.name):
        sheets = openpyxl.load_workbook(workbook.file, read_only=True, keep_links=False).worksheets
    for position, sheet in enumerate(sheets):
        with _parsing(workbook.name):
            cells = _cells_of(workbook.name, sheet)
        if cells:
            columns = range(min(map(min, cells.values())), max(map(max, cells.values())) + 1)
            name, rows = f"{workbook.name}:{sheet.title}", _rows(cells, columns)
            progress = workbook.progress or partial(truediv, position, len(sheets))
            title = "" if workbook.progress else sheet.title
            yield Table(name, "cells", rows, progress, title, columns.start)


@contextmanager
def _parsing(name: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # on parts that hold no cells
            yield
    except (BadRequest, MemoryError):
        raise
    except Exception as error:  # openpyxl lets through whatever bad XML leads to
        raise BadRequest(
            "{name} is a damaged workbook. Open it in Excel and save it again.", name=name
        ) from error


def _cells_of(name: str, sheet: Any) -> Cells:
    """Through openpyxl's parser, since its own rows are padded and say nothing of merging."""
    book, styles = sheet.parent, list(enumerate(sheet.parent._cell_styles))
    formats = {n: ReadOnlyCell(sheet, 1, 1, None, style_id=n).number_format for n, _ in styles}
    units = {n: its[:255] for n, its in formats.items() if _UNIT.search(its)}
    dates = {*book._date_formats, *(n for n, its in styles if its.numFmtId in _JAPANESE_DATES)}
    cells: Cells = {}
    width = characters = 0
    with sheet._get_source() as xml:
        parser = WorkSheetParser(xml, sheet._shared_strings, True, book.epoch, dates)
        for line, row in parser.parse():
            texts = {c["column"]: text for c in row if (text := _text(c, units)).strip()}
            if texts:
                cells[line] = texts
                width, characters = max(width, *texts), characters + sum(map(len, texts.values()))
                _check_size(name, line, width, characters)
    merged = parser.merged_cells.mergeCell if parser.merged_cells else ()
    _fill_down(cells, merged)
    return cells


def _check_size(name: str, height: int, width: int, characters: int) -> None:
    if height * width > limits.SHEET_CELLS or characters > limits.SHEET_CHARACTERS:
        raise BadRequest(
            "{name} is too large: a sheet spans over {cells:,} cells, or has over {characters:,} "
            "characters. Save the data as CSV.",
            name=name,
            cells=limits.SHEET_CELLS,
            characters=limits.SHEET_CHARACTERS,
        )


def _fill_down(cells: Cells, merged: Iterable[Any]) -> None:
    """A cell that is merged over several rows is in each of them."""
    lines, filled = sorted(cells), dict[int, int]()  # by column, down to which row
    for area in sorted(merged, key=attrgetter("min_row")):
        column, top = area.min_col, area.min_row
        if top > filled.get(column, 0) and (text := cells.get(top, {}).get(column)):
            for line in lines[bisect(lines, top) : bisect(lines, area.max_row)]:
                cells[line][column] = text
            filled[column] = area.max_row


def _rows(cells: Cells, columns: range) -> Iterator[Row]:
    for line, texts in cells.items():
        row = [texts.get(column, "") for column in columns]
        yield within_limit(Row(line, row, "\t".join(row), None))


def _text(cell: dict[str, Any], units: dict[int, str]) -> str:
    match value := cell["value"]:
        case None:
            return ""
        case str():
            return _LINE_END.sub("\n", _CONTROL.sub(lambda found: unescape(found[0]), value))
        case bool():
            return "TRUE" if value else "FALSE"
        case int() | float():  # Excel keeps 15 digits; those beyond are binary noise
            number, unit = Decimal(f"{value:.15g}"), units.get(cell["style_id"])
            return _with_unit(number, unit) if unit else f"{number:f}"
        case datetime.datetime():
            return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
        case _:
            return str(value)


def _with_unit(value: Decimal, number_format: str) -> str:
    """What a cell in a format such as `#,##0"万円"` means, with none of its digits rounded off."""
    if "%" in re.sub(r'"[^"]*"|\\.', "", number_format):
        return f"{value.scaleb(2):f}%"
    if not number_format.strip("0"):
        return f"{value:f}".zfill(len(number_format))
    plain = re.sub(r'[\\!"]', "", re.sub(r'[\\!"]\.', "·", number_format.partition(";")[0]))
    if not (found := _WITH_UNIT.search(plain.replace("General", "0"))):
        currency = _OTHER_CURRENCY.search(plain)
        return f"{value:f}{currency[0] if currency else ''}"
    # A last comma shows thousands, and a point that is only drawn moves the digits too.
    hidden_digits = 3 * len(found["commas"]) + len(found["drawn"] or "")
    if not hidden_digits:
        return f"{value:f}{found['unit']}{found['of']}"
    return f"{value.scaleb(_DIGITS[found['unit']] - hidden_digits).normalize():f}{found['of']}"


def notes_on_a_copy(path: Path) -> list[str]:
    """On what openpyxl would drop. Refuses a workbook that is too large to be given back."""
    found: set[str] = set()
    with zipfile.ZipFile(path) as archive:
        size, merged = sum(part.file_size for part in archive.infolist()), 0
        for name in archive.namelist() if size <= limits.EDITED_WORKBOOK_BYTES else ():
            xml = archive.read(name) if name.endswith(".xml") else b""
            for pattern, what in _DROPPED.items():
                text = xml if pattern.startswith(b"<") else name.encode()
                found.update([what] if re.search(pattern, text) else ())
            areas = (CellRange(area.decode()).size for area in _MERGED.findall(xml))
            merged += sum(area["rows"] * area["columns"] for area in areas)
    if size > limits.EDITED_WORKBOOK_BYTES or merged > limits.MERGED_CELLS:
        raise BadRequest(
            "{name} is too large to be given back with more columns: over {size} MB unpacked, or "
            "{cells:,} merged cells. Give <out> a .csv file.",
            name=path.name,
            size=limits.EDITED_WORKBOOK_BYTES // limits.MB,
            cells=limits.MERGED_CELLS,
        )
    dropped = joined((what for what in _DROPPED.values() if what in found), SEMICOLON)
    return [Message("These could not be carried over: {what}.", what=dropped)] if found else []
