"""A page on a terminal: fitted to its width, with excerpts under rows and bars for groups."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.console import Console
from rich.text import Text

from jp_enterprise_query.messages import NOTE, Message, safe
from jp_enterprise_query.search.groups import IN_LIST, MEASURES, figure
from jp_enterprise_query.search.page import Excerpt, Group, Page
from jp_enterprise_query.service.output.answer import Table
from jp_enterprise_query.service.output.columns import UNKNOWN, Column
from jp_enterprise_query.service.output.crosstab import CrossTable, label
from jp_enterprise_query.service.output.formats import footer

_GAP = 2
_MEASURED_ROWS = 200
_COUNTS = ("count", IN_LIST)
_FIGURES = ("score", *MEASURES)  # beside the fields that are
_NEVER_FOLDED = ("corporate_number", "successor", "date", "effective", "month", *_FIGURES)
_NARROWEST, _READABLE = 8, 14  # cells of a column of text
_LONGEST_BAR = 40
_LONGEST_NUMBER = 24


def show_on_terminal(page: Page, table: Table) -> None:
    console = Console(highlight=False)
    if page.groups is not None:
        crossed = _crossed(page, table, console.width)
        lines = iter(crossed) if crossed else _groups(page.groups, table, console.width)
    else:
        lines = _companies(page, table, console.width)
    while portion := list(islice(lines, _MEASURED_ROWS)):
        console.print(Text("\n").join(portion), soft_wrap=True)
    *notes, found = footer(page, table.noun)
    for note in notes:
        style = "yellow" if note.startswith(NOTE) else "dim"
        # rich wraps at spaces, of which Japanese has few.
        text = Text(safe(table.language.say(note)), style)
        console.print(text, soft_wrap=table.language.is_japanese)
    console.print(Text(table.language.say(found), "bold"))


def _companies(page: Page, table: Table, width: int) -> Iterator[Text]:
    if not page.size:
        return
    hits, has_excerpts = iter(page.hits), any(c.name == "excerpt" for c in table.columns)
    measured = list(islice(hits, _MEASURED_ROWS))
    for dropped in range(len(table.spare) + 1):
        shown = [c for c in table.columns if c.name not in ("excerpt", *table.spare[:dropped])]
        rows = [[column.text(hit, table.language) for column in shown] for hit in measured]
        grid = _Grid(shown, rows, width)
        if not grid.is_cramped:
            break
    if fits := grid.width <= width:
        yield from grid.head()
    for hit in chain(measured, hits):
        cells, excerpt = [column.text(hit, table.language) for column in shown], hit.excerpt
        yield from grid.lines(cells) if fits else _stacked(grid.headings, cells, width)
        if excerpt and excerpt.text and has_excerpts:
            yield from _excerpt(excerpt, width)
    yield Text()


def _stacked(headings: Sequence[str], cells: Sequence[str], width: int) -> Iterator[Text]:
    """One field a line, when there are too many to stand side by side."""
    margin = max(map(cell_len, headings)) + _GAP
    yield Text()
    for heading, cell in zip(headings, cells, strict=True):
        pieces = chop_cells(cell, max(width - margin, _LONGEST_NUMBER)) if cell != UNKNOWN else []
        for position, piece in enumerate(pieces):
            label = set_cell_size("" if position else heading, margin)
            yield Text.assemble((label, "bold"), piece)


def _excerpt(excerpt: Excerpt, width: int) -> Iterator[Text]:
    text = Text(safe(excerpt.text), "dim")
    for start, end in excerpt.highlights:
        text.stylize("not dim bold magenta", start, end)
    position = 0
    for line in chop_cells(text.plain, max(width - 2 * _GAP, _NARROWEST)):
        yield Text(" " * _GAP) + text[position : position + len(line)]
        position += len(line)


def _groups(groups: Sequence[Group], table: Table, width: int) -> Iterator[Text]:
    if not groups:
        return
    counts, columns = list(map(figure, groups)), table.columns
    rows = [
        [
            f"{group[c.name]:,}" if c.name in _COUNTS else c.group_text(group, table.language)
            for c in columns
        ]
        for group in groups
    ]
    grid = _Grid(columns, rows, width - _NARROWEST)
    room, largest = min(_LONGEST_BAR, width - grid.width - _GAP), max(counts)
    yield from grid.head()
    for cells, count in zip(rows, counts, strict=True):
        first, *others = grid.lines(cells)
        yield first.append(" " * _GAP + "■" * max(1, round(room * count / largest)), "cyan")
        yield from others
    yield Text()


def _crossed(page: Page, shown: Table, width: int) -> list[Text]:
    """Nothing unless there are two fields, and room for the values of one side by side."""
    if not (page.totals and (table := CrossTable(page, shown.columns)).across):
        return []

    def called(group: Group) -> str:
        return safe(shown.language.say(label(group)))

    def figures(group: Group) -> str:
        listed = f"{figure(group, IN_LIST):,}/" if IN_LIST in group else ""
        return f"{listed}{figure(group):,}" if group else UNKNOWN

    rows = [[called(total), *map(figures, [*cells, total])] for total, cells in table.rows]
    across = [Column("count", called(total)) for total in (*table.across.totals, table.overall)]
    grid = _Grid([Column("label", table.down.heading), *across], rows, width)
    if grid.is_cramped:
        return []
    *lines, totals = (list(grid.lines(cells)) for cells in rows)
    legend = table.across.heading
    if IN_LIST in table.overall:
        legend = shown.language.say(Message("{field} (in your list/all)", field=legend))
    bold = (Text(line.plain, "bold") for line in totals)
    return [Text(safe(f"→ {legend}"), "dim"), *grid.head(), *chain(*lines), *bold, Text()]


def _folds(column: Column) -> bool:
    return not (column.name in _NEVER_FOLDED or (column.field and column.field.is_ordered))


class _Grid:
    """Columns in which text folds and numbers never do. A rich Table would cut them short."""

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

    def head(self) -> Iterator[Text]:
        yield from (Text(line.plain, "bold") for line in self.lines(self.headings))
        yield Text((" " * _GAP).join("-" * width for width in self._widths), "dim")

    def lines(self, cells: Iterable[str]) -> Iterator[Text]:
        folded = [
            chop_cells(cell, width) if _folds(column) else [cell]
            for cell, column, width in zip(cells, self._columns, self._widths, strict=True)
        ]
        for pieces in zip_longest(*folded, fillvalue=""):
            line = []
            for piece, column, width in zip(pieces, self._columns, self._widths, strict=True):
                padding = " " * (width - cell_len(piece))
                is_figure = column.field.is_figure if column.field else column.name in _FIGURES
                text = padding + piece if is_figure else piece + padding
                line.append(Text(text, "cyan" if column.name == "corporate_number" else ""))
            yield Text(" " * _GAP).join(line)
