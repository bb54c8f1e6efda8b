"""What every reader yields: tables of rows, some of which may be damaged."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from jp_enterprise_query.files import limits
from jp_enterprise_query.wording import Message

_SHOWN_CHARACTERS = 1_000


class Row(NamedTuple):
    line: int  # the 1-based line, or row of a sheet, where it starts
    cells: list[str]  # as written, except that line ends are \n
    text: str  # the original, for the rejects file
    problem: str | None  # why this row cannot be trusted; its cells are then a guess


@dataclass(frozen=True)
class Table:
    """One text file or sheet. Blank rows are left out; titles and headers are ordinary rows."""

    name: str  # "list.zip:a.csv", "book.xlsx:Sheet2"
    layout: Literal["cells", "labelled"]  # a labelled row has one cell, the whole line
    rows: Iterator[Row]
    progress: Callable[[], float]  # the share of the file read so far; 0 for a pipe
    sheet: str = ""  # its name, if the file is a workbook
    first_column: int = 1  # of that sheet, where the cells of each row start


def shortened(text: str) -> str:
    """Enough of an over-long row to recognise it by."""
    return text[:_SHOWN_CHARACTERS] + "…"


def within_limit(row: Row) -> Row:
    """The row itself, or a short and damaged one if a cell is too long."""
    if max(map(len, row.cells)) <= limits.CELL_CHARACTERS:
        return row
    text = shortened(row.text)
    return Row(
        row.line,
        [text],
        text,
        Message("a cell is over {limit:,} characters long", limit=limits.CELL_CHARACTERS),
    )
