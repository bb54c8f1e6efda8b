"""A sheet of small tables, with Excel's own charts of some, which paste into a slide."""

from collections.abc import Collection, Sequence
from itertools import cycle
from typing import Any, NamedTuple

from jp_enterprise_query.render.cells import Cell
from jp_enterprise_query.render.spreadsheets import FONT, HEADING, column_width, width, write_text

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
        write_text(sheet, 0, 0, self.title, title)
        for n, remark in enumerate(self.remarks, 1):
            write_text(sheet, n, 0, remark, book.add_format({"font_color": "#555555"}))
        top, is_wide = len(self.remarks) + 2, columns > _NARROW
        row = top + is_wide * _CHART_ROWS * len(self.charts)
        for block in self.tables:
            row = _write_block(book, sheet, row, block, has_total=True)
        if self.charts:
            write_text(sheet, row + 1, 0, self.chart_data, title)
            row += 2
        for n, block in enumerate(self.charts):
            chart = _chart(book, self.name, row, block)
            sheet.insert_chart(top + n * _CHART_ROWS, 0 if is_wide else columns + 1, chart)
            row = _write_block(book, sheet, row, block, has_total=False)


def _write_block(book: Any, sheet: Any, top: int, block: Block, *, has_total: bool) -> int:
    """Returns the row on which the next may start."""
    write_text(sheet, top, 0, block.caption, book.add_format({"bold": True}))
    headings = [book.add_format(HEADING | {"align": side}) for side in ("left", "right")]
    for n, heading in enumerate(block.headings):
        write_text(sheet, top + 1, n, heading, headings[n > 0])
    plain, total = (
        {form: book.add_format({"num_format": form} | more) for form in ("@", _COUNT, _SHARE)}
        for more in (dict[str, object](), {"bold": True, "top": 1})
    )
    last = top + 1 + len(block.rows)
    for number, row in enumerate(block.rows, top + 2):
        styles = total if has_total and number == last else plain
        for n, cell in enumerate(row):
            if isinstance(cell, str):
                write_text(sheet, number, n, cell, styles["@"])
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
