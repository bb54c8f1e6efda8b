"""Writes tables for Excel. Text stays text, however much it looks like a formula or a number."""

import tempfile
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.render.cells import Cell

EXCEL_ROWS = 1_048_576  # in a sheet, the header included
EXCEL_CELL_CHARACTERS = 32_767
CUT_MARK = "…[cut]"

FONT = "Yu Gothic"
HEADING = {"num_format": "@", "bold": True, "bg_color": "#DDE6F0", "bottom": 1}

_FONT = {"font_name": FONT, "font_charset": 128, "valign": "vcenter"}  # 128: Japanese
_STYLES: tuple[dict[str, object], ...] = (  # of text, whole numbers and fractions
    {"num_format": "@"},
    {"num_format": "#,##0", "align": "right", "indent": 1},
    {"num_format": "#,##0.0###", "align": "right", "indent": 1},
)
_MEASURED_ROWS = 200
_NARROWEST, _WIDEST = 8, 60
FILTER_BUTTON = 3
_LINE_WIDTH = 100  # of wrapped text, leaving room for words that move to the next line
_LINE_HEIGHT, _TALLEST = 19, 409  # in points


class Worksheet(Protocol):
    def write(self, book: Any) -> None:
        """Add itself to an XlsxWriter workbook, from its top row down."""


def write_xlsx(path: Path, sheets: Iterable[Worksheet]) -> None:
    """In constant memory."""
    import xlsxwriter
    from xlsxwriter.exceptions import FileCreateError

    # XlsxWriter leaves its scratch files behind, and open, unless it finishes.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(path, options | {"default_format_properties": _FONT})
        try:
            for each in sheets:
                each.write(book)
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # the OSError, as from any other write
        finally:
            for sheet in book.worksheets():
                with suppress(OSError):
                    sheet.row_data_fh.close()


class Grid(NamedTuple):
    """Rows under a header. A column that is empty throughout is hidden."""

    name: str
    headings: Sequence[str]
    rows: Iterable[Sequence[Cell]]
    always_shown: Collection[int] = ()
    choices: Mapping[int, Sequence[str]] = MappingProxyType({})  # drop-down lists, by column
    is_ruled: bool = False  # with a line wherever the first column changes

    def write(self, book: Any) -> None:
        sheet, rows = book.add_worksheet(self.name), iter(self.rows)
        first_rows, heading = list(islice(rows, _MEASURED_ROWS)), book.add_format(HEADING)
        for column, title in enumerate(self.headings):
            write_text(sheet, 0, column, title, heading)
        last, filled = self._write_rows(book, sheet, chain(first_rows, rows))
        for column, title in enumerate(self.headings):
            widths = [width(row[column]) for row in first_rows if column < len(row)]
            is_empty = last > 0 and column not in filled and column not in self.always_shown
            shown = column_width([width(title) + FILTER_BUTTON, *widths])
            sheet.set_column(column, column, shown, None, {"hidden": is_empty})
        for column, choices in self.choices.items() if last else ():
            sheet.data_validation(1, column, last, column, {"validate": "list", "source": choices})
        sheet.freeze_panes(1, 0)
        sheet.repeat_rows(0)
        sheet.autofilter(0, 0, last, len(self.headings) - 1)
        sheet.ignore_errors({"number_stored_as_text": f"A1:XFD{EXCEL_ROWS}"})

    def _write_rows(
        self, book: Any, sheet: Any, rows: Iterable[Sequence[Cell]]
    ) -> tuple[int, set[int]]:
        """Returns the last row, and the columns that have a value."""
        plain, ruled = ([book.add_format(s | more) for s in _STYLES] for more in ({}, {"top": 1}))
        number, filled, above = 0, set(), None
        for number, row in enumerate(rows, 1):
            if number >= EXCEL_ROWS:
                raise BadRequest(
                    "An Excel sheet holds at most {limit:,} rows. Narrow the request, or write a "
                    ".csv file.",
                    limit=EXCEL_ROWS - 1,
                )
            text, whole, fraction = ruled if self.is_ruled and row[0] != above else plain
            above = row[0]
            for column, cell in enumerate(row):
                if cell is None or cell == "":
                    if self.is_ruled or column in self.always_shown:  # so that 13 digits stay text
                        sheet.write_blank(number, column, None, text)
                    continue
                filled.add(column)
                if isinstance(cell, str):
                    write_text(sheet, number, column, cell, text)
                else:
                    sheet.write_number(number, column, cell, fraction if cell % 1 else whole)
        return number, filled


class Pairs(NamedTuple):
    """Labels, each with a text that may be long."""

    name: str
    pairs: Sequence[tuple[str, str]]

    def write(self, book: Any) -> None:
        sheet = book.add_worksheet(self.name)
        label_style = book.add_format({"num_format": "@", "bold": True})
        value_style = book.add_format({"num_format": "@", "text_wrap": True})
        sheet.set_column(0, 0, column_width(width(label) for label, _ in self.pairs))
        sheet.set_column(1, 1, 2 * _WIDEST)
        for number, (label, value) in enumerate(self.pairs):
            # LibreOffice does not grow a row for wrapped text, and would print lines over lines.
            lines = 1 + sum(map(width, value)) // _LINE_WIDTH
            sheet.set_row(number, min(_TALLEST, _LINE_HEIGHT * lines))
            write_text(sheet, number, 0, label, label_style)
            write_text(sheet, number, 1, value, value_style)


def fitting_a_cell(text: str) -> str:
    units = text.encode("utf-16-le", "replace")  # Excel counts 𠮷 as two characters
    if len(units) > 2 * EXCEL_CELL_CHARACTERS:
        kept = units[: 2 * (EXCEL_CELL_CHARACTERS - len(CUT_MARK))]
        return kept.decode("utf-16-le", "ignore") + CUT_MARK
    return units.decode("utf-16-le")


def write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
    text = fitting_a_cell(text)
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy this into the file as markup; in pieces, it is escaped.
        sheet.write_rich_string(row, column, text[:1], text[1:2], text[2:], style)
    elif text:
        sheet.write_string(row, column, text, style)


def width(cell: Cell) -> int:
    """In half-width characters, as the cell is shown."""
    if cell is None:
        return 0
    if not isinstance(cell, str):
        return len(f"{round(cell, 4):,}") + 2  # too narrow a column shows ### for a number
    return sum(2 if unicodedata.east_asian_width(char) in "WFA" else 1 for char in cell[:_WIDEST])


def column_width(widths: Iterable[int]) -> int:
    return max(_NARROWEST, min(_WIDEST, max(widths, default=0) + 2))
