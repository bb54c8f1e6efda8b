"""A page on a terminal: fitted to its width, with excerpts under rows and bars for groups."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest

from rich.cells import cell_len, chop_cells, set_cell_size
from rich.console import Console
from rich.text import Text

from jp_enterprise_query.cli.app import safe
from jp_enterprise_query.cli.formats import UNKNOWN, footer, table_cell
from jp_enterprise_query.search.page import Excerpt, Group, Page

_GAP = 2
_MEASURED_ROWS = 200
_NUMERIC = ("employees", "capital_yen", "dr_score", "score", "count")
_NEVER_FOLDED = ("corporate_number", "successor", "founded", "date", "effective", *_NUMERIC)
_NARROWEST, _READABLE = 8, 14  # cells of a column of text
_LONGEST_BAR = 40
_LONGEST_NUMBER = 24


def show_on_terminal(
    page: Page, names: Sequence[str], headings: Sequence[str], noun: str, spare: Sequence[str] = ()
) -> None:
    """The `spare` columns are left out, in that order, if the others would be cramped."""
    console = Console(highlight=False)
    if page.groups is not None:
        lines = _groups(page.groups, names, headings, console.width)
    else:
        lines = _companies(page, names, headings, spare, console.width)
    while portion := list(islice(lines, _MEASURED_ROWS)):
        console.print(Text("\n").join(portion), soft_wrap=True)
    *notes, found = map(safe, footer(page, noun))
    for note in notes:
        console.print(Text(note, "yellow" if note.startswith("Note") else "dim"))
    console.print(Text(found, "bold"))


def _companies(
    page: Page, names: Sequence[str], headings: Sequence[str], spare: Sequence[str], width: int
) -> Iterator[Text]:
    if not page.size:
        return
    hits, heading_of = iter(page.hits), dict(zip(names, headings, strict=True))
    measured = list(islice(hits, _MEASURED_ROWS))
    for dropped in range(len(spare) + 1):
        shown = [name for name in names if name not in ("excerpt", *spare[:dropped])]
        headings = [heading_of[name] for name in shown]
        grid = _Grid(shown, headings, [[table_cell(h, n) for n in shown] for h in measured], width)
        if not grid.is_cramped:
            break
    if fits := grid.width <= width:
        yield from grid.head()
    for hit in chain(measured, hits):
        cells, excerpt = [table_cell(hit, name) for name in shown], hit.excerpt
        yield from grid.lines(cells) if fits else _stacked(headings, cells, width)
        if excerpt and excerpt.text and "excerpt" in names:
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


def _groups(
    groups: Sequence[Group], names: Sequence[str], headings: Sequence[str], width: int
) -> Iterator[Text]:
    if not groups:
        return
    counts = [int(group["count"] or 0) for group in groups]
    rows = [
        [*(safe(str(group[name] or "(unknown)")) for name in names[:-1]), f"{count:,}"]
        for group, count in zip(groups, counts, strict=True)
    ]
    grid = _Grid(names, headings, rows, width - _NARROWEST)
    room, largest = min(_LONGEST_BAR, width - grid.width - _GAP), max(counts)
    yield from grid.head()
    for cells, count in zip(rows, counts, strict=True):
        first, *others = grid.lines(cells)
        yield first.append(" " * _GAP + "■" * max(1, round(room * count / largest)), "cyan")
        yield from others
    yield Text()


class _Grid:
    """Columns in which text folds and numbers never do. A rich Table would cut them short."""

    def __init__(
        self, names: Sequence[str], headings: Sequence[str], rows: list[list[str]], width: int
    ) -> None:
        self._names, self._headings = names, headings
        self._widths = [max(map(cell_len, column)) for column in zip(headings, *rows, strict=True)]
        folding = [n for n, name in enumerate(names) if name not in _NEVER_FOLDED]
        for n in folding:
            self._widths[n] = min(self._widths[n], width)
        slack = sum(self._widths[n] - min(self._widths[n], _READABLE) for n in folding)
        self.is_cramped = self.width - slack > width
        while folding and self.width > width:
            # A name is what the eye looks for, so it gives way last.
            widest = max(
                folding, key=lambda n: self._widths[n] / (1.6 if names[n] == "name" else 1)
            )
            if self._widths[widest] <= _NARROWEST:
                folding.remove(widest)
            else:
                self._widths[widest] -= 1

    @property
    def width(self) -> int:
        return sum(self._widths) + _GAP * (len(self._widths) - 1)

    def head(self) -> Iterator[Text]:
        yield from (Text(line.plain, "bold") for line in self.lines(self._headings))
        yield Text((" " * _GAP).join("-" * width for width in self._widths), "dim")

    def lines(self, cells: Iterable[str]) -> Iterator[Text]:
        folded = [
            [cell] if name in _NEVER_FOLDED else chop_cells(cell, width)
            for cell, name, width in zip(cells, self._names, self._widths, strict=True)
        ]
        for pieces in zip_longest(*folded, fillvalue=""):
            line = []
            for piece, name, width in zip(pieces, self._names, self._widths, strict=True):
                padding = " " * (width - cell_len(piece))
                text = padding + piece if name in _NUMERIC else piece + padding
                line.append(Text(text, "cyan" if name == "corporate_number" else ""))
            yield Text(" " * _GAP).join(line)
