"""A page on a terminal: fitted to its width, with excerpts under rows and bars for groups."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from rich.box import Box
from rich.cells import cell_len, chop_cells
from rich.table import Table
from rich.text import Text

from jp_enterprise_query.messages import Message
from jp_enterprise_query.render.cells import UNKNOWN, group_text, text_of
from jp_enterprise_query.render.crosstab import CrossTable, label
from jp_enterprise_query.render.style import NOTE, Style, safe
from jp_enterprise_query.render.table import RELATED, footer
from jp_enterprise_query.search.groups import IN_LIST, MEASURES, figure
from jp_enterprise_query.search.page import Excerpt, Group
from jp_enterprise_query.service.answer import Answer
from jp_enterprise_query.service.columns import Column

_GAP = 2
_RULED = Box("    \n    \n -  \n    \n    \n    \n    \n    \n", ascii=True)  # under the header
_MEASURED_ROWS = 200
_COUNTS = ("count", IN_LIST)
_FIGURES = ("score", *MEASURES)  # beside the fields that are
_NEVER_FOLDED = ("corporate_number", "successor", "date", "effective", "month", *_FIGURES)
_NARROWEST, _READABLE = 8, 14  # cells of a column of text
_LONGEST_BAR = 40


def on_terminal(answer: Answer, style: Style, width: int) -> Iterator[Text | Table]:
    page = answer.page
    if page.groups:
        yield from _crossed(answer, style, width) or _groups(answer, style, width)
    elif page.size or page.related:
        yield from _companies(answer, style, width)
    if page.groups or page.size or page.related:
        yield Text()
    *notes, found = footer(page, answer.noun)
    for note in notes:
        yield Text(safe(style.say(note)), "yellow" if note.startswith(NOTE) else "dim")
    yield Text(style.say(found), "bold")


def _companies(answer: Answer, style: Style, width: int) -> Iterator[Text | Table]:
    hits, columns = iter(answer.page.hits), answer.columns
    asked = [column.name for column in columns] if answer.output.fields else answer.page.asked
    spare = [name for name in ("industry", "employees") if name not in asked]
    measured, related = list(islice(hits, _MEASURED_ROWS)), answer.page.related or ()
    for dropped in range(len(spare) + 1):
        shown = [c for c in columns if c.name not in ("excerpt", *spare[:dropped])]
        rows = [[text_of(c, hit, style) for c in shown] for hit in (*measured, *related)]
        grid = _Grid(shown, rows, width)
        if not grid.is_cramped:
            break
    if fits := grid.width <= width:
        yield grid.table([], has_header=True)
    for hit in chain(measured, hits, related):
        if related and hit is related[0]:
            yield Text("\n" * bool(measured) + style.say(RELATED), "bold")
        cells = [text_of(column, hit, style) for column in shown]
        yield grid.table([cells]) if fits else _stacked(grid.headings, cells)
        if hit.excerpt and hit.excerpt.text and any(c.name == "excerpt" for c in columns):
            yield from _excerpt(hit.excerpt, width)


def _stacked(headings: Sequence[str], cells: Sequence[str]) -> Table:
    """One field a line, when there are too many to stand side by side."""
    table = Table.grid(padding=(0, _GAP))
    table.add_column(style="bold", no_wrap=True, width=max(map(cell_len, headings)))
    table.add_column(overflow="fold")
    table.add_row()
    for heading, cell in zip(headings, cells, strict=True):
        if cell != UNKNOWN:
            table.add_row(Text(heading), Text(cell))
    return table


def _excerpt(excerpt: Excerpt, width: int) -> Iterator[Text]:
    text = Text(safe(excerpt.text), "dim")
    for start, end in excerpt.highlights:
        text.stylize("not dim bold magenta", start, end)
    position = 0
    for line in chop_cells(text.plain, max(width - 2 * _GAP, _NARROWEST)):
        yield Text(" " * _GAP) + text[position : position + len(line)]
        position += len(line)


def _groups(answer: Answer, style: Style, width: int) -> list[Text | Table]:
    groups, columns = answer.page.groups or (), answer.columns
    rows = [
        [
            f"{group[c.name]:,}" if c.name in _COUNTS else group_text(c, group, style)
            for c in columns
        ]
        for group in groups
    ]
    grid = _Grid(columns, rows, width - _NARROWEST)
    room, largest = min(_LONGEST_BAR, width - grid.width - _GAP), max(map(figure, groups))
    for row, group in zip(rows, groups, strict=True):
        row.append("■" * max(1, round(room * figure(group) / largest)))
    return [grid.table(rows, has_header=True)]


def _crossed(answer: Answer, style: Style, width: int) -> list[Text | Table]:
    """Nothing unless there are two fields, and room for the values of one side by side."""
    if not (answer.page.totals and (table := CrossTable(answer.page, answer.columns)).across):
        return []

    def called(group: Group) -> str:
        return safe(style.say(label(group)))

    def figures(group: Group) -> str:
        listed = f"{figure(group, IN_LIST):,}/" if IN_LIST in group else ""
        return f"{listed}{figure(group):,}" if group else UNKNOWN

    rows = [[called(total), *map(figures, [*cells, total])] for total, cells in table.rows]
    across = [Column("count", called(total)) for total in (*table.across.totals, table.overall)]
    grid = _Grid([Column("label", table.down.heading), *across], rows, width)
    if grid.is_cramped:
        return []
    legend = table.across.heading
    if IN_LIST in table.overall:
        legend = style.say(Message("{field} (in your list/all)", field=legend))
    shown = grid.table(rows, has_header=True)
    shown.rows[-1].style = "bold"
    return [Text(safe(f"→ {legend}"), "dim"), shown]


def _folds(column: Column) -> bool:
    return not (column.name in _NEVER_FOLDED or (column.field and column.field.is_ordered))


class _Grid:
    """The widths of columns in which text folds and numbers never do.

    rich would cut numbers short, and size the rows anew after each excerpt.
    """

    def __init__(self, columns: Sequence[Column], rows: list[list[str]], width: int) -> None:
        self._columns, self.headings = columns, [safe(column.heading) for column in columns]
        self._widths = [max(map(cell_len, each)) for each in zip(self.headings, *rows, strict=True)]
        folding = [n for n, column in enumerate(columns) if _folds(column)]
        for n in folding:
            self._widths[n] = min(self._widths[n], width)
        slack = sum(self._widths[n] - min(self._widths[n], _READABLE) for n in folding)
        self.is_cramped = self.width - slack > width
        while folding and self.width > width:
            # A name is what the eye looks for, so it gives way last.
            widest = max(
                folding, key=lambda n: self._widths[n] / (1.6 if columns[n].name == "name" else 1)
            )
            if self._widths[widest] <= _NARROWEST:
                folding.remove(widest)
            else:
                self._widths[widest] -= 1

    @property
    def width(self) -> int:
        return sum(self._widths) + _GAP * (len(self._widths) - 1)

    def table(self, rows: Iterable[Sequence[str]], *, has_header: bool = False) -> Table:
        table = Table(
            box=_RULED,
            show_header=has_header,
            show_edge=False,
            padding=(0, 1, 0, 0),
            pad_edge=False,
        )
        for column, heading, width in zip(self._columns, self.headings, self._widths, strict=True):
            is_figure = column.field.is_figure if column.field else column.name in _FIGURES
            table.add_column(
                Text(heading),
                width=width,
                justify="right" if is_figure else "left",
                overflow="fold",
                style="cyan" if column.name == "corporate_number" else "",
            )
        for cells in rows:
            table.add_row(*map(Text, cells))
        return table
