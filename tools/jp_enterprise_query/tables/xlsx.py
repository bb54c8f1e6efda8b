"""Rows out of an .xlsx workbook, with values as text."""

import datetime
import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from typing import TYPE_CHECKING

from jp_enterprise_query.tables.archives import Workbook
from jp_enterprise_query.tables.rows import NOT_AVAILABLE, Row, Table, within_limit
from jp_enterprise_query.tables.workbook_survey import (
    FAILED,
    OTHER_CURRENCY,
    Formats,
    damaged,
    survey,
)

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

_LINE_END = re.compile(r"\r\n?")
_DIGITS = {"千": 3, "万": 4, "十万": 5, "百万": 6, "千万": 7, "億": 8, "十億": 9, "兆": 12}
# Only a unit after the last digit counts. One between digits, as in 0"万"0000, separates them.
_WITH_UNIT = re.compile(
    rf"[0#](?:·(?P<drawn>[0#]+))?(?P<commas>,*)(?:_.|[\s(（])*(?P<unit>{'|'.join([*_DIGITS][::-1])})"
    r"(?P<of>[^\W0]*)[^0#]*$"
)


def read_sheets(workbook: Workbook) -> Iterator[Table]:
    from python_calamine import CalamineWorkbook

    formats_by_sheet = survey(workbook)
    workbook.file.seek(0)
    with _parsing(workbook.name):
        book = CalamineWorkbook.from_filelike(workbook.file)
    done = 0.0

    def rows(sheet: "CalamineSheet", position: int, formats: Formats) -> Iterator[Row]:
        nonlocal done
        height, skipped_columns = sheet.total_height + 1, (sheet.start or (0, 0))[1]
        with _parsing(workbook.name):
            merged = _MergedDown(sheet)
            for number, values in enumerate(sheet.iter_rows(), 1):
                if values.count("") == len(values):  # a stray cell may lie a million rows down
                    continue
                done = (position + min(1, number / height)) / len(book.sheet_names)
                cells = [_text(value) for value in values]
                for column, number_format in formats.get(number, ()):
                    n = column - 1 - skipped_columns
                    if 0 <= n < len(values) and number_format == FAILED:
                        cells[n] = cells[n] or NOT_AVAILABLE  # a blank would clear an own column
                    elif 0 <= n < len(values) and type(values[n]) in (int, float):
                        cells[n] = _with_unit(Decimal(cells[n]), number_format)
                merged.fill(number, cells)
                text = "\t".join(cells)
                if text.strip():
                    yield within_limit(Row(number, cells, text, None))

    for position, name in enumerate(book.sheet_names):
        with _parsing(workbook.name):
            sheet = book.get_sheet_by_name(name)
        if sheet.start is not None:
            progress = workbook.progress or (lambda: done)
            its_rows = rows(sheet, position, formats_by_sheet.get(name, {}))
            place = "" if workbook.progress else name, sheet.start[1] + 1
            yield Table(f"{workbook.name}:{name}", "cells", its_rows, progress, *place)


class _MergedDown:
    """A cell that is merged over several rows is in each of them."""

    def __init__(self, sheet: "CalamineSheet") -> None:
        left = (sheet.start or (0, 0))[1]
        self._starting: dict[int, list[tuple[int, int]]] = defaultdict(list)
        for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
            self._starting[top + 1].append((column - left, bottom + 1))
        self._open: dict[int, tuple[str, int]] = {}  # by column: the text, and its last row

    def fill(self, row: int, cells: list[str]) -> None:
        self._open = {n: its for n, its in self._open.items() if its[1] >= row}
        for n, (text, _) in self._open.items():
            cells[n] = text
        starting = self._starting.get(row, ())
        self._open |= {n: (cells[n], last) for n, last in starting if 0 <= n < len(cells)}


def _text(value: object) -> str:
    match value:
        case str():
            return _LINE_END.sub("\n", value) if "\r" in value else value
        case bool():
            return "TRUE" if value else "FALSE"
        case float():  # Excel keeps 15 digits; those beyond are binary noise
            return format(Decimal(f"{value:.15g}"), "f")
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
        currency = OTHER_CURRENCY.search(plain)
        return f"{value:f}{currency[0] if currency else ''}"
    # A last comma shows thousands, and a point that is only drawn moves the digits too.
    hidden_digits = 3 * len(found["commas"]) + len(found["drawn"] or "")
    if not hidden_digits:
        return f"{value:f}{found['unit']}{found['of']}"
    return f"{value.scaleb(_DIGITS[found['unit']] - hidden_digits).normalize():f}{found['of']}"


@contextmanager
def _parsing(name: str) -> Iterator[None]:
    try:
        yield
    except (KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException as error:  # a panic in calamine is not an Exception
        raise damaged(name) from error
