"""Lines to rows, once the layout is known. These loops run for every row of an import."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial

from jp_enterprise_query.files import limits
from jp_enterprise_query.files.decoding import DamagedLine, UnendedLine
from jp_enterprise_query.files.rows import Row, within_limit
from jp_enterprise_query.wording import Message

Line = tuple[int, str]

RULE = re.compile(r"(?=.*(?:--|:-|-:))[\s|:+-]+")  # Markdown's |---|:-:|

_UNESCAPED_PIPE = re.compile(r"(?<!\\)\|")
_BREAK = re.compile(r"<br\s*/?>", re.IGNORECASE)
_CORPORATE_NUMBER = re.compile(r"(?<!\d)\d{13}(?!\d)")
_STRAY_QUOTE: str = Message('a quote (") opens a cell and does not close it')

_CUT_OFF: str = Message("the file ends before this row does, so it may have been cut off")

_row = partial(tuple.__new__, Row)  # half the cost of Row(...)


def labelled_rows(lines: Iterable[Line]) -> Iterator[Row]:
    for number, line in lines:
        if isinstance(line, DamagedLine):
            yield within_limit(Row(number, [str(line)], str(line), line.problem))
        elif len(line) > limits.CELL_CHARACTERS:
            yield within_limit(Row(number, [line], line, None))
        elif line and not line.isspace():
            line = str(line)
            yield _row((number, [line], line, None))


def _problem(line: str, cells: list[str], header_width: int) -> str | None:
    if isinstance(line, UnendedLine) and len(cells) < header_width and any(cells):
        return _CUT_OFF
    return line.problem if isinstance(line, DamagedLine) else None


@dataclass(frozen=True)
class Pipes:
    """A Markdown table, or bare cells between pipes."""

    outer: bool
    width: int = 0  # the usual number of cells; 0 while it is unknown
    header_width: int = 0

    def rows(self, lines: Iterable[Line]) -> Iterator[Row]:
        for number, line in lines:
            cells = self._cells(line)
            if any(cells) and not RULE.fullmatch(line):
                problem = _problem(line, cells, self.header_width)
                yield within_limit(Row(number, cells, str(line), problem))

    def _cells(self, line: str) -> list[str]:
        if "\\|" in line:
            cells = [cell.replace("\\|", "|") for cell in _UNESCAPED_PIPE.split(line)]
        else:
            cells = line.split("|")
        cells = [cell.strip() for cell in cells]
        # Without outer pipes, a leading one follows an empty first cell.
        if not cells[0] and (self.outer or len(cells) > self.width > 0):
            cells = cells[1:] if cells[-1] else cells[1:-1]
        return [_BREAK.sub("\n", cell) for cell in cells] if "<" in line else cells


@dataclass(frozen=True)
class Delimited:
    """CSV and its relatives."""

    delimiter: str
    padded: bool = False  # a space follows each delimiter, even before a quote
    width: int = 0
    header_width: int = 0

    def rows(self, lines: Iterable[Line]) -> Iterator[Row]:
        csv.field_size_limit(max(csv.field_size_limit(), 2 * limits.LINE_BYTES))
        feed, longest = _Feed(lines), limits.CELL_CHARACTERS
        reader = csv.reader(
            feed, delimiter=self.delimiter, skipinitialspace=self.padded, strict=True
        )
        while True:
            taken = feed.taken = []
            try:
                cells = next(reader, None)
            except csv.Error:
                cells = None
            if not taken:
                return
            number, text = taken[0]
            if cells == [] and type(text) is str:
                continue
            if cells and len(taken) == 1 and type(text) is str and len(text) <= longest:
                row = _row((number, cells, text, None))
            else:
                row = self._unusual_row(cells, feed)
            if row.cells[0].strip() or "".join(row.cells).strip() or row.problem:
                yield row

    def _unusual_row(self, cells: list[str] | None, feed: "_Feed") -> Row:
        """A row that is long, blank, damaged or unended, has line breaks, or that `csv` refused."""
        lines = [line for _, line in feed.taken]
        problem = None
        if cells is None or self._are_separate_rows(lines, cells):
            feed.put_back(feed.taken[1:])  # so that a stray quote costs only its own row
            del lines[1:]
            if not (cells := self._with_quotes_as_text(lines[0])):
                cells, problem = lines[0].split(self.delimiter), _STRAY_QUOTE
        problems = (_problem(line, cells, self.header_width) for line in lines)
        problem = next(filter(None, problems), problem)
        return within_limit(Row(feed.taken[0][0], cells or [""], str("\n".join(lines)), problem))

    def _with_quotes_as_text(self, line: str) -> list[str] | None:
        """Read a line such as `"匠" の技,東京`. None if a quoted cell is never closed."""
        delimiter = re.escape(self.delimiter)
        cell = rf'(?: *"((?>(?:[^"]|"")*))" *|([^{delimiter}]*)){delimiter}'
        found = re.findall(cell, line + self.delimiter)
        if any(bare.startswith('"') and bare.count('"') % 2 for _, bare in found):
            return None
        return [bare or quoted.replace('""', '"') for quoted, bare in found]

    def _are_separate_rows(self, lines: list[str], cells: list[str]) -> bool:
        """Whether two stray quotes only happen to pair up around rows of their own."""
        delimiter, width = self.delimiter, self.width
        whole = [line for line in lines[1:] if line.count(delimiter) == width - 1]
        if not whole or lines[0].count(delimiter) < width - 1:
            return False
        return (
            len(cells) != width
            or any(map(_CORPORATE_NUMBER.search, whole))
            # A comma or two on each line of a real cell is chance; four in step are not.
            or (len(whole) == len(lines) - 1 and width > 2 and len(whole) * (width - 1) >= 4)
        )


class _Feed:
    """Lines for `csv`, which says neither how a row was written nor where a broken one ends."""

    def __init__(self, lines: Iterable[Line]) -> None:
        self.taken: list[Line] = []  # by the row that is being read
        self._lines = iter(lines)
        self._returned: list[Line] = []
        self._size = 0

    def __iter__(self) -> "_Feed":
        return self

    def __next__(self) -> str:
        self._size = self._size + len(self.taken[-1][1]) if self.taken else 0
        if len(self.taken) > limits.LINES_IN_A_ROW or self._size > limits.LINE_BYTES:
            raise StopIteration
        self.taken.append(self._returned.pop() if self._returned else next(self._lines))
        return self.taken[-1][1] + "\n"

    def put_back(self, lines: list[Line]) -> None:
        self._returned += reversed(lines)
