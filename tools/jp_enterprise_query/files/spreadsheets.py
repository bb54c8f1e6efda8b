"""Writes tables for Excel. Text stays text, however much it looks like a formula or a number."""

import csv
import re
import tempfile
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO

from jp_enterprise_query.errors import BadRequest

Cell = str | int | float | None

EXCEL_ROWS = 1_048_576  # in a sheet, the header included
EXCEL_CELL_CHARACTERS = 32_767
CUT_MARK = "…[cut]"

_FONT = {"font_name": "Yu Gothic", "font_charset": 128, "valign": "vcenter"}  # 128: Japanese
_MEASURED_ROWS = 200
_NARROWEST, _WIDEST = 8, 60
_FILTER_BUTTON = 3
_LINE_WIDTH = 100  # of wrapped text, leaving room for words that move to the next line
_LINE_HEIGHT, _TALLEST = 19, 409  # in points
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_HARMLESS = re.compile(r"-(?:\d+(?:,\d{3})*(?:\.\d+)?)?", re.ASCII)


def write_csv(stream: TextIO, rows: Iterable[Sequence[Cell]]) -> None:
    """Write CSV with CRLF line ends; open a file for it with `newline=""`."""
    writer = csv.writer(stream)
    writer.writerows(map(_defused, row) for row in rows)


def _defused(cell: Cell) -> Cell:
    return "'" + cell if isinstance(cell, str) and _is_formula(cell) else cell


def without_protection(text: str) -> str:
    """A cell as it was before `write_csv` put a ' in front of it."""
    return text[1:] if text.startswith("'") and _is_formula(text[1:]) else text


def _is_formula(text: str) -> bool:
    # Text that came with its own ' gets a second, so that reading it back can drop one.
    return text.lstrip("'").startswith(_FORMULA_STARTS) and not _HARMLESS.fullmatch(text)


def write_xlsx(
    path: Path,
    headings: Sequence[str],
    rows: Iterable[Sequence[Cell]],
    about: Sequence[tuple[str, str]],
    sheet_names: tuple[str, str],
) -> None:
    """Write the rows to one sheet and the `about` pairs to a second, in constant memory."""
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    # XlsxWriter leaves its scratch files behind, and open, unless it finishes.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(path, options | {"default_format_properties": _FONT})
        try:
            _write_table(book, sheet_names[0], headings, iter(rows))
            _write_about(book, sheet_names[1], about)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError, as from any other write
        finally:
            for sheet in book.worksheets():
                with suppress(OSError):
                    sheet.row_data_fh.close()


def _write_table(
    book: Any, name: str, headings: Sequence[str], rows: Iterable[Sequence[Cell]]
) -> None:
    sheet = book.add_worksheet(name)
    heading = book.add_format({"num_format": "@", "bold": True, "bg_color": "#DDE6F0", "bottom": 1})
    text = book.add_format({"num_format": "@"})
    whole = book.add_format({"num_format": "#,##0", "align": "right", "indent": 1})
    fraction = book.add_format({"num_format": "#,##0.0###", "align": "right", "indent": 1})

    first_rows = list(islice(rows, _MEASURED_ROWS))
    for column, title in enumerate(headings):
        widths = [_width(row[column]) for row in first_rows if column < len(row)]
        sheet.set_column(column, column, _column_width([_width(title) + _FILTER_BUTTON, *widths]))
        _write_text(sheet, 0, column, title, heading)

    number = 0
    for number, row in enumerate(chain(first_rows, rows), 1):
        if number >= EXCEL_ROWS:
            raise BadRequest(
                f"An Excel sheet holds at most {EXCEL_ROWS - 1:,} rows. "
                "Narrow the request, or write a .csv file."
            )
        for column, cell in enumerate(row):
            if isinstance(cell, str):
                _write_text(sheet, number, column, cell, text)
            elif cell is not None:
                sheet.write_number(number, column, cell, fraction if cell % 1 else whole)

    sheet.freeze_panes(1, 0)
    sheet.repeat_rows(0)
    sheet.autofilter(0, 0, number, len(headings) - 1)
    sheet.ignore_errors({"number_stored_as_text": f"A1:XFD{EXCEL_ROWS}"})


def _write_about(book: Any, name: str, about: Sequence[tuple[str, str]]) -> None:
    sheet = book.add_worksheet(name)
    label_style = book.add_format({"num_format": "@", "bold": True})
    value_style = book.add_format({"num_format": "@", "text_wrap": True})
    sheet.set_column(0, 0, _column_width(_width(label) for label, _ in about))
    sheet.set_column(1, 1, 2 * _WIDEST)
    for number, (label, value) in enumerate(about):
        # LibreOffice does not grow a row for its wrapped text, and would print lines over lines.
        width = sum(map(_width, value))
        sheet.set_row(number, min(_TALLEST, _LINE_HEIGHT * (1 + width // _LINE_WIDTH)))
        _write_text(sheet, number, 0, label, label_style)
        _write_text(sheet, number, 1, value, value_style)


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    units = text.encode("utf-16-le", "replace")  # Excel counts 𠮷 as two characters
    if len(units) > 2 * EXCEL_CELL_CHARACTERS:
        kept = units[: 2 * (EXCEL_CELL_CHARACTERS - len(CUT_MARK))]
        text = kept.decode("utf-16-le", "ignore") + CUT_MARK
    else:
        text = units.decode("utf-16-le")
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this into the file as markup; in pieces, it is escaped.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], style)
    elif text:
        sheet.write_string(row, column, text, style)


def _width(cell: Cell) -> int:
    """In half-width characters, as the cell is shown."""
    if cell is None:
        return 0
    if not isinstance(cell, str):
        return len(f"{round(cell, 4):,}") + 2  # too narrow a column shows ### for a number
    return sum(2 if unicodedata.east_asian_width(char) in "WFA" else 1 for char in cell[:_WIDEST])


def _column_width(widths: Iterable[int]) -> int:
    return max(_NARROWEST, min(_WIDEST, max(widths, default=0) + 2))
