"""Sheets and charts for Excel. Text stays text, however much it looks like a formula."""

import re
import tempfile
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from html import escape
from itertools import chain, cycle, islice
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, Protocol

from jp_enterprise_query.errors import BadRequest
from jp_enterprise_query.render.cells import Cell

EXCEL_ROWS = 1_048_576  # in a sheet, the header included
EXCEL_CELL_CHARACTERS = 32_767
CUT_MARK = "…[cut]"

# Excel writes these as _x000D_, and so it must write the _ of a text that looks like that.
_NOT_IN_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SPECIAL = re.compile(r"[\x00-\x1f&<>_\ud800-\udfff\ufffe\uffff]")

FONT = "Yu Gothic"
HEADING = {"num_format": "@", "bold": True, "bg_color": "#DDE6F0", "bottom": 1}

_FONT = {"font_name": FONT, "font_charset": 128, "valign": "vcenter"}  # 128: Japanese
_STYLES: tuple[dict[str, object], ...] = (  # of text, whole numbers and fractions
    {"num_format": "@"},
    {"num_format": "#,##0", "align": "right", "indent": 1},
    {"num_format": "#,##0.0###", "align": "right", "indent": 1},
)
_ON_PAPER, _A4 = dict[str, object](text_wrap=True, border=1, border_color="#BBBBBB"), 9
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
    printed: Sequence[int] = ()  # the widths of the first columns, if those are to go on paper

    def write(self, book: Any) -> None:
        sheet, rows = book.add_worksheet(self.name), iter(self.rows)
        first_rows = list(islice(rows, _MEASURED_ROWS))
        last, filled = self._write_rows(book, sheet, chain(first_rows, rows))
        for column, title in enumerate(self.headings):
            widths = [width(row[column]) for row in first_rows if column < len(row)]
            is_empty = last > 0 and column not in filled and column not in self.always_shown
            shown = column_width([width(title) + FILTER_BUTTON, *widths])
            shown = self.printed[column] if column < len(self.printed) else shown
            sheet.set_column(column, column, shown, None, {"hidden": is_empty})
        for column, choices in self.choices.items() if last else ():
            sheet.data_validation(1, column, last, column, {"validate": "list", "source": choices})
        sheet.freeze_panes(1, 0)
        sheet.repeat_rows(0)
        sheet.autofilter(0, 0, last, len(self.headings) - 1)
        sheet.ignore_errors({"number_stored_as_text": f"A1:XFD{EXCEL_ROWS}"})
        if self.printed:
            sheet.set_paper(_A4)
            sheet.set_landscape()
            sheet.set_margins(0.4, 0.4, 0.7, 0.6)
            sheet.fit_to_pages(1, 0)
            sheet.print_area(0, 0, last, len(self.printed) - 1)
            sheet.set_header("&L&A&R&D")
            sheet.set_footer("&C&P / &N")

    def _write_rows(
        self, book: Any, sheet: Any, rows: Iterable[Sequence[Cell]]
    ) -> tuple[int, set[int]]:
        """Returns the last row, and the columns that have a value.

        The rows go straight into the sheet's XML, which is faster than `write_string`.
        """
        from xlsxwriter.utility import xl_col_to_name

        def styles(more: dict[str, object]) -> list[int]:
            return [book.add_format(style | more)._get_xf_index() for style in _STYLES]

        plain, ruled = styles(_ON_PAPER if self.printed else {}), styles({"top": 1})
        columns = range(len(self.headings))
        letters = list(map(xl_col_to_name, columns))
        # A blank cell has a format too, so that 13 digits typed into it stay text.
        formatted = columns if self.is_ruled or self.printed else self.always_shown
        heading = book.add_format(HEADING)._get_xf_index()
        titles = (
            _text_cell(f"{letters[n]}1", heading, text) for n, text in enumerate(self.headings)
        )
        sheet.fh.write(f'<row r="1">{"".join(titles)}</row>')
        number, filled, above = 1, set(), None
        for number, row in enumerate(rows, 2):
            if number > EXCEL_ROWS:
                raise BadRequest(
                    "An Excel sheet holds at most {limit:,} rows. Narrow the request, or write a "
                    ".csv file.",
                    limit=EXCEL_ROWS - 1,
                )
            text, whole, fraction = ruled if self.is_ruled and row[0] != above else plain
            above, xml = row[0], [f'<row r="{number}"{self._height(row) if self.printed else ""}>']
            for column, cell in enumerate(row):
                at = f"{letters[column]}{number}"
                if cell is None or cell == "":
                    xml += [f'<c r="{at}" s="{text}"/>'] if column in formatted else ()
                    continue
                filled.add(column)
                if isinstance(cell, str):
                    is_a_figure = cell[0] == "≈" and cell[1:].isdecimal()  # ≈12 stands under 12
                    xml.append(_text_cell(at, whole if is_a_figure else text, cell))
                else:
                    xml.append(
                        f'<c r="{at}" s="{fraction if cell % 1 else whole}"><v>{cell}</v></c>'
                    )
            sheet.fh.write("".join(xml) + "</row>")
        sheet.dim_rowmin = sheet.dim_colmin = 0
        sheet.dim_rowmax, sheet.dim_colmax = number - 1, len(columns) - 1
        return number - 1, filled

    def _height(self, row: Sequence[Cell]) -> str:
        """A spreadsheet does not always grow a row for wrapped text."""
        lines = (
            -(-width(cell) // (room - 2)) for cell, room in zip(row, self.printed, strict=False)
        )
        return f' ht="{_LINE_HEIGHT * max(2, *lines) - 4}" customHeight="1"'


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
        sheet.set_paper(_A4)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        for number, (label, value) in enumerate(self.pairs):
            # LibreOffice does not grow a row for wrapped text, and would print lines over lines.
            lines = 1 + sum(map(width, value)) // _LINE_WIDTH
            sheet.set_row(number, min(_TALLEST, _LINE_HEIGHT * lines))
            _write_text(sheet, number, 0, label, label_style)
            _write_text(sheet, number, 1, value, value_style)


def fitting_a_cell(text: str) -> str:
    units = text.encode("utf-16-le", "replace")  # Excel counts 𠮷 as two characters
    if len(units) > 2 * EXCEL_CELL_CHARACTERS:
        kept = units[: 2 * (EXCEL_CELL_CHARACTERS - len(CUT_MARK))]
        return kept.decode("utf-16-le", "ignore") + CUT_MARK
    return units.decode("utf-16-le")


def _text_cell(at: str, style: int, text: str) -> str:
    if len(text) > EXCEL_CELL_CHARACTERS // 2 or _SPECIAL.search(text):
        text = _NOT_IN_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", fitting_a_cell(text))
        text = escape(text, quote=False)
    return f'<c r="{at}" s="{style}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is></c>'


def _write_text(sheet: Any, row: int, column: int, text: str, style: Any) -> None:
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


_COLOURS = "2F5D8C E08E2B 4E9F6B C0504D 7B68AE 3FA7B8 B8A038 D77FA1 8C6D52 9AA3AD"
_CHART_WIDTH, _CHART_HEIGHT, _ROW_HEIGHT = 720, 440, 20  # in pixels
_CHART_ROWS = _CHART_HEIGHT // _ROW_HEIGHT + 1
_NARROW = 6  # columns; beside a wider table, a chart would be out of sight
_MOST_BARS = 30  # any more stand upright
_COUNT, _SHARE = "#,##0", "0.0%"


class Block(NamedTuple):
    """A table whose first column holds labels."""

    caption: str
    headings: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    shares: Collection[int] = ()  # the columns of fractions; the others count


class Report(NamedTuple):
    name: str
    title: str
    remarks: Sequence[str]
    tables: Sequence[Block]  # the last row of each is its total
    charts: Sequence[Block]  # each column is a series
    chart_data: str  # the heading under which they are written out, for Excel to read

    def write(self, book: Any) -> None:
        sheet, blocks = book.add_worksheet(self.name), [*self.tables, *self.charts]
        sheet.hide_gridlines(2)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        columns = max(len(block.headings) for block in blocks)
        for n in range(columns):
            rows = (row for block in blocks for row in (block.headings, *block.rows))
            sheet.set_column(n, n, column_width(width(row[n]) for row in rows if n < len(row)))
        title = book.add_format({"bold": True, "font_size": 14})
        _write_text(sheet, 0, 0, self.title, title)
        for n, remark in enumerate(self.remarks, 1):
            _write_text(sheet, n, 0, remark, book.add_format({"font_color": "#555555"}))
        top, is_wide = len(self.remarks) + 2, columns > _NARROW
        row = top + is_wide * _CHART_ROWS * len(self.charts)
        for block in self.tables:
            row = _write_block(book, sheet, row, block, has_total=True)
        if self.charts:
            _write_text(sheet, row + 1, 0, self.chart_data, title)
            row += 2
        for n, block in enumerate(self.charts):
            chart = _chart(book, self.name, row, block)
            sheet.insert_chart(top + n * _CHART_ROWS, 0 if is_wide else columns + 1, chart)
            row = _write_block(book, sheet, row, block, has_total=False)


def _write_block(book: Any, sheet: Any, top: int, block: Block, *, has_total: bool) -> int:
    """Returns the row on which the next may start."""
    _write_text(sheet, top, 0, block.caption, book.add_format({"bold": True}))
    headings = [book.add_format(HEADING | {"align": side}) for side in ("left", "right")]
    for n, heading in enumerate(block.headings):
        _write_text(sheet, top + 1, n, heading, headings[n > 0])
    plain, total = (
        {form: book.add_format({"num_format": form} | more) for form in ("@", _COUNT, _SHARE)}
        for more in (dict[str, object](), {"bold": True, "top": 1})
    )
    last = top + 1 + len(block.rows)
    for number, row in enumerate(block.rows, top + 2):
        styles = total if has_total and number == last else plain
        for n, cell in enumerate(row):
            if isinstance(cell, str):
                _write_text(sheet, number, n, cell, styles["@"])
            elif cell is not None:
                sheet.write_number(number, n, cell, styles[_SHARE if n in block.shares else _COUNT])
    return last + 2


def _chart(book: Any, sheet: str, top: int, block: Block) -> Any:
    """Every text is a reference to a cell, since XlsxWriter would take some for a formula."""
    is_upright, is_single = len(block.rows) > _MOST_BARS, len(block.headings) == 2
    kind = {"type": "column" if is_upright else "bar"}
    chart = book.add_chart(kind if is_single else kind | {"subtype": "stacked"})
    font, form = {"name": FONT, "size": 10}, _SHARE if block.shares else _COUNT
    first, last = top + 2, top + 1 + len(block.rows)
    for n, colour in zip(range(1, len(block.headings)), cycle(_COLOURS.split())):
        # In constant memory XlsxWriter cannot look the cells up, and a preview would be blank.
        series = {
            "name": [sheet, top + 1, n],
            "name_data": [block.headings[n]],
            "categories": [sheet, first, 0, last, 0],
            "categories_data": [row[0] for row in block.rows],
            "values": [sheet, first, n, last, n],
            "values_data": [row[n] for row in block.rows],
            "data_labels": {
                "value": is_single and not is_upright,
                "num_format": form,
                "font": font,
            },
        }
        chart.add_series(series | {"fill": {"color": f"#{colour}"}, "gap": 50})
    labels = {"num_font": font, "reverse": not is_upright, "major_tick_mark": "none"}
    grid = {"visible": True, "line": {"color": "#E3E3E3"}}
    figures = {
        "num_font": font,
        "num_format": form,
        "major_gridlines": grid,
        "line": {"none": True},
    }
    chart.set_x_axis(labels if is_upright else figures)
    chart.set_y_axis(figures if is_upright else labels)
    title = {"name": [sheet, top, 0], "data": [block.caption], "name_font": font | {"size": 13}}
    chart.set_title(title)
    chart.set_legend({"none": is_single, "position": "bottom", "font": font})
    chart.set_size({"width": _CHART_WIDTH, "height": _CHART_HEIGHT})
    return chart
